"""gensim's objects in memory: their words as an embedding, and a copy that takes new vectors."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.chunk import Chunk
from hsr_cli.formats.conversion import Conversion
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.gensim.keyed_vectors import plain_matrix, state_of, whole_columns
from hsr_cli.formats.gensim.saved import VECTORS
from hsr_cli.formats.subwords import SubwordMatrix, SubwordRows
from hsr_cli.formats.writer import EachPart, Writer
from hsr_cli.lexicon.ranking import KnownRanks
from hsr_cli.rows.types import Vectors

OWN_ROWS = "vectors_vocab"
BUCKETS = "vectors_ngrams"
_LENGTHS = "norms", "vectors_norm", "syn0norm", "vectors_vocab_norm", "vectors_ngrams_norm"
REPLACED = {*VECTORS, OWN_ROWS, BUCKETS, *_LENGTHS}


def matrix_of(
    name: str, attribute: Callable[..., Any], keys: list[Any], limit: int | None = None
) -> Matrix:
    """`attribute` gives one of the `KeyedVectors`' by any of its names, or None."""
    buckets = attribute(BUCKETS) if attribute("compatible_hash") else None
    if buckets is None or len(buckets) != attribute("bucket"):
        return plain_matrix(name, keys, attribute(*VECTORS), limit)
    lengths = int(attribute("min_n")), int(attribute("max_n"))
    buckets = np.ascontiguousarray(buckets, np.float32)
    return SubwordMatrix(name, keys, attribute(OWN_ROWS), buckets, lengths, limit)


def counted_embedding(
    matrix: Matrix, attributes: Mapping[str, NDArray[Any]], **facts: Any
) -> Embedding:
    """Of a trained model. Elsewhere gensim makes counts up."""
    columns = whole_columns(attributes, matrix)
    ranks = None
    if "count" in columns:
        ranks = KnownRanks.by_counts(columns["count"][: len(matrix.keys)], matrix.keys)
    return matrix.embedding(attributes=columns, ranks=ranks, **facts)


def embedding_of_object(name: str, given: Any) -> Embedding:
    from gensim.models import Doc2Vec, KeyedVectors, Word2Vec

    if isinstance(given, Doc2Vec):
        raise InputError(f"{name}: a Doc2Vec model's document vectors cannot follow. Pass its .wv.")
    if not isinstance(given, KeyedVectors | Word2Vec):
        raise InputError(f"{name}: expected KeyedVectors, Word2Vec or FastText, not {type(given)}.")
    state = _state_of_words(given)
    matrix = matrix_of(name, lambda *names: state.get(names[0]), state["index_to_key"])
    if isinstance(given, Word2Vec) or isinstance(matrix, SubwordMatrix):
        return counted_embedding(matrix, state["expandos"])
    return matrix.embedding(attributes=whole_columns(state["expandos"], matrix))


def _state_of_words(given: Any) -> dict[str, Any]:
    return vars(vars(given).get("wv", given))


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


def plain_keyed_vectors(keys: list[object], values: Vectors) -> Any:
    from gensim.models import KeyedVectors

    made = KeyedVectors(values.shape[1])
    vars(made).update(state_of(keys, values, values.shape[1], {}))
    return made


class ObjectWriter(Writer):
    """Fills a model or its `KeyedVectors`. Loading composes a subword model's `vectors` anew."""

    def __init__(
        self, conversion: Conversion, each_part: EachPart, filled: Any, *, is_for_saving: bool
    ) -> None:
        super().__init__(conversion)
        self.filled = filled
        self._each_part = each_part
        source = conversion.source
        self._stored = np.empty((source.known_rows or 0, conversion.dims), np.float32)
        self._subwords = self._composed = None
        if isinstance(source.lookup, SubwordMatrix):
            self._subwords = SubwordRows(conversion, source.lookup)
            self._composed = None if is_for_saving else np.empty_like(self._stored)

    def gather(self, chunk: Chunk) -> None:
        """Each thread makes its rows in their place."""
        rows = slice(chunk.first_row, chunk.first_row + len(chunk))
        if self._subwords is None:
            self.conversion.apply(chunk.block, chunk.row_numbers, out=self._stored[rows])
        else:
            composed = None if self._composed is None else self._composed[rows]
            self._subwords.own_rows(chunk, self._stored[rows], composed)

    def finish(self, rows: int) -> None:
        dims = self.conversion.dims
        words = _state_of_words(self.filled)
        name = next((name for name in VECTORS if name in words), VECTORS[0])
        words |= {each: None for each in _LENGTHS if each in words}
        words[name] = self._composed if self._subwords else self._stored
        if len(words.get("index_to_key", ())) > rows:  # gensim's empty rows for skipped duplicates
            attributes = self.conversion.source.attributes
            words |= state_of(words["index_to_key"][:rows], words[name], dims, attributes)
        if self._subwords:
            words |= {OWN_ROWS: self._stored, BUCKETS: self._new_buckets(self._subwords)}
        model = vars(self.filled)
        for state in words, model, vars(model.get("trainables", self.filled)):
            state |= {size: dims for size in ("vector_size", "layer1_size") if size in state}
            for weights in "syn1", "syn1neg":  # Only training reads these.
                if state.get(weights) is not None:
                    state[weights] = np.ascontiguousarray(state[weights][:, :dims])

    def _new_buckets(self, subwords: SubwordRows) -> Vectors:
        buckets = np.empty((len(subwords.old_buckets), self.conversion.dims), np.float32)

        def fill(start: int, part: Vectors) -> None:
            out = buckets[start : start + len(part)]
            out[:] = subwords.buckets(part, out)

        self._each_part("mapping subwords", subwords.old_buckets, fill, lambda _: None)
        return buckets
