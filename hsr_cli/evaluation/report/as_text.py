"""A scoreboard as tables that fit a terminal."""

import textwrap

from hsr_cli.evaluation.comparison import Comparison
from hsr_cli.evaluation.report import grid, verdicts
from hsr_cli.evaluation.scoreboard import Scoreboard

WIDTH = 100
_LONGEST_LABEL = 28  # leaves room for six methods and the keywords
_MOST_WITH_INTERVALS = 2  # columns
_REPEATED = 3  # A row's label, coverage and first score start every part of a wide table.


def as_text(board: Scoreboard) -> str:
    """Columns that do not fit go on in another table below."""
    has_intervals = len(board.columns) <= _MOST_WITH_INTERVALS
    first, *others = map(_shortened, grid.labels(board))
    headings = [f"  {label}" if has_intervals else f"{label} " for label in others]
    rows: list[list[str]] = []
    notes: dict[int, str] = {}
    for section in grid.sections(board):
        coverage = " covered" if section.has_coverage else ""
        rows.append([section.title, coverage, f" {first}", *headings])
        for line in section.lines:
            notes[len(rows)] = line.note
            cells = [_with_interval(c) if has_intervals else _with_mark(c) for c in line.cells[1:]]
            rows.append([f"  {_shortened(line.label)}", line.coverage, line.cells[0].text, *cells])
        rows.append([""] * len(rows[0]))

    sentences = []
    if not has_intervals:
        sentences.append("+ and - mark a gain and a loss whose 95% interval leaves out 0.")
    elif len(board.columns) > 1:
        _align_parts(rows, _REPEATED)
        sentences.append("Gains have a 95% interval.")
    sentences += [*verdicts.legend(board), *verdicts.unknown_words(board)]
    sentences += verdicts.keyword_advice(board)
    tables = [_table(rows, part, notes) for part in _parts(rows)]
    return "\n".join([*tables, *map(_wrapped, sentences)]).rstrip()


def comparison_as_text(comparison: Comparison, *, with_command: bool) -> str:
    board = comparison.board
    sentences = [f"{method} is ruled out: {why}" for method, why in comparison.ruled_out.items()]
    sentences += verdicts.partial_verdicts(board)
    sentences.append(f"Best overall: {verdicts.overall_verdict(board)}")
    lines = [as_text(board), "", *map(_wrapped, sentences)]
    command = comparison.commands.get(board.means.overall.winner)
    if command and with_command:
        if comparison.is_piped:
            lines.append("Pipe the same input into:")
        lines.append(f"  {command}")
    return "\n".join(lines)


def _wrapped(sentence: str, indent: str = "") -> str:
    return textwrap.fill(
        sentence,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent or "  ",
        break_on_hyphens=False,
    )


def _with_interval(cell: grid.Cell) -> str:
    if cell.gain is None:
        return cell.text
    return f"{cell.text}\t{grid.signed(cell.gain.value)}\t({grid.interval(cell.gain)})"


def _with_mark(cell: grid.Cell) -> str:
    if cell.gain and cell.gain.is_clear:
        return f"{cell.text}+"
    if cell.gain and cell.gain.is_clear_loss:
        return f"{cell.text}-"
    return f"{cell.text} "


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
    parts = [list(range(_REPEATED))]
    for column in range(_REPEATED, len(rows[0])):
        width = sum(_width(rows, each) + 1 for each in [*parts[-1], column])
        if len(parts[-1]) > _REPEATED and width > WIDTH:
            parts.append(list(range(_REPEATED)))
        parts[-1].append(column)
    return parts


def _table(rows: list[list[str]], columns: list[int], notes: dict[int, str]) -> str:
    widths = [_width(rows, column) for column in columns]
    lines = []
    for place, row in enumerate(rows):
        cells = map(str.rjust, (row[column] for column in columns[1:]), widths[1:])
        lines.append(" ".join([row[0].ljust(widths[0]), *cells]).rstrip())
        if notes.get(place):
            lines.append(_wrapped(f"({notes[place]})", "    "))
    return "\n".join(lines)
