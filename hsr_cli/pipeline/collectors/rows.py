"""What passes collect from the rows."""

from array import array
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import FitError, counted
from hsr_cli.formats.embedding import Chunk
from hsr_cli.lexicon.language_signs import Signs, common_english
from hsr_cli.lexicon.order import NO_RANK, Lottery, Ranking
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.methods.evidence import Moments, tempered_frequency, unit_sums
from hsr_cli.model.fingerprint import Fingerprint
from hsr_cli.rows.block import Block, Doubles, Indices, KeyIndex, Keys, Vectors, key_bytes, key_text
from hsr_cli.rows.geometry import row_lengths, zero_rows
from hsr_cli.rows.scratch import scratch

KeyedRows = tuple[list[bytes], Vectors]


class Duplicates:
    """Finds repeated keys by a 64-bit hash of each: the one thing kept for every row."""

    def __init__(self) -> None:
        self._hashes = array("Q")

    def gather(self, chunk: Chunk) -> NDArray[np.uint64]:
        return chunk.keys.hashes()

    def add(self, gathered: NDArray[np.uint64]) -> None:
        self._hashes.frombytes(gathered.tobytes())

    @cached_property
    def rows(self) -> Indices:
        """The rows whose key an earlier row has."""
        hashes = np.frombuffer(self._hashes, np.uint64)
        # An eighth at a time, since a sorted copy of them all would double the memory.
        eighths = hashes.view(np.uint8)[::8] & 7
        repeats = [np.empty(0, np.int64)]
        for eighth in range(8):
            part = hashes[eighths == eighth]
            part.sort()
            if (part[1:] == part[:-1]).any():
                rows = (eighths == eighth).nonzero()[0]
                repeats.append(rows[hashes[rows].argsort(kind="stable")[1:][part[1:] == part[:-1]]])
        found = np.concatenate(repeats)
        found.sort()
        return found

    def warnings(self) -> list[str]:
        if not len(self.rows):
            return []
        return [
            f"{counted(len(self.rows), 'duplicate key')}, the first in row {self.rows[0] + 1}; "
            "every row is kept, and a fit uses a key's first"
        ]


class ListedRows:
    """The first row of each listed key, after those of the file's `first` keys."""

    def __init__(self, keys: Iterable[bytes], first: int = 0, *, ignore_case: bool = False) -> None:
        self._index, self._first = KeyIndex(keys, ignore_case=ignore_case), first
        self.keys: dict[bytes, None] = {}  # those found, in order
        self._parts: list[Vectors] = []

    def gather(self, chunk: Chunk) -> KeyedRows:
        if len(self.keys) < self._first:
            return _decoded(chunk, np.arange(len(chunk)))
        return _decoded(chunk, self._index.candidates(chunk.starts_of_rows))

    def add(self, gathered: KeyedRows) -> None:
        found, rows = self.keys, []
        for row, key in enumerate(gathered[0]):
            if key not in found and (len(found) < self._first or key in self._index):
                found[key] = None
                rows.append(row)
        if rows:
            self._parts.append(gathered[1][rows])

    def block(self, dims: int) -> Block:
        """Hands the rows over, so that they are not in memory twice."""
        values = np.empty((end := len(self.keys), dims), np.float32)
        while self._parts:
            part = self._parts.pop()
            values[end - len(part) : end], end = part, end - len(part)
        return Block(Keys.of(list(self.keys)), values)


class FrequentRows:
    """The first rows of the `count` best-ranked keys."""

    def __init__(
        self, ranking: Ranking, count: int, dims: int, except_keys: Iterable[bytes] = ()
    ) -> None:
        """`except_keys` match in any ASCII case."""
        self._ranking, self._except = ranking, KeyIndex(except_keys, ignore_case=True)
        self._held: set[bytes] = set()
        self._keys, self._ranks = np.empty(count, object), np.full(count, NO_RANK)
        self._values = np.empty((count, dims), np.float32)
        self._worst = NO_RANK

    def gather(self, chunk: Chunk) -> tuple[Indices, KeyedRows]:
        """`_worst` may be out of date, which only lets in rows that `add` turns away."""
        rows = self._ranking.may_beat(self._worst, chunk.starts_of_rows, chunk.first_row)
        if not len(rows):
            return rows, _decoded(chunk, rows)
        block = chunk.block if len(rows) == len(chunk) else chunk.pick(rows)
        ranks = self._ranking.ranks(block.keys, chunk.first_row + rows)
        ranks[self._except.find(block.keys)[0]] = NO_RANK
        return ranks, (block.keys.to_list(), block.values)

    def add(self, gathered: tuple[Indices, KeyedRows]) -> None:
        ranks, (all_keys, values) = gathered
        if not len(rows := (ranks < self._worst).nonzero()[0][::-1]):
            return
        keys = np.array(all_keys, object)
        new = dict(
            zip(keys[rows], rows.tolist(), strict=True)
        )  # Backwards, so the first row stays.
        for key in self._held.intersection(new):
            del new[key]
        rows, count = np.sort(np.fromiter(new.values(), np.int64)), len(self._ranks)
        slots: slice | Indices
        if (used := len(self._held)) + len(rows) <= count:
            slots = slice(used, used + len(rows))
        else:
            is_kept = np.zeros(count + len(rows), np.bool_)
            is_kept[np.r_[self._ranks, ranks[rows]].argsort(kind="stable")[:count]] = True
            slots, rows = (~is_kept[:count]).nonzero()[0], rows[is_kept[count:]]
            self._held.difference_update(self._keys[slots])
        self._held.update(keys[rows])
        self._keys[slots], self._ranks[slots] = keys[rows], ranks[rows]
        self._values[slots] = values if len(rows) == len(values) else values[rows]
        self._worst = int(self._ranks.max())

    @cached_property
    def _slots(self) -> Indices:
        return self._ranks.argsort(kind="stable")[: len(self._held)]

    @cached_property
    def keys(self) -> list[bytes]:
        """The most frequent first, as in `ranks` and `vectors`."""
        return self._keys[self._slots].tolist()

    @property
    def ranks(self) -> Indices:
        return self._ranks[self._slots]

    def vectors(self, part: slice = slice(None)) -> Vectors:
        return self._values[self._slots[part]]


class Landmarks:
    """Rows for a fingerprint: those that other tables share, and some from all over."""

    _FIRST, _DRAWN = 500, 1500

    def __init__(self, dims: int) -> None:
        self._dims = dims
        self._common = ListedRows(map(key_bytes, common_english()), self._FIRST)
        self._drawn = FrequentRows(Lottery(), self._DRAWN, dims)

    def gather(self, chunk: Chunk) -> Any:
        return self._common.gather(chunk), self._drawn.gather(chunk)

    def add(self, gathered: Any) -> None:
        self._common.add(gathered[0])
        self._drawn.add(gathered[1])

    @cached_property
    def fingerprint(self) -> Fingerprint:
        common = self._common.block(self._dims)
        values = np.vstack([common.values, self._drawn.vectors()])
        return Fingerprint.of(common.keys.to_list() + self._drawn.keys, values)


class RareSums:
    """The `unit_sums` of the rows past a rank, from a sample that their keys' hashes choose."""

    _ONE_IN = 16
    # So many are summed at a time. A whole matrix for each chunk's few rows would take longer.
    _VALUES_HELD, _FEWEST_HELD = 2_000_000, 2000

    def __init__(self, ranking: Ranking, past_rank: int, dims: int) -> None:
        self._ranking, self._past_rank = ranking, past_rank
        count = max(self._FEWEST_HELD, self._VALUES_HELD // (dims + 2))
        self._values, self._ranks = np.empty((count, dims), np.float32), np.empty(count, np.int64)
        self._held = 0
        self._total: Any = 0.0

    def gather(self, chunk: Chunk) -> tuple[Vectors, Indices] | None:
        if not len(rows := (chunk.starts_of_rows.loose_hashes() % self._ONE_IN == 0).nonzero()[0]):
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
            self._values[slots], self._ranks[slots] = values[:count], ranks[:count]
            self._held, gathered = slots.stop, (values[count:], ranks[count:])
            if self._held == len(self._ranks):
                self.total()

    def total(self) -> Doubles | float:
        weights = self._ONE_IN * tempered_frequency(self._ranks[: self._held])
        self._total += unit_sums(self._values.__getitem__, weights)
        self._held = 0
        return self._total


class KeySample:
    """Keys from all over the file, evenly spread."""

    _STRIDE = 32

    def __init__(self) -> None:
        self.keys: list[str] = []

    def gather(self, chunk: Chunk) -> list[bytes]:
        return _decoded(chunk, (chunk.row_numbers % self._STRIDE == 0).nonzero()[0])[0]

    def add(self, gathered: list[bytes]) -> None:
        self.keys += map(key_text, gathered)


class WordSample:
    """Shows `signs` the stop words, the first rows' words, and a sample of the others."""

    _WHOLE_ROWS, _STRIDE = 20_000, 32

    def __init__(self, signs: Signs, spelling: Spelling, stop_keys: list[bytes]) -> None:
        self._signs, self._spelling, self._stop = signs, spelling, KeyIndex(stop_keys)

    def gather(self, chunk: Chunk) -> tuple[list[str], list[str], int]:
        stride = 1 if chunk.first_row < self._WHOLE_ROWS else self._STRIDE
        chosen = self._stop.candidates(chunk.starts_of_rows), np.arange(0, len(chunk), stride)
        stop, sample = (
            self._spelling.words(map(key_text, _decoded(chunk, rows)[0])) for rows in chosen
        )
        return stop, sample, stride

    def add(self, gathered: tuple[list[str], list[str], int]) -> None:
        self._signs.stop_words.update(gathered[0])
        self._signs.count(*gathered[1:])


class MomentSums:
    """The mean and second moment of the rows, in float64. Padding and `skipped` rows weigh 0."""

    def __init__(self, dims: int, weigh: Callable[[Chunk], Doubles] | None = None) -> None:
        self._dims, self._weigh = dims, weigh
        self.bytes_per_thread = 8 * dims * dims
        self.restart(np.empty(0, np.int64))

    def restart(self, skipped: Indices) -> None:
        self._skipped, self.rows_weighed = skipped, 0
        self._total, self._first = 0.0, np.zeros(self._dims)
        self._second = np.zeros((self._dims, self._dims))

    def gather(self, chunk: Chunk) -> tuple[int, float, Doubles, Doubles]:
        values, start = chunk.block.values, chunk.first_row
        roots = np.sqrt(self._weigh(chunk)) if self._weigh else np.ones(len(chunk))
        roots[zero_rows(values)] = 0
        low, high = self._skipped.searchsorted([start, start + len(chunk)])
        roots[self._skipped[low:high] - start] = 0
        if not roots.all():
            values, roots = values[roots > 0], roots[roots > 0]
        rows = scratch("weighted", np.float64, *values.shape)
        rows[:] = values
        if self._weigh:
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


class Lengths:
    """The range of the vectors' lengths."""

    def __init__(self) -> None:
        self.shortest, self.longest, self.total, self.zero_rows = np.inf, 0.0, 0.0, 0

    def gather(self, chunk: Chunk) -> Doubles:
        return row_lengths(chunk.block.values)

    def add(self, gathered: Doubles) -> None:
        self.shortest = min(self.shortest, float(gathered.min()))
        self.longest = max(self.longest, float(gathered.max()))
        self.total += float(gathered.sum())
        self.zero_rows += len(gathered) - int(np.count_nonzero(gathered))


def _decoded(chunk: Chunk, rows: Indices) -> KeyedRows:
    if not len(rows):
        return [], np.empty((0, 0), np.float32)
    block = chunk.pick(rows)
    return block.keys.to_list(), block.values
