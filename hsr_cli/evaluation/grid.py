"""A suite's results as rows of cells, for the terminal and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from hsr_cli.evaluation.results import Results
from hsr_cli.methods import DEFAULT_METHOD


@dataclass(frozen=True)
class Cell:
    text: str
    change: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class Line:
    label: str
    coverage: str
    cells: list[Cell]
    note: str = ""
    is_summary: bool = False


def lines(results: Results, suite: str) -> list[Line]:
    made = [_task_line(results, task) for task in results.tasks(suite)]
    for mean in results.means(suite):
        cells = _cells(mean.values or [None for _ in results.columns])
        made.append(Line(mean.label, "", cells, is_summary=True))
    tests, columns = list(results.tests(suite)), range(len(results.columns))
    first = "original" if results.columns[0].method != results.columns[-1].method else "first"
    for label, found in [
        (f"p: beats the {first}", {test.column: test.p for test in tests if not test.baseline}),
        (
            f"p: {DEFAULT_METHOD} beats it",
            {test.baseline: test.p for test in tests if test.baseline},
        ),
    ]:
        if found:
            made.append(Line(label, "", [Cell(_p(found.get(column))) for column in columns]))
    return made


def _task_line(results: Results, task: int) -> Line:
    scores = [column.scores[task] for column in results.columns]
    shares = [_percent(score.coverage) for score in scores if score.coverage is not None]
    coverage = "/".join(shares if len(set(shares)) > 1 else shares[:1])
    notes = "; ".join(dict.fromkeys(score.note for score in scores if score.note))
    if not notes and len({score.covered for score in scores}) > 1:
        notes = "not the same items"
    return Line(results.benchmarks[task].name, coverage, _cells([s.value for s in scores]), notes)


def _percent(share: float) -> str:
    """Only whole coverage is shown as 100%."""
    return f"{share if share == 1 else min(share, 0.99):.0%}"


def _p(p: float | None) -> str:
    return "" if p is None else f"{p:.3f}" if p >= 0.001 else f"{p:.0e}"


def _cells(values: Sequence[float | None]) -> list[Cell]:
    first, best = values[0], max((value for value in values if value is not None), default=None)
    return [
        Cell("-")
        if value is None
        else Cell(
            f"{100 * value:.1f}",
            f"{round(100 * (value - first), 1) + 0:+.1f}" if place and first is not None else "",
            value == best and len(values) > 1,
        )
        for place, value in enumerate(values)
    ]


def as_text(results: Results) -> str:
    """One aligned table, with a heading for each suite."""
    rows: list[list[str]] = []
    for suite in results.suites():
        rows.append([suite, "coverage", *(column.label for column in results.columns), ""])
        for line in lines(results, suite):
            cells = [_padded(cell, place) for place, cell in enumerate(line.cells)]
            rows.append([f"  {line.label}", line.coverage, *cells, line.note])
        rows.append([""] * len(rows[0]))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            [row[0].ljust(widths[0]), *map(str.rjust, row[1:-1], widths[1:]), row[-1]]
        ).rstrip()
        for row in rows[:-1]
    )


def _padded(cell: Cell, place: int) -> str:
    return f"{cell.text} {cell.change:>5}" if place else cell.text
