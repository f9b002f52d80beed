"""One table's score on one task, or why it has none."""

import math
from collections import Counter
from dataclasses import dataclass, field

from hsr_cli.evaluation.tasks.item_scores import ItemScores

# Below either, a score would tell which items the table knows, and not how good its vectors are.
_FEWEST_ITEMS = 5
_LEAST_COVERAGE = 0.1


@dataclass(frozen=True)
class TaskScore:
    value: float | None
    items: ItemScores | None = None
    note: str | None = None
    words: int = 0  # running ones, in a task of texts
    unknown: Counter[str] = field(default_factory=Counter)  # those of them that have no vector

    @classmethod
    def of(cls, items: ItemScores) -> "TaskScore":
        covered = int(items.is_covered.sum())
        total = len(items.is_covered)
        needed = max(_FEWEST_ITEMS, math.ceil(_LEAST_COVERAGE * total))
        if covered < needed:
            return cls(None, items, f"too few covered: {covered} of {total}, needs {needed}")
        if math.isnan(items.score):
            return cls(None, items, "undefined: too little variety in the data or the vectors")
        return cls(items.score, items)

    @property
    def covered(self) -> int:
        return int(self.items.is_covered.sum()) if self.items else 0

    @property
    def coverage(self) -> float | None:
        """The share of the items."""
        return float(self.items.is_covered.mean()) if self.items else None

    @property
    def unknown_share(self) -> float | None:
        return self.unknown.total() / self.words if self.words else None

    @property
    def extras(self) -> dict[str, float]:
        return self.items.extras if self.items and self.value is not None else {}
