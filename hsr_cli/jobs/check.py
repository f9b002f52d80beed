"""Score a table before and after, on the offline English tasks, from rows of the survey."""

from dataclasses import dataclass, replace

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.evaluation.datasets.catalogue import load_suite
from hsr_cli.evaluation.datasets.downloads import DataFolder
from hsr_cli.evaluation.suites import DEFAULT_SUITES
from hsr_cli.evaluation.tasks.task import Task
from hsr_cli.lexicon import bundled
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.model.stages import KeptRows, Projection
from hsr_cli.pipeline.plan import Plan
from hsr_cli.pipeline.reader import Reader
from hsr_cli.pipeline.wanted_rows import denoised_table, want_rows
from hsr_cli.rows.storage import as_stored
from hsr_cli.runtime.workers import map_in_threads
from hsr_cli.texts.lookup import TextRows
from hsr_cli.texts.table import Table

_LEAST_COVERAGE = 0.5  # of the tasks' running words. With less, few pairs are left.
# A table in another language may compose English words from pieces. It then scores under this on
# words, and its changes are chance.
_CHANCE = 0.2
_NOISE = 0.002  # Rounding to float16 or int8 moves the scores by less.
_TELLING_WORD_SCORE = 0.4  # Tables trained on a few million words score under 0.3.


@dataclass(frozen=True)
class Check:
    """Scores before and after, on a scale of 1."""

    words: tuple[float, float]
    sentences: tuple[float, float]
    is_harmed: bool = False  # worse even without --dims and --keep, whose cost the user chose

    def __str__(self) -> str:
        return f"words {_change(*self.words)}, sentences {_change(*self.sentences)}"

    @property
    def is_worse(self) -> bool:
        """Overall. Where word scores are mostly chance, any gain on sentences is enough."""
        words = self.words[1] - self.words[0]
        sentences = self.sentences[1] - self.sentences[0]
        is_telling = self.words[0] > _TELLING_WORD_SCORE
        return words + sentences < -_NOISE and (sentences < 0 or is_telling)


class SearchCheck(Check):
    """A fit to documents gives up single words for texts."""

    @property
    def is_worse(self) -> bool:
        before, after = self.sentences
        return after - before < -_NOISE


class Checker:
    """Any table that knows the tasks' words is scored, so that a wrong guess is caught too."""

    def __init__(self, reader: Reader, plan: Plan, *, is_wanted: bool = True) -> None:
        self._source = reader.source
        self._is_english = plan.words.language.name == "english"
        self._suites = _load_suites() if is_wanted else []
        texts = (task.texts for tasks in self._suites for task in tasks)
        self.wanted = want_rows(reader, plan.words.first.spelling, texts, prefers_spelling=True)

    def judge(
        self, table: Table, model: FittedMethod, dtype: str, *, may_refuse: bool
    ) -> Check | None:
        """`table` has the `wanted` rows. None if they say nothing of this embedding."""
        if not self._suites or min(map(_coverage, table.lookups.values())) < _LEAST_COVERAGE:
            return None
        check = self._score(table, model, dtype)
        if check is None or (not self._is_english and check.words[0] < _CHANCE):
            return None
        # A fit to documents learns at the size of --dims, so there is no whole one to judge.
        if not check.is_worse or (model.fitted_words and model.is_projected):
            return check
        plain = model.without(Projection, KeptRows)
        is_plain = len(plain.stages) == len(model.stages)
        whole = check if is_plain else self._score(table, plain, dtype)
        if whole is None or not whole.is_worse:
            return check
        if may_refuse:
            dims = model.output_dims if model.is_projected else "N"
            raise FitError(
                f"denoising would make it worse ({whole}), so nothing was written. The table "
                f"seems clean already: --method none --dims {dims} only shrinks it, --method "
                f"{model.method} writes it anyway, and hsr compare tries the other methods."
            )
        return replace(check, is_harmed=True)

    def _score(self, table: Table, model: FittedMethod, dtype: str) -> Check | None:
        def scores(of_output: bool) -> list[float]:
            scored = self._as_written(table, model, dtype) if of_output else table
            return [_mean(tasks, scored) for tasks in self._suites]

        before, after = map_in_threads(scores, [False, True], 2)
        if np.isnan([before, after]).any():
            return None
        kind = SearchCheck if model.fitted_words else Check
        return kind(words=(before[0], after[0]), sentences=(before[1], after[1]))

    def _as_written(self, table: Table, model: FittedMethod, dtype: str) -> Table:
        if model.fitted_words:
            denoised = self.wanted.table_with_added(table, model)
        else:
            denoised = denoised_table(self._source, table, model)
        return denoised.with_values(as_stored(denoised.values, dtype))


def _mean(tasks: list[Task], table: Table) -> float:
    return float(np.mean([task.score_items(table).score for task in tasks]))


def _change(before: float, after: float) -> str:
    return f"{100 * before:.0f} → {100 * after:.0f}"


def _load_suites() -> list[list[Task]]:
    """The tasks of words and those of sentences, or none if gensim lacks their files."""
    loaded = [load_suite(suite, "english", False, DataFolder()) for suite in DEFAULT_SUITES]
    suites = [[each.task for each in benchmarks if each.task] for benchmarks in loaded]
    return suites if all(suites) else []


def _coverage(texts: TextRows) -> float:
    """Stop words that the table lacks do not count, since many are trained without them."""
    listed = set(bundled.stop_words("english"))
    absent = sum(count for word, count in texts.unknown.items() if word.lower() in listed)
    return (texts.words - texts.unknown.total()) / (texts.words - absent)
