"""hsr-plus: whiten against what sets a word apart from its neighbours, then set each length.

docs/methods.md has the five lines of mathematics, and what each part is worth.
"""

import numpy as np

from hsr_cli.block import Doubles
from hsr_cli.errors import FitError
from hsr_cli.geometry import unit_rows
from hsr_cli.methods.evidence import RANKED_WORDS, Evidence, tempered_frequency
from hsr_cli.methods.regression import ridge_residual
from hsr_cli.options import FitOptions
from hsr_cli.transform import Affine, LengthRule, Transform

_SIBLINGS_AMONG = 5000
_SIBLINGS = 8
_UNIT_ALPHA = 2.0  # what --alpha auto gives for unit vectors
_ROWS_AT_ONCE = 250


def fit(evidence: Evidence, options: FitOptions) -> Transform:
    moments, ranked = evidence.unit_moments(), evidence.ranked_words()
    dims = len(moments.mean)
    damping = min(1, dims / 300)
    spread = _with_unit_variances(moments.rescaling(moments.spectrum[0]))
    spread += damping**2 * np.eye(dims)

    rows = np.flatnonzero(ranked.vectors.any(axis=1))[:_SIBLINGS_AMONG]
    units = unit_rows(ranked.vectors[rows].astype(np.float64))
    residuals = units - _sibling_means(units, (units - moments.mean) @ _inverse_root(spread))
    noise = _with_unit_variances((residuals.T * tempered_frequency(ranked.ranks[rows])) @ residuals)
    whitening = Affine.dense(_inverse_root(spread + 2 * damping * noise), moments.mean)

    # √d makes a value about 1, which is what a classifier's default penalty expects.
    ranks = np.array([*ranked.rank_of_key.values(), RANKED_WORDS])
    lengths = np.sqrt(dims) * np.log1p(ranks) / np.log1p(RANKED_WORDS)
    survival = ridge_residual(unit_rows(evidence.stop_vectors()), _UNIT_ALPHA)
    rule = LengthRule(survival, list(ranked.rank_of_key), lengths.astype(np.float32))
    return Transform(whitening, stop_rows=evidence.stop_rows(), length_rule=rule)


def _sibling_means(units: Doubles, whitened: Doubles) -> Doubles:
    """For each row, the mean of its nearest others."""
    if len(units) <= _SIBLINGS + 1:
        raise FitError(f"--method hsr-plus needs more than {_SIBLINGS + 1} words.")
    directions, means = unit_rows(whitened), np.empty_like(units)
    for start in range(0, len(units), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cosines = directions[rows] @ directions.T
        np.fill_diagonal(cosines[:, rows], -np.inf)
        means[rows] = units[cosines.argpartition(-_SIBLINGS)[:, -_SIBLINGS:]].mean(axis=1)
    return means


def _with_unit_variances(covariance: Doubles) -> Doubles:
    """Scaled so that its eigenvalues average 1, unless they are all 0."""
    return covariance * len(covariance) / (np.trace(covariance) or 1)


def _inverse_root(matrix: Doubles) -> Doubles:
    values, vectors = np.linalg.eigh(matrix)
    return vectors / np.sqrt(values) @ vectors.T
