"""Scores side by side, with their means and significance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hsr_cli.evaluation.catalogue import Benchmark
from hsr_cli.evaluation.table import Table
from hsr_cli.methods import DEFAULT_METHOD

ORIGINAL = "original"
_FEWEST_ITEMS = 5
_LEAST_COVERAGE = 0.1


@dataclass(frozen=True)
class Score:
    value: float | None
    covered: int | None = None
    coverage: float | None = None
    note: str | None = None


@dataclass(frozen=True)
class Column:
    embedding: str
    method: str
    label: str
    scores: list[Score]


@dataclass(frozen=True)
class Mean:
    suite: str
    group: str | None
    tasks: list[int]  # those with a score in every column
    of: int
    values: list[float] | None

    @property
    def label(self) -> str:
        name = "total" if self.suite == "analogy" else f"{self.group or ''} mean".strip()
        return (
            name if len(self.tasks) == self.of else f"{name} ({len(self.tasks)} of {self.of} tasks)"
        )


@dataclass(frozen=True)
class Test:
    """A paired one-tailed t-test that `column` is better than `baseline` over a suite's tasks."""

    suite: str
    column: int
    baseline: int
    tasks: int
    gain: float
    p: float | None


def score_all(benchmarks: Sequence[Benchmark], table: Table) -> list[Score]:
    return [_score(benchmark, table) for benchmark in benchmarks]


def _score(benchmark: Benchmark, table: Table) -> Score:
    task = benchmark.task
    if not task:
        return Score(None, note="data missing")
    covered = task.covered(table)
    coverage, needed = covered / len(task), max(_FEWEST_ITEMS, _LEAST_COVERAGE * len(task))
    if covered < needed:
        note = f"too few covered: {covered} of {len(task)}, needs {math.ceil(needed)}"
        return Score(None, covered, coverage, note)
    if math.isnan(value := task.score(table)):
        return Score(None, covered, coverage, "undefined: too little variety in scores or vectors")
    return Score(value, covered, coverage)


@dataclass(frozen=True)
class Results:
    benchmarks: list[Benchmark]
    columns: list[Column]  # The first is what the others are compared with.

    def suites(self) -> list[str]:
        return list(dict.fromkeys(benchmark.suite for benchmark in self.benchmarks))

    def tasks(self, suite: str, group: str | None = None) -> list[int]:
        return [
            place
            for place, benchmark in enumerate(self.benchmarks)
            if benchmark.suite == suite and group in (None, benchmark.group)
        ]

    def mean(self, suite: str, group: str | None = None) -> Mean:
        asked = self.tasks(suite, group)
        tasks = [n for n in asked if all(c.scores[n].value is not None for c in self.columns)]
        values = [self._mean(column, suite, tasks) for column in self.columns] if tasks else None
        return Mean(suite, group, tasks, len(asked), values)

    def _mean(self, column: Column, suite: str, tasks: list[int]) -> float:
        """Analogy accuracy is customarily over all questions, and not over the sections."""
        weights = [column.scores[n].covered or 0 for n in tasks] if suite == "analogy" else None
        return float(np.average(_values(column, tasks), weights=weights))

    def means(self, suite: str) -> list[Mean]:
        groups = dict.fromkeys(filter(None, (self.benchmarks[n].group for n in self.tasks(suite))))
        return [self.mean(suite, group) for group in [*groups, None]]

    def best(self, suite: str) -> Column | None:
        """A tie goes to the earlier column, so to the original."""
        values = self.mean(suite).values
        return self.columns[int(np.argmax(np.round(values, 6)))] if values else None

    def tests(self, suite: str) -> Iterator[Test]:
        """Each column against the first and, as in the paper, HSR against each other method."""
        tasks, others = self.mean(suite).tasks, range(1, len(self.columns))
        hsr = [column for column in others if self.columns[column].method == DEFAULT_METHOD]
        pairs = [(column, 0) for column in others] + [(a, b) for a in hsr for b in others if a != b]
        for column, baseline in pairs if len(tasks) > 1 else []:
            gains = _values(self.columns[column], tasks) - _values(self.columns[baseline], tasks)
            yield Test(suite, column, baseline, len(tasks), float(gains.mean()), p_value(gains))

    def to_json(self) -> dict[str, list[dict[str, object]]]:
        suites = self.suites()
        return {
            "scores": [
                _named(column)
                | {
                    "suite": benchmark.suite,
                    "task": benchmark.name,
                    "metric": benchmark.task.metric if benchmark.task else None,
                    "score": score.value,
                    "coverage": score.coverage,
                }
                | ({"note": score.note} if score.note else {})
                for column in self.columns
                for benchmark, score in zip(self.benchmarks, column.scores, strict=True)
            ],
            "means": [
                _named(column)
                | {"suite": suite, "group": mean.group, "tasks": len(mean.tasks), "of": mean.of}
                | {"score": mean.values[place] if mean.values else None}
                for suite in suites
                for mean in self.means(suite)
                for place, column in enumerate(self.columns)
            ],
            "significance": [
                _named(self.columns[test.column])
                | {"suite": suite, "baseline": self.columns[test.baseline].label}
                | {"tasks": test.tasks, "gain": test.gain, "p": test.p}
                for suite in suites
                for test in self.tests(suite)
            ],
        }


def p_value(gains: Any) -> float | None:
    from scipy.special import stdtr

    if not gains.any():
        return None
    with np.errstate(divide="ignore"):
        t = gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains))
    return float(stdtr(len(gains) - 1, -t))


def _values(column: Column, tasks: list[int]) -> Any:
    return np.array([column.scores[task].value for task in tasks], np.float64)


def _named(column: Column) -> dict[str, object]:
    return {"embedding": column.embedding, "method": column.method}
