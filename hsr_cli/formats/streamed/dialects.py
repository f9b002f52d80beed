"""How a spreadsheet, pandas or R wrote a table, as its first lines show."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile

from hsr_cli.errors import InputError
from hsr_cli.formats.sample import ROWS_SAMPLED, Sample
from hsr_cli.formats.streamed.text_rows import NUMBER
from hsr_cli.rows.keys import key_bytes, key_text
from hsr_cli.sheets.table import SEPARATORS, Row, find_header, find_separator, split_rows

_LIKE_NUMBER = re.compile(r"[-+]?\d*[.,]\d|[-+]\d")
_LINES_SAMPLED = 3 * ROWS_SAMPLED
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d*,\d+([eE][-+]?\d+)?\s*")
_NO_DIMENSION = re.compile(r"(?i)(\w+[ _.-])?(freq(uency)?|counts?|rank|index|id|idf)[ _.-]?0?")


@dataclass(frozen=True)
class Dialect:
    separator: str
    dims: int
    lines_above: int  # a title and the columns' names
    names: list[str]  # of the key's column and then the values'
    numbers_rows: bool = False  # in a column before the keys

    def cells(self, line: bytes) -> list[str]:
        """Raises csv.Error. Cells that are empty at the line's end do not count."""
        try:
            cells = self._split(line)
        except csv.Error:
            cells = self._split(self._from_r(line))
        return _trimmed(cells)

    def _split(self, line: bytes) -> list[str]:
        return next(csv.reader([key_text(line)], delimiter=self.separator, strict=True))

    def _from_r(self, line: bytes) -> bytes:
        """R's write.table puts a backslash before a quotation mark, where others double it."""
        return re.sub(rb'\\"(?!%s|$)' % re.escape(self.separator.encode()), b'""', line)

    def leaves_quote_open(self, line: bytes) -> bool:
        return line.count(b'"') % 2 == 1 and self._from_r(line).count(b'"') % 2 == 1


def as_number(cell: str) -> bytes:
    return key_bytes(cell.strip().replace(",", "."))


def dialect_of(sample: Sample) -> Dialect | None:
    """None for plain rows between blanks, which the text formats read."""
    filled = (n for n, line in enumerate(sample.whole_lines) if line.strip())
    end = next(islice(filled, _LINES_SAMPLED, None), None)
    # Before Python 3.11, the csv module takes no zero byte.
    lines = [key_text(line.rstrip(b"\r").replace(b"\0", b"?")) for line in sample.whole_lines[:end]]
    separator = find_separator(sample.name, lines, _ends_in_values, SEPARATORS + " ")
    rows = [Row(n, _trimmed(cells)) for n, cells in split_rows(sample.name, lines, separator)]
    if (found := _measured(separator, rows)) is None:
        return None
    data = [row.cells for row in rows if row.line > found.lines_above]
    are_quoted = all(line[0] == '"' for line in lines[found.lines_above :] if line.strip())
    are_quoted |= any(line.startswith('""""' + separator) for line in lines)
    if separator in " \t" and not (found.names or are_quoted):
        values = (cell for cells in data for cell in cells[1:][-found.dims :])
        if not any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for cell in values):
            # The first number may be the end of a key, as in "Apollo 11".
            _refuse_other_columns(sample.name, found, data, first=1)
            return None
        if separator == " ":  # Its keys have no quotes, so they cannot be read as a table's.
            raise InputError(
                f"{sample.name}: its values have decimal commas between spaces. Decimals need a "
                "point, or tabs or semicolons between them."
            )
    _refuse_other_columns(sample.name, found, data)
    return _with_key_column(sample.name, found, data)


def _trimmed(cells: list[str]) -> list[str]:
    while len(cells) > 1 and not cells[-1].strip():
        cells.pop()
    return cells


def _ends_in_values(cells: list[str]) -> bool:
    """Cut at its decimal commas, a row would end in one number alone."""
    last = _trimmed(cells.copy())[-3:]
    return 0 < _values_in(last) == len(last) - 1


def _values_in(cells: list[str]) -> int:
    """How many numbers end the row, after its first cell."""
    numbers = key_bytes("\n".join(map(str.strip, cells[:0:-1])).replace(",", ".")).split(b"\n")
    return len(list(takewhile(NUMBER.fullmatch, numbers)))


def _measured(separator: str, rows: list[Row]) -> Dialect | None:
    """Most rows must end in as many numbers. Above the first of those stand titles and names."""
    counts = [_values_in(row.cells) for row in rows]
    if not any(counts):
        return None
    dims = Counter(filter(None, counts)).most_common(1)[0][0]

    def is_names(cells: list[str]) -> bool:
        return _are_names(cells, dims, rows[-1].cells)

    def is_data(cells: list[str]) -> bool:
        return not is_names(cells) and not _may_be_title(cells, dims)

    names, data = find_header(rows, is_data, is_names)
    if not data or 2 * counts[-len(data) :].count(dims) <= len(data):
        return None
    return Dialect(separator, dims, data[0].line - 1, names and ["", *names][-dims - 1 :])


def _may_be_title(cells: list[str], dims: int) -> bool:
    """And not a row that is cut or damaged."""
    is_short = len(cells) <= dims and _values_in(cells) < 2
    return is_short and not _has_fraction(cells[1:]) and not cells[0].startswith('"')


def _has_fraction(cells: list[str]) -> bool:
    return any(NUMBER.fullmatch(number) and b"." in number for number in map(as_number, cells))


def _are_names(cells: list[str], dims: int, below: list[str]) -> bool:
    """Words, or 0 1 2 … where no vector would be that."""
    if not dims <= len(cells) <= dims + 2 or cells[0].startswith('"'):  # That quote is open.
        return False
    last = [cell.strip() for cell in cells[-dims:]]
    if _count_up(last):
        is_unkeyed = len(cells) == dims or (not cells[0] and dims > 1)
        return is_unkeyed or (dims > 2 and not _count_up(below[-dims:]))
    are_damaged = any(
        _LIKE_NUMBER.match(cell) or NUMBER.fullmatch(as_number(cell)) for cell in last
    )
    return len(set(last)) == dims and not are_damaged


def _count_up(cells: list[str]) -> bool:
    """From 0 or 1. Eight or more may start anywhere and have gaps, as after dropping columns."""
    if not all(
        re.fullmatch(r"\d{1,6}(\.0)?" if len(cells) > 7 else r"\d{1,6}", cell) for cell in cells
    ):
        return False
    numbers = [float(cell) for cell in cells]
    is_rising = all(a < b for a, b in pairwise(numbers))
    return is_rising and (
        len(cells) > 7 or (numbers[0] <= 1 and numbers[-1] - numbers[0] < len(cells))
    )


def _refuse_other_columns(
    name: str, dialect: Dialect, data: list[list[str]], first: int = 0
) -> None:
    """A column of counts, frequencies or ids beside the vectors would pass for a dimension."""
    rows = [cells[-dialect.dims :] for cells in data if len(cells) > dialect.dims]
    columns = list(zip(*rows, strict=True)) if len(rows) > 8 else []
    signs = {
        "has whole numbers, unlike the others": _of_whole_numbers(columns),
        "is not named as a vector's are": _named_apart(dialect.names[1:]),
        "only falls, as frequencies do": [] if dialect.names else _falling(columns),
    }
    for sign, odd in signs.items():
        if places := [place for place in odd if place >= first]:
            label = repr(dialect.names[places[0] + 1]) if dialect.names else places[0] + 2
            raise InputError(
                f"{name}: the column {label} {sign}, so it is no dimension. Save the table with "
                "only the words and their vectors."
            )


def _of_whole_numbers(columns: list[tuple[str, ...]]) -> list[int]:
    whole = [
        place
        for place, column in enumerate(columns)
        if all(cell.strip(" -").isdecimal() for cell in column)
    ]
    if 4 * len(whole) >= len(columns):
        return []
    return [place for place in whole if {*map(str.strip, columns[place])} - {"0", "-0", "1"}]


def _named_apart(names: list[str]) -> list[int]:
    """From a series such as V1, V2 and so on, or else as a count is."""
    stems = [re.sub(r"\d+", "0", name.strip()) for name in names]
    sizes = Counter(stems)
    alone = [place for place, stem in enumerate(stems) if sizes[stem] == 1]
    if 0 < 2 * len(alone) < len(names):
        return alone
    is_one_series = len(sizes) == 1 and not alone
    counts = [place for place, stem in enumerate(stems) if _NO_DIMENSION.fullmatch(stem)]
    return [] if is_one_series else counts


def _falling(columns: list[tuple[str, ...]]) -> list[int]:
    """Twelve different values are in that order by chance once in 479 million."""
    falling = []
    for place, column in enumerate(columns):
        with suppress(ValueError):  # Reading the rows will name the cell.
            values = (float(as_number(cell)) for cell in column)
            if all(a >= b >= 0 for a, b in pairwise(values)) and len(set(column)) >= 12:
                falling.append(place)
    return falling if 4 * len(falling) < len(columns) else []


def _with_key_column(name: str, dialect: Dialect, data: list[list[str]]) -> Dialect:
    """pandas and R put row numbers before the words unless they are told not to."""
    widths = Counter(len(cells) - dialect.dims for cells in data)
    firsts = [cells[0] for cells in data]
    if widths.most_common(1)[0][0] == 2 and all(map(str.isdecimal, firsts)):
        return replace(dialect, numbers_rows=True)
    are_numbers = len(data) > 1 and all(NUMBER.fullmatch(as_number(key)) for key in firsts)
    if are_numbers and 2 * sum(b"." in as_number(key) for key in firsts) > len(firsts):
        raise InputError(
            f"{name}: the rows have values but no words. Put those in the first column."
        )
    return dialect
