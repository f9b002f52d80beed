"""Score a table before and after, on the offline English tasks, from rows of the first pass."""

from dataclasses import replace

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.evaluation.datasets.catalogue import load_suite
from hsr_cli.evaluation.datasets.downloads import DataFolder
from hsr_cli.evaluation.suites import DEFAULT_SUITES
from hsr_cli.evaluation.tasks.published import Task
from hsr_cli.jobs.summary import Check
from hsr_cli.lexicon.bundled import stop_words
from hsr_cli.methods import DEFAULT_METHOD
from hsr_cli.model.transform import Transform
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.fitting import Survey
from hsr_cli.pipeline.reader import Collector, Reader
from hsr_cli.pipeline.survey import naming, plan_method
from hsr_cli.pipeline.wanted_rows import Gathering
from hsr_cli.rows.geometry import as_stored
from hsr_cli.texts.table import Lookup, Table

_LEAST_COVERAGE = 0.5  # of the tasks' running words
# A table in another language may compose English words from pieces. It then scores under this on
# words, and its changes are chance.
_CHANCE = 0.2


def fit_checked(
    reader: Reader,
    method: str | None,
    options: FitOptions,
    *,
    will_reread: bool,
    is_saved: bool,
    dtype: str = "float32",
    holder: Collector | None = None,
) -> tuple[Transform, Survey, Check | None]:
    """With no method named, a result that is worse than the input is refused.

    Any table that knows the tasks' words is scored, so that a wrong guess is caught too.
    """
    with naming(reader.source.name):
        plan = plan_method(reader, options, method or DEFAULT_METHOD)
        suites, is_english = _suites(), plan.facts.language == "english"
        texts = (task.texts for tasks in suites for task in tasks)
        gathering = Gathering(reader, plan.facts.spelling, texts, is_rough=True)
        others = list(filter(None, [gathering.collector, holder]))
        survey = plan.collect(will_reread=will_reread, is_saved=is_saved, others=others)
        transform = survey.fit(method or DEFAULT_METHOD)
        survey.forget_rows()
        table = gathering.table()
        if not suites or min(map(_coverage, table.lookups.values())) < _LEAST_COVERAGE:
            return transform, survey, None
        check = _check(suites, table, transform, dtype)
        if check and not is_english and check.words[0] < _CHANCE:
            return transform, survey, None
        if method is None and check and check.is_worse:
            # What --dims and --keep cost is the user's own choice.
            plain = replace(transform, projection=None, kept_keys=[])
            whole = _check(suites, table, plain, dtype)
            if whole and whole.is_worse:
                raise FitError(
                    f"denoising would make it worse ({whole}), so nothing was written. The table "
                    f"seems clean already; --method {DEFAULT_METHOD} writes it anyway, and hsr "
                    "compare tries the other methods."
                )
        return transform, survey, check


def _coverage(lookup: Lookup) -> float:
    """Stop words that the table lacks do not count, since many are trained without them."""
    listed = set(stop_words("english"))
    absent = sum(count for word, count in lookup.unknown.items() if word.lower() in listed)
    return (lookup.words - lookup.unknown.total()) / (lookup.words - absent)


def _suites() -> list[list[Task]]:
    loaded = [load_suite(suite, "english", False, DataFolder()) for suite in DEFAULT_SUITES]
    suites = [
        [benchmark.task for benchmark in benchmarks if benchmark.task] for benchmarks in loaded
    ]
    return suites if all(suites) else []


def _check(
    suites: list[list[Task]], table: Table, transform: Transform, dtype: str
) -> Check | None:
    with np.errstate(all="ignore"):
        after = table.after(transform)
        after.values[:] = as_stored(after.values, dtype)
        tables = table, after
        words, sentences = (
            [float(np.mean([task.outcome(each).score for task in tasks])) for each in tables]
            for tasks in suites
        )
    if np.isnan([words, sentences]).any():
        return None
    return Check((words[0], words[1]), (sentences[0], sentences[1]))
