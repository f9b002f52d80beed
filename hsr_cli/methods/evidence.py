"""What a survey of the file hands to a method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hsr_cli.block import Doubles, Indices, Vectors
from hsr_cli.errors import FitError
from hsr_cli.geometry import row_lengths
from hsr_cli.lexicon.order import frequency_of_rank
from hsr_cli.stop_rows import StopRows

RANKED_WORDS = 10_000

# Variance below this share of the largest is the rounding of the file's own values.
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Predictors:
    stop: Doubles
    content: Doubles  # the most frequent content words, in order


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


def unit_sums(values: Vectors, weights: Doubles) -> Doubles:
    """Σ w·aᵀa, where a is 1 and then the row at length 1. Padding weighs nothing."""
    lengths, rows = row_lengths(values), np.empty((len(values), 1 + values.shape[1]))
    rows[:, 0] = np.sqrt(weights) * (lengths > 0)
    np.multiply(values, (rows[:, 0] / np.where(lengths, lengths, 1))[:, None], out=rows[:, 1:])
    return rows.T @ rows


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
        floor = max(_NEGLIGIBLE * variances[-1], 1e-13 * np.trace(self.second))
        real = (variances > floor).nonzero()[0][::-1]
        if not len(real):
            raise FitError("the vectors do not vary, so there is nothing to fit.")
        return variances[real], directions[:, real]

    def rescaling(self, gains: Doubles) -> Doubles:
        """The matrix that scales each direction of the spectrum by its gain."""
        directions = self.spectrum[1]
        return (directions * gains) @ directions.T


class Evidence(Protocol):
    """Only the parts that the method's `needs` name are there."""

    def predictors(self) -> Predictors: ...

    def stop_vectors(self) -> Doubles: ...

    def stop_rows(self) -> StopRows: ...

    def ranked_words(self) -> RankedWords: ...

    def moments(self) -> Moments: ...

    def weighted_moments(self) -> Moments: ...
