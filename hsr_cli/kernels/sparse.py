"""Loops over a sparse matrix's rows."""

import numpy as np

from hsr_cli.kernels.primitives import Array, add_loosely, compiled, square_root


@compiled
def add_products(
    edges: Array, columns: Array, weights: Array, dense: Array, dims: int, total: Array
) -> int:
    """total += sparse · dense"""
    for row in range(len(edges) - 1):
        out = total[row * dims : (row + 1) * dims]
        _add_rows(columns, weights, edges[row], edges[row + 1], dense, out)
    return 0


@compiled
def descend(
    edges: Array,
    texts: Array,
    counts: Array,
    slopes: Array,
    rates: Array,
    slope: Array,
    squares: Array,
    table: Array,
) -> int:
    """Adagrad, with one sum of `squares` for each row of the table that the texts use.

    The sparse matrix has a row for each of the table's. `slope` is working space.
    """
    dims = len(slope)
    for row in range(len(squares)):
        if edges[row] == edges[row + 1]:
            continue
        for column in range(dims):
            slope[column] = 0
        _add_rows(texts, counts, edges[row], edges[row + 1], slopes, slope)
        square = np.float32(0)
        for column in range(dims):
            square = add_loosely(square, slope[column] * slope[column])
        squares[row] += square / dims
        step = np.float32(rates[row] / square_root(squares[row] + 1e-20))
        out = table[row * dims : (row + 1) * dims]
        for column in range(dims):
            out[column] -= step * slope[column]
    return 0


@compiled
def _add_rows(rows: Array, weights: Array, start: int, end: int, dense: Array, out: Array) -> None:
    dims = len(out)
    for entry in range(start, end):
        weight, vector = weights[entry], dense[rows[entry] * dims : (rows[entry] + 1) * dims]
        for column in range(dims):
            out[column] += weight * vector[column]
