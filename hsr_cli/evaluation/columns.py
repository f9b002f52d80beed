"""What is scored side by side: files, or methods on one file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from hsr_cli.evaluation.task_score import TaskScore
from hsr_cli.texts.table import Table

ORIGINAL = "original"

# By the number of the task. A column may have one table for all, or one for each of some.
Tables = Mapping[int, Table]


@dataclass(frozen=True)
class Column:
    embedding: str
    method: str
    label: str
    dimensions: int
    scores: list[TaskScore]
    make_tables: Callable[[], Tables]  # again, since holding every column's would fill memory
    rival: int = 0  # the column that it must beat
    megabytes: float | None = None  # of its output
