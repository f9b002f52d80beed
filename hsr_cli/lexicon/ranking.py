"""Each row's rank by frequency, from 1: by a list of keys, by row, or as the embedding says."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.rows.keys import KeyIndex, Keys
from hsr_cli.rows.types import Doubles, Indices

NO_RANK = (1 << 62) - 1
FIRST_ROWS = 1000  # So many of the most frequent keys tell a table's language and spelling.


def frequency_of_rank(ranks: Indices) -> Doubles:
    """The Zipf-Mandelbrot law with its usual offset, up to a factor."""
    return 1 / (ranks + 2.7)


class Ranking:
    """The listed keys in their order, then any other by its row in the file."""

    def __init__(self, keys: Sequence[bytes] = (), counts: Doubles | None = None) -> None:
        """`counts` has one for each of `keys`, which may repeat."""
        self.index = KeyIndex(keys)
        self.counts: Doubles | None = None
        if counts is not None:
            places = [self.index.places[key] for key in keys]
            self.counts = np.bincount(places, counts).astype(np.float64)

    def ranks(self, keys: Keys, rows: Indices) -> Indices:
        """`rows` are the keys' numbers in the file."""
        ranks = len(self.index.keys) + rows
        listed, places = self.index.find(keys)
        ranks[listed] = places
        return 1 + ranks

    def may_beat(self, rank: int, starts_of_rows: Keys, first_row: int) -> Indices:
        """The rows of a chunk that may rank better, told without decoding them."""
        by_row = np.arange(min(len(starts_of_rows), rank - len(self.index.keys) - first_row))
        if not self.index.keys or len(by_row) == len(starts_of_rows):
            return by_row
        listed = self.index.candidates(starts_of_rows, before=rank)
        return np.append(by_row, listed[listed >= len(by_row)])

    def frequencies(self, keys: Keys, rows: Indices) -> Doubles:
        """Up to a common factor. If there is a list, a key that it lacks has 0."""
        ranks, listed = self.ranks(keys, rows), len(self.index.keys)
        if self.counts is None:
            found = frequency_of_rank(ranks)
        else:
            found = self.counts.take(ranks - 1, mode="clip")
        return found * (ranks <= listed) if listed else found


class KnownRanks(Ranking):
    """Where the embedding knows better than its rows' order."""

    def __init__(self, in_order: Indices, keys: Keys, counts: Doubles | None = None) -> None:
        """`in_order` are rows, the most frequent first; others get no rank. `counts` are by row."""
        super().__init__()
        self.of_rows = np.full(len(keys), NO_RANK)
        self.of_rows[in_order] = np.arange(1, len(in_order) + 1)
        self.first_keys = keys.take(in_order[:FIRST_ROWS]).to_list()
        self.counts = counts

    @classmethod
    def by_counts(cls, counts: NDArray[Any], keys: Keys) -> "KnownRanks | None":
        """Equal counts were made up, and say nothing."""
        counts = counts.astype(np.float64)
        if counts.min() == counts.max():
            return None
        return cls(np.argsort(-counts, kind="stable"), keys, counts)

    def ranks(self, keys: Keys, rows: Indices) -> Indices:
        return self.of_rows[rows]

    def may_beat(self, rank: int, starts_of_rows: Keys, first_row: int) -> Indices:
        return (self.of_rows[first_row : first_row + len(starts_of_rows)] < rank).nonzero()[0]

    def frequencies(self, keys: Keys, rows: Indices) -> Doubles:
        return frequency_of_rank(self.of_rows[rows]) if self.counts is None else self.counts[rows]


class RandomRanks(Ranking):
    """From the keys' hashes, so that they pick the same sample from any order of the rows."""

    def ranks(self, keys: Keys, rows: Indices) -> Indices:
        return keys.loose_hashes() & (NO_RANK >> 1)

    def may_beat(self, rank: int, starts_of_rows: Keys, first_row: int) -> Indices:
        return (starts_of_rows.loose_hashes() & (NO_RANK >> 1) < rank).nonzero()[0]
