"""Rows in the types that an output can store them in."""

import numpy as np
from numpy.typing import NDArray

from hsr_cli import kernels
from hsr_cli.rows.geometry import row_lengths
from hsr_cli.rows.types import Vectors

_LARGEST_INT8 = 127


def first_row_outside_float16(values: Vectors) -> int | None:
    """One that would overflow, or vanish."""
    limits = np.finfo(np.float16)
    lengths = row_lengths(values)
    # A row's length bounds its largest value, and is quicker to find.
    is_safe = (lengths < limits.max) & (lengths > limits.tiny * values.shape[1])
    doubtful = (~is_safe).nonzero()[0]
    largest = np.abs(values[doubtful]).max(axis=1)
    stored = largest.astype(np.float16)
    rows = doubtful[np.isinf(stored) | ((stored == 0) & (largest > 0))]
    return int(rows[0]) if len(rows) else None


def as_float16(values: Vectors) -> NDArray[np.float16]:
    """For values in its range. numpy takes twenty times as long."""
    halves = np.empty(values.shape, np.uint16)
    kernels.run("rows.to_halves", values, halves)
    return halves.view(np.float16)


def as_int8(values: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    """Whole numbers, and each row's scale. One scale for all would round short rows to zeros."""
    largest = np.abs(values).max(axis=1)
    scales = largest / np.float32(_LARGEST_INT8)
    # A scale below float32's normal range is coarse, or zero.
    scales = np.maximum(scales, np.minimum(largest, np.finfo(np.float32).tiny))
    # Rows that came from int8 with no scale stay exactly as they are.
    rows = np.flatnonzero((largest <= _LARGEST_INT8) & (largest % 1 == 0))
    scales[rows[(values[rows] % 1 == 0).all(axis=1)]] = 1
    whole = values / scales[:, None]
    return np.rint(whole, out=whole).astype(np.int8), scales


def as_stored(values: Vectors, dtype: str) -> Vectors:
    """What a reader gets back from rows that were written in this type."""
    if dtype == "int8":
        whole, scales = as_int8(values)
        return whole * scales[:, None]
    return values.astype(dtype, copy=False).astype(np.float32, copy=False)
