"""JSON Lines as a table, whose header is the keys of the first objects."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hsr_cli.errors import InputError
from hsr_cli.sheets.lines import whole_letters
from hsr_cli.sheets.table import NO_LINE, ROWS_SAMPLED, Row

_NESTED = "\0"  # stands for a list or an object, as no text file has it
# An object's first key, or a list's first text. Prose may start with a bracket too.
_START = re.compile(r"""[\s\[]*(\{\s*(["']).*?\2\s*:|\[\s*"(\\.|[^"\\])*"\s*[,\]])""")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def is_json(name: str, lines: list[str]) -> bool:
    start = "".join(islice(filter(str.strip, lines), 3))  # Indented JSON takes three to a key.
    return Path(name).suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(_START.match(start))


def json_rows(name: str, lines: Iterable[str]) -> Iterator[Row]:
    objects = _objects(name, lines)
    first = list(islice(objects, ROWS_SAMPLED))
    keys = list(dict.fromkeys(key for _, found in first for key in found))
    if not keys:
        raise InputError(f"{name}: there is nothing in it.")
    yield Row(NO_LINE, keys)
    for number, found in chain(first, objects):
        yield Row(number, [_as_cell(found.get(key)) for key in keys])


def plain_cells(name: str, row: Row, columns: Iterable[int]) -> list[str]:
    cells = [row.cell(column) for column in columns]
    if _NESTED in cells:
        raise InputError(
            f"{name}: line {row.line} has a list or an object where one value should be. Put "
            "each value on a line of its own, or pick another key with --columns."
        )
    return cells


def _objects(name: str, lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            found = _DECODER.decode(line)
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict):
            raise InputError(
                f"{name}: line {number} is not a whole JSON object. JSON is read only as JSON "
                "Lines, with one object on each line."
            )
        yield number, found


def _as_cell(value: object) -> str:
    if isinstance(value, list | dict):
        return _NESTED
    return "" if value is None else whole_letters(str(value).strip())
