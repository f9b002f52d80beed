"""Results as rows of cells, for the terminal and the report alike."""

from dataclasses import dataclass

from hsr_cli.evaluation.results import Gain, Mean, Results
from hsr_cli.evaluation.scores import Score
from hsr_cli.evaluation.suites import PAPER_SUITES
from hsr_cli.evaluation.tasks.keywords import KEYWORDS


@dataclass(frozen=True)
class Cell:
    text: str
    gain: Gain | None = None
    is_best: bool = False


@dataclass(frozen=True)
class Line:
    label: str
    coverage: str
    cells: list[Cell]  # one for each of `labels`
    note: str = ""
    is_summary: bool = False


def labels(results: Results) -> list[str]:
    return [column.label for column in results.columns] + [KEYWORDS] * bool(results.keywords)


def points(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def signed(value: float) -> str:
    return f"{round(100 * value, 1) + 0:+.1f}"


def interval(gain: Gain) -> str:
    return " to ".join(map(signed, gain.interval)) if gain.interval else "too few items"


def mean_lines(results: Results) -> list[Line]:
    """Of all tasks, and of each suite if there are several."""
    suites = results.suites()
    means = (
        [results.mean(), *map(results.mean, suites)]
        if len(suites) > 1
        else [results.mean(suites[0])]
    )
    return [
        _mean_line(results, mean, mean.label.replace("mean", mean.suite or "all tasks"))
        for mean in means
    ]


def task_lines(results: Results, suite: str) -> list[Line]:
    made = [_mean_line(results, mean, mean.label) for mean in results.means(suite)[1:]]
    for task in results.tasks(suite):
        made += _task_lines(results, task)
    found = {test.column: test.p for test in results.tests(suite) if not test.baseline}
    if found and suite in (*PAPER_SUITES, "sts-later"):
        cells = [Cell(_p(found.get(column))) for column in range(len(labels(results)))]
        made.append(Line("t-test of the gain, p", "", cells))
    return made


def _mean_line(results: Results, mean: Mean, label: str) -> Line:
    keywords = [results.keywords.get(task, Score(None)).value for task in mean.tasks]
    known = [value for value in keywords if value is not None]
    baseline = sum(known) / len(known) if known and len(known) == len(keywords) else None
    values: list[float | None] = [*mean.values] or [None for _ in results.columns]
    return Line(label, "", _cells(results, values, mean.gains, baseline), is_summary=True)


def _task_lines(results: Results, task: int) -> list[Line]:
    benchmark, keywords = results.benchmarks[task], results.keywords.get(task, Score(None))
    scores = [column.scores[task] for column in results.columns]
    shares = [_percent(score.coverage) for score in scores if score.coverage is not None]
    coverage = "/".join(shares if len(set(shares)) > 1 else shares[:1])
    notes = [score.note for score in scores if score.note]
    if not notes and len({score.covered for score in scores}) > 1:
        notes = ["not the same items"]
    note = "; ".join(dict.fromkeys(filter(None, [*notes, benchmark.note])))
    cells = _cells(results, [s.value for s in scores], results.of_task(task).gains, keywords.value)
    return [Line(benchmark.name, coverage, cells, note)] + [
        Line(
            f"  {name}",
            "",
            _cells(results, [s.extras.get(name) for s in scores], [], keywords.extras.get(name)),
        )
        for name in scores[0].extras
    ]


def _cells(
    results: Results, values: list[float | None], gains: list[Gain], keywords: float | None
) -> list[Cell]:
    best = max((value for value in values if value is not None), default=None)
    cells = [
        Cell(
            points(value),
            gains[place] if place and gains else None,
            len(values) > 1 and value is not None and value == best,
        )
        for place, value in enumerate(values)
    ]
    return cells + [Cell("" if keywords is None else points(keywords))] * bool(results.keywords)


def _percent(share: float) -> str:
    """Only whole coverage is shown as 100%."""
    return f"{share if share == 1 else min(share, 0.99):.0%}"


def _p(p: float | None) -> str:
    return "" if p is None else f"{p:.3f}" if p >= 0.001 else f"{p:.0e}"
