"""The part of an embedding that the tasks use, in memory."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from hsr_cli.model.transform import Linear, Transform
from hsr_cli.rows.block import Block, Indices, Vectors
from hsr_cli.rows.geometry import mean_rows, unit_rows
from hsr_cli.texts.texts import Texts


@dataclass(frozen=True)
class Lookup:
    """Texts as rows of a table. `ends` marks the texts off."""

    rows: NDArray[np.int32]
    ends: Indices
    is_known: NDArray[np.bool_]  # for each text: whether one of its words has a row
    words: int  # running ones
    unknown: Counter[str]  # the words that have no row, and how often each occurs


@dataclass(frozen=True)
class Table:
    block: Block  # starts with the file's own first rows, as many as were asked for
    rows: dict[str, int]  # of its keys; the block goes on with words that have no row of their own
    lookups: Mapping[Texts, Lookup]
    linear_for: Callable[[Transform], Linear | None]  # the map that composed words would get
    _by_upper: dict[int, dict[str, list[int]]] = field(default_factory=dict)
    _units: dict[int, Vectors] = field(default_factory=dict)

    @property
    def values(self) -> Vectors:
        return self.block.values

    def after(self, transform: Transform) -> "Table":
        block, composed = transform.apply(self.block), slice(len(self.rows), None)
        if len(self.values[composed]) and (linear := self.linear_for(transform)):
            block.values[composed] = linear.apply(self.values[composed])
        return replace(self, block=block, _units={})

    def is_known(self, texts: Texts) -> NDArray[np.bool_]:
        return self.lookups[texts].is_known

    def means(self, texts: Texts) -> Vectors:
        """Each text's mean vector: zero if none of its tokens is known."""
        lookup = self.lookups[texts]
        return mean_rows(self.values, lookup.rows, lookup.ends)

    def units(self, texts: Texts) -> Vectors:
        return unit_rows(means := self.means(texts), means)

    def first_rows_by_upper(self, count: int) -> dict[str, list[int]]:
        if count not in self._by_upper:
            found = self._by_upper[count] = {}
            for word, row in self.rows.items():
                if row < count:
                    found.setdefault(word.upper(), []).append(row)
        return self._by_upper[count]

    def first_units(self, count: int) -> Vectors:
        if count not in self._units:
            self._units[count] = unit_rows(self.values[: min(count, len(self.rows))])
        return self._units[count]
