"""Score a table on a list of benchmarks."""

from dataclasses import dataclass

from hsr_cli.errors import InputError
from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.results import Column
from hsr_cli.evaluation.scores import Score, score
from hsr_cli.evaluation.suites import OWN_SUITE
from hsr_cli.evaluation.tasks.analogies import Analogies
from hsr_cli.evaluation.tasks.keywords import Keywords
from hsr_cli.evaluation.tasks.task import Task
from hsr_cli.texts.table import ANALOGY_WORDS, Table
from hsr_cli.texts.texts import Texts

_UNKNOWN_SHOWN = 5


@dataclass(frozen=True)
class Evaluator:
    benchmarks: list[Benchmark]

    @property
    def _tasks(self) -> list[Task]:
        return [benchmark.task for benchmark in self.benchmarks if benchmark.task]

    @property
    def texts(self) -> list[Texts]:
        return [task.texts for task in self._tasks]

    @property
    def first_rows(self) -> int:
        """How many of the file's first rows a table must start with."""
        return ANALOGY_WORDS if any(isinstance(task, Analogies) for task in self._tasks) else 0

    def scores(self, table: Table) -> list[Score]:
        return [score(benchmark, table) for benchmark in self.benchmarks]

    def keyword_scores(self) -> dict[int, Score]:
        return {
            place: score(benchmark, Keywords())
            for place, benchmark in enumerate(self.benchmarks)
            if benchmark.task and benchmark.task.has_keyword_baseline
        }

    def require_scores(self, name: str, table: Table, columns: list[Column]) -> None:
        """One task of a published suite may go unscored, as long as some other task has a score."""
        by_task = list(zip(*(column.scores for column in columns), strict=True))
        has_score = [any(score.value is not None for score in scores) for scores in by_task]
        for benchmark, scores, is_scored in zip(self.benchmarks, by_task, has_score, strict=True):
            is_needed = benchmark.suite == OWN_SUITE or not any(has_score)
            if benchmark.task and is_needed and not is_scored:
                message = f"{benchmark.name} cannot be scored: {scores[-1].note}."
                unknown = table.lookups[benchmark.task.texts].unknown.most_common(_UNKNOWN_SHOWN)
                if shown := ", ".join(repr(word[:40]) for word, _ in unknown):
                    message += f" {name} lacks words such as {shown}."
                raise InputError(message)
