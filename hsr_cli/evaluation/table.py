"""The part of an embedding that the tasks use, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hsr_cli.block import Block, Doubles, Vectors, key_text
from hsr_cli.geometry import unit_rows
from hsr_cli.transform import Transform


@dataclass(frozen=True)
class Table:
    block: Block  # starts with the file's own first rows, as many as were asked for
    rows: dict[str, int]
    _by_upper: dict[int, dict[str, list[int]]] = field(default_factory=dict)
    _units: dict[int, Vectors] = field(default_factory=dict)

    @classmethod
    def of(cls, block: Block) -> "Table":
        return cls(block, {key_text(key): row for row, key in enumerate(block.keys.to_list())})

    @property
    def values(self) -> Vectors:
        return self.block.values

    def after(self, transform: Transform) -> "Table":
        return Table(transform.apply(self.block), self.rows, self._by_upper)

    def knows_any(self, tokens: Sequence[str]) -> bool:
        return not self.rows.keys().isdisjoint(tokens)

    def means(self, texts: Sequence[Sequence[str]]) -> Doubles:
        """Each text's mean vector: zero if none of its tokens is known."""
        from scipy.sparse import csr_array

        rows = [[self.rows[token] for token in text if token in self.rows] for text in texts]
        counts = np.array([len(found) for found in rows])
        used, columns = np.unique([row for found in rows for row in found], return_inverse=True)
        weights = np.repeat(1 / np.maximum(counts, 1), counts)
        averaging = csr_array((weights, columns, np.r_[0, counts.cumsum()]), (len(rows), len(used)))
        return np.asarray(averaging @ self.values[used].astype(np.float64))

    def first_rows_by_upper(self, count: int) -> dict[str, list[int]]:
        if count not in self._by_upper:
            found = self._by_upper[count] = {}
            for word, row in self.rows.items():
                if row < count:
                    found.setdefault(word.upper(), []).append(row)
        return self._by_upper[count]

    def first_units(self, count: int) -> Vectors:
        if count not in self._units:
            self._units[count] = unit_rows(self.values[:count])
        return self._units[count]
