"""A user's own task: rows of two words or two sentences, and a score."""

from collections import Counter

from hsr_cli import tables
from hsr_cli.errors import InputError
from hsr_cli.evaluation.readers import sentence_pairs
from hsr_cli.evaluation.tasks import Task, WordPairs

_SCORE_NAMES = ("score", "sim", "gold", "mean", "related", "rating", "label")

Columns = tuple[int, int, tuple[int, ...]]


def read_task(path: str, cased: bool) -> Task:
    rows = tables.read_table(tables.read_lines(path), lambda cells: _columns(cells) is not None)
    layouts = Counter(filter(None, (_columns(row.cells) for row in rows)))
    if not layouts:
        raise InputError(
            f"{path}: no rows of two words or sentences and a score. Separate the three with "
            "tabs, commas or semicolons, and leave out other columns of text."
        )
    first, second, numbers = layouts.most_common(1)[0][0]

    def is_scored(row: tables.Row) -> bool:
        is_whole = len(row.cells) > max(second, *numbers) and row.cells[first] and row.cells[second]
        return bool(is_whole) and all(tables.is_number(row.cells[n]) for n in numbers)

    start = next(place for place, row in enumerate(rows) if is_scored(row))
    header = rows[start - 1].cells if start else []
    rows = [row for row in rows[start:] if is_scored(row) or not row.cells[0].startswith("#")]
    for row in rows:
        if not is_scored(row) or any(row.cells[max(second, *numbers) + 1 :]):
            raise InputError(
                f"{path}: line {row.line} should have two words or sentences and a score, like "
                f"the others: {' | '.join(row.cells)[:80]!r}."
            )
    gold = _scores(path, rows, numbers, header)
    pairs = [(r.cells[first], r.cells[second], g) for r, g in zip(rows, gold, strict=True)]
    if sum(" " in one or " " in other for one, other, _ in pairs) * 2 > len(pairs):
        return sentence_pairs(pairs, cased)
    return WordPairs(pairs)


def _columns(cells: list[str]) -> Columns | None:
    """Which two cells are text and which are numbers, if the row is such."""
    numbers = tuple(place for place, cell in enumerate(cells) if tables.is_number(cell))
    texts = [place for place, cell in enumerate(cells) if cell and place not in numbers]
    return (texts[0], texts[1], numbers) if len(texts) == 2 and numbers else None


def _scores(
    path: str, rows: list[tables.Row], numbers: tuple[int, ...], header: list[str]
) -> list[float]:
    """Among several columns of numbers: the one that is not a row count, or that is so named."""
    columns = {n: tables.read_numbers(path, rows, n, counts=False) for n in numbers}
    if len(columns) > 1:
        columns = {n: column for n, column in columns.items() if not tables.counts_rows(column)}
    if len(columns) > 1:
        names = {n: name.lower() for n, name in enumerate(header) if n in columns}
        columns = {n: columns[n] for n in names if any(part in names[n] for part in _SCORE_NAMES)}
    if len(columns) != 1:
        raise InputError(
            f"{path}: line {rows[0].line} has several numbers. Head the right column 'score', "
            "or remove the others. In a comma-separated file, decimals need a point."
        )
    return columns.popitem()[1]
