"""The kinds of array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Indices = NDArray[np.int64]
Vectors = NDArray[np.float32]
Doubles = NDArray[np.floating[Any]]


def no_rows() -> Indices:
    return np.empty(0, np.int64)


def bytes_of(array: NDArray[Any]) -> memoryview:
    """Row after row, and with no copy if it is stored so."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
