"""Scores side by side, with their means and how sure each gain is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.scores import Score
from hsr_cli.evaluation.tasks.outcomes import resampled
from hsr_cli.methods import DEFAULT_METHOD
from hsr_cli.rows.types import Doubles

ORIGINAL = "original"
_FEWEST_TO_RESAMPLE = 20  # With fewer items, the intervals are far too narrow.


@dataclass(frozen=True)
class Column:
    embedding: str
    method: str
    label: str
    dimensions: int
    scores: list[Score]


@dataclass(frozen=True)
class Gain:
    """Over the first column, with its 95% interval if there are items enough."""

    value: float
    interval: tuple[float, float] | None
    doubt: float = 1  # the share of the draws with no gain

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > 1e-6

    @property
    def is_clear_loss(self) -> bool:
        return self.interval is not None and self.interval[1] < -1e-6


@dataclass(frozen=True)
class Mean:
    suite: str | None  # None for all of them
    group: str | None
    tasks: list[int]  # those with a score in every column
    of: int
    values: list[float]  # of each column; empty if there are no tasks
    gains: list[Gain]

    @property
    def label(self) -> str:
        name = "total" if self.suite == "analogy" else f"{self.group or ''} mean".strip()
        return (
            name if len(self.tasks) == self.of else f"{name} ({len(self.tasks)} of {self.of} tasks)"
        )

    @property
    def winner(self) -> int:
        """The best column of those that clearly beat the first, or else the first.

        Of many methods one would look clear by chance, so they share the interval's 2.5%.
        """
        most_doubt = 0.025 / max(1, len(self.gains) - 1)
        clear = [
            n for n, gain in enumerate(self.gains) if gain.is_clear and gain.doubt <= most_doubt
        ]
        return max(clear, key=self.values.__getitem__, default=0)


@dataclass(frozen=True)
class Test:
    """A paired one-tailed t-test that `column` is better than `baseline` over a suite's tasks."""

    suite: str
    column: int
    baseline: int
    tasks: int
    gain: float
    p: float | None


@dataclass(frozen=True)
class Results:
    benchmarks: list[Benchmark]
    columns: list[Column]  # The first is what the others are compared with.
    keywords: dict[int, Score]  # TF-IDF's, by task
    _draws: dict[int, Doubles] = field(default_factory=dict)

    def suites(self) -> list[str]:
        return list(dict.fromkeys(benchmark.suite for benchmark in self.benchmarks))

    def tasks(self, suite: str | None, group: str | None = None) -> list[int]:
        return [
            place
            for place, benchmark in enumerate(self.benchmarks)
            if suite in (None, benchmark.suite) and group in (None, benchmark.group)
        ]

    def mean(self, suite: str | None = None, group: str | None = None) -> Mean:
        return self._mean_of(self.tasks(suite, group), suite, group)

    def of_task(self, task: int) -> Mean:
        return self._mean_of([task], None, None)

    def means(self, suite: str) -> list[Mean]:
        groups = dict.fromkeys(filter(None, (self.benchmarks[n].group for n in self.tasks(suite))))
        return [self.mean(suite, group) for group in [None, *groups]]

    def _mean_of(self, asked: list[int], suite: str | None, group: str | None) -> Mean:
        tasks = [n for n in asked if all(c.scores[n].value is not None for c in self.columns)]
        if not tasks:
            return Mean(suite, group, [], len(asked), [], [])
        covered = [self.columns[0].scores[n].covered for n in tasks]
        values, draws = [], []
        for place, column in enumerate(self.columns):
            # Analogy accuracy is customarily over all questions, and not over the sections.
            weights = [column.scores[n].covered for n in tasks] if suite == "analogy" else None
            values.append(float(np.average(_values(column, tasks), weights=weights)))
            if len(self.columns) > 1 and sum(covered) >= _FEWEST_TO_RESAMPLE:
                draws.append(np.average([self._drawn(n)[place] for n in tasks], 0, weights))
        gains = [
            _gain(value - values[0], draws[place] - draws[0] if draws else None)
            for place, value in enumerate(values)
        ]
        return Mean(suite, group, tasks, len(asked), values, gains)

    def _drawn(self, task: int) -> Doubles:
        if task not in self._draws:
            outcomes = filter(None, (column.scores[task].outcome for column in self.columns))
            self._draws[task] = resampled(self.benchmarks[task].name, list(outcomes))
        return self._draws[task]

    def tests(self, suite: str) -> Iterator[Test]:
        """Each column against the first and, as in the paper, HSR against each other method."""
        tasks, others = self.mean(suite).tasks, range(1, len(self.columns))
        hsr = [column for column in others if self.columns[column].method == DEFAULT_METHOD]
        pairs = [(column, 0) for column in others] + [(a, b) for a in hsr for b in others if a != b]
        for column, baseline in pairs if len(tasks) > 1 else []:
            gains = _values(self.columns[column], tasks) - _values(self.columns[baseline], tasks)
            yield Test(suite, column, baseline, len(tasks), float(gains.mean()), p_value(gains))


def _gain(value: float, draws: Doubles | None) -> Gain:
    if draws is None or np.isnan(draws).mean() > 0.05:
        return Gain(value, None)
    low, high = np.nanpercentile(draws, [2.5, 97.5]).tolist()
    return Gain(value, (low, high), float(np.mean(draws <= 0)))


def p_value(gains: Any) -> float | None:
    from scipy.special import stdtr

    if not gains.any():
        return None
    with np.errstate(divide="ignore"):
        t = gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains))
    return float(stdtr(len(gains) - 1, -t))


def _values(column: Column, tasks: list[int]) -> Any:
    return np.array([column.scores[task].value for task in tasks], np.float64)
