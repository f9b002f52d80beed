"""Rows' lengths and directions, safe at any scale that float32 can hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli import kernels
from hsr_cli.rows.types import Doubles, Indices, Vectors


def zero_rows(values: Vectors) -> NDArray[np.intp]:
    """Padding rows. The first value rules out nearly every row."""
    rows = (values[:, 0] == 0).nonzero()[0]
    return rows[~values[rows].any(axis=1)]


def row_lengths(values: Vectors) -> Doubles:
    squares = np.einsum("ij,ij->i", values, values).astype(np.float64)
    # float32 loses digits under 1e-38, which is too little to matter in a sum over 1e-25.
    extreme = ~((squares > 1e-25) & (squares < np.inf))
    squares[extreme] = np.square(values[extreme], dtype=np.float64).sum(axis=1)
    return np.sqrt(squares)


def unit_rows(values: NDArray[Any], out: NDArray[Any] | None = None) -> NDArray[Any]:
    """Zero rows stay zero."""
    lengths = row_lengths(values)
    lengths[lengths == 0] = 1
    # Dividing float32 by float64 is slow. These bounds lie well inside float32's range.
    if np.all((lengths > 1e-30) & (lengths < 1e30)):
        lengths = lengths.astype(values.dtype)
    return np.divide(values, lengths[:, None], out=np.empty_like(values) if out is None else out)


def scaled_rows(
    values: Vectors, out: Vectors, lengths: Doubles | float = 1, shift: Vectors | None = None
) -> Vectors:
    """Rows at these lengths, less `shift`, in one pass. Zero rows stay zero."""
    rows, dims = values.shape
    shift = np.zeros(dims, np.float32) if shift is None else shift
    kernels.run("rows.scale_rows", values, dims, np.full(rows, lengths, np.float64), shift, out)
    return out


def first_non_finite_row(values: Vectors) -> int | None:
    flat = values.reshape(-1)
    if np.isfinite(flat @ flat):  # BLAS is the fastest way over the values.
        return None
    finite = np.isfinite(values).all(axis=1)
    return None if finite.all() else int(finite.argmin())


def mean_rows(values: Vectors, rows: NDArray[np.int32], ends: Indices) -> Vectors:
    """For each group of row numbers, which `ends` marks off, the mean row."""
    means = np.empty((len(ends), values.shape[1]), np.float32)
    kernels.run("rows.mean_rows", values, values.shape[1], rows, ends, means)
    return means


def as_float32(array: Doubles) -> Vectors:
    return np.ascontiguousarray(array, np.float32)
