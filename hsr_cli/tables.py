"""Small text files as editors and spreadsheets save them: word lists, counts and tasks."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from hsr_cli.errors import InputError, os_errors_as
from hsr_cli.limits import MAX_LIST_BYTES
from hsr_cli.options import FilePath

_SEPARATORS = "\t;,| "
_ROWS_SAMPLED = 200
_NUMBER = re.compile(r"[-+−]?(?:\d[\d.,'’ \xa0\u202f]*|[.,]\d+)(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,'’ \xa0\u202f]\d{3})+")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]


def read_lines(path: FilePath) -> list[str]:
    name = os.fspath(path)
    with os_errors_as(InputError, name), open(path, "rb") as file:
        data = file.read(MAX_LIST_BYTES + 1)
    if len(data) > MAX_LIST_BYTES:
        raise InputError(f"{name}: over {MAX_LIST_BYTES >> 20} MiB, the limit for a list or task.")
    try:
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{name}: this is not plain text. Save it as UTF-8 text or CSV.")
    # A vocabulary may have a few keys cut inside a letter. With no whole letter, it is no UTF-8.
    broken = re.search("[\udc80-\udcff]", text)
    if broken and not re.search("[\x80-\ud7ff]", text):
        line = text.count("\n", 0, broken.start()) + 1
        raise InputError(f"{name}: line {line} is not UTF-8. Save the file as UTF-8.")
    return re.split(r"\r\n?|\n", text)


def read_table(lines: list[str], fits: Callable[[list[str]], bool]) -> list[Row]:
    """Split the rows in whichever way makes most of them fit. Blank rows are left out."""

    def misfits(way: tuple[str, bool]) -> float:
        try:
            rows = list(islice(_rows(lines, *way), _ROWS_SAMPLED))
        except csv.Error:
            return 2
        return sum(not fits(row.cells) for row in rows) / max(1, len(rows))

    ways = [(separator, quotes) for separator in _SEPARATORS for quotes in (True, False)]
    separator, quotes = min(ways, key=misfits)
    try:
        return list(_rows(lines, separator, quotes))
    except csv.Error:  # Further down, a quotation mark is a word or opens a sentence.
        return list(_rows(lines, separator, quotes=False))


def _rows(lines: list[str], separator: str, quotes: bool) -> Iterator[Row]:
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    numbered = (
        ((reader.line_num, cells) for cells in reader)
        if quotes
        else enumerate((line.split(separator) for line in lines), 1)
    )
    for line, cells in numbered:
        cells = [cell.strip(" \t\n\xa0") or cell.strip(" \t\n") for cell in cells]
        if separator == " ":
            cells = [cell for cell in cells if cell]
        if any(cells):
            yield Row(line, cells)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def counts_rows(column: list[float]) -> bool:
    """Whether the numbers are 1, 2, 3 or 0, 1, 2: a rank or a row's number."""
    return column[0] in (0, 1) and all(b == a + 1 for a, b in pairwise(column[:50]))


def read_numbers(name: str, rows: Sequence[Row], column: int, *, counts: bool) -> list[float]:
    """Read a column with decimal points or commas. For `counts`, 1,234 and 1.234 are thousands."""
    cells = [row.cells[column] for row in rows]
    if counts and all(cell.isdecimal() or _GROUPED.fullmatch(cell) for cell in cells):
        return [float(cell if cell.isdecimal() else re.sub(r"\D", "", cell)) for cell in cells]
    decimal = "." if any("." in cell for cell in cells) else ","
    numbers = []
    for row, cell in zip(rows, cells, strict=True):
        try:
            numbers.append(float(cell.replace(decimal, ".").replace("−", "-")))
        except ValueError:
            numbers.append(float("nan"))
        if not abs(numbers[-1]) < 1e100:
            raise InputError(
                f"{name}: line {row.line} has {cell[:40]!r} where a number such as 12.5 should be."
            )
    return numbers
