"""What a survey of the file hands to a method."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import FitError
from hsr_cli.lexicon.ranking import frequency_of_rank
from hsr_cli.model.fitted_words import FittedWords
from hsr_cli.model.stop_rows import StopRows
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import as_float32, scaled_rows, zero_rows
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Doubles, Indices, Vectors
from hsr_cli.runtime.workers import over_parts
from hsr_cli.texts.corpus import Corpus

RANKED_WORDS = 10_000  # All rarer words get one length in hsr-plus.
NO_VARIANCE = "the vectors do not vary, so there is nothing to fit."

# Variance below this share of the largest is the rounding of the file's own values.
_NEGLIGIBLE = 1e-9
_ROUNDING = 1e-13  # of the mean squared length: what float64 loses when the mean is taken out
_ROWS_AT_ONCE = 1000  # keep their working copy near a megabyte


@dataclass(frozen=True)
class RankedWords:
    """The file's most frequent words, in order. Ranks count from 1."""

    vectors: Callable[[slice], Vectors]
    ranks: Indices
    is_sure: NDArray[np.bool_]  # whether the rank is more than the row's place in a sorted file
    rest: Doubles | float  # the `unit_sums` of all rarer words, by tempered frequency
    rank_of_key: dict[bytes, int]  # all below RANKED_WORDS, with any that only a list has


def tempered_frequency(ranks: Indices) -> Doubles:
    return frequency_of_rank(ranks) ** 0.75


def unit_sums(vectors: Callable[[slice], Vectors], weights: Doubles) -> Doubles:
    """Σ w·aᵀa, where a is 1 and then the row at length 1. Padding weighs nothing."""
    usual: list[Doubles] = []

    def around_mean(part: slice) -> tuple[Vectors, Doubles]:
        """float32 is twice as quick, and exact enough once a part's own mean is taken out."""
        values, shares = vectors(part), weights[part].astype(np.float32)
        units = scaled_rows(values, scratch("units", np.float32, *values.shape))
        shares[zero_rows(units)] = 0
        weight = shares.sum(dtype=np.float64)
        mean = as_float32(shares @ units / (weight or 1))
        units -= mean
        units *= np.sqrt(shares)[:, None]
        return units.T @ units, np.sqrt(weight) * np.append(1, mean.astype(np.float64))

    def add(result: tuple[Vectors, Doubles]) -> None:
        sums[1:, 1:] += result[0]
        usual.append(result[1])

    sums = np.zeros((1 + vectors(slice(0)).shape[1],) * 2)
    over_parts(around_mean, add, len(weights), _ROWS_AT_ONCE)
    means = np.reshape(usual, (-1, len(sums)))
    sums += means.T @ means
    return sums


def rows_to_rank(dims: int) -> int:
    """So many are held whole, and the others sampled. Wide rows are fewer, to bound memory."""
    return min(30_000, max(RANKED_WORDS, 10_000_000 // dims))


@dataclass(frozen=True)
class Moments:
    mean: Doubles
    second: Doubles  # the mean of xᵀx

    @cached_property
    def spectrum(self) -> tuple[Doubles, Doubles]:
        """The covariance's eigenvalues, largest first, and its eigenvectors as columns.

        Directions in which the rows do not vary are left out.
        """
        variances, directions = np.linalg.eigh(self.second - np.outer(self.mean, self.mean))
        floor = max(_NEGLIGIBLE * variances[-1], _ROUNDING * np.trace(self.second))
        real = (variances > floor).nonzero()[0][::-1]
        if not len(real):
            raise FitError(NO_VARIANCE)
        return variances[real], directions[:, real]

    def rescaling(self, gains: Doubles) -> Doubles:
        """The matrix that scales each direction of the spectrum by its gain."""
        directions = self.spectrum[1]
        return (directions * gains) @ directions.T


@dataclass(frozen=True)
class CorpusWords:
    """The table's keys whose stem occurs in a corpus, then those that its other tokens get."""

    corpus: Corpus
    family_of_token: NDArray[np.int32]  # Words with one stem are a family.
    # These four have an item for each key.
    keys: list[bytes]
    units: NDArray[np.float16]  # zeros for a word that the table cannot compose either
    families: NDArray[np.int32]
    counts: Doubles
    in_table: int  # how many of the keys are
    written: int  # how many are in the table or worth adding to it
    table_rows: int
    last_key: bytes

    def with_rows(self, rows: Vectors) -> FittedWords:
        keys, added = self.keys[: self.written], self.written - self.in_table
        return FittedWords(keys, rows[: self.written], added, self.table_rows, self.last_key)


class Evidence(ABC):
    """A method may ask only for the parts that its `needs` name."""

    dims: int

    @abstractmethod
    def stop_vectors(self, *, are_needed: bool) -> Doubles:
        """For "stop_words". A table trained without them is refused if they `are_needed`."""

    @abstractmethod
    def content_vectors(self) -> Vectors:
        """For "stop_words": the most frequent other words, in order."""

    @abstractmethod
    def stop_rows(self) -> StopRows:
        """For "stop_words"."""

    @abstractmethod
    def ranked_words(self) -> RankedWords: ...

    @abstractmethod
    def moments(self) -> Moments: ...

    @abstractmethod
    def weighted_moments(self) -> Moments: ...

    @abstractmethod
    def corpus_words(self) -> CorpusWords:
        """For "corpus"."""

    @abstractmethod
    def report_progress(self, name: str, share: float) -> None:
        """For a fit that takes seconds."""

    @abstractmethod
    def frequent_rows(self) -> Iterator[tuple[Block, Doubles]]:
        """For "projection": the most frequent words and their frequencies, a part at a time."""
