"""Score tables on a list of benchmarks, and keywords beside them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hsr_cli.errors import InputError
from hsr_cli.evaluation.columns import ORIGINAL, Column
from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.means import Mean
from hsr_cli.evaluation.scoreboard import Baseline, Means, Scoreboard, t_tests
from hsr_cli.evaluation.suites import OWN_SUITE
from hsr_cli.evaluation.task_score import TaskScore
from hsr_cli.evaluation.tasks.analogies import Analogies
from hsr_cli.evaluation.tasks.classification import Classification
from hsr_cli.evaluation.tasks.keywords import BM25, TF_IDF
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.evaluation.tasks.task import Task
from hsr_cli.texts.table import ANALOGY_WORDS, Table
from hsr_cli.texts.texts import OWN_WORDS, WORDS, Texts

_UNKNOWN_SHOWN = 5
_LETTERS_SHOWN = 40


@dataclass(frozen=True)
class Evaluator:
    benchmarks: list[Benchmark]
    language: str | None  # for keywords. BM25 takes an unclear one for English

    @property
    def tasks(self) -> dict[int, Task]:
        """Those whose data is there, by number."""
        return {number: each.task for number, each in enumerate(self.benchmarks) if each.task}

    @property
    def texts(self) -> list[Texts]:
        return [task.texts for task in self.tasks.values()]

    @property
    def first_rows(self) -> int:
        """How many of the file's first rows a table must start with."""
        has_analogies = any(isinstance(task, Analogies) for task in self.tasks.values())
        return ANALOGY_WORDS if has_analogies else 0

    def scores(self, table: Table) -> list[TaskScore]:
        return [_score(each.task, table) for each in self.benchmarks]

    def original_column(self, embedding: str, label: str, table: Table) -> Column:
        dims = table.values.shape[1]
        return Column(embedding, ORIGINAL, label, dims, self.scores(table), lambda: table)

    def require_scores(self, name: str, table: Table, columns: Sequence[Column]) -> None:
        """One task of a published suite may go unscored, as long as some other task has a score."""
        unscored = {
            number: task
            for number, task in self.tasks.items()
            if all(column.scores[number].value is None for column in columns)
        }
        for number, task in unscored.items():
            benchmark = self.benchmarks[number]
            if benchmark.suite == OWN_SUITE or len(unscored) == len(self.tasks):
                message = f"{benchmark.name} cannot be scored: {columns[-1].scores[number].note}."
                unknown = table.lookups[task.texts].unknown.most_common(_UNKNOWN_SHOWN)
                if shown := ", ".join(repr(word[:_LETTERS_SHOWN]) for word, _ in unknown):
                    message += f" {name} lacks words such as {shown}."
                raise InputError(message)

    def scoreboard(self, columns: list[Column]) -> Scoreboard:
        means = Means.of(self.benchmarks, columns)
        baselines = [*self._bm25(columns, means), self._tf_idf()]
        baselines = [baseline for baseline in baselines if baseline.scores]
        tests = list(t_tests(columns, means.of_suites))
        return Scoreboard(self.benchmarks, columns, means, baselines, tests)

    def _bm25(self, columns: Sequence[Column], means: Means) -> list[Baseline]:
        """Alone, and fused with the column that searches best."""
        searches = {
            number: task
            for number, task in self.tasks.items()
            if isinstance(task, Search) and task.has_keyword_baseline
        }
        if not searches:
            return []
        best = _best_column([means.of_tasks[number] for number in searches])
        table = columns[best].make_table()
        alone = Baseline(BM25, {})
        fused = Baseline(BM25, {}, fused_with=best)
        for number, search in searches.items():
            index = search.keyword_index(self.language or "english")
            alone.scores[number] = TaskScore.of(search.score_keywords(index))
            fused.scores[number] = TaskScore.of(search.score_fused(table, index))
        return [alone, fused]

    def _tf_idf(self) -> Baseline:
        scores = {}
        for number, task in self.tasks.items():
            if isinstance(task, Classification) and task.has_keyword_baseline:
                scores[number] = _tf_idf_score(task, self.language)
        return Baseline(TF_IDF, scores)


def _score(task: Task | None, table: Table) -> TaskScore:
    if task is None:
        return TaskScore(None, note="data missing")
    score = TaskScore.of(task.score_items(table))
    if task.texts.style in (WORDS, OWN_WORDS):
        return score
    lookup = table.lookups[task.texts]
    return replace(score, words=lookup.words, unknown=lookup.unknown)


def _tf_idf_score(task: Classification, language: str | None) -> TaskScore:
    if items := task.score_keywords(language):
        return TaskScore.of(items)
    return TaskScore(None, note=f"too many words and labels for a regression on {TF_IDF}")


def _best_column(means: Sequence[Mean]) -> int:
    """Of those that the verdict can name: with --dims, the original is not among them."""
    totals: dict[int, float] = {}
    for mean in means:
        rivals = {contest.rival for contest in mean.contests}
        for place, value in mean.values.items():
            if place or place in rivals:
                totals[place] = totals.get(place, 0) + value
    return max(totals, key=totals.__getitem__, default=0)
