"""gensim's `KeyedVectors`: its saved files, its loader, and the object itself."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.block import Block, Indices, Vectors, key_text
from hsr_cli.errors import HsrError, InputError
from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.writing import Target, Writer
from hsr_cli.io.compression import Packing
from hsr_cli.io.stamps import Stamp

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_WANTED = {"index_to_key", "index2word", "index2entity", "vectors", "syn0", "expandos", "vocab"}


def source_of(name: str, vectors: KeyedVectors, limit: int | None = None) -> ArrayEmbedding:
    from gensim.models import KeyedVectors

    if not isinstance(vectors, KeyedVectors):
        raise InputError(
            f"{name}: expected KeyedVectors, such as a model's .wv, not {type(vectors)}."
        )
    keys, values = vectors.index_to_key, vectors.vectors
    if keys and keys[-1] is None:  # gensim leaves an empty row for each duplicate that it skips.
        rows = next((row + 1 for row in reversed(range(len(keys))) if keys[row] is not None), 0)
        keys, values = keys[:rows], values[:rows]
    source = ArrayEmbedding(name, keys, values, limit)
    source.attributes = dict(vectors.expandos)
    return source


def build(
    keys: Sequence[object], values: Vectors, attributes: Mapping[str, NDArray[Any]]
) -> KeyedVectors:
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(values.shape[1])
    vectors.vectors, vectors.index_to_key, vectors.next_index = values, list(keys), len(keys)
    # Backwards, so that a repeated key finds its first row.
    vectors.key_to_index = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
    vectors.expandos = {name: column[: len(keys)].copy() for name, column in attributes.items()}
    if not attributes:  # As gensim's own loader does, so that sorting by count keeps the order.
        vectors.expandos["count"] = np.arange(len(keys), 0, -1)
    return vectors


def sniff(sample: Sample) -> bool:
    return bool(_PICKLE.match(sample.head))


def is_surely_ours(sample: Sample) -> bool:
    return b"gensim.models" in sample.head


def write(target: Target) -> Writer:
    return _Writer(target)


def read(sample: Sample) -> Embedding:
    """Read saved `KeyedVectors`, or those of a saved Word2Vec, Doc2Vec or FastText model."""
    from gensim.models import KeyedVectors

    from hsr_cli.formats import pickles

    content, limit, closing = sample.content, sample.options.limit, sample.closing
    name, path = content.stream.name, content.path
    file = io.BufferedReader(content.stream.rewind(will_reread=False))
    state = pickles.load_state(name, file)
    file.detach()
    if content.stamp:
        content.stamp.check()
    try:
        if "wv" in state:
            state, path = vars(state["wv"]), f"{path}.wv"
        if "vectors" in state.get("__ignoreds", ()):
            raise InputError(
                f"{name}: this FastText model was saved without its word vectors. In gensim, load "
                "it and call wv.save_word2vec_format()."
            )
        vectors = KeyedVectors.__new__(KeyedVectors)
        vars(vectors).update({key: pickles.plain(state[key]) for key in _WANTED & state.keys()})
        if "vocab" not in state:
            vectors.key_to_index = {}  # not needed, but its absence marks gensim 3
        vars(vectors)["__numpys"] = _WANTED.intersection(state.get("__numpys", ()))
        # gensim maps the side files and brings the layouts of its old versions up to date.
        packed, side_file = KeyedVectors._adapt_by_suffix(content.path)
        vectors._load_specials(path, None if packed else "r", packed, side_file)
        source = source_of(name, vectors, limit)
        stems = content.path, f"{content.path}.wv"
        source.side_files = [side_file(stem, "vectors") for stem in stems]
        if mapped := getattr(vectors.vectors, "filename", None):
            source.stamps.append(Stamp.of_path(os.fspath(mapped), closing))
        source.attributes = {
            key: column
            for key, column in source.attributes.items()
            if column is not None and column.dtype.kind != "O"
        }
        if not all(isinstance(key, str | bytes | int) for key in source.keys):
            raise TypeError("a key is neither text nor a number")
        return source
    except FileNotFoundError as error:
        raise InputError(
            f"{name}: its vectors are in a side file, {os.path.basename(error.filename)}, which "
            "must lie beside it, outside any archive."
        ) from error
    except (HsrError, MemoryError):
        raise
    except Exception as error:  # A pickle can hold anything in place of what gensim expects.
        raise InputError(f"{name}: no word vectors can be read from it ({error}).") from error


class _Writer:
    """A pickle is written in one piece, so this format holds every row in memory."""

    def __init__(self, target: Target) -> None:
        self._target, self._source = target, target.source
        known = (
            target.shape.rows if self._source.rows else 0
        )  # A header is not trusted with memory.
        self._values = np.empty((known or 0, target.shape.dims), target.shape.dtype)
        self._keys: list[object] = []
        self._origins: list[Indices] = []
        self._rows = 0

    def prepare(self, block: Block) -> Block:
        return block

    def add(self, prepared: Block) -> None:
        start, self._rows = self._rows, self._rows + len(prepared.keys)
        if self._rows > len(self._values):
            self._values.resize((self._rows, self._target.shape.dims), refcheck=False)
        self._values[start : self._rows] = prepared.values
        self._origins.append(prepared.origins)
        if (objects := self._source.key_objects) is None:
            self._keys += map(key_text, prepared.keys.to_list())
        else:
            self._keys += map(objects.__getitem__, prepared.origins.tolist())

    def finish(self, rows: int) -> None:
        origins = np.concatenate(self._origins)
        attributes = {name: column[origins] for name, column in self._source.attributes.items()}
        vectors = build(self._keys, self._values[:rows], attributes)
        vectors.lifecycle_events = None  # They hold the time and the machine's name.
        vectors.save(Packing(self._target.output))  # Given a file, gensim writes no side files.
