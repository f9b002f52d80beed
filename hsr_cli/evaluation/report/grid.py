"""A scoreboard as rows of cells, for the terminal and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hsr_cli.evaluation.means import Mean
from hsr_cli.evaluation.scoreboard import Baseline, Scoreboard
from hsr_cli.evaluation.significance import Gain
from hsr_cli.evaluation.suites import PAPER_SUITES
from hsr_cli.evaluation.task_score import TaskScore
from hsr_cli.evaluation.tasks.search import Search

_T_TESTED = (*PAPER_SUITES, "sts-later")


@dataclass(frozen=True)
class Cell:
    text: str
    gain: Gain | None = None  # over the column's rival
    is_best: bool = False


@dataclass(frozen=True)
class Line:
    label: str
    cells: list[Cell]  # one for each of `labels`
    coverage: str = ""
    note: str = ""
    is_summary: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[Line] = field(default_factory=list)

    @property
    def has_coverage(self) -> bool:
        return any(line.coverage for line in self.lines)


def labels(board: Scoreboard) -> list[str]:
    return [*(column.label for column in board.columns), *map(baseline_label, board.baselines)]


def baseline_label(baseline: Baseline) -> str:
    return baseline.method if baseline.fused_with is None else "fused"


def points(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def signed(value: float) -> str:
    return f"{round(100 * value, 1) + 0:+.1f}"  # Adding 0 turns -0.0 into 0.0.


def interval(gain: Gain) -> str:
    return " to ".join(map(signed, gain.interval)) if gain.interval else "too few items"


def megabytes(size: float) -> str:
    return f"{size:,.0f}" if size >= 100 else f"{size:.3g}"


def sections(board: Scoreboard) -> list[Section]:
    """The means come first, unless they would repeat the only task."""
    found = [Section(suite, _suite_lines(board, suite)) for suite in board.means.of_suites]
    if len(board.benchmarks) > 1:
        found.insert(0, Section("means", _mean_lines(board)))
    if sizes := [column.megabytes for column in board.columns if column.megabytes is not None]:
        cells = [Cell(megabytes(size)) for size in sizes] + [Cell("") for _ in board.baselines]
        found[0].lines.append(Line("megabytes", cells))
    return found


def _mean_lines(board: Scoreboard) -> list[Line]:
    """Overall, and of each voter that has several tasks."""
    voters = board.means.of_voters
    named = [(name, mean) for name, mean in voters.items() if mean.of > 1]
    if len(voters) > 1:
        named.insert(0, ("all tasks", board.means.overall))
    return [_mean_line(board, mean, name) for name, mean in named]


def _suite_lines(board: Scoreboard, suite: str) -> list[Line]:
    lines = [
        _mean_line(board, mean, f"{group} mean")
        for (its_suite, group), mean in board.means.of_groups.items()
        if its_suite == suite
    ]
    for task in board.tasks_of(suite):
        lines += _task_lines(board, task)
    p_values = {t.column: t.p for t in board.t_tests if t.suite == suite and t.other == 0}
    if p_values and suite in _T_TESTED:
        cells = [Cell(_p(p_values.get(column))) for column in range(len(labels(board)))]
        lines.append(Line("t-test of the gain, p", cells))
    return lines


def _mean_line(board: Scoreboard, mean: Mean, label: str) -> Line:
    if len(mean.tasks) < mean.of:
        label += f" ({len(mean.tasks)} of {mean.of} tasks)"
    values = [mean.values.get(place) for place in range(len(board.columns))]
    baselines = [baseline.value(mean) for baseline in board.baselines]
    return Line(label, _cells(values, baselines, mean.leads), is_summary=True)


def _task_lines(board: Scoreboard, task: int) -> list[Line]:
    benchmark = board.benchmarks[task]
    scores = [column.scores[task] for column in board.columns]
    baselines = [baseline.scores.get(task, TaskScore(None)) for baseline in board.baselines]

    notes = [score.note for score in [*scores, *baselines] if score.note]
    if not notes and len({score.covered for score in scores}) > 1:
        notes.append("not the same items")
    if isinstance(benchmark.task, Search):
        notes.append(f"{len(benchmark.task.documents):,} documents ranked")
    note = "; ".join(dict.fromkeys(filter(None, [*notes, benchmark.note])))

    leads = board.means.of_tasks[task].leads
    cells = _cells([score.value for score in scores], [score.value for score in baselines], leads)
    coverage = "/".join(dict.fromkeys(filter(None, map(_coverage, scores))))
    lines = [Line(benchmark.name, cells, coverage, note)]
    for name in scores[0].extras:
        values = [score.extras.get(name) for score in scores]
        cells = _cells(values, [score.extras.get(name) for score in baselines], {})
        lines.append(Line(f"  {name}", cells))
    return lines


def _cells(
    values: Sequence[float | None], baselines: Sequence[float | None], gains: dict[int, Gain]
) -> list[Cell]:
    known = [value for value in [*values, *baselines] if value is not None]
    best = max(known) if len(known) > 1 else float("nan")
    cells = [Cell(points(value), gains.get(n), value == best) for n, value in enumerate(values)]
    for value in baselines:
        cells.append(Cell("" if value is None else points(value), is_best=value == best))
    return cells


def _coverage(score: TaskScore) -> str:
    """Of the running words in texts, or else of the items. Only all of them is shown as 100%."""
    share = score.coverage if score.unknown_share is None else 1 - score.unknown_share
    if share is None:
        return ""
    return f"{share if share == 1 else min(share, 0.99):.0%}"


def _p(p: float | None) -> str:
    if p is None:
        return ""
    return f"{p:.3f}" if p >= 0.001 else f"{p:.0e}"
