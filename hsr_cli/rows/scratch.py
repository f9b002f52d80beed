"""Buffers that each thread reuses from block to block, so that no page is faulted in twice."""

import math
import threading
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Scalar = TypeVar("Scalar", bound=np.generic)

_of_thread = threading.local()


def scratch(purpose: str, dtype: type[Scalar], *shape: int) -> NDArray[Scalar]:
    """Return an unfilled array, valid until this thread next asks for the same purpose."""
    buffers = _of_thread.__dict__
    size = math.prod(shape)
    buffer: NDArray[Scalar] | None = buffers.get(purpose)
    if buffer is None or buffer.size < size:
        buffer = np.empty(size + size // 8, dtype)  # The next chunk may have a few more rows.
        buffers[purpose] = buffer
    return buffer[:size].reshape(shape)
