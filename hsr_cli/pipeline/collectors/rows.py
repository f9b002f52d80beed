"""Collectors that hold some of a table's rows."""

from collections.abc import Iterable

import numpy as np

from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.lexicon.ranking import NO_RANK, Ranking
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import KeyIndex, Keys
from hsr_cli.rows.types import Indices, Vectors, no_rows

KeyedRows = tuple[list[bytes], Vectors]


class ListedRows(Collector):
    """The first row of each listed key, after those of the file's `first` keys."""

    def __init__(
        self, dims: int, keys: Iterable[bytes], first: int = 0, *, ignore_case: bool = False
    ) -> None:
        self._index = KeyIndex(keys, ignore_case=ignore_case)
        self._first = first
        self._parts = [np.empty((0, dims), np.float32)]
        self.keys: dict[bytes, None] = {}  # those found, in order

    def gather(self, chunk: Chunk) -> KeyedRows:
        if len(self.keys) < self._first:
            return decoded(chunk, np.arange(len(chunk)))
        return decoded(chunk, self._index.candidates(chunk.starts_of_rows))

    def add(self, gathered: KeyedRows) -> None:
        found, rows = self.keys, []
        for row, key in enumerate(gathered[0]):
            if key not in found and (len(found) < self._first or key in self._index):
                found[key] = None
                rows.append(row)
        if rows:
            self._parts.append(gathered[1][rows])

    def block(self) -> Block:
        if len(self._parts) > 1:
            end = len(self.keys)
            whole = np.empty((end, self._parts[0].shape[1]), np.float32)
            while self._parts:  # Each is freed as it is copied, so no row is in memory twice.
                part = self._parts.pop()
                whole[end - len(part) : end] = part
                end -= len(part)
            self._parts = [whole]
        return Block(Keys.of(list(self.keys)), self._parts[0])


class FrequentRows(Collector):
    """The first rows of the `count` best-ranked keys."""

    def __init__(
        self, ranking: Ranking, count: int, dims: int, except_keys: Iterable[bytes] = ()
    ) -> None:
        """`except_keys` match in any ASCII case."""
        self._ranking = ranking
        self._except = KeyIndex(except_keys, ignore_case=True)
        self._held: set[bytes] = set()
        self._keys = np.empty(count, object)
        self._ranks = np.full(count, NO_RANK)
        self._values = np.empty((count, dims), np.float32)
        self._worst = NO_RANK
        # Once the pass has ended, these and `vectors` have the most frequent first.
        self._slots = no_rows()
        self.keys: list[bytes] = []
        self.ranks = no_rows()

    def gather(self, chunk: Chunk) -> tuple[Indices, KeyedRows]:
        """`_worst` may be out of date, which only lets in rows that `add` turns away."""
        rows = self._ranking.may_beat(self._worst, chunk.starts_of_rows, chunk.first_row)
        if not len(rows):
            return rows, decoded(chunk, rows)
        block = chunk.block if len(rows) == len(chunk) else chunk.pick(rows)
        ranks = self._ranking.ranks(block.keys, chunk.first_row + rows)
        ranks[self._except.find(block.keys)[0]] = NO_RANK
        return ranks, (block.keys.to_list(), block.values)

    def add(self, gathered: tuple[Indices, KeyedRows]) -> None:
        ranks, (all_keys, values) = gathered
        # Backwards, so that a repeated key keeps its first row.
        if not len(rows := (ranks < self._worst).nonzero()[0][::-1]):
            return
        keys = np.array(all_keys, object)
        new = dict(zip(keys[rows], rows.tolist(), strict=True))
        for key in self._held.intersection(new):
            del new[key]
        rows = np.sort(np.fromiter(new.values(), np.int64))
        count, used = len(self._ranks), len(self._held)
        slots: slice | Indices
        if used + len(rows) <= count:
            slots = slice(used, used + len(rows))
        else:
            is_kept = np.zeros(count + len(rows), np.bool_)
            is_kept[np.r_[self._ranks, ranks[rows]].argsort(kind="stable")[:count]] = True
            slots = (~is_kept[:count]).nonzero()[0]
            rows = rows[is_kept[count:]]
            self._held.difference_update(self._keys[slots])
        self._held.update(keys[rows])
        self._keys[slots] = keys[rows]
        self._ranks[slots] = ranks[rows]
        self._values[slots] = values if len(rows) == len(values) else values[rows]
        self._worst = int(self._ranks.max())

    def end_pass(self) -> None:
        self._slots = self._ranks.argsort(kind="stable")[: len(self._held)]
        self.keys = self._keys[self._slots].tolist()
        self.ranks = self._ranks[self._slots]

    def vectors(self, part: slice = slice(None)) -> Vectors:
        return self._values[self._slots[part]]


def decoded(chunk: Chunk, rows: Indices) -> KeyedRows:
    if not len(rows):
        return [], np.empty((0, 0), np.float32)
    block = chunk.pick(rows)
    return block.keys.to_list(), block.values
