"""gensim's objects in memory: their words as an embedding, and a copy that takes new vectors."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.formats.gensim import keyed_vectors
from hsr_cli.formats.gensim.saved import VECTORS
from hsr_cli.formats.subwords import SubwordEmbedding, SubwordRows, Subwords
from hsr_cli.formats.writer import Passage
from hsr_cli.rows.block import Block, Vectors

OWN_ROWS, BUCKETS = "vectors_vocab", "vectors_ngrams"
_LENGTHS = "norms", "vectors_norm", "syn0norm", "vectors_vocab_norm", "vectors_ngrams_norm"
REPLACED = {*VECTORS, OWN_ROWS, BUCKETS, *_LENGTHS}


def words_of(
    name: str,
    attribute: Callable[..., Any],
    keys: list[Any],
    attributes: Mapping[str, NDArray[Any]],
    *,
    is_trained: bool,
    limit: int | None = None,
) -> ArrayEmbedding:
    """`attribute` gives one of the `KeyedVectors`' by any of its names, or None."""
    embedding: ArrayEmbedding
    buckets = attribute(BUCKETS) if attribute("compatible_hash") else None
    if buckets is not None and len(buckets) == attribute("bucket"):
        embedding = SubwordEmbedding(name, keys, attribute(OWN_ROWS), limit)
        if buckets.shape[1:] != (embedding.shape.dims,):
            raise InputError(f"{name}: its subwords' matrix has the wrong shape, {buckets.shape}.")
        lengths = int(attribute("min_n")), int(attribute("max_n"))
        embedding.compose_with(
            Subwords(name, embedding.keys, np.ascontiguousarray(buckets, np.float32), *lengths)
        )
        embedding.attributes, is_trained = attributes, True
    else:
        embedding = keyed_vectors.embedding_of(name, keys, attribute(*VECTORS), attributes, limit)
    # Elsewhere gensim makes counts up.
    if is_trained and len(counts := attributes.get("count", ())) >= len(keys):
        embedding.vocabulary.rank_by(np.array(counts[: embedding.rows], np.float64), embedding.keys)
    return embedding


def embedding_of(name: str, given: Any) -> ArrayEmbedding:
    from gensim.models import Doc2Vec, KeyedVectors, Word2Vec

    if isinstance(given, Doc2Vec):
        raise InputError(f"{name}: a Doc2Vec model's document vectors cannot follow. Pass its .wv.")
    if not isinstance(given, KeyedVectors | Word2Vec):
        raise InputError(f"{name}: expected KeyedVectors, Word2Vec or FastText, not {type(given)}.")
    words = vars(getattr(given, "wv", given))

    def attribute(*names: str) -> Any:
        return words.get(names[0])

    return words_of(
        name, attribute, words["index_to_key"], words["expandos"], is_trained=hasattr(given, "wv")
    )


def emptied_copy(given: Any) -> Any:
    """It shares nothing that can change, and lacks what `ObjectWriter` will put in."""
    twin = copy.copy(given)
    for name, value in vars(given).items():
        if name == "wv":
            value = emptied_copy(value)
        elif name == "expandos":
            value = {key: column.copy() for key, column in value.items()}
        elif name in REPLACED:
            value = None
        elif name != "callbacks":
            value = copy.copy(value)
        vars(twin)[name] = value
    return twin


class ObjectWriter:
    """Fills a model or its `KeyedVectors`. Loading composes a subword model's `vectors` anew."""

    def __init__(self, passage: Passage, filled: Any, *, is_for_saving: bool) -> None:
        self._passage, self._filled, self._words = (
            passage,
            filled,
            vars(getattr(filled, "wv", filled)),
        )
        source: Any = passage.source
        shape = passage.shape.rows or 0, passage.shape.dims
        self._rows = self._own = self._vectors = None
        if has_subwords := hasattr(source.vocabulary, "buckets"):
            self._rows = SubwordRows(
                passage, source.vocabulary, source.vectors, keeps_words=not is_for_saving
            )
            self._own, self.read = np.empty(shape, np.float32), self._rows.read
            self._buckets = source.vocabulary.buckets
        if not (has_subwords and is_for_saving):
            self._vectors = np.empty(shape, np.float32)
        self.results = self._own if has_subwords else self._vectors

    def prepare(self, block: Block) -> None:
        rows = slice(block.origins[0], block.origins[-1] + 1)
        if self._vectors is not None:
            self._vectors[rows] = block.values
        if self._rows and self._own is not None:
            self._own[rows] = self._rows.words(block)

    def add(self, prepared: None) -> None:
        """Each thread has put its rows in place."""

    def finish(self, rows: int) -> None:
        dims, words = self._passage.shape.dims, self._words
        name = next((name for name in VECTORS if name in words), VECTORS[0])
        words |= {each: None for each in _LENGTHS if each in words} | {name: self._vectors}
        if len(words.get("index_to_key", ())) > rows:  # gensim's empty rows for skipped duplicates
            keys, attributes = words["index_to_key"][:rows], self._passage.source.attributes
            words |= keyed_vectors.state_of(keys, words[name], dims, attributes)
        if subwords := self._rows:
            buckets = np.empty((len(self._buckets), dims), np.float32)

            def fill(start: int, part: Vectors) -> None:
                out = buckets[start : start + len(part)]
                out[:] = subwords.buckets(part, out)

            self._passage.each_part("mapping subwords", self._buckets, fill, lambda _: None)
            words |= {OWN_ROWS: self._own, BUCKETS: buckets}
        holders = self._filled, getattr(self._filled, "trainables", self._filled)
        for state in [words, *map(vars, holders)]:
            state |= {size: dims for size in ("vector_size", "layer1_size") if size in state}
            # Only training reads these, and a denoised model is not for that.
            state |= {
                n: np.ascontiguousarray(state[n][:, :dims])
                for n in ("syn1", "syn1neg")
                if state.get(n) is not None
            }
