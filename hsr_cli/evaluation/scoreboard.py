"""All that scoring found. Nothing is left for a display to compute."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from hsr_cli.evaluation.columns import Column
from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.means import Averager, Mean
from hsr_cli.evaluation.significance import p_value
from hsr_cli.evaluation.task_score import TaskScore
from hsr_cli.methods import DEFAULT_METHOD

Key = TypeVar("Key")


@dataclass(frozen=True)
class Baseline:
    """Keyword matching, alone or fused with a column."""

    method: str
    scores: dict[int, TaskScore]  # by task
    fused_with: int | None = None

    def value(self, mean: Mean) -> float | None:
        """Over the same tasks, if it has a score on all."""
        values = [self.scores[task].value if task in self.scores else None for task in mean.tasks]
        if not values or None in values:
            return None
        return float(np.array(values) @ mean.weights)


@dataclass(frozen=True)
class TTest:
    """That `column` is better than `other` over a suite's tasks."""

    suite: str
    column: int
    other: int
    tasks: int
    gain: float
    p: float | None


@dataclass(frozen=True)
class Means:
    overall: Mean
    of_tasks: list[Mean]
    of_suites: dict[str, Mean]
    of_groups: dict[tuple[str, str], Mean]  # by suite and group
    of_voters: dict[str, Mean]  # each published suite, and each file of the user's

    @classmethod
    def of(cls, benchmarks: Sequence[Benchmark], columns: Sequence[Column]) -> "Means":
        averager = Averager(benchmarks, columns)

        def by(key_of: Callable[[Benchmark], Key | None]) -> dict[Key, Mean]:
            tasks: dict[Key, list[int]] = {}
            for number, benchmark in enumerate(benchmarks):
                if (key := key_of(benchmark)) is not None:
                    tasks.setdefault(key, []).append(number)
            return {key: averager.mean(numbers) for key, numbers in tasks.items()}

        return cls(
            overall=averager.mean(range(len(benchmarks))),
            of_tasks=[averager.mean([task]) for task in range(len(benchmarks))],
            of_suites=by(lambda each: each.suite),
            of_groups=by(lambda each: (each.suite, each.group) if each.group else None),
            of_voters=by(lambda each: each.voter),
        )


@dataclass(frozen=True)
class Scoreboard:
    benchmarks: list[Benchmark]
    columns: list[Column]
    means: Means
    baselines: list[Baseline]
    t_tests: list[TTest]

    def tasks_of(self, suite: str) -> list[int]:
        return [n for n, benchmark in enumerate(self.benchmarks) if benchmark.suite == suite]


def t_tests(columns: Sequence[Column], of_suites: Mapping[str, Mean]) -> Iterator[TTest]:
    """Each column against the first and, as in the paper, HSR against each other method."""
    for suite, mean in of_suites.items():
        if len(mean.tasks) < 2:
            continue
        values = {
            place: np.array([columns[place].scores[task].value for task in mean.tasks])
            for place in mean.values
        }
        methods = [place for place in values if place]
        ours = [place for place in methods if columns[place].method == DEFAULT_METHOD]
        pairs = [(place, 0) for place in methods]
        pairs += [(place, other) for place in ours for other in methods if place != other]
        for place, other in pairs:
            gains = values[place] - values[other]
            yield TTest(suite, place, other, len(gains), float(gains.mean()), p_value(gains))
