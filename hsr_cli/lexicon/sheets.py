"""Small text files as editors and spreadsheets save them: word lists, counts and tasks."""

import csv
import json
import os
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from hsr_cli.errors import InputError, os_errors_as
from hsr_cli.options import FilePath
from hsr_cli.runtime.limits import MAX_LIST_BYTES

_ROWS_SAMPLED = 200
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’ \xa0\u202f]\d{3})+")
_NOT_A_NAME = re.compile(r"(?i)[-?]*|#.*|-?(nan|n/?a|null|none|inf(inity)?)|[-+\d].*|.*\b\d+\b.*")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_lines(path: FilePath) -> list[str]:
    name = os.fspath(path)
    with os_errors_as(InputError, name), open(path, "rb") as file:
        return lines_of(name, file.read(MAX_LIST_BYTES + 1))


def lines_of(name: str, data: bytes) -> list[str]:
    if len(data) > MAX_LIST_BYTES:
        raise InputError(f"{name}: over {MAX_LIST_BYTES >> 20} MiB, the limit for a list or task.")
    text = "\0"
    with suppress(UnicodeDecodeError):
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    if "\0" in text:
        raise InputError(f"{name}: this is not plain text. Save it as UTF-8 text or CSV.")
    # A vocabulary may have a few keys cut inside a letter. With no whole letter, it is no UTF-8.
    if (broken := re.search("[\udc80-\udcff]", text)) and not re.search("[\x80-\ud7ff]", text):
        line = text.count("\n", 0, broken.start()) + 1
        raise InputError(f"{name}: line {line} is not UTF-8. Save the file as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_rows(lines: list[str], columns: int, separators: str = "\t;,| ") -> list[Row]:
    """Split at the separator that gives most rows one width of so many columns or more."""

    def agreement(separator: str) -> float:
        widths = Counter(len(row.cells) for row in _split(lines, separator, _ROWS_SAMPLED))
        counts = [count for width, count in widths.items() if width >= columns]
        agreeing = sum(counts) if separator == "\t" else max(counts, default=0)  # Tabs are rare.
        return agreeing / max(1, widths.total())

    return _split(lines, max(separators, key=agreement))


def _split(
    lines: list[str], separator: str, most: int | None = None, quotes: bool = True
) -> list[Row]:
    csv.field_size_limit(MAX_LIST_BYTES)
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    ended = (line.strip(" ") + "\n" for line in lines)
    reader = csv.reader(
        ended, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    rows = (Row(reader.line_num, [cell.strip() or cell for cell in cells]) for cells in reader)
    try:
        return list(islice((row for row in rows if any(row.cells)), most))
    except csv.Error:  # A quotation mark is a word, or opens a sentence.
        return _split(lines, separator, most, quotes=False)


def number(cell: str, *, thousands: bool = False) -> float | None:
    """With a decimal point or comma, a per cent sign, or the full width of East Asian keyboards."""
    cell = unicodedata.normalize("NFKC", cell).removesuffix("%").replace("−", "-")
    if _GROUPED.fullmatch(cell) and (thousands or not _NUMBER.fullmatch(cell)):
        return float(re.sub(r"\D", "", cell))
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def kinds_of_columns(rows: list[Row]) -> tuple[list[int], list[int]]:
    """Those that are mostly text, and those that are mostly numbers."""
    sample = rows[-_ROWS_SAMPLED:]
    kinds = Counter(
        (n, number(cell) is None) for row in sample for n, cell in enumerate(row.cells) if cell
    )
    numbers = [n for n, is_text in kinds if not is_text and kinds[n, False] >= kinds[n, True]]
    texts = [n for n, _ in kinds if n not in numbers and 2 * kinds[n, True] > len(sample)]
    return sorted(set(texts)), sorted(numbers)


def split_header(rows: list[Row], column: int) -> tuple[list[str], list[Row]]:
    """The names and the rows below, less titles and comments. `column` has numbers below."""
    rows = [r for r in rows if not r.cells[0].startswith("#") or number(r.cell(column)) is not None]
    names: list[str] = []
    for place, row in enumerate(rows):
        is_title = not names and sum(map(bool, row.cells)) == 1
        if not is_title and (len(names) > column or _NOT_A_NAME.fullmatch(row.cell(column))):
            return names, rows[place:]
        names = names if is_title else row.cells
    return names, []


def column_named(names: list[str], *wanted: str) -> int | None:
    plain = [re.sub(r"[ _-]", "", name.lower()) for name in names]
    return next((plain.index(name) for name in wanted if name in plain), None)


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
