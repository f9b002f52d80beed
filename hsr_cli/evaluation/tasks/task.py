"""What a task is."""

from dataclasses import dataclass
from typing import Protocol

from hsr_cli.evaluation.tasks.item_scores import ItemScores
from hsr_cli.rows.types import Indices
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import Texts


@dataclass(frozen=True)
class Sampling:
    """How a task's items hang together. A unit is one piece of evidence: a text and its copies."""

    units: tuple[Indices, ...]  # each item's unit, or the two that it is a pair of
    is_cross_validated: bool = False


class Task(Protocol):
    metric: str
    texts: Texts  # all that it needs vectors for
    note: str | None

    def score_items(self, table: Table) -> ItemScores: ...

    def sampling(self) -> Sampling: ...
