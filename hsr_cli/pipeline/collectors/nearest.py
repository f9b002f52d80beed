"""The keys whose rows are nearest to some queries."""

from typing import NamedTuple

import numpy as np

from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.rows.geometry import scaled_rows, zero_rows
from hsr_cli.rows.neighbours import nearest_rows
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors


class NearKey(NamedTuple):
    cosine: float
    key: bytes
    row: int


class NearestKeys(Collector):
    """Zero rows have no direction, so they are near to nothing."""

    def __init__(self, queries: Vectors, count: int, skipped_rows: Indices) -> None:
        """The queries have length 1, and `skipped_rows` are in order."""
        self._queries = queries
        self._count = count
        self._skipped_rows = skipped_rows
        self._bars = np.full(len(queries), -np.inf)
        self.best: list[list[NearKey]] = [[] for _ in queries]  # the nearest first

    def gather(self, chunk: Chunk) -> dict[int, list[NearKey]]:
        """`_bars` may be out of date, which only lets in rows that `add` turns away."""
        block, first = chunk.block, chunk.first_row
        units = scaled_rows(block.values, scratch("units", np.float32, *block.values.shape))
        start, end = self._skipped_rows.searchsorted([first, first + len(chunk)])
        units[self._skipped_rows[start:end] - first] = 0
        rows = np.delete(np.arange(len(chunk)), zero_rows(units))
        if not len(rows):
            return {}
        others = units if len(rows) == len(units) else units[rows]
        places, cosines = nearest_rows(self._queries, others, self._count)
        found: dict[int, list[NearKey]] = {}
        for query, rank in np.argwhere(cosines > self._bars[:, None]).tolist():
            row = int(rows[places[query, rank]])
            near = NearKey(float(cosines[query, rank]), block.keys[row], first + row)
            found.setdefault(query, []).append(near)
        return found

    def add(self, gathered: dict[int, list[NearKey]]) -> None:
        for query, found in gathered.items():
            best = sorted([*self.best[query], *found], key=lambda near: -near.cosine)
            self.best[query] = best[: self._count]
            if len(best) >= self._count:
                self._bars[query] = best[self._count - 1].cosine

    def rows(self) -> list[int]:
        return [near.row for best in self.best for near in best]
