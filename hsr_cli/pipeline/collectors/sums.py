"""Collectors that sum the rows and their products."""

from functools import cached_property
from typing import Any

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.lexicon.ranking import NO_RANK, Ranking
from hsr_cli.methods.evidence import Moments, tempered_frequency, unit_sums
from hsr_cli.rows.geometry import zero_rows
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Doubles, Indices, Vectors, no_rows

_ONE_IN = 16  # of the rare rows. Scores move by about 0.1 from those with all of them.
# So many are summed at a time. A whole matrix for each chunk's few rows would take longer.
_VALUES_HELD = 2_000_000
_FEWEST_HELD = 2000


class RareSums(Collector):
    """The `unit_sums` of the rows past a rank, from a sample that their keys' hashes choose."""

    def __init__(self, ranking: Ranking, past_rank: int, dims: int) -> None:
        self._ranking = ranking
        self._past_rank = past_rank
        count = max(_FEWEST_HELD, _VALUES_HELD // (dims + 2))
        self._values = np.empty((count, dims), np.float32)
        self._ranks = np.empty(count, np.int64)
        self._held = 0
        self.total: Any = 0.0

    def gather(self, chunk: Chunk) -> tuple[Vectors, Indices] | None:
        if not len(rows := (chunk.starts_of_rows.loose_hashes() % _ONE_IN == 0).nonzero()[0]):
            return None
        block = chunk.pick(rows)
        ranks = self._ranking.ranks(block.keys, chunk.first_row + rows)
        is_rare = (ranks > self._past_rank) & (ranks < NO_RANK)
        return (block.values, ranks) if is_rare.all() else (block.values[is_rare], ranks[is_rare])

    def add(self, gathered: tuple[Vectors, Indices] | None) -> None:
        while gathered and len(gathered[1]):
            values, ranks = gathered
            count = min(len(ranks), len(self._ranks) - self._held)
            slots = slice(self._held, self._held + count)
            self._values[slots] = values[:count]
            self._ranks[slots] = ranks[:count]
            self._held += count
            gathered = values[count:], ranks[count:]
            if self._held == len(self._ranks):
                self._sum_held()

    def end_pass(self) -> None:
        self._sum_held()

    def _sum_held(self) -> None:
        weights = _ONE_IN * tempered_frequency(self._ranks[: self._held])
        self.total += unit_sums(self._values.__getitem__, weights)
        self._held = 0


class MomentSums(Collector):
    """The mean and second moment of the rows, in float64. Padding and `skipped` rows weigh 0."""

    def __init__(self, dims: int, skipped: Indices, weighed_by: Ranking | None = None) -> None:
        self.bytes_per_thread = 8 * dims * dims
        self._dims = dims
        self._skipped = skipped
        self._ranking = weighed_by
        self.start_without(no_rows())

    def start_without(self, rows: Indices) -> None:
        """Forget all sums, and skip these rows too."""
        self._skipped = np.union1d(self._skipped, rows)
        self.rows_weighed = 0
        self._total = 0.0
        self._first = np.zeros(self._dims)
        self._second = np.zeros((self._dims, self._dims))

    def gather(self, chunk: Chunk) -> tuple[int, float, Doubles, Doubles]:
        values, start = chunk.block.values, chunk.first_row
        roots = np.ones(len(chunk))
        if self._ranking:
            roots = np.sqrt(self._ranking.frequencies(chunk.block.keys, chunk.row_numbers))
        roots[zero_rows(values)] = 0
        low, high = self._skipped.searchsorted([start, start + len(chunk)])
        roots[self._skipped[low:high] - start] = 0
        if not roots.all():
            values, roots = values[roots > 0], roots[roots > 0]
        rows = scratch("weighted", np.float64, *values.shape)
        rows[:] = values
        if self._ranking:
            rows *= roots[:, None]
        return len(roots), float(roots @ roots), roots @ rows, rows.T @ rows

    def add(self, gathered: tuple[int, float, Doubles, Doubles]) -> None:
        rows, total, first, second = gathered
        self.rows_weighed += rows
        self._total += total
        self._first += first
        self._second += second

    @cached_property
    def moments(self) -> Moments:
        if not self._total:
            raise FitError("every vector is zero.")
        return Moments(self._first / self._total, self._second / self._total)
