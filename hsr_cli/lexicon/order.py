"""Whether a file's rows are in order of frequency, and what frequency a rank stands for."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hsr_cli.lexicon import bundled
from hsr_cli.rows.block import Doubles, Indices, KeyIndex, Keys

NO_RANK = (1 << 62) - 1

_CLEAR_TREND = 3.9  # standard errors


class Ranking:
    """Ranks from 1: the listed keys in their order, then any other by its row in the file."""

    def __init__(self, keys: list[bytes]) -> None:
        self.index = KeyIndex(keys)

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


class KnownRanks(Ranking):
    """Where the embedding itself gives each row's rank."""

    def __init__(self, of_rows: Indices) -> None:
        super().__init__([])
        self._of_rows = of_rows

    def ranks(self, keys: Keys, rows: Indices) -> Indices:
        return self._of_rows[rows]

    def may_beat(self, rank: int, starts_of_rows: Keys, first_row: int) -> Indices:
        return (self._of_rows[first_row : first_row + len(starts_of_rows)] < rank).nonzero()[0]


class Lottery(Ranking):
    """Where no order is known: ranks that pick the same sample from any order of the rows."""

    def __init__(self) -> None:
        super().__init__([])

    def ranks(self, keys: Keys, rows: Indices) -> Indices:
        return keys.loose_hashes() & (NO_RANK >> 1)

    def may_beat(self, rank: int, starts_of_rows: Keys, first_row: int) -> Indices:
        return (starts_of_rows.loose_hashes() & (NO_RANK >> 1) < rank).nonzero()[0]


def frequency_of_rank(ranks: Indices) -> Doubles:
    """The Zipf-Mandelbrot law, up to a factor. Ranks count from 1."""
    return 1 / (ranks + 2.7)


def in_frequency_order(first_words: Sequence[str]) -> bool:
    """Frequent words are short in any language, and are stop words in those with a list."""
    words = [word.lower() for word in first_words]
    lengths = [len(word) for word in words]
    by_length = lengths == sorted(lengths)
    if len(words) < 2 or by_length or is_alphabetical(words[:100]):
        return False
    listed = set().union(*map(bundled.stop_words, bundled.listed_languages()))
    is_content = [word not in listed for word in words]
    has_stop_words = 3 * is_content[:100].count(False) >= len(words[:100])
    return max(_trend(lengths), has_stop_words * _trend(is_content)) > _CLEAR_TREND


def is_alphabetical(words: Sequence[str]) -> bool:
    """Loosely, since each locale sorts case and punctuation in its own way."""
    rising = sum(word < following for word, following in pairwise(words)) / (len(words) - 1)
    return not 0.2 < rising < 0.8


def _trend(values: Sequence[int]) -> float:
    """How surely the values grow with the logarithm of the rank."""
    if len(set(values)) == 1:
        return 0
    correlation = np.corrcoef(np.log1p(np.arange(len(values))), np.minimum(values, 12))[0, 1]
    return float(np.nan_to_num(correlation) * np.sqrt(len(values)))
