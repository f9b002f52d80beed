"""hsr-plus: whiten against what sets a word apart from its neighbours, then set each length.

docs/methods.md has the five lines of mathematics, and what each part is worth.
"""

import numpy as np

from hsr_cli.block import Doubles
from hsr_cli.errors import FitError
from hsr_cli.geometry import unit_rows, zero_rows
from hsr_cli.methods.evidence import (
    RANKED_WORDS,
    Evidence,
    Moments,
    RankedWords,
    tempered_frequency,
    unit_sums,
)
from hsr_cli.methods.regression import ridge_residual
from hsr_cli.options import FitOptions
from hsr_cli.transform import Affine, LengthRule, Transform
from hsr_cli.workers import sum_over_parts

_SIBLINGS_AMONG = 5000
_SIBLINGS = 8
_UNIT_ALPHA = 2.0  # what --alpha auto gives for unit vectors
_ROWS_AT_ONCE = 200


def fit(evidence: Evidence, options: FitOptions) -> Transform:
    ranked = evidence.ranked_words()
    moments = _unit_moments(ranked)
    dims = len(moments.mean)
    damping = min(1, dims / 300)
    spread = _with_unit_variances(moments.rescaling(moments.spectrum[0]))
    spread += damping**2 * np.eye(dims)

    noise = _noise(ranked, Affine.dense(_inverse_root(spread), moments.mean))
    noise = _with_unit_variances(noise)
    whitening = Affine.dense(_inverse_root(spread + 2 * damping * noise), moments.mean)

    # √d makes a value about 1, which is what a classifier's default penalty expects.
    ranks = np.array([*ranked.rank_of_key.values(), RANKED_WORDS])
    lengths = np.sqrt(dims) * np.log1p(ranks) / np.log1p(RANKED_WORDS)
    survival = ridge_residual(unit_rows(evidence.stop_vectors()), _UNIT_ALPHA)
    rule = LengthRule(survival, list(ranked.rank_of_key), lengths.astype(np.float32))
    return Transform(whitening, stop_rows=evidence.stop_rows(), length_rule=rule)


def _unit_moments(ranked: RankedWords) -> Moments:
    """Of the rows at length 1."""
    weights = tempered_frequency(ranked.ranks) * ranked.is_sure

    total = ranked.rest + sum_over_parts(
        lambda part: unit_sums(ranked.vectors(part), weights[part]), len(weights), 3 * _ROWS_AT_ONCE
    )
    if not total[0, 0]:
        raise FitError("every vector is zero.")
    return Moments(total[0, 1:] / total[0, 0], total[1:, 1:] / total[0, 0])


def _noise(ranked: RankedWords, whitening: Affine) -> Doubles:
    """The second moment of what sets each row apart from the mean of its nearest others."""
    units = ranked.vectors(slice(_SIBLINGS_AMONG))
    units, weights = unit_rows(units, units), tempered_frequency(ranked.ranks[:_SIBLINGS_AMONG])
    if len(padding := zero_rows(units)):
        units, weights = np.delete(units, padding, axis=0), np.delete(weights, padding)
    if len(units) <= _SIBLINGS + 1:
        raise FitError(f"--method hsr-plus needs more than {_SIBLINGS + 1} words.")
    directions = np.empty_like(units)
    for start in range(0, len(units), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        unit_rows(whitening.apply(units[part], directions[part]), directions[part])

    def moment(part: slice) -> Doubles:
        cosines = directions[part] @ directions.T
        np.fill_diagonal(cosines[:, part], -np.inf)
        siblings = sum(units[rows] for rows in cosines.argpartition(-_SIBLINGS)[:, -_SIBLINGS:].T)
        residuals = units[part] - siblings / _SIBLINGS
        residuals *= np.sqrt(weights[part], dtype=np.float32)[:, None]
        return residuals.T @ residuals

    return sum_over_parts(moment, len(units), _ROWS_AT_ONCE)


def _with_unit_variances(covariance: Doubles) -> Doubles:
    """Scaled so that its eigenvalues average 1, unless they are all 0."""
    return covariance * len(covariance) / (np.trace(covariance) or 1)


def _inverse_root(matrix: Doubles) -> Doubles:
    values, vectors = np.linalg.eigh(matrix)
    return vectors / np.sqrt(values) @ vectors.T
