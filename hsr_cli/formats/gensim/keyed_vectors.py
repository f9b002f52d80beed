"""gensim's plain `KeyedVectors`: a pickle of the keys, the matrix and a count for each key.

Importing gensim would take longer than most such files do, so it is read and written without.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.formats.embedding import Embedding, Shape
from hsr_cli.formats.gensim import pickling
from hsr_cli.formats.gensim.saved import PICKLE, VECTORS, Saved
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.writer import StreamWriter, Target, Writer
from hsr_cli.io.compression import Packing
from hsr_cli.rows.block import Block, Indices, bytes_of, key_text


def sniff(sample: Sample) -> bool:
    return bool(PICKLE.match(sample.head))


def is_surely_ours(sample: Sample) -> bool:
    return b"gensim.models" in sample.head


def read(sample: Sample) -> Embedding:
    saved = Saved.read(sample)
    with saved.faults():
        keys, attributes = saved.words(state := vars(saved.root))
        embedding = embedding_of(
            sample.name, keys, saved.value(state, *VECTORS), attributes, sample.options.limit
        )
    saved.watch(embedding)
    return embedding


def write(target: Target) -> Writer:
    return _Writer(target)


def embedding_of(
    name: str,
    keys: list[Any],
    values: Any,
    attributes: Mapping[str, NDArray[Any]],
    limit: int | None = None,
) -> ArrayEmbedding:
    if keys and keys[-1] is None:  # gensim leaves an empty row for each duplicate that it skips.
        rows = next((row + 1 for row in reversed(range(len(keys))) if keys[row] is not None), 0)
        keys, values = keys[:rows], values[:rows]
    if not keys:
        raise InputError(f"{name}: no rows.")
    embedding = ArrayEmbedding(name, keys, values, limit)
    embedding.attributes = {
        name: column for name, column in attributes.items() if len(column) >= len(keys)
    }
    return embedding


def state_of(
    keys: Sequence[object], values: Any, dims: int, attributes: Mapping[str, NDArray[Any]]
) -> dict[str, Any]:
    """The attributes of `KeyedVectors` in gensim 4."""
    rows = len(keys)
    return {
        "vector_size": dims,
        "index_to_key": list(keys),
        "next_index": rows,
        # Backwards, so that a repeated key finds its first row.
        "key_to_index": dict(zip(reversed(keys), range(rows - 1, -1, -1), strict=True)),
        "vectors": values,
        "norms": None,
        # With no counts, as gensim's own loader does, so that sorting by count keeps the order.
        "expandos": {name: column[:rows].copy() for name, column in attributes.items()}
        or {"count": np.arange(rows, 0, -1)},
        "mapfile_path": None,
    }


class _Writer(StreamWriter):
    def __init__(self, target: Target) -> None:
        super().__init__(target, lambda block: bytes_of(block.values), _header)
        self._target, self._source = target, target.source
        self._keys: list[object] = []
        self._origins: list[Indices] = []

    def prepare(self, block: Block) -> Any:
        return super().prepare(block), block

    def add(self, prepared: Any) -> None:
        data, block = prepared
        super().add(data)
        if (objects := self._source.key_objects) is None or (block.origins < 0).any():
            self._keys += map(key_text, block.keys.to_list())
        else:
            self._keys += map(objects.__getitem__, block.origins.tolist())
        self._origins.append(block.origins)

    def finish(self, rows: int) -> None:
        origins = np.concatenate(self._origins)
        attributes = {name: column[origins] for name, column in self._source.attributes.items()}
        for column in attributes.values():
            column[origins < 0] = 0  # These words had no row.
        state = state_of(self._keys, pickling.MATRIX, self._target.shape.dims, attributes)
        pickling.finish_instance(state, Packing(self._target.output))
        super().finish(rows)


def _header(shape: Shape) -> bytes:
    size = shape.rows or 0, shape.dims
    return pickling.start_instance("gensim.models.keyedvectors", "KeyedVectors", size, shape.dtype)
