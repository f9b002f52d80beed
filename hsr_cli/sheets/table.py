"""Lines to rows of cells: the separator, the quotation marks, and what stands above the data."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from hsr_cli.errors import InputError
from hsr_cli.runtime.limits import MAX_DOCUMENT_LETTERS

ROWS_SAMPLED = 200  # enough that a title or a few odd rows decide nothing
SEPARATORS = "\t;,|"  # Tabs and semicolons win a tie, since their files may have decimal commas.
NO_LINE = 0  # of a header that was made for the rows, as from the keys of JSON objects

RowTest = Callable[[list[str]], bool]


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def has_several(cells: list[str]) -> bool:
    """A title has one cell."""
    return filled(cells) > 1


def find_separator(name: str, lines: Sequence[str], is_data: RowTest, separators: str) -> str:
    """The one that makes most rows data of one width."""

    def agreement(separator: str) -> float:
        rows = list(islice(split_rows(name, lines, separator), ROWS_SAMPLED))
        counts = Counter(len(row.cells) for row in rows if is_data(row.cells)).values()
        agreeing = sum(counts) if separator == "\t" else max(counts, default=0)  # Tabs are rare.
        return agreeing / max(1, len(rows))

    return max(separators, key=agreement)


def find_header(
    rows: list[Row], is_data: RowTest, is_names: RowTest = has_several
) -> tuple[list[str], list[Row]]:
    """The columns' names, if there are any, and the data. Rows that are neither are titles."""
    for place, row in enumerate(rows):
        if row.line != NO_LINE and is_data(row.cells):
            return [], rows[place:]
        if row.line == NO_LINE or is_names(row.cells):
            return row.cells, rows[place + 1 :]
    return [], []


def read_rows(name: str, lines: list[str], columns: int, separators: str) -> list[Row]:
    """Of a table with so many columns or more."""
    separator = find_separator(name, lines, lambda cells: len(cells) >= columns, separators)
    return list(split_rows(name, lines, separator))


def split_rows(name: str, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """All but the empty ones."""
    for line, cells in _records(name, iter(lines), separator):
        if any(cells):
            yield Row(line, [cell.strip() or cell for cell in cells])


def _records(name: str, lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Quotation marks enclose cells, until one shows that in this file they are plain text."""
    taken: list[str] = []  # the lines of the record that is being read

    def take(line: str) -> str:
        taken.append(line)
        return line.strip(" ") + "\n"

    csv.field_size_limit(MAX_DOCUMENT_LETTERS)
    reader = csv.reader(map(take, lines), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    width = 0
    with suppress(csv.Error):
        for cells in reader:
            if separator == "\t" and _are_whole_rows(taken, width or len(cells)):
                if len(cells) == 2 and "\n" in cells[1]:  # A numbered list has such lines too.
                    raise InputError(
                        f"{name}: the quotation mark on line {number} takes in lines that look "
                        "like rows. Remove it, or save the file as CSV or JSON Lines."
                    )
                break
            yield number, cells
            number += len(taken)
            width = len(cells) if len(cells) > 1 else width
            taken.clear()
    plain = csv.reader(
        (line.replace("\r", " ").strip(" ") for line in chain(taken, lines)),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE,
    )
    try:
        yield from enumerate(plain, number)
    except csv.Error as error:
        raise InputError(f"{name}: line {number + plain.line_num - 1}: {error}.") from error


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Then the marks that join them into one row are strays, as TSV often has no quoting."""
    tabs = max(1, width - 1)
    return len(lines) > 1 and lines[0].count("\t") >= tabs and lines[-1].count("\t") >= tabs
