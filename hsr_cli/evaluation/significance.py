"""How sure a gain is, from scoring random halves of a task's items again.

The share of halves with no gain is the p-value of the paired sign-flip test. That is exact for a
mean of any number of items, where the bootstrap is too bold with few.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hsr_cli.evaluation.tasks.item_scores import ItemScores, score_of_sums
from hsr_cli.evaluation.tasks.task import Sampling
from hsr_cli.rows.types import Doubles

DRAWS = 2000
FALSE_WINNERS = 0.025  # the promised rate: one tail of a 95% interval
FEWEST_UNITS = 10  # for an interval. The simulation of false winners starts here.

_ROUNDING = 1e-6  # of float32 cosines
_WEIGHTS_AT_ONCE = 2_000_000  # 16 MB


@dataclass(frozen=True)
class Gain:
    """Of one column over another, with its 95% interval if there are items enough."""

    value: float
    interval: tuple[float, float] | None = None
    doubt: float = 1  # the share of the draws with no gain

    @classmethod
    def of(cls, value: float, draws: Doubles | None) -> "Gain":
        if draws is None:
            return cls(value)
        low, high = np.quantile(draws, [FALSE_WINNERS, 1 - FALSE_WINNERS]).tolist()
        return cls(value, (low, high), float(np.mean(draws <= _ROUNDING)))

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > _ROUNDING

    @property
    def is_clear_loss(self) -> bool:
        return self.interval is not None and self.interval[1] < -_ROUNDING


def count_units(sampling: Sampling, items: ItemScores) -> int:
    return len(np.unique([units[items.is_covered] for units in sampling.units]))


def scores_on_draws(sampling: Sampling, columns: Sequence[ItemScores]) -> Doubles:
    """A row for each column, all on the same draws. NaN where a draw has too few items.

    Tasks on the same items get the same draws too, so they do not pass for separate evidence.
    """
    # In cross-validation two texts each decide the other's label, which can double the variance.
    # Thirds vary twice as much as halves.
    parts = 3 if sampling.is_cross_validated else 2
    chance = np.random.default_rng(0)
    unit_count = int(np.max(sampling.units)) + 1
    terms = np.hstack([column.terms for column in columns])
    step = max(1, _WEIGHTS_AT_ONCE // len(terms))
    sums = []
    for start in range(0, DRAWS, step):
        shape = (min(step, DRAWS - start), unit_count)
        is_drawn = chance.integers(parts, size=shape, dtype=np.uint8) == 0
        counts = np.logical_and.reduce([is_drawn.take(units, axis=1) for units in sampling.units])
        sums.append(counts.astype(np.float64) @ terms)
    return np.array([score_of_sums(each) for each in np.hsplit(np.vstack(sums), len(columns))])


def p_value(gains: Doubles) -> float | None:
    """The paper's paired one-tailed t-test, over tasks."""
    from scipy.special import stdtr

    if not gains.any():
        return None
    with np.errstate(divide="ignore"):
        t = gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains))
    return float(stdtr(len(gains) - 1, -t))
