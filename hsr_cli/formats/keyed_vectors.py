"""gensim's `KeyedVectors`: its saved files, its loader, and the object itself."""

import io
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import IO, Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from hsr_cli.block import Vectors, key_text
from hsr_cli.errors import HsrError, InputError, OptionError
from hsr_cli.formats import pickles
from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.formats.embedding import Embedding
from hsr_cli.io.content import Content
from hsr_cli.io.stamps import Stamp

_WANTED = {"index_to_key", "index2word", "index2entity", "vectors", "syn0", "expandos", "vocab"}


def source_of(name: str, vectors: KeyedVectors, limit: int | None = None) -> ArrayEmbedding:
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
    vectors = KeyedVectors(values.shape[1])
    vectors.vectors, vectors.index_to_key, vectors.next_index = values, list(keys), len(keys)
    # Backwards, so that a repeated key finds its first row.
    vectors.key_to_index = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
    vectors.expandos = {name: column[: len(keys)].copy() for name, column in attributes.items()}
    if not attributes:  # As gensim's own loader does, so that sorting by count keeps the order.
        vectors.expandos["count"] = np.arange(len(keys), 0, -1)
    return vectors


def write_saved(vectors: KeyedVectors, file: IO[bytes]) -> None:
    """Given an open file, gensim writes no side files."""
    vectors.lifecycle_events = None  # They hold the time and the machine's name.
    vectors.save(file)


def read_saved(content: Content, limit: int | None, closing: ExitStack) -> ArrayEmbedding:
    """Read saved `KeyedVectors`, or those of a saved Word2Vec, Doc2Vec or FastText model."""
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


def read_through_gensim(content: Content, detected: Embedding) -> ArrayEmbedding:
    """Load a text or binary file through gensim, unless it would misread it."""
    layout, name = detected.layout, detected.name
    if content.path == "-" or detected.is_pipe or name != content.path:
        raise OptionError("--reader gensim reads files, not pipes or zip archives.")
    # gensim would fill a short row, or stop at a low header count, without a word.
    keys = [
        key_text(key)
        for chunk in detected.chunks(will_reread=False)
        for key in chunk.block.keys.to_list()
    ]
    try:
        vectors = KeyedVectors.load_word2vec_format(
            os.path.abspath(content.path),  # never taken for a URL
            binary=layout.format == "binary",
            no_header=layout.format == "glove",
            unicode_errors="surrogateescape",
            limit=detected.limit,
        )
    except Exception as error:  # gensim passes on whatever numpy or a decompressor raises.
        raise InputError(f"{name}: gensim cannot read it ({error}). Drop --reader.") from error
    if vectors.index_to_key != keys:
        raise InputError(
            f"{name}: gensim would drop or change keys, as it does with duplicates, a low header "
            "count or a byte-order mark. Drop --reader."
        )
    source = ArrayEmbedding(
        name, keys, vectors.vectors, layout=replace(layout, promised_rows=len(keys))
    )
    source.warnings = detected.warnings
    return source
