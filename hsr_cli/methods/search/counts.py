"""A corpus as counts of families, and BM25's weights for them."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from hsr_cli import kernels
from hsr_cli.methods.evidence import CorpusWords
from hsr_cli.rows.geometry import unit_rows
from hsr_cli.rows.types import Indices, Vectors
from hsr_cli.runtime.workers import sum_over_parts
from hsr_cli.texts.corpus import PASSAGES_AT_ONCE, Passages

# BM25's usual pair for passages.
_K1 = 0.9
_B = 0.5
_LARGE = 5_000_000  # tokens. With more, the fit does less, so as to take seconds and not minutes.


class FamilyCounts:
    def __init__(self, words: CorpusWords) -> None:
        self._corpus = words.corpus
        self._family_of_token = words.family_of_token
        self.families = int(words.families.max()) + 1
        self.size = len(words.corpus)
        self.tokens = int(words.counts.sum())
        self.is_large = self.tokens > _LARGE
        self.holders = sum_over_parts(self._count_holders, self.size, PASSAGES_AT_ONCE)
        self.idf = self.idf_of(self.holders).astype(np.float32)

    def _count_holders(self, part: slice) -> Indices:
        return np.diff(self.bags(self.passages(part)).tocsc().indptr).astype(np.int64)

    def idf_of(self, holders: Any) -> Any:
        """For a family that so many passages hold."""
        return np.log((self.size + 1) / (holders + 0.5))

    def passages(self, chosen: Indices | slice) -> Passages:
        """With families in place of tokens."""
        found = self._corpus.passages(chosen)
        return Passages(self._family_of_token[found.numbers], found.edges)

    def draw(self, count: int, random: np.random.Generator) -> Passages:
        return self.passages(
            np.sort(random.choice(self.size, min(count, self.size), replace=False))
        )

    def bags(self, texts: Passages) -> csr_matrix:
        """How often each text has each family."""
        ones = np.ones(len(texts.numbers), np.float32)
        bags = csr_matrix((ones, texts.numbers, texts.edges), (len(texts), self.families))
        # Turning the matrix sorts it in linear time, which is far quicker than sorting each row.
        columns = bags.tocsc()
        columns.sum_duplicates()
        return columns.tocsr()

    def saturated(self, bags: csr_matrix) -> csr_matrix:
        """BM25's weights, without the idf."""
        lengths = np.add.reduceat(bags.data, bags.indptr[:-1]) / np.float32(self.tokens / self.size)
        halfway = np.repeat(_K1 * (1 - _B + _B * lengths), np.diff(bags.indptr))
        weights = bags.data * (_K1 + 1) / (bags.data + halfway)
        return csr_matrix((weights, bags.indices, bags.indptr), bags.shape)


def product(sparse: csr_matrix, dense: Vectors, total: Vectors | None = None) -> Vectors:
    """Added to `total`, if there is one."""
    if total is None:
        total = np.zeros((sparse.shape[0], dense.shape[1]), np.float32)
    parts = sparse.indptr, sparse.indices, sparse.data
    kernels.run("sparse.add_products", *parts, dense, dense.shape[1], total)
    return total


def unit_sums_of(bags: csr_matrix, table: Vectors) -> Vectors:
    sums = product(bags, table)
    return unit_rows(sums, out=sums)
