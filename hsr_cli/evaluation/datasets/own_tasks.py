"""A user's own task: rows of two words or two sentences, and a score."""

from collections.abc import Sequence

from hsr_cli.errors import InputError
from hsr_cli.evaluation.datasets.own_data import left_out, read_table
from hsr_cli.evaluation.tasks.pairs import Pairs
from hsr_cli.sheets import columns
from hsr_cli.sheets.json_lines import plain_cells
from hsr_cli.sheets.lines import read_lines
from hsr_cli.sheets.numbers import (
    header_above_numbers,
    kinds_of_columns,
    looks_like_ranks,
    numbers_of,
)
from hsr_cli.sheets.table import SEPARATORS, Row
from hsr_cli.texts.texts import OWN_WORDS, is_sentence, paper_style

_ROLES = "FIRST,SECOND,SCORE"


def read_task(path: str, wanted: Sequence[str] | None, cased: bool) -> Pairs:
    rows = read_table(path, read_lines(path), 3, SEPARATORS + " ")
    names: list[str] = []
    if wanted:
        (first, second, score), names, rows = columns.chosen(path, rows, wanted, _ROLES)
    else:
        first, second, score = _found(path, rows)
    if not names:
        names, rows = header_above_numbers(rows, score)
    for row in rows:
        columns.refuse_wider(path, names, row)
        if not (all(plain_cells(path, row, [first, second])) and score < len(row.cells)):
            raise InputError(f"{path}: line {row.line} should have two texts and a score.")
    scored = [row for row in rows if row.cell(score)]
    gold = numbers_of(path, scored, score)
    pairs = [(r.cells[first], r.cells[second], g) for r, g in zip(scored, gold, strict=True)]
    if not pairs:
        raise columns.unclear(path, rows, f"column {score + 1} has no scores", _ROLES)
    note = left_out(len(rows) - len(scored), "score")
    if 2 * sum(is_sentence(one + other) for one, other, _ in pairs) > len(pairs):
        return Pairs.of(pairs, paper_style(cased, is_own=True), "pearson", note)
    return Pairs.of(pairs, OWN_WORDS, "spearman", note)


def _found(path: str, rows: list[Row]) -> Sequence[int]:
    """The columns that are so named, or else the only ones that can be meant."""
    worded, numeric = kinds_of_columns(rows)
    if len(worded) > 1 and numeric:
        names, body = header_above_numbers(rows, numeric[-1])
        pair = [columns.column_named(names, f"word{n}", f"sentence{n}") for n in (1, 2)]
        worded = worded if None in pair else [column or 0 for column in pair]
        if (score := columns.column_named(names, "score")) is not None:
            numeric = [score] if numeric[-1] < len(names) else []
        elif numeric[0] == 0 and _counts_rows(body):
            del numeric[0]
    if (len(worded), len(numeric)) != (2, 1):
        cause = "it is unclear which columns hold the pair and its score"
        cause += " (between commas, decimals need a point)"
        raise columns.unclear(path, rows, cause, _ROLES)
    return [*worded, *numeric]


def _counts_rows(rows: list[Row]) -> bool:
    firsts = [row.cell(0) for row in rows]
    return (
        any(firsts) and all(map(str.isdecimal, firsts)) and looks_like_ranks([*map(float, firsts)])
    )
