"""The simple stages: one map for all rows, and exceptions to it."""

from dataclasses import dataclass

import numpy as np

from hsr_cli.model.affine import AffineMap, MatrixAndOffset
from hsr_cli.model.entries import Arrays, Entries, key_arrays
from hsr_cli.model.stage import Room, Stage
from hsr_cli.model.stop_rows import StopRows
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import KeyIndex, Keys
from hsr_cli.rows.types import Indices, Vectors


@dataclass(frozen=True)
class MainMap(Stage):
    kind = "map"
    map: AffineMap

    def apply(self, block: Block, original: Vectors, room: Room) -> Vectors:
        return self.map.apply(block.values, room(block.values.shape[1]))

    def for_subwords(self, unseen: Vectors) -> MatrixAndOffset:
        return self.map.multiplied_out()

    def arrays(self) -> Arrays:
        return self.map.arrays("main")

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "MainMap":
        return cls(AffineMap.load(entries, "main", dims))


@dataclass(frozen=True)
class StopWordMap(Stage):
    """Stop words and punctuation get another map of their original rows."""

    kind = "stop_words"
    map: AffineMap
    stop_rows: StopRows

    def apply(self, block: Block, original: Vectors, room: Room) -> Vectors:
        values = block.values
        if len(rows := self.stop_rows.find(Block(block.keys, original)).stop):
            values[rows] = self.map.apply(original[rows], values[rows])
        return values

    def exceptions(self, keys: Keys) -> Indices:
        return self.stop_rows.candidates(keys)

    def arrays(self) -> Arrays:
        return self.map.arrays("special") | self.stop_rows.arrays()

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "StopWordMap":
        return cls(AffineMap.load(entries, "special", dims), StopRows.load(entries, dims))


class KeptRows(Stage):
    """--keep: these keys get their original rows back."""

    kind = "kept"

    def __init__(self, keys: list[bytes]) -> None:
        self._index = KeyIndex(keys)

    def apply(self, block: Block, original: Vectors, room: Room) -> Vectors:
        if block.values is not original:
            rows = self.exceptions(block.keys)
            block.values[rows] = original[rows]
        return block.values

    def exceptions(self, keys: Keys) -> Indices:
        return self._index.find(keys)[0]

    def arrays(self) -> Arrays:
        return key_arrays("kept", self._index.keys)

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "KeptRows":
        return cls(entries.key_list("kept"))


@dataclass(frozen=True)
class Projection(Stage):
    """--dims. A narrower projection is the first columns of a wider one."""

    kind = "projection"
    matrix: Vectors

    def apply(self, block: Block, original: Vectors, room: Room) -> Vectors:
        return np.matmul(block.values, self.matrix, out=room(self.matrix.shape[1]))

    def dims_after(self, dims: int) -> int:
        return self.matrix.shape[1]

    def narrowed(self, dims: int) -> "Projection":
        return Projection(np.ascontiguousarray(self.matrix[:, :dims]))

    def for_subwords(self, unseen: Vectors) -> MatrixAndOffset:
        return self.matrix.astype(np.float64), np.zeros(self.matrix.shape[1])

    def arrays(self) -> Arrays:
        return {"projection": self.matrix}

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "Projection":
        matrix = entries.floats("projection", dims, None)
        if not 0 < matrix.shape[1] <= dims:
            raise ValueError("the projection has the wrong width")
        return cls(matrix)
