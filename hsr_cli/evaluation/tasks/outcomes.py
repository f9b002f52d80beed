"""A task's result item by item, so that items can be drawn again to see how sure a gain is."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hsr_cli.rows.types import Doubles, Indices

RESAMPLES = 1000
_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Outcome:
    """The score is a function of the sums of `terms`, which has a row for each item."""

    terms: Doubles
    is_covered: NDArray[np.bool_]
    extras: dict[str, float] = field(default_factory=dict)  # shown beside the score
    picks: Indices | None = None  # in search, each query's top result
    # Where all pairs of a few texts are the items, it is the texts that are drawn.
    members: tuple[Indices, Indices] | None = None

    @property
    def score(self) -> float:
        """NaN if it is undefined."""
        return float(_statistic(self.terms.sum(axis=0)))


def mean_terms(scores: Doubles, counts: NDArray[np.bool_] | bool = True) -> Doubles:
    return np.column_stack([np.ones(len(scores)), scores]) * np.reshape(counts, (-1, 1))


def correlation_terms(x: Doubles, y: Doubles, counts: NDArray[np.bool_]) -> Doubles:
    """`x` and `y` are of the items that count."""
    terms = np.zeros((len(counts), 6))
    if len(x) and np.ptp(x) > 1e-12 and np.ptp(y) > 0:
        x, y = (x - x.mean()) / np.ptp(x), (y - y.mean()) / np.ptp(y)
        terms[counts] = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
    return terms


def _statistic(sums: Doubles) -> Doubles:
    with np.errstate(divide="ignore", invalid="ignore"):
        means = (sums / sums[..., :1]).T
        if len(means) == 2:
            return means[1]
        _, x, y, xx, yy, xy = means
        spread = (xx - x * x) * (yy - y * y)
        return np.where(spread > 1e-20, (xy - x * y) / np.sqrt(spread), np.nan)


def resampled(seed: str, outcomes: Sequence[Outcome]) -> Doubles:
    """A row of scores for each outcome of one task, all on the same draws of its items."""
    chance, members = (
        np.random.default_rng(zlib.crc32(seed.encode(errors="replace"))),
        outcomes[0].members,
    )
    items = len(outcomes[0].terms)
    units = items if members is None else int(members[1].max()) + 1
    terms, sums = np.hstack([outcome.terms for outcome in outcomes]), []
    step = max(1, _WEIGHTS_AT_ONCE // items)
    for start in range(0, RESAMPLES, step):
        draws = chance.integers(units, size=(min(step, RESAMPLES - start), units))
        weights = np.array([np.bincount(draw, minlength=units) for draw in draws], np.float64)
        if members:
            weights = weights[:, members[0]] * weights[:, members[1]]
        with np.errstate(all="ignore"):
            sums.append(weights @ terms)
    return np.array([_statistic(part) for part in np.hsplit(np.vstack(sums), len(outcomes))])
