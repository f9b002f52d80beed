"""A task's result item by item, so that it can be scored again on a part of its items."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hsr_cli.rows.types import Doubles, Indices

_ROUNDING = 1e-12  # of float64. A smaller spread among cosines is none.


@dataclass(frozen=True)
class ItemScores:
    """The score is a function of the sums of `terms`, which has a row for each item."""

    terms: Doubles
    is_covered: NDArray[np.bool_]
    extras: dict[str, float] = field(default_factory=dict)  # shown beside the score
    top_results: Indices | None = None  # in search, of each query

    @property
    def score(self) -> float:
        """NaN if it is undefined."""
        return float(score_of_sums(self.terms.sum(axis=0)))


def mean_terms(scores: Doubles, counts: NDArray[np.bool_] | bool = True) -> Doubles:
    return np.column_stack([np.ones(len(scores)), scores]) * np.reshape(counts, (-1, 1))


def correlation_terms(x: Doubles, y: Doubles, counts: NDArray[np.bool_]) -> Doubles:
    """`x` and `y` are of the items that count."""
    terms = np.zeros((len(counts), 6))
    if len(x) and np.ptp(x) > _ROUNDING and np.ptp(y) > 0:
        x = (x - x.mean()) / np.ptp(x)
        y = (y - y.mean()) / np.ptp(y)
        terms[counts] = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
    return terms


def score_of_sums(sums: Doubles) -> Doubles:
    """A mean or a correlation, for each row of sums of terms."""
    with np.errstate(divide="ignore", invalid="ignore"):
        means = (sums / sums[..., :1]).T
        if len(means) == 2:
            return means[1]
        _, x, y, xx, yy, xy = means
        spread = (xx - x * x) * (yy - y * y)
        return np.where(spread > _ROUNDING, (xy - x * y) / np.sqrt(spread), np.nan)
