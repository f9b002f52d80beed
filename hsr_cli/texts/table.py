"""The part of an embedding that some texts use, in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import mean_rows, unit_rows, zero_rows
from hsr_cli.rows.types import Vectors
from hsr_cli.texts.lookup import TextRows
from hsr_cli.texts.texts import Texts

ANALOGY_WORDS = 50_000  # More would take longer, and the published scores use no more.


@dataclass(frozen=True)
class Table:
    block: Block  # starts with the file's own first rows, as many as were asked for
    rows: dict[str, int]  # of its keys; the block goes on with words that have no row of their own
    lookups: Mapping[Texts, TextRows]

    @property
    def values(self) -> Vectors:
        return self.block.values

    def with_values(self, values: Vectors) -> "Table":
        return replace(self, block=Block(self.block.keys, values))

    def is_known(self, texts: Texts) -> NDArray[np.bool_]:
        return self.lookups[texts].is_known

    def means(self, texts: Texts) -> Vectors:
        """Each text's mean vector: zero if none of its tokens is known."""
        lookup = self.lookups[texts]
        return mean_rows(self.values, lookup.rows, lookup.ends)

    def units(self, texts: Texts) -> Vectors:
        means = self.means(texts)
        return unit_rows(means, out=means)

    @cached_property
    def first_units(self) -> Vectors:
        """Of the rows among which analogies seek their answers."""
        return unit_rows(self.values[: min(ANALOGY_WORDS, len(self.rows))])

    @cached_property
    def first_rows_by_upper(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        missing = set(zero_rows(self.values[:ANALOGY_WORDS]).tolist())
        for word, row in islice(self.rows.items(), ANALOGY_WORDS):
            if row not in missing:
                found.setdefault(word.upper(), []).append(row)
        return found
