"""Each column's mean over some tasks, its gain, and who wins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hsr_cli.evaluation.columns import Column
from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.significance import (
    FALSE_WINNERS,
    FEWEST_UNITS,
    Gain,
    count_units,
    scores_on_draws,
)
from hsr_cli.rows.types import Doubles

# While the data leaves room for a gain of 2 points, nobody is told that there is none. It is about
# the least that pays for building an index again.
_GAIN_WORTH_HAVING = 0.02
# On the halves of 10-word messages every column scored under 0.01, and the best method lost.
_TELLING_SCORE = 0.03


@dataclass(frozen=True)
class Contest:
    """Between a column and all that have to beat it."""

    rival: int
    winner: int  # the best of those that clearly beat it, or else the rival
    has_too_little_data: bool  # None did, but one may well be better.


@dataclass(frozen=True)
class Mean:
    """The dicts are by column, and empty if no task has a score."""

    tasks: list[int]  # those with a score in every column
    of: int  # how many were asked for
    weights: list[float]  # of the tasks, in the first column
    values: dict[int, float]
    gains: dict[int, Gain]  # over the first column
    leads: dict[int, Gain]  # over each column's rival
    contests: list[Contest]

    @property
    def deciding(self) -> Contest:
        """The contest whose winner scores highest."""
        return max(self.contests, key=lambda contest: self.values.get(contest.winner, 0))

    @property
    def winner(self) -> int:
        return self.deciding.winner


class Averager:
    """It draws each task's items once, for all the means that the task is in."""

    def __init__(self, benchmarks: Sequence[Benchmark], columns: Sequence[Column]) -> None:
        self._benchmarks = benchmarks
        self._columns = columns
        self._units: dict[int, int] = {}
        self._draws: dict[int, dict[int, Doubles]] = {}  # by task, then by column
        for number, benchmark in enumerate(benchmarks):
            scores = (column.scores[number] for column in columns)
            items = {place: score.items for place, score in enumerate(scores) if score.items}
            if benchmark.task and len(items) > 1:
                sampling = benchmark.task.sampling()
                draws = scores_on_draws(sampling, list(items.values()))
                self._units[number] = min(count_units(sampling, each) for each in items.values())
                self._draws[number] = dict(zip(items, draws, strict=True))

    def mean(self, asked: Sequence[int]) -> Mean:
        tasks = [task for task in asked if self._is_scored(task)]
        values = {}
        for place, column in enumerate(self._columns if tasks else []):
            each_value = np.array([column.scores[task].value for task in tasks])
            values[place] = float(self._weights(column, tasks) @ each_value)

        def gain(column: int, other: int) -> Gain:
            return Gain.of(values[column] - values[other], self._drawn_gains(tasks, column, other))

        gains = {place: gain(place, 0) for place in values if place}
        rivals = {place: self._columns[place].rival for place in gains}
        leads = {place: gain(place, rival) for place, rival in rivals.items() if place != rival}
        contests = [
            _contest(rival, [place for place in leads if rivals[place] == rival], values, leads)
            for rival in dict.fromkeys(column.rival for column in self._columns[1:]) or [0]
        ]
        weights = self._weights(self._columns[0], tasks).tolist()
        return Mean(tasks, len(asked), weights, values, gains, leads, contests)

    def _is_scored(self, task: int) -> bool:
        return all(column.scores[task].value is not None for column in self._columns)

    def _weights(self, column: Column, tasks: Sequence[int]) -> Doubles:
        """Voters count alike. Analogies are customarily scored over questions, not sections."""
        benchmarks = [self._benchmarks[task] for task in tasks]
        sizes = [
            column.scores[task].covered if benchmark.suite == "analogy" else 1
            for task, benchmark in zip(tasks, benchmarks, strict=True)
        ]
        totals: Counter[str] = Counter()
        for benchmark, size in zip(benchmarks, sizes, strict=True):
            totals[benchmark.voter] += size
        return np.array(sizes) / [len(totals) * totals[each.voter] for each in benchmarks]

    def _drawn_gains(self, tasks: Sequence[int], column: int, other: int) -> Doubles | None:
        units_of_voters: Counter[str] = Counter()
        for task in tasks:  # A voter's tasks may be on the same items.
            units_of_voters |= {self._benchmarks[task].voter: self._units[task]}
        if units_of_voters.total() < FEWEST_UNITS:
            return None
        weighted = [
            self._weights(self._columns[place], tasks)[:, None]
            * [self._draws[task][place] for task in tasks]
            for place in (column, other)
        ]
        # A draw that is too small for a score shows no gain.
        return np.nansum(weighted[0] - weighted[1], axis=0)


def _contest(
    rival: int, challengers: Sequence[int], values: dict[int, float], leads: dict[int, Gain]
) -> Contest:
    """Of many columns one would look better by chance, so they share the rate of false winners."""
    if max(values.values(), default=0) < _TELLING_SCORE:
        return Contest(rival, rival, has_too_little_data=bool(challengers))
    clear = [place for place in challengers if leads[place].doubt < FALSE_WINNERS / len(leads)]
    if clear:
        return Contest(rival, max(clear, key=values.__getitem__), has_too_little_data=False)
    intervals = [leads[place].interval for place in challengers]
    is_open = any(each is None or each[1] > _GAIN_WORTH_HAVING for each in intervals)
    return Contest(rival, rival, has_too_little_data=is_open)
