"""gensim's plain `KeyedVectors`: a pickle of the keys, the matrix and a count for each key.

Importing gensim would take longer than most such files do, so it is read and written without.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.conversion import NO_ORIGIN, Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.gensim import pickling
from hsr_cli.formats.gensim.saved import PICKLE, VECTORS, SavedObject
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.writer import StreamWriter, Target
from hsr_cli.io.compression import Packing
from hsr_cli.rows.keys import key_text
from hsr_cli.rows.types import Indices

BYTES_BESIDE_KEY = 20  # its count, its number and pickle's codes, as measured


def sniff(sample: Sample) -> bool:
    return bool(PICKLE.match(sample.head))


def read(sample: Sample) -> Embedding:
    saved = SavedObject.read(sample)
    state = vars(saved.root)
    with saved.faults():
        keys, attributes = saved.words(state)
        matrix = plain_matrix(sample.name, keys, saved.value(state, *VECTORS), sample.options.limit)
    return matrix.embedding(attributes=whole_columns(attributes, matrix), **saved.files())


def plain_matrix(name: str, keys: list[Any], values: Any, limit: int | None) -> Matrix:
    if keys and keys[-1] is None:  # gensim leaves an empty row for each duplicate that it skips.
        rows = next((row + 1 for row in reversed(range(len(keys))) if keys[row] is not None), 0)
        keys, values = keys[:rows], values[:rows]
    if not keys:
        raise InputError(f"{name}: no rows.")
    return Matrix(name, keys, values, limit)


def whole_columns(
    attributes: Mapping[str, NDArray[Any]], matrix: Matrix
) -> dict[str, NDArray[Any]]:
    """gensim does not lengthen them when words are added."""
    return {name: each for name, each in attributes.items() if len(each) >= len(matrix.all_keys)}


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
    dtypes = ("float32", "float16")
    states_rows = True
    mends_cheaply = True
    holds_blanks = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._source = target.conversion.source
        self._keys: list[object] = []
        self._origins: list[Indices] = []

    @classmethod
    def row_bytes(cls, sample: Outgoing, dtype: str, digits: int) -> float:
        return super().row_bytes(sample, dtype, digits) + BYTES_BESIDE_KEY

    def header(self, rows: int) -> bytes:
        module = "gensim.models.keyedvectors"
        shape = rows, self.target.dims
        return pickling.start_instance(module, "KeyedVectors", shape, self.target.dtype)

    def prepare(self, rows: Outgoing) -> Any:
        return super().prepare(rows), rows

    def add(self, gathered: Any) -> None:
        data, rows = gathered
        super().add(data)
        objects = self._source.key_objects
        if objects is None or (rows.origins == NO_ORIGIN).any():
            self._keys += map(key_text, rows.keys.to_list())
        else:
            self._keys += map(objects.__getitem__, rows.origins.tolist())
        self._origins.append(rows.origins)

    def finish(self, rows: int) -> None:
        origins = np.concatenate(self._origins)
        attributes = {name: column[origins] for name, column in self._source.attributes.items()}
        for column in attributes.values():
            column[origins == NO_ORIGIN] = 0
        state = state_of(self._keys, pickling.MATRIX, self.target.dims, attributes)
        pickling.finish_instance(state, Packing(self.target.output))
        super().finish(rows)


FORMAT = FileFormat(
    name="kv",
    title="gensim KeyedVectors",
    suffixes=(".kv",),
    insists_on_suffix=True,
    sniff=sniff,
    read=read,
    surely_holds_vectors=lambda sample: b"gensim.models" in sample.head,
    writer=_Writer,
)
