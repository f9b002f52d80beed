"""Score an English table before and after, on the offline tasks, from rows of the first pass."""

from dataclasses import replace

import numpy as np

from hsr_cli.errors import FitError
from hsr_cli.evaluation.catalogue import load_suite
from hsr_cli.evaluation.downloads import DataFolder
from hsr_cli.evaluation.gathering import Gathering
from hsr_cli.evaluation.suites import DEFAULT_SUITES
from hsr_cli.evaluation.table import Table
from hsr_cli.evaluation.tasks import Task
from hsr_cli.methods import DEFAULT_METHOD
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.fitting import Survey
from hsr_cli.pipeline.passes import Collector, Reader
from hsr_cli.pipeline.survey import naming, plan_method
from hsr_cli.summary import Check
from hsr_cli.transform import Transform

_LEAST_COVERAGE = 0.5  # of the tasks' running words


def fit_checked(
    reader: Reader, method: str | None, options: FitOptions, holder: Collector | None = None
) -> tuple[Transform, Survey, Check | None]:
    """With no method named, a result that is worse than the input is refused.

    With a `holder` of all the rows that are to be written, this is the last pass.
    """
    with naming(reader.source.name):
        plan = plan_method(reader, options, method or DEFAULT_METHOD)
        suites = _suites() if plan.facts.language == "english" else []
        texts = (task.texts for tasks in suites for task in tasks)
        gathering = Gathering(reader, plan.facts.spelling, texts, is_rough=True)
        others = filter(None, [gathering.collector if suites else None, holder])
        survey = plan.collect(will_reread=holder is None, others=list(others))
        transform = survey.fit(method or DEFAULT_METHOD)
        survey.forget_rows()
        table = gathering.table()
        if not suites or min(each.share_known for each in table.lookups.values()) < _LEAST_COVERAGE:
            return transform, survey, None
        check = _check(suites, table, transform)
        if method is None and check and check.is_worse:
            # What --dims and --keep cost is the user's own choice.
            whole = _check(suites, table, replace(transform, projection=None, kept_keys=[]))
            if whole and whole.is_worse:
                raise FitError(
                    f"denoising would make it worse ({whole}), so nothing was written. The table "
                    f"seems clean already; --method {DEFAULT_METHOD} writes it anyway, and hsr "
                    "compare tries the other methods."
                )
        return transform, survey, check


def _suites() -> list[list[Task]]:
    loaded = [load_suite(suite, "english", False, DataFolder()) for suite in DEFAULT_SUITES]
    suites = [
        [benchmark.task for benchmark in benchmarks if benchmark.task] for benchmarks in loaded
    ]
    return suites if all(suites) else []


def _check(suites: list[list[Task]], table: Table, transform: Transform) -> Check | None:
    with np.errstate(all="ignore"):
        tables = table, table.after(transform)
        words, sentences = (
            [float(np.mean([task.outcome(each).score for task in tasks])) for each in tables]
            for tasks in suites
        )
    if np.isnan([words, sentences]).any():
        return None
    return Check((words[0], words[1]), (sentences[0], sentences[1]))
