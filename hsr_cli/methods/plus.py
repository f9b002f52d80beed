"""hsr-plus: whiten against what sets a word apart from its neighbours, then set each length.

docs/methods.md has the five lines of mathematics, and what each part is worth.
"""

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import FitError
from hsr_cli.methods.evidence import (
    NO_VARIANCE,
    RANKED_WORDS,
    Evidence,
    RankedWords,
    tempered_frequency,
    unit_sums,
)
from hsr_cli.methods.regression import ridge_residual
from hsr_cli.model.affine import AffineMap
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.weighting import Weighting
from hsr_cli.options import FitOptions
from hsr_cli.rows.geometry import as_float32, mean_rows, scaled_rows, unit_rows, zero_rows
from hsr_cli.rows.neighbours import nearest_among
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Doubles, Vectors
from hsr_cli.runtime.workers import over_parts, sum_over_parts

# docs/methods.md says on which tasks these two were chosen.
_SIBLINGS_AMONG = 5000
_SIBLINGS = 8
_UNIT_ALPHA = 2.0  # what --alpha auto gives for unit vectors
_ROWS_AT_ONCE = 200
_ROUNDING = 1e-10  # More variance than this is no artefact of float32.


def fit(evidence: Evidence, options: FitOptions) -> FittedMethod:
    ranked = evidence.ranked_words()
    centre, spread = _centre_and_spread(ranked)
    dims = len(centre)
    damping = min(1, dims / 300)
    spread[np.diag_indices(dims)] += damping**2
    spread += _with_mean_variance(2 * damping, _noise(ranked, centre, spread))
    whitening = AffineMap.dense(_inverse_root(spread), centre)

    # √d makes a value about 1, which is what a classifier's default penalty expects.
    ranks = np.array([*ranked.rank_of_key.values(), RANKED_WORDS])
    lengths = np.sqrt(dims) * np.log1p(ranks) / np.log1p(RANKED_WORDS)
    survival = ridge_residual(unit_rows(evidence.stop_vectors(are_needed=False)), _UNIT_ALPHA)
    keys = list(ranked.rank_of_key)
    weighting = Weighting(whitening, survival, keys, as_float32(lengths), evidence.stop_rows())
    return FittedMethod(dims, [weighting])


def _centre_and_spread(ranked: RankedWords) -> tuple[Doubles, Doubles]:
    """Of the rows at length 1."""
    weights = tempered_frequency(ranked.ranks) * ranked.is_sure
    total = unit_sums(ranked.vectors, weights)
    total += ranked.rest
    if not total[0, 0]:
        raise FitError("every vector is zero.")
    centre = total[0, 1:] / total[0, 0]
    covariance = np.outer(-centre, total[0, 1:])
    covariance += total[1:, 1:]
    if np.trace(covariance) < _ROUNDING * total[0, 0]:
        raise FitError(NO_VARIANCE)
    return centre, _with_mean_variance(1, covariance)


def _noise(ranked: RankedWords, centre: Doubles, spread: Doubles) -> Vectors:
    """The second moment of what sets each row apart from the mean of its nearest others."""
    # Any matrix that whitens gives the same cosines, and this is the quickest to find.
    whitening = AffineMap.dense(np.linalg.inv(np.linalg.cholesky(spread)).T, centre)
    siblings = _siblings(_first_units(ranked)[0], whitening)
    units, weights = _first_units(ranked)

    def moment(part: slice) -> Vectors:
        rows = siblings[part]
        residuals = mean_rows(units, rows, np.arange(1, len(rows) + 1) * _SIBLINGS)
        residuals -= units[part]
        residuals *= np.sqrt(weights[part], dtype=np.float32)[:, None]
        return residuals.T @ residuals

    return sum_over_parts(moment, len(units), 3 * _ROWS_AT_ONCE)


def _first_units(ranked: RankedWords) -> tuple[Vectors, Doubles]:
    """A copy of the rows that may be siblings, and their weights."""
    units = ranked.vectors(slice(_SIBLINGS_AMONG))
    units, weights = unit_rows(units, units), tempered_frequency(ranked.ranks[:_SIBLINGS_AMONG])
    if len(padding := zero_rows(units)):
        units, weights = np.delete(units, padding, axis=0), np.delete(weights, padding)
    if len(units) <= _SIBLINGS + 1:
        raise FitError(f"--method hsr-plus needs more than {_SIBLINGS + 1} words.")
    return units, weights


def _siblings(units: Vectors, whitening: AffineMap) -> NDArray[np.int32]:
    """To save memory, it overwrites the rows."""

    def whiten(part: slice) -> None:
        rows = units[part]
        scaled_rows(whitening.apply(rows, scratch("whitened", np.float32, *rows.shape)), rows)

    over_parts(whiten, lambda _: None, len(units), _ROWS_AT_ONCE)
    return nearest_among(units, _SIBLINGS)


def _with_mean_variance(mean: float, covariance: Doubles) -> Doubles:
    """Scaled in place, so that its eigenvalues have that mean, unless they are all 0."""
    covariance *= mean * len(covariance) / (np.trace(covariance) or 1)
    return covariance


def _inverse_root(matrix: Doubles) -> Doubles:
    values, vectors = np.linalg.eigh(matrix)
    vectors *= values**-0.25
    return vectors @ vectors.T
