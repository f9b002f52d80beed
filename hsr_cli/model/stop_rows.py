"""Which rows are those of stop words or punctuation.

Spelling alone cannot tell: "The" is a stop word and "WHO" is not. Their vectors can.
"""

import unicodedata
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hsr_cli.lexicon.scripts import LONGEST_PUNCTUATION, WORD_MARKS, is_punctuation
from hsr_cli.model.entries import Arrays, Entries, key_arrays
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import as_float32, unit_rows
from hsr_cli.rows.keys import KeyIndex, Keys, key_text
from hsr_cli.rows.types import Indices, Vectors, no_rows

# In cased English and German tables, IT, WHO, Don, Weg and Waren have a cosine under 0.46 to every
# stop word, and The, THE, And and Der have over 0.6 to one.
_NEAR = 0.5
# In other tables all words are near each other, so the test is made again without their mean.
_NEAR_WHEN_CENTRED = 0.42
# Unicode's other ranges have punctuation only for scripts that few embeddings cover.
_CODE_POINTS = range(0x3100), range(0xFE10, 0xFF66)


@dataclass(frozen=True)
class Roles:
    stop: Indices = field(default_factory=no_rows)  # with punctuation
    lookalikes: Indices = field(default_factory=no_rows)  # content words that spell a stop word


@dataclass(frozen=True)
class StopDirections:
    """Where a table's stop words lie, and the centre of its content words, all as unit rows."""

    certain: list[bytes]  # the stop words as they are listed, whatever their rows
    centre: Vectors
    units: Vectors

    @classmethod
    def of(cls, certain: list[bytes], spelled: Block, content: Vectors) -> "StopDirections":
        """`spelled` has the stop words' rows in every case."""
        centre = as_float32(unit_rows(content).sum(axis=0, dtype=np.float64) / max(1, len(content)))
        directions, keys = unit_rows(spelled.values), spelled.keys.to_list()
        is_certain = np.array([*map(set(certain).__contains__, keys)], np.bool_)
        words = np.array([key_text(key).lower() for key in keys], object)
        # "Don" and "DON" are near each other, and that says nothing.
        may_vouch = is_certain | (words[:, None] != words)
        is_vouched_for = (_are_near(directions, directions, centre) & may_vouch).any(axis=1)
        return cls(certain, centre, directions[is_certain | is_vouched_for])

    @cached_property
    def _certain(self) -> set[bytes]:
        return set(self.certain)

    def are_stop_words(self, keys: list[bytes], values: Vectors) -> NDArray[np.bool_]:
        are_near = _are_near(unit_rows(values), self.units, self.centre)
        return np.logical_or(are_near.any(axis=1), [key in self._certain for key in keys])


@dataclass(frozen=True)
class StopRows:
    """Without `directions`, as in models of version 1, the spelling alone decides."""

    spellings: list[bytes]  # match in any ASCII case
    directions: StopDirections | None

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.spellings, ignore_case=True)

    def candidates(self, keys: Keys) -> Indices:
        return np.union1d(self._index.find(keys)[0], _punctuation_rows(keys))

    def find(self, block: Block) -> Roles:
        rows = self._index.find(block.keys)[0]
        if self.directions is None:
            return Roles(rows)
        marks = _punctuation_rows(block.keys)
        if not len(rows):
            return Roles(marks)
        is_stop = self.directions.are_stop_words(
            block.keys.take(rows).to_list(), block.values[rows]
        )
        return Roles(np.concatenate([rows[is_stop], marks]), rows[~is_stop])

    def arrays(self) -> Arrays:
        arrays = key_arrays("special", self.spellings)
        if known := self.directions:
            arrays |= key_arrays("certain", known.certain)
            arrays |= {"witness_centre": known.centre, "witnesses": known.units}
        return arrays

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "StopRows":
        directions = None
        if "witnesses" in entries:
            centre = entries.floats("witness_centre", dims)
            units = entries.floats("witnesses", None, dims)
            directions = StopDirections(entries.key_list("certain"), centre, units)
        return cls(entries.key_list("special"), directions)


def _are_near(units: Vectors, others: Vectors, centre: Vectors) -> NDArray[np.bool_]:
    are_near = units @ others.T > _NEAR
    columns = are_near.any(axis=0)
    centred = unit_rows(units - centre) @ unit_rows(others[columns] - centre).T
    are_near[:, columns] &= centred > _NEAR_WHEN_CENTRED
    return are_near


def _punctuation_rows(keys: Keys) -> Indices:
    is_short = keys.ends - keys.starts <= 3 * (1 + LONGEST_PUNCTUATION)
    may_be = _punctuation_starts()[keys.data[keys.starts], keys.data[keys.starts + 1]]
    rows = (is_short & may_be).nonzero()[0]
    if not len(rows):
        return rows
    return rows[[is_punctuation(key_text(key)) for key in keys.take(rows).to_list()]]


@cache
def _punctuation_starts() -> NDArray[np.bool_]:
    """By a key's first two bytes, so that nearly all rows are spared a look in Python."""
    starts = np.zeros((256, 256), np.bool_)
    for letter in map(chr, chain(*_CODE_POINTS)):
        if unicodedata.category(letter)[0] == "P" or letter in WORD_MARKS:
            starts[tuple(letter.encode()[:2])] = True
    return starts
