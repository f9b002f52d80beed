"""Numbers as people and spreadsheets write them, and the columns that hold them."""

import re
import unicodedata
from collections import Counter

from hsr_cli.errors import InputError
from hsr_cli.sheets.table import NO_LINE, ROWS_SAMPLED, Row, find_header, has_several

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’ \xa0\u202f]\d{3})+")
_NOT_A_NAME = re.compile(r"(?i)[-?]*|#.*|-?(nan|n/?a|null|none|inf(inity)?)|[-+\d].*|.*\b\d+\b.*")


def number(cell: str, *, thousands: bool = False) -> float | None:
    """With a decimal point or comma, a per cent sign, or the full width of East Asian keyboards."""
    cell = unicodedata.normalize("NFKC", cell).removesuffix("%").replace("−", "-")
    if _GROUPED.fullmatch(cell) and (thousands or not _NUMBER.fullmatch(cell)):
        return float(re.sub(r"\D", "", cell))
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def kinds_of_columns(rows: list[Row]) -> tuple[list[int], list[int]]:
    """Those that are mostly text, and those that are mostly numbers."""
    sample = [row for row in rows[-ROWS_SAMPLED:] if row.line != NO_LINE]
    kinds = Counter(
        (n, number(cell) is None) for row in sample for n, cell in enumerate(row.cells) if cell
    )
    numbers = [n for n, is_text in kinds if not is_text and kinds[n, False] >= kinds[n, True]]
    texts = [n for n, _ in kinds if n not in numbers and 2 * kinds[n, True] > len(sample)]
    return sorted(set(texts)), sorted(numbers)


def header_above_numbers(rows: list[Row], column: int) -> tuple[list[str], list[Row]]:
    """The names and the rows below, less titles and comments."""

    def is_data(cells: list[str]) -> bool:
        is_short = len(cells) <= column
        return has_several(cells) and (is_short or bool(_NOT_A_NAME.fullmatch(cells[column])))

    rows = [r for r in rows if not r.cells[0].startswith("#") or number(r.cell(column)) is not None]
    return find_header(rows, is_data)


def numbers_of(name: str, rows: list[Row], column: int, *, counts: bool = False) -> list[float]:
    """In a column of whole `counts`, 1,234 and 1.234 are thousands."""
    cells = [row.cell(column) for row in rows]
    thousands = counts and all(cell.isdecimal() or _GROUPED.fullmatch(cell) for cell in cells)
    found = [number(cell, thousands=thousands) for cell in cells]
    if None in found:
        row = rows[found.index(None)]
        raise InputError(
            f"{name}: line {row.line} has {row.cell(column)[:40]!r} where a number should be."
        )
    return [value or 0.0 for value in found]


def looks_like_ranks(column: list[float]) -> bool:
    """Whether the numbers are about 1 to n in some order, as ranks and row numbers are."""
    is_dense = 0 <= min(column) <= 1 + len(column) / 10 and max(column) <= 2 * len(column)
    return is_dense and len(set(column)) > 0.9 * len(column) and all(map(float.is_integer, column))
