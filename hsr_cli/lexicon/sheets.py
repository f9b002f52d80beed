"""Small text files as editors and spreadsheets save them: word lists, counts and tasks."""

import csv
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from hsr_cli.errors import InputError, os_errors_as
from hsr_cli.limits import MAX_LIST_BYTES
from hsr_cli.options import FilePath

_SEPARATORS = "\t;,| :"
_ROWS_SAMPLED = 200
_NUMBER = re.compile(r"[-+−]?(?:\d[\d.,'’ \xa0\u202f]*|[.,]\d+)(?:[eE][-+]?\d+)?")
_NOT_A_NAME = re.compile(r"(?i)\b\d+\b|^(#.*|[-?]+|-?(nan|n/?a|null|none|inf(inity)?))$")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,'’ \xa0\u202f]\d{3})+")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class CellKinds:
    """Which columns hold text, and which numbers."""

    texts: tuple[int, ...]
    numbers: tuple[int, ...]
    spaced: bool = field(compare=False)  # whether the first text has a space

    @classmethod
    def of(cls, cells: list[str]) -> "CellKinds":
        numbers = tuple(place for place, cell in enumerate(cells) if is_number(cell))
        texts = tuple(place for place, cell in enumerate(cells) if cell and place not in numbers)
        return cls(texts, numbers, bool(texts) and " " in cells[texts[0]])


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


def read_table(
    lines: list[str], fits: Callable[[CellKinds], bool]
) -> tuple[list[Row], CellKinds | None]:
    """Split the rows in whichever way gives most of them one kinds that fits, if any does."""

    def agreement(way: tuple[str, bool]) -> tuple[float, CellKinds | None]:
        try:
            rows = list(islice(_rows(lines, *way), _ROWS_SAMPLED))
        except csv.Error:
            return 0, None
        seen = Counter(CellKinds.of(row.cells) for row in rows)
        shares = ((count / len(rows), kinds) for kinds, count in seen.items() if fits(kinds))
        return max(shares, key=lambda pair: pair[0], default=(0, None))

    ways = [(separator, quotes) for separator in _SEPARATORS for quotes in (True, False)]
    found = {way: agreement(way) for way in ways}
    separator, quotes = best = max(ways, key=lambda way: found[way][0])
    try:
        rows = list(_rows(lines, separator, quotes))
    except csv.Error:  # Further down, a quotation mark is a word or opens a sentence.
        rows = list(_rows(lines, separator, quotes=False))
    return rows, found[best][1]


def split_header(rows: list[Row], kinds: CellKinds) -> tuple[list[str], list[Row]]:
    """The columns' names and the rows below, less titles and comments. Damaged rows stay in."""
    header: list[str] = []
    body: list[Row] = []
    for row in rows:
        is_whole = len(row.cells) > max(*kinds.texts[:2], *kinds.numbers)
        numbers = [row.cells[column] for column in kinds.numbers] if is_whole else [""]
        if all(map(is_number, numbers)):
            body.append(row)
        elif row.cells[0].startswith("#"):
            continue
        elif body or (is_whole and _is_damaged(row, kinds, numbers[-1], header)):
            body.append(row)
        else:
            header = row.cells
    return header, body


def _is_damaged(row: Row, kinds: CellKinds, number: str, above: list[str]) -> bool:
    """Whether this is data with a bad number, and not a title or the columns' names."""
    if not number:
        has_pair = len(kinds.texts) > 1 and all(row.cells[column] for column in kinds.texts[:2])
        return has_pair or sum(map(bool, above)) > 1
    return bool(_NOT_A_NAME.search(number))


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
    return bool(_NUMBER.fullmatch(_narrow(cell)))


def _narrow(cell: str) -> str:
    """Without a per cent sign, and not at the full width that East Asian keyboards type."""
    return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).removesuffix("%")


def named(columns: Iterable[int], header: list[str], name: re.Pattern[str]) -> tuple[int, ...]:
    return tuple(n for n in columns if n < len(header) and name.search(header[n]))


def looks_like_ranks(column: list[float]) -> bool:
    """Whether the numbers are about 1 to n in some order, as ranks and row numbers are."""
    is_dense = 0 <= min(column) <= 1 + len(column) / 10 and max(column) <= 2 * len(column)
    return is_dense and len(set(column)) > 0.9 * len(column) and all(map(float.is_integer, column))


def read_numbers(name: str, rows: Sequence[Row], column: int, *, counts: bool) -> list[float]:
    """Read a column with decimal points or commas. For `counts`, 1,234 and 1.234 are thousands."""
    cells = [_narrow(row.cells[column]) for row in rows]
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
