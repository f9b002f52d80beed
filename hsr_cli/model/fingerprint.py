"""Some rows of the table that a model was fitted on, by which it knows that table again."""

from dataclasses import dataclass
from functools import cached_property

from hsr_cli.model.entries import Arrays, Entries, key_arrays
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import row_lengths
from hsr_cli.rows.keys import KeyIndex
from hsr_cli.rows.types import Vectors

_COLUMNS = 16  # Two embeddings do not agree in so many by chance.
# As a share of a row's length. Rounding GloVe to two digits moves a row by under 0.1. Denoising it
# moves one by over 0.3, and another embedding's row is about 1.4 away.
_FARTHEST = 0.2


@dataclass(frozen=True)
class Fingerprint:
    keys: list[bytes]
    values: Vectors  # the first columns of their rows

    @classmethod
    def of(cls, keys: list[bytes], values: Vectors) -> "Fingerprint":
        """Of a repeated key, the first row counts."""
        rows = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
        return cls(list(rows), values[list(rows.values()), :_COLUMNS])

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def agreement(self, block: Block) -> dict[bytes, bool]:
        """For each key that both have, whether its row is the same. A zero row says nothing."""
        rows, places = self.index.find(block.keys)
        found, known = block.values[rows, :_COLUMNS], self.values[places]
        is_same = row_lengths(found - known) <= _FARTHEST * row_lengths(known)
        is_telling = found.any(axis=1) & known.any(axis=1)
        keys = [self.keys[place] for place in places[is_telling]]
        return dict(zip(keys, is_same[is_telling].tolist(), strict=True))

    def arrays(self) -> Arrays:
        return key_arrays("fingerprint", self.keys) | {"fingerprint": self.values}

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "Fingerprint":
        keys = entries.key_list("fingerprint")
        return cls(keys, entries.floats("fingerprint", len(keys), min(dims, _COLUMNS)))
