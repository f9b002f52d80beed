"""The grammar of a text row: a key, then values, between spaces or tabs.

A key may hold spaces, so the values are counted from the end. These are the exact, slow rules for
the few rows that the kernel leaves in doubt, and the words for what is wrong with a row.
"""

import math
import re

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import counted, quoted
from hsr_cli.rows.types import Vectors

UNREAD = 2  # the kernels' mark for a row that they leave to these rules
# More numbers in a row than a key or a sentence has, and fewer than a real embedding has.
MANY_VALUES = 8

_DECIMAL = re.compile(rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?", re.I)
NUMBER = re.compile(_DECIMAL.pattern + rb"|[-+]?(?:nan|inf|infinity)", re.I)
_WHOLE_NUMBER = re.compile(rb"[-+]?\d+")
_FRACTION = re.compile(rb"\d[.eE]|\.\d|\t")
_FIELD = re.compile(rb"[^ \t]+")


class BadRow(Exception):
    """The message has a {line} to fill in."""

    def about(self, line: int) -> str:
        return str(self).replace("{line}", f"line {line}", 1)


def fields_of(line: bytes) -> list[bytes]:
    """The fields after the key's first, which is empty if the line starts with a blank."""
    fields: list[bytes] = _FIELD.findall(line)
    return fields if line[:1] in b" \t" else fields[1:]


def count_values(line: bytes) -> int:
    """How many numbers end the line."""
    if line.count(b"\t") == 1 and b" " in (after_tab := line[line.index(b"\t") :]):
        line = after_tab
    fields = fields_of(line)[::-1]
    return next((n for n, field in enumerate(fields) if not NUMBER.fullmatch(field)), len(fields))


def first_value_may_be_key(line: bytes, dims: int) -> bool:
    """As in "Apollo 11 0.5 …": one whole number, before too many fractions for it to be chance."""
    whole = [bool(_WHOLE_NUMBER.fullmatch(field)) for field in fields_of(line)[-dims:]]
    are_fractions = len(whole) > MANY_VALUES and sum(whole) < len(whole) / 4
    return b"\t" not in line and are_fractions and whole[0]


def parse_values(line: bytes, dims: int) -> Vectors:
    fields = fields_of(line)[-dims:]
    if len(fields) < dims:
        found = count_values(line)
        if not found:
            raise BadRow(f"{{line}} has no values: {quoted(line)}.")
        raise BadRow(
            f"{{line}} has {counted(len(fields), 'value')}, expected {dims}. "
            "The download may be cut short."
        )
    return parse_numbers(fields)


def parse_numbers(fields: list[bytes]) -> Vectors:
    for field in fields:
        if not NUMBER.fullmatch(field):
            hint = " Decimals need a point." if NUMBER.fullmatch(field.replace(b",", b".")) else ""
            raise BadRow(f"{{line}} has {quoted(field)} where a number should be.{hint}")
    values = np.array([float(field) for field in fields]).astype(np.float32)
    for field, value in zip(fields, values.tolist(), strict=True):
        if not math.isfinite(value):
            if field[-1:].isdigit():
                raise BadRow(f"value on {{line}} is too large for float32: {quoted(field)}.")
            raise BadRow(f"non-finite value on {{line}}: {quoted(field)}.")
    return values


def may_hold_values(keys: list[bytes], dims: int) -> NDArray[np.bool_]:
    """False where `values_in_key` surely is, among fractions. It is ten times as quick."""
    shortest = 2 * max(3, dims - 1)
    return np.array(
        [len(key) >= shortest or _FRACTION.search(key) is not None for key in keys], np.bool_
    )


def values_in_key(key: bytes, dims: int, *, whole_numbers: bool = False) -> bool:
    """Whether a key that a space follows could as well be a shorter key and values.

    "route 66" is a key unless the row's values are `whole_numbers` too. "web 2.0" is in doubt.
    """
    fields = fields_of(key)
    numbers = [field for field in fields if _DECIMAL.fullmatch(field)]
    values = [field for field in numbers if whole_numbers or not _WHOLE_NUMBER.fullmatch(field)]
    # A name seldom has three numbers, and a row that was joined on brings all but one of its own.
    if len(values) > 1 or len(numbers) >= max(3, dims - 1):
        return True
    return bool(values) and (values[0] is fields[-1] or dims <= 2)


def check_key(line: bytes, key_length: int, values: Vectors) -> None:
    """Refuse a row whose key has swallowed values."""
    key = line[:key_length]
    dims = len(values)
    if line[key_length : key_length + 1] == b"\t" and b"\t" not in key:
        return
    mostly_whole = 2 * np.count_nonzero(values == np.rint(values)) > dims
    whole_numbers = b"\t" in key or (mostly_whole and line.count(b".", key_length) * 2 < dims)
    if not values_in_key(key, dims, whole_numbers=bool(whole_numbers)):
        return
    found = count_values(line)
    if found == dims or len(fields_of(key)) >= dims > 1:
        raise BadRow("{line} has too many values: two rows seem joined by a lost newline.")
    raise BadRow(
        f"{{line}} has {found} values, expected {dims}. "
        f"If its key is {quoted(key)}, put a tab after the key."
    )
