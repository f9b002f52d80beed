"""Loops over rows of values, where numpy would take several passes or make copies."""

import numpy as np

from hsr_cli.kernels.primitives import (
    Array,
    add_loosely,
    compiled,
    most,
    reinterpreted,
    square_root,
    trailing_zeros,
    u64,
)

_TESTED_AT_ONCE = 64  # a bit of one word for each


@compiled
def mean_rows(values: Array, dims: int, rows: Array, ends: Array, means: Array) -> int:
    """Mean n is over rows[ends[n - 1] : ends[n]], and zero if that is empty."""
    start = 0
    for group in range(len(ends)):
        mean = means[group * dims : (group + 1) * dims]
        for column in range(dims):
            mean[column] = 0
        share = np.float32(1 / most(1, ends[group] - start))
        for place in range(start, ends[group]):
            vector = values[rows[place] * dims : (rows[place] + 1) * dims]
            for column in range(dims):
                mean[column] += share * vector[column]
        start = ends[group]
    return 0


@compiled
def scale_rows(values: Array, dims: int, lengths: Array, shift: Array, out: Array) -> int:
    """Bring each row to its length, then subtract `shift`. A zero row stays zero.

    It works in float64, where no square of a float32 is out of range.
    """
    for row in range(len(lengths)):
        vector = values[row * dims : (row + 1) * dims]
        result = out[row * dims : (row + 1) * dims]
        squares = 0.0
        for column in range(dims):
            value = np.float64(vector[column])
            squares = add_loosely(squares, value * value)
        factor = lengths[row] / square_root(squares) if squares else 0.0
        share = 1.0 if squares else 0.0
        for column in range(dims):
            result[column] = vector[column] * factor - shift[column] * share
    return 0


@compiled
def note_nearest(
    cosines: Array, first: int, is_mutual: int, bars: Array, count: int, best: Array, nearest: Array
) -> int:
    """Keep the `count` highest cosines of each row in `best`, and whose they are in `nearest`.

    `cosines` are of some rows from `first` on, each with all the others. If `is_mutual`, those are
    the same rows from `first` on, and a cosine above the other's bar counts for that row too.
    `best` has a line for each rank, so that the lowest are together.
    """
    rows = len(best) // count
    lowest = best[len(best) - rows :]
    skipped = first if is_mutual else 0
    width = len(bars) - skipped
    for one in range(first, first + len(cosines) // width):
        for start in range(one + 1 if is_mutual else 0, len(bars), _TESTED_AT_ONCE):
            their_bars = bars[start : start + _TESTED_AT_ONCE]
            found = cosines[(one - first) * width + start - skipped :]
            own_bar = lowest[one]
            passing = u64(0)
            for place in range(len(their_bars)):
                passes = (found[place] > own_bar) | (found[place] > their_bars[place])
                passing |= u64(passes) << u64(place)
            while passing:
                place = trailing_zeros(passing)
                passing &= passing - u64(1)
                _note(found[place], one, start + place, rows, best, nearest)
                if is_mutual:
                    _note(found[place], start + place, one, rows, best, nearest)
    return 0


@compiled
def _note(cosine: float, row: int, other: int, rows: int, best: Array, nearest: Array) -> None:
    at = len(best) - rows + row
    if cosine > best[at]:
        while at >= rows and cosine > best[at - rows]:
            best[at], nearest[at] = best[at - rows], nearest[at - rows]
            at -= rows
        best[at], nearest[at] = cosine, other


@compiled
def to_halves(values: Array, halves: Array) -> int:
    """float32 to the bits of the nearest float16, for values in its range. Ties go to even."""
    for at in range(len(values)):
        bits = reinterpreted(values[at], np.int32)
        size = np.int32(bits & 0x7FFFFFFF)
        normal = np.int32(size - (112 << 23) + 0xFFF + (size >> 13 & 1)) >> 13
        # Beside a half, the last place of a float32 is that of a subnormal float16.
        subnormal = reinterpreted(abs(values[at]) + np.float32(0.5), np.int32) - (126 << 23)
        halves[at] = (normal if size >= 113 << 23 else subnormal) | bits >> 16 & 0x8000
    return 0
