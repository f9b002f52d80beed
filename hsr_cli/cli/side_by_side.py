"""Columns of any text that fit a terminal, where a letter may be two cells wide, or none."""

import math
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

WIDTH = 100
_GAP = "  "
_MORE = "…"
_NO_WIDTH = ("Mn", "Me", "Cf")  # Unicode's categories of marks and joiners
_JOINERS = "\u200c\u200d"  # Persian and emoji need them, though Python would escape them.

Cell = list[str]  # its lines


def width_of(text: str) -> int:
    return sum(map(_width_of_letter, text))


def _width_of_letter(letter: str) -> int:
    if unicodedata.category(letter) in _NO_WIDTH:
        return 0
    return 2 if unicodedata.east_asian_width(letter) in "WF" else 1


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(
        letter if letter.isprintable() or letter in _JOINERS else ascii(letter)[1:-1]
        for letter in " ".join(text.split()) or text
    )


def wrapped(text: str, width: int, most_lines: int) -> Cell:
    rest = printable(text[: 10 * width * most_lines])  # A document may be a whole book.
    lines: Cell = []
    while width_of(rest) > width:
        if len(lines) == most_lines - 1:
            return [*lines, _start(rest, width - len(_MORE)) + _MORE]
        line = _start(rest, width)
        last_space = rest.rfind(" ", len(line) // 2, len(line) + 1)
        lines.append(line if last_space < 0 else line[:last_space])
        rest = rest[len(lines[-1]) :].lstrip()
    return [*lines, rest]


def end_of(name: str, width: int) -> str:
    """The ends of paths tell them apart."""
    name = printable(name)
    return name if width_of(name) <= width else _MORE + _start(name[::-1], width - 1)[::-1]


def _start(text: str, width: int) -> str:
    for place, letter in enumerate(text):
        width -= _width_of_letter(letter)
        if width < 0:
            return text[:place]
    return text


def layout(columns: int, narrowest: int) -> tuple[int, int]:
    """How many columns stand in each table, so that the tables are even, and their width."""
    tables = math.ceil(columns / (WIDTH // (narrowest + len(_GAP))))
    abreast = math.ceil(columns / tables)
    return abreast, WIDTH // abreast - len(_GAP)


def table(columns: Sequence[Sequence[Cell]]) -> list[str]:
    """Cells in the same place of their columns start on the same line."""
    widths = [max(width_of(line) for cell in column for line in cell) for column in columns]
    lines = []
    for cells in zip_longest(*columns, fillvalue=Cell()):
        for parts in zip_longest(*cells, fillvalue=""):
            padded = (
                _GAP + part + " " * (width - width_of(part))
                for part, width in zip(parts, widths, strict=True)
            )
            lines.append("".join(padded).rstrip())
    return lines
