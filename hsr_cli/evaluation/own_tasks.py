"""A user's own task: rows of two words or two sentences, and a score."""

import re
from collections.abc import Iterable

from hsr_cli import tables
from hsr_cli.errors import InputError
from hsr_cli.evaluation.readers import sentence_pairs
from hsr_cli.evaluation.tasks import Task, WordPairs

_SCORE_NAME = re.compile(r"(?i)score|^sim|gold|mean|related|rating|label")
_TEXT_NAME = re.compile(r"(?i)(word|term|sent|text|question)\w*?[ _-]?[12ab]$|^(first|second)\b")


def read_task(path: str, cased: bool) -> Task:
    rows, layout = tables.read_table(tables.read_lines(path), _is_scored_pair)
    if layout is None:
        raise InputError(
            f"{path}: no rows of two words or sentences and a score, between tabs, commas or "
            "semicolons."
        )
    header, rows = tables.split_header(rows, layout)
    texts = layout.texts if len(layout.texts) == 2 else _named(layout.texts, header, _TEXT_NAME)
    if len(texts) != 2:
        raise InputError(
            f"{path}: line {rows[0].line} has more than two columns of text. Head the pair's "
            "'word1' and 'word2', or 'sentence1' and 'sentence2'."
        )
    needed = [*texts, *layout.numbers]
    width = max(len(header), layout.texts[-1] + 1, layout.numbers[-1] + 1)
    for row in rows:
        cells = row.cells
        if len(cells) <= max(needed) or not all(cells[n] for n in needed) or any(cells[width:]):
            raise InputError(
                f"{path}: line {row.line} should have two words or sentences and a score, like "
                f"the others: {' | '.join(cells)[:80]!r}."
            )
    gold = _scores(path, rows, layout.numbers, header)
    pairs = [(r.cells[texts[0]], r.cells[texts[1]], g) for r, g in zip(rows, gold, strict=True)]
    if sum(" " in one or " " in other for one, other, _ in pairs) * 2 > len(pairs):
        return sentence_pairs(pairs, cased)
    return WordPairs(pairs)


def _is_scored_pair(layout: tables.Layout) -> bool:
    return len(layout.texts) >= 2 and bool(layout.numbers)


def _named(columns: Iterable[int], header: list[str], name: re.Pattern[str]) -> tuple[int, ...]:
    return tuple(n for n in columns if n < len(header) and name.search(header[n]))


def _scores(
    path: str, rows: list[tables.Row], numbers: tuple[int, ...], header: list[str]
) -> list[float]:
    """Among several columns of numbers: the one that is so named, or that is no row count."""
    if len(numbers) > 1:
        numbers = _named(numbers, header, _SCORE_NAME) or numbers
    columns = [tables.read_numbers(path, rows, n, counts=False) for n in numbers]
    if len(columns) > 1:
        columns = [column for column in columns if not tables.counts_rows(column)]
    if len(columns) != 1:
        raise InputError(
            f"{path}: line {rows[0].line} has several numbers. Head the right column 'score', "
            "or remove the others. In a comma-separated file, decimals need a point."
        )
    return columns[0]
