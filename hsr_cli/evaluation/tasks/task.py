"""What a task is."""

from typing import Any, Protocol

from hsr_cli.evaluation.tasks.outcomes import Outcome
from hsr_cli.texts.texts import Texts


class Task(Protocol):
    metric: str
    texts: Texts  # all that it needs vectors for
    note: str | None
    has_keyword_baseline: bool

    def outcome(self, table: Any) -> Outcome:
        """Of a `Table`, or of `Keywords` where the task has that baseline."""
