"""An embedding that is already in memory, or mapped into it."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hsr_cli.errors import InputError
from hsr_cli.formats.chunk import Chunk, chunk_rows, not_finite, room_for
from hsr_cli.formats.conversion import Conversion
from hsr_cli.formats.embedding import Embedding, Pass
from hsr_cli.formats.writer import Writer
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import first_non_finite_row
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.types import Indices


class ArrayChunk(Chunk):
    """Keys, and a row of any type of number for each."""

    def __init__(self, name: str, first_row: int, keys: Keys, values: NDArray[Any]) -> None:
        super().__init__(name, first_row, keys)
        self._values = values

    def parse(self, rows: Indices | None) -> Block:
        whole = Block(self.spans, self._values)
        block = whole if rows is None else whole.take(rows)
        stored = block.values
        if stored.dtype == np.float32 and stored.flags.c_contiguous and stored.flags.aligned:
            return block
        values = room_for(rows, len(stored), stored.shape[1])
        values[:] = stored
        return Block(block.keys, values)


def finite_block(name: str, keys: Keys, values: NDArray[Any]) -> Block:
    """For vectors that are looked up, and so lie in no chunk."""
    values = np.ascontiguousarray(values, np.float32)
    if (row := first_non_finite_row(values)) is not None:
        raise not_finite(name, keys[row])
    return Block(keys, values)


class Matrix:
    """Keys, and a row of numbers for each."""

    def __init__(
        self,
        name: str,
        keys: Iterable[object] | Keys,
        vectors: ArrayLike,
        limit: int | None = None,
        rows: Indices | None = None,
    ) -> None:
        """`rows` gives each key's row, where that is not its place among the keys."""
        if isinstance(keys, Mapping | set | frozenset | str):
            raise InputError(f"{name}: the keys must be a list in the order of the rows.")
        keys = keys if isinstance(keys, list | Keys) else list(keys)
        try:
            self.values: NDArray[Any] = np.asarray(vectors)
        except ValueError as error:
            raise InputError(f"{name}: the vectors differ in length.") from error
        shape = self.values.shape
        has_rows = len(shape) == 2 and (rows is not None or shape[0] == len(keys))
        if not has_rows or self.values.dtype.kind not in "fiu":
            raise InputError(
                f"{name}: expected a row of numbers for each of {len(keys)} keys, found an array "
                f"of {self.values.dtype} with shape {shape}."
            )
        self._key_objects = None if isinstance(keys, Keys) else keys
        try:
            self.all_keys = keys if isinstance(keys, Keys) else Keys.of_objects(keys)
        except UnicodeEncodeError as error:
            raise InputError(f"{name}: the key {error.object!r} is not Unicode.") from error
        self.name = name
        self.keys = self.all_keys.take(slice(limit))
        self._limit = limit
        self.rows = rows

    def chunk(self, first_row: int, keys: Keys) -> Chunk:
        part = slice(first_row, first_row + len(keys))
        values = self.values[part if self.rows is None else self.rows[part]]
        return ArrayChunk(self.name, first_row, keys, values)

    def embedding(self, **facts: Any) -> Embedding:
        """`facts` are further fields of it."""
        return Embedding(
            self.name,
            self.values.shape[1],
            partial(_MatrixPass, self),
            self._limit,
            known_rows=len(self.keys),
            key_objects=self._key_objects,
            **facts,
        )


class _MatrixPass(Pass):
    def __init__(self, matrix: Matrix, source: Embedding) -> None:
        super().__init__(source)
        self._matrix = matrix

    def take(self, prefetched: None, most_rows: int) -> Chunk | None:
        keys = self._matrix.keys.take(slice(self.rows, self.rows + chunk_rows(self.dims)))
        return self._matrix.chunk(self.rows, keys) if len(keys) else None


class ArrayWriter(Writer):
    """Each thread makes its rows in their place."""

    def __init__(self, conversion: Conversion, rows: int) -> None:
        super().__init__(conversion)
        self.values = np.empty((rows, conversion.dims), np.float32)

    def gather(self, chunk: Chunk) -> None:
        out = self.values[chunk.first_row :][: len(chunk)]
        self.conversion.apply(chunk.block, chunk.row_numbers, out=out)
