"""One table's score on one task, or why it has none."""

import math
from dataclasses import dataclass
from typing import Any

from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.tasks.outcomes import Outcome

_FEWEST_ITEMS = 5
_LEAST_COVERAGE = 0.1


@dataclass(frozen=True)
class Score:
    value: float | None
    outcome: Outcome | None = None
    note: str | None = None

    @property
    def covered(self) -> int:
        return int(self.outcome.is_covered.sum()) if self.outcome else 0

    @property
    def coverage(self) -> float | None:
        return float(self.outcome.is_covered.mean()) if self.outcome else None

    @property
    def extras(self) -> dict[str, float]:
        return self.outcome.extras if self.outcome and self.value is not None else {}


def score(benchmark: Benchmark, table: Any) -> Score:
    if not benchmark.task:
        return Score(None, note="data missing")
    outcome = benchmark.task.outcome(table)
    covered, items = int(outcome.is_covered.sum()), len(outcome.is_covered)
    if covered < (needed := max(_FEWEST_ITEMS, _LEAST_COVERAGE * items)):
        return Score(
            None, outcome, f"too few covered: {covered} of {items}, needs {math.ceil(needed)}"
        )
    if math.isnan(outcome.score):
        return Score(None, outcome, "undefined: too little variety in scores or vectors")
    return Score(outcome.score, outcome)
