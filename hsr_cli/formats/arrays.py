"""An embedding that is already in memory, or mapped into it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hsr_cli.errors import InputError, quoted
from hsr_cli.formats.embedding import Chunk, Embedding, Shape, chunk_rows, room_for
from hsr_cli.rows.block import Block, Indices, Keys
from hsr_cli.rows.geometry import first_non_finite_row


@dataclass
class ArrayChunk(Chunk):
    source: "ArrayEmbedding"
    first_row: int
    starts_of_rows: Keys

    def decode(self, rows: Indices | None = None) -> Block:
        keys = self.starts_of_rows
        values = self.source.vectors[self.first_row : self.first_row + len(keys)]
        return checked_block(self.source.name, keys, values, rows)


def checked_block(name: str, keys: Keys, values: NDArray[Any], rows: Indices | None) -> Block:
    """These rows, or all, as finite float32."""
    if rows is not None:
        keys, values = keys.take(rows), values[rows]
    if values.dtype != np.float32 or not (values.flags.c_contiguous and values.flags.aligned):
        stored, values = values, room_for(rows, len(values), values.shape[1])
        with np.errstate(over="ignore"):
            values[:] = stored
    if (bad := first_non_finite_row(values)) is not None:
        raise InputError(
            f"{name}: the vector of {quoted(keys[bad])} has a value that is non-finite or too "
            "large for float32."
        )
    return Block(keys, values)


class ArrayEmbedding(Embedding):
    def __init__(
        self,
        name: str,
        keys: Iterable[object] | Keys,
        vectors: ArrayLike,
        limit: int | None = None,
    ) -> None:
        if isinstance(keys, Mapping | set | frozenset | str):
            raise InputError(f"{name}: the keys must be a list in the order of the rows.")
        keys = keys if isinstance(keys, list | Keys) else list(keys)
        try:
            self.vectors: NDArray[Any] = np.asarray(vectors)
        except ValueError as error:
            raise InputError(f"{name}: the vectors differ in length.") from error
        shape = self.vectors.shape
        if len(shape) != 2 or shape[0] != len(keys) or self.vectors.dtype.kind not in "fiu":
            raise InputError(
                f"{name}: expected a row of numbers for each of {len(keys)} keys, found an array "
                f"of {self.vectors.dtype} with shape {shape}."
            )
        super().__init__(name, Shape(*shape), limit)
        self._keys = keys
        self.key_objects = None if isinstance(keys, Keys) else keys
        self.rows = min(len(keys), limit or len(keys))

    @cached_property
    def keys(self) -> Keys:
        if isinstance(self._keys, Keys):
            return self._keys.take(np.arange(self.rows or 0))
        try:
            return Keys.of_objects(self._keys[: self.limit] if self.limit else self._keys)
        except UnicodeEncodeError as error:
            raise InputError(f"{self.name}: the key {error.object!r} is not Unicode.") from error

    def share_read(self) -> float | None:
        return self._row / len(self.keys)

    def _take(self, prefetched: None, first_row: int, most_rows: int) -> Chunk | None:
        keys, step = self.keys, chunk_rows(self.shape.dims)
        if first_row == len(keys):
            return None
        return self._chunk(first_row, keys.take(slice(first_row, first_row + step)))

    def _chunk(self, first_row: int, keys: Keys) -> Chunk:
        return ArrayChunk(self, first_row, keys)
