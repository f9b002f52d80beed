"""The nearest rows by cosine, among rows of length 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli import kernels
from hsr_cli.rows.geometry import as_float32
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Vectors
from hsr_cli.runtime.workers import over_parts

_COSINES_AT_ONCE = 8_000_000  # 32 MB, and enough queries at a time for a fast product
_ROWS_AT_ONCE = 200  # Their cosines with a few thousand others stay in the processor's cache.


class _Best:
    """The highest cosines so far and whose they are, with a line for each rank."""

    def __init__(self, rows: int, count: int) -> None:
        self.cosines = np.full((count, rows), -np.inf, np.float32)
        self.rows = np.zeros((count, rows), np.int32)

    def note(self, cosines: Vectors, first: int, *, is_mutual: bool) -> None:
        bars = self.cosines[-1] if is_mutual else np.full(cosines.shape[1], np.inf, np.float32)
        found = len(self.rows), self.cosines, self.rows
        kernels.run("rows.note_nearest", cosines, first, is_mutual, bars, *found)


def cosines_in_parts(queries: Any, others: Any) -> Iterator[Vectors]:
    """Of dense or sparse rows: a part of the queries at a time."""
    is_dense = isinstance(others, np.ndarray)
    columns = others.T if is_dense else others.T.tocsr()
    step = max(1, _COSINES_AT_ONCE // others.shape[0])
    for start in range(0, queries.shape[0], step):
        cosines = queries[start : start + step] @ columns
        yield cosines if is_dense else cosines.toarray()


def nearest_rows(queries: Any, others: Any, count: int) -> tuple[NDArray[np.int32], Vectors]:
    """For each query, the nearest others and their cosines. Of equal ones, the first wins."""
    best, first = _Best(queries.shape[0], min(count, others.shape[0])), 0
    for cosines in cosines_in_parts(queries, others):
        best.note(as_float32(cosines), first, is_mutual=False)
        first += len(cosines)
    return best.rows.T, best.cosines.T


def nearest_among(units: Vectors, count: int) -> NDArray[np.int32]:
    """For each row, the nearest of the other rows. Each cosine is worked out once."""
    best = _Best(len(units), count)

    def compare(part: slice) -> tuple[Vectors, int]:
        rows, later = units[part], units[part.start :]
        out = scratch("cosines", np.float32, len(rows), len(later))
        return np.matmul(rows, later.T, out=out), part.start

    over_parts(compare, lambda found: best.note(*found, is_mutual=True), len(units), _ROWS_AT_ONCE)
    return np.ascontiguousarray(best.rows.T)
