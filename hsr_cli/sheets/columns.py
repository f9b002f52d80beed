"""The wanted columns of a user's table: by their usual names, or as --columns says."""

import re
from collections.abc import Sequence

from hsr_cli.errors import InputError, OptionError
from hsr_cli.sheets.table import Row, RowTest, find_header

_ROWS_ABOVE_DATA = 6  # a title, a few lines of notes, and the names


def column_named(names: list[str], *wanted: str) -> int | None:
    """The first of `wanted` that is there, whatever its case, blanks and dashes."""
    plain = [re.sub(r"[ _-]", "", name.lower()) for name in names]
    return next((plain.index(name) for name in wanted if name in plain), None)


def known_header(rows: list[Row], is_names: RowTest) -> tuple[list[str], list[Row]]:
    """Where the names are known, any row near the top may be a title. Without them, none is."""
    names, below = find_header(rows[:_ROWS_ABOVE_DATA], lambda _: False, is_names)
    if names and is_names(names):
        return names, below + rows[_ROWS_ABOVE_DATA:]
    return [], rows


def chosen(
    path: str, rows: list[Row], wanted: Sequence[str], roles: str
) -> tuple[list[int], list[str], list[Row]]:
    """The columns, the header if they are given by name, and the rows below it."""
    if len(wanted) != len(roles.split(",")):
        raise OptionError(f"{path} needs --columns {roles}.")
    named = {name.casefold() for name in wanted if not name.isdecimal()}
    names, below = known_header(
        rows, lambda cells: bool(named) and named <= set(map(str.casefold, cells))
    )
    if names or not named:
        folded = [name.casefold() for name in names]
        found = [int(n) - 1 if n.isdecimal() else folded.index(n.casefold()) for n in wanted]
        width = max((len(row.cells) for row in rows), default=0)
        if all(0 <= column < width for column in found):
            return found, names, below
    raise unclear(path, rows, f"it has no columns {','.join(wanted)}", roles)


def unclear(path: str, rows: list[Row], cause: str, roles: str) -> InputError:
    widest = max((row.cells for row in rows[:_ROWS_ABOVE_DATA]), key=len, default=[])
    shown = ", ".join(f"{n} {cell[:20]!r}" for n, cell in enumerate(widest[:12], 1))
    return InputError(
        f"{path}: {cause}. Pick by name or number with --columns {roles}, from: {shown}."
    )


def refuse_wider(path: str, names: list[str], row: Row) -> None:
    if names and any(row.cells[len(names) :]):
        raise InputError(
            f"{path}: line {row.line} has more cells than the header. A cell that holds the "
            "separator needs double quotation marks, and between commas, decimals need a point."
        )
