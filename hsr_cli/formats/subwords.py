"""Words whose vector is the mean of their own row and the rows of their character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError
from hsr_cli.formats.arrays import ArrayChunk, ArrayEmbedding, checked_block
from hsr_cli.formats.embedding import Chunk, room_for
from hsr_cli.formats.words import Further, Vocabulary
from hsr_cli.formats.writer import Passage
from hsr_cli.rows.block import Block, Indices, KeyIndex, Keys, Vectors, key_bytes, key_text
from hsr_cli.rows.geometry import first_non_finite_row, zero_rows
from hsr_cli.rows.scratch import scratch

_LONGEST_NGRAM = 100
_WORDS_SAMPLED = 5000


class Subwords(Vocabulary):
    def __init__(
        self,
        name: str,
        keys: Keys,
        buckets: Vectors,
        shortest: int,
        longest: int,
        whole: bytes | None = None,
    ) -> None:
        """The key `whole` has no n-grams."""
        if longest > _LONGEST_NGRAM:
            raise InputError(
                f"{name}: n-grams of {longest} letters; the limit is {_LONGEST_NGRAM}."
            )
        self._name, self._keys, self.buckets = name, keys, buckets
        self._lengths = shortest, longest if len(buckets) else 0
        self.past_limit: set[bytes] = set()  # have rows of their own, so are not to be composed
        self._whole = KeyIndex([] if whole is None else [whole])

    def sums(self, keys: Keys, out: Vectors | None = None) -> Indices:
        """Returns how many n-grams each key has, and puts the sum of their rows in `out`."""
        sums, counts = (
            np.empty(0, np.float32) if out is None else out,
            np.empty(len(keys), np.int64),
        )
        word = np.empty((keys.ends - keys.starts).max(initial=0) + 2, np.uint8)
        spans, table = (keys.data, keys.starts, keys.ends), (self.buckets, self.buckets.shape[1])
        kernels.run("ngrams.sum_ngrams", *spans, *self._lengths, *table, word, sums, counts)
        rows = self._whole.find(keys)[0]
        counts[rows] = 0
        if out is not None:
            out[rows] = 0
        return counts

    def composed(self, own: Block, out: Vectors) -> Block:
        counts = self.sums(own.keys, out)
        out += own.values
        out *= (1 / (counts + 1)).astype(np.float32)[:, None]
        return checked_block(self._name, own.keys, out, None)

    def further(self, words: Sequence[bytes]) -> Further | None:
        words = [word for word in words if word not in self.past_limit]
        keys, values = Keys.of(words), np.empty((len(words), self.buckets.shape[1]), np.float32)
        counts = self.sums(keys, values)
        rows = counts.nonzero()[0]
        values[rows] /= counts[rows, None]
        block = checked_block(self._name, keys, values, rows)
        return Further(block.keys.to_list(), block)

    def composed_sample(self) -> Vectors | None:
        """Made-up words: the start of one known word and the end of another, from all ranks."""
        rows = np.arange(0, len(self._keys), len(self._keys) // _WORDS_SAMPLED + 1)
        known = list(map(key_text, self._keys.take(rows).to_list()))
        words = [
            key_bytes(one[: len(one) // 2 + 2] + other[len(other) // 2 :])
            for one, other in pairwise(known)
        ]
        found = self.further(words)
        return found.block.values if found else None


@dataclass
class _Chunk(ArrayChunk):
    subwords: Subwords
    _own: Block | None = None

    @property
    def keys(self) -> Keys:
        return self.own().keys

    def own(self, rows: Indices | None = None) -> Block:
        if rows is not None:
            return super().decode(rows)
        self._own = self._own or super().decode()
        return self._own

    def decode(self, rows: Indices | None = None) -> Block:
        count, dims = (own := self.own(rows)).values.shape
        return self.subwords.composed(own, room_for(rows, count, dims, "composed"))


class SubwordEmbedding(ArrayEmbedding):
    """Its `vectors` are the words' own rows."""

    vocabulary: Subwords

    def compose_with(self, subwords: Subwords) -> None:
        self.vocabulary, keys, read = subwords, self._keys, self.rows or 0
        rest = (
            keys.take(np.arange(read, len(keys))).to_list()
            if isinstance(keys, Keys)
            else keys[read:]
        )
        subwords.past_limit = set(map(key_bytes, rest))

    def _chunk(self, first_row: int, keys: Keys) -> Chunk:
        return _Chunk(self, first_row, keys, self.vocabulary)


class SubwordRows:
    """The rows to store, so that every word's mean is its denoised vector.

    The buckets take one linear map, and each word's own row makes up the difference.
    """

    def __init__(
        self, passage: Passage, subwords: Subwords, own: Vectors, keeps_words: bool = False
    ) -> None:
        """With `keeps_words`, the steps get every word's whole vector."""
        self._passage, self._subwords, self._own = passage, subwords, own
        linear = passage.linear
        self._linear = replace(linear, exceptions=None) if linear and keeps_words else linear

    def read(self, chunk: Any) -> Block:
        """Most words take the buckets' map too. For those the own row can stand in for the word."""
        if self._linear is None:
            return chunk.own()
        if self._linear.exceptions is None:
            return chunk.block
        own = chunk.own()
        if not len(rows := self._composed_rows(own.keys, own.values)):
            return own
        values = scratch("composed", np.float32, *own.values.shape)
        values[:], values[rows] = own.values, chunk.decode(rows).values
        return replace(own, values=values)

    def _composed_rows(self, keys: Keys, own: Vectors) -> Indices:
        assert self._linear
        if self._linear.exceptions is None:
            return np.arange(len(keys))
        return np.union1d(self._linear.exceptions(keys), zero_rows(own))

    def words(self, block: Block) -> Vectors:
        """`block` came from `read`. It is changed in place."""
        if self._linear is None:
            return block.values
        own = self._own[block.origins[0] : block.origins[-1] + 1]
        rows = self._composed_rows(block.keys, own)
        counts = self._subwords.sums(block.keys.take(rows)).astype(np.float32)[:, None]
        chosen = slice(None) if len(rows) == len(own) else rows
        sums = block.as_read[chosen] * (counts + 1)
        sums -= own[chosen]
        mapped = sums @ self._linear.matrix
        if self._linear.offset is not None:
            mapped += counts * self._linear.offset
        block.values[chosen] *= counts + 1
        block.values[chosen] -= mapped
        return block.values

    def buckets(self, part: Vectors, out: Vectors | None = None) -> Vectors:
        mapped = part if self._linear is None else self._linear.apply(part, out)
        if first_non_finite_row(mapped) is not None:
            raise InputError(
                f"{self._passage.source.name}: a row of its subwords is non-finite or too large."
            )
        return mapped
