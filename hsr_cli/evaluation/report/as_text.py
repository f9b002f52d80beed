"""Results as tables that fit a terminal."""

import textwrap

from hsr_cli.evaluation.report import grid
from hsr_cli.evaluation.results import Results

WIDTH = 100
_LONGEST_LABEL = 28
_MOST_WITH_INTERVALS = 2  # columns


def as_text(results: Results) -> str:
    """Means first. Columns that do not fit go on in another table below."""
    sections = [("means", grid.mean_lines(results))]
    sections += [(suite, grid.task_lines(results, suite)) for suite in results.suites()]
    is_roomy = len(results.columns) <= _MOST_WITH_INTERVALS
    rows: list[list[str]] = []
    notes: dict[int, str] = {}
    for title, lines in sections:
        rows.append([title, "covered" * (title != "means"), *map(_shortened, grid.labels(results))])
        rows[-1][3:] = [f"  {label}" if is_roomy else f"{label} " for label in rows[-1][3:]]
        rows[-1][1:3] = [f" {label}" for label in rows[-1][1:3]]
        for line in lines:
            notes[len(rows)] = line.note
            cells = [_cell(cell, is_roomy) for cell in line.cells[1:]]
            rows.append([f"  {_shortened(line.label)}", line.coverage, line.cells[0].text, *cells])
        rows.append([""] * len(rows[0]))
    if is_roomy and len(results.columns) > 1:
        _align_parts(rows, 3)
    tables = [_table(rows, part, notes) for part in _parts(rows)]
    legend = (
        "Gains have a 95% interval."
        if is_roomy
        else "+ and - mark a gain and a loss whose 95% interval leaves out 0."
    )
    return "\n".join([*tables, legend] if len(results.columns) > 1 else tables).rstrip()


def wrapped(sentence: str, indent: str = "") -> str:
    return textwrap.fill(
        sentence,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent or "  ",
        break_on_hyphens=False,
    )


def _cell(cell: grid.Cell, is_roomy: bool) -> str:
    gain = cell.gain
    if is_roomy:
        return (
            f"{cell.text}\t{grid.signed(gain.value)}\t({grid.interval(gain)})"
            if gain
            else cell.text
        )
    return cell.text + (
        "+" if gain and gain.is_clear else "-" if gain and gain.is_clear_loss else " "
    )


def _align_parts(rows: list[list[str]], column: int) -> None:
    """Line up a column's scores, gains and intervals, each under its like."""
    parts = [[*row[column].split("\t"), "", ""][:3] for row in rows]
    widths = [max(map(len, each)) for each in zip(*parts, strict=True)]
    for row, each in zip(rows, parts, strict=True):
        row[column] = " ".join(map(str.rjust, each, widths))


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else "…" + label[1 - _LONGEST_LABEL :]


def _width(rows: list[list[str]], column: int) -> int:
    return max(len(row[column]) for row in rows)


def _parts(rows: list[list[str]]) -> list[list[int]]:
    """Each part starts with the labels, the coverage and the first score."""
    parts = [[0, 1, 2]]
    for column in range(3, len(rows[0])):
        if len(parts[-1]) > 3 and sum(_width(rows, n) + 1 for n in [*parts[-1], column]) > WIDTH:
            parts.append([0, 1, 2])
        parts[-1].append(column)
    return parts


def _table(rows: list[list[str]], columns: list[int], notes: dict[int, str]) -> str:
    widths, lines = [_width(rows, column) for column in columns], []
    for place, row in enumerate(rows):
        cells = map(str.rjust, (row[column] for column in columns[1:]), widths[1:])
        lines.append(" ".join([row[0].ljust(widths[0]), *cells]).rstrip())
        if notes.get(place):
            lines.append(wrapped(f"({notes[place]})", "    "))
    return "\n".join(lines)
