"""What is scored side by side: files, or methods on one file."""

from collections.abc import Callable
from dataclasses import dataclass

from hsr_cli.evaluation.task_score import TaskScore
from hsr_cli.texts.table import Table

ORIGINAL = "original"


@dataclass(frozen=True)
class Column:
    embedding: str
    method: str
    label: str
    dimensions: int
    scores: list[TaskScore]
    make_table: Callable[[], Table]  # again, since holding every column's would fill memory
    rival: int = 0  # the column that it must beat
    megabytes: float | None = None  # of its output
