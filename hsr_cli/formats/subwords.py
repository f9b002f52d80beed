"""Words whose vector is the mean of their own row and the rows of their character n-grams."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import Matrix, finite_block
from hsr_cli.formats.chunk import Chunk, room_for
from hsr_cli.formats.conversion import Conversion
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.words import WordLookup, WordVectors
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import first_non_finite_row, zero_rows
from hsr_cli.rows.keys import KeyIndex, Keys, key_bytes, key_text
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors

_LONGEST_NGRAM = 100  # Published models have 6 at most, and the work grows with it.
_WORDS_SAMPLED = 5000  # many times the unknowns of the fit that they are for


class SubwordMatrix(Matrix, WordLookup):
    """Its `values` are the words' own rows."""

    def __init__(
        self,
        name: str,
        keys: Iterable[object] | Keys,
        own_rows: Vectors,
        buckets: Vectors,
        lengths: tuple[int, int],
        limit: int | None,
        whole: bytes | None = None,
    ) -> None:
        """`lengths` are of the shortest and longest n-gram. The key `whole` has none."""
        super().__init__(name, keys, own_rows, limit)
        shortest, longest = lengths
        if longest > _LONGEST_NGRAM:
            raise InputError(
                f"{name}: n-grams of {longest} letters; the limit is {_LONGEST_NGRAM}."
            )
        if buckets.shape[1:] != self.values.shape[1:]:
            raise InputError(f"{name}: its subwords' matrix has the wrong shape, {buckets.shape}.")
        self.buckets = buckets
        self._lengths = shortest, longest if len(buckets) else 0
        self._whole = KeyIndex([] if whole is None else [whole])
        # These have rows of their own, so are not to be composed.
        self._past_limit = set(self.all_keys.take(slice(len(self.keys), None)).to_list())

    def embedding(self, **facts: Any) -> Embedding:
        return super().embedding(lookup=self, **facts)

    def chunk(self, first_row: int, keys: Keys) -> Chunk:
        return _ComposedChunk(self, super().chunk(first_row, keys))

    def sums(self, keys: Keys, out: Vectors | None = None) -> Indices:
        """Returns how many n-grams each key has, and puts the sum of their rows in `out`."""
        sums = np.empty(0, np.float32) if out is None else out
        counts = np.empty(len(keys), np.int64)
        word = np.empty((keys.ends - keys.starts).max(initial=0) + 2, np.uint8)
        spans = keys.data, keys.starts, keys.ends
        table = self.buckets, self.buckets.shape[1]
        kernels.run("ngrams.sum_ngrams", *spans, *self._lengths, *table, word, sums, counts)
        rows = self._whole.find(keys)[0]
        counts[rows] = 0
        if out is not None:
            out[rows] = 0
        return counts

    def vectors_of(self, words: Sequence[bytes]) -> WordVectors:
        keys = Keys.of([word for word in words if word not in self._past_limit])
        values = np.empty((len(keys), self.buckets.shape[1]), np.float32)
        counts = self.sums(keys, values)
        rows = counts.nonzero()[0]
        values[rows] /= counts[rows, None]
        block = finite_block(self.name, keys.take(rows), values[rows])
        return WordVectors(block.keys.to_list(), block)

    def unseen_sample(self) -> Vectors:
        """Made-up words: the start of one known word and the end of another, from all ranks."""
        rows = np.arange(0, len(self.keys), len(self.keys) // _WORDS_SAMPLED + 1)
        known = map(key_text, self.keys.take(rows).to_list())
        words = (
            one[: len(one) // 2 + 2] + other[len(other) // 2 :] for one, other in pairwise(known)
        )
        return self.vectors_of(list(map(key_bytes, words))).block.values


class _ComposedChunk(Chunk):
    def __init__(self, matrix: SubwordMatrix, own: Chunk) -> None:
        super().__init__(own.name, own.first_row, own.spans)
        self._matrix = matrix
        self.own = own

    def decode_keys(self) -> Keys:
        return self.own.decode_keys()

    def parse(self, rows: Indices | None) -> Block:
        own = self.own.block if rows is None else self.own.decode(rows)
        count, dims = own.values.shape
        out = room_for(rows, count, dims, "composed")
        counts = self._matrix.sums(own.keys, out)
        out += own.values
        out *= (1 / (counts + 1)).astype(np.float32)[:, None]
        return Block(own.keys, out)


class SubwordRows:
    """The rows to store, so that every word's mean is its denoised vector.

    The buckets take one linear map, and each word's own row makes up the difference.
    """

    def __init__(self, conversion: Conversion, matrix: SubwordMatrix) -> None:
        self._conversion = conversion
        self._matrix = matrix
        self._map = conversion.subword_map()
        self.old_buckets = matrix.buckets

    def own_rows(
        self, chunk: Chunk, out: Vectors | None = None, words_out: Vectors | None = None
    ) -> Vectors:
        """The words' whole vectors go to `words_out`."""
        assert isinstance(chunk, _ComposedChunk)
        own = chunk.own.block
        if self._map is None:
            return self._conversion.apply(own, chunk.row_numbers, out=out).values
        # Most words take the buckets' map too. For those the own row can stand in for the word.
        rows = np.union1d(self._map.exceptions(own.keys), zero_rows(own.values))
        if words_out is not None or len(rows) == len(chunk):
            chosen: Indices | slice = slice(None)
            before = chunk.block.values
        else:
            chosen = rows
            before = self._with_composed(chunk, rows)
        after = self._conversion.apply(Block(own.keys, before), chunk.row_numbers, out=out).values
        if words_out is not None:
            words_out[:] = after

        counts = self._matrix.sums(own.keys.take(chosen)).astype(np.float32)[:, None]
        ngrams = before[chosen] * (counts + 1)
        ngrams -= own.values[chosen]
        mapped = ngrams @ self._map.matrix
        if self._map.offset is not None:
            mapped += counts * self._map.offset
        after[chosen] *= counts + 1
        after[chosen] -= mapped
        return after

    def _with_composed(self, chunk: _ComposedChunk, rows: Indices) -> Vectors:
        own = chunk.own.block.values
        if not len(rows):
            return own
        values = scratch("composed", np.float32, *own.shape)
        values[:] = own
        values[rows] = chunk.decode(rows).values
        return values

    def buckets(self, part: Vectors, out: Vectors) -> Vectors:
        mapped = part if self._map is None else self._map.apply(part, out)
        if first_non_finite_row(mapped) is not None:
            raise InputError(
                f"{self._matrix.name}: a row of its subwords is non-finite or too large."
            )
        return mapped
