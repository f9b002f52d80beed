"""--columns: find the wanted columns of a user's file, by name or number."""

from collections.abc import Sequence

from hsr_cli.errors import InputError, OptionError
from hsr_cli.lexicon.sheets import Row

ROWS_ABOVE_NAMES = 6


def chosen(
    path: str, rows: list[Row], wanted: Sequence[str], roles: str
) -> tuple[list[int], int | None]:
    """The columns, and the place of the row that names them, unless they are given by number."""
    if len(wanted) != len(roles.split(",")):
        raise OptionError(f"{path} needs --columns {roles}.")
    names = {name.casefold() for name in wanted if not name.isdecimal()}
    headings = ([cell.casefold() for cell in row.cells] for row in rows[:ROWS_ABOVE_NAMES])
    place, cells = next(((n, c) for n, c in enumerate(headings) if names <= set(c)), (0, None))
    if cells is not None:
        found = [int(n) - 1 if n.isdecimal() else cells.index(n.casefold()) for n in wanted]
        if all(0 <= column < max(len(row.cells) for row in rows) for column in found):
            return found, place if names else None
    raise unclear(path, rows, f"it has no columns {','.join(wanted)}", roles)


def unclear(path: str, rows: list[Row], cause: str, roles: str) -> InputError:
    widest = max((row.cells for row in rows[:ROWS_ABOVE_NAMES]), key=len, default=[])
    shown = ", ".join(f"{n} {cell[:20]!r}" for n, cell in enumerate(widest[:12], 1))
    return InputError(
        f"{path}: {cause}. Pick by name or number with --columns {roles}, from: {shown}."
    )


def refuse_wider(path: str, names: list[str], rows: list[Row]) -> None:
    for row in rows if names else []:
        if any(row.cells[len(names) :]):
            raise InputError(
                f"{path}: line {row.line} has more cells than the header. A cell that holds the "
                "separator needs quotation marks, and between commas, decimals need a point."
            )
