"""Text to float32. Whatever these loops are not sure of, they leave to Python's `float`."""

import numpy as np

from hsr_cli.kernels.primitives import (
    COMMA,
    FIRST_BYTES,
    MINUS,
    ONE,
    PLUS,
    POINT,
    POWERS,
    RETURN,
    SMALL_E,
    TAB,
    ZERO,
    ZEROS,
    Array,
    Word,
    blanks,
    byte_at,
    compiled,
    count_digits,
    count_ones,
    find,
    fraction_at,
    i64,
    is_blank,
    is_digit,
    matches,
    most,
    reinterpreted,
    trailing_zeros,
    u64,
    word_at,
)

_SIGNS = np.array([1e-8, -1e-8])


@compiled
def split_lines(
    text: Array,
    size: int,
    newline: int,
    filler: int,
    starts: Array,
    ends: Array,
    lines: Array,
    taken: Array,
) -> int:
    """Find the whole lines that are not blank, as many as `starts` holds, and count them.

    `filler` counts as blank at a line's end.
    `lines` gets their numbers from 0; `taken` the bytes and the lines consumed.
    """
    rows = line = at = i64(0)  # A plain 0 would have `find` compiled a second time, for it alone.
    while rows < len(starts):
        stop = find(text, at, size, newline)
        if stop == size:
            break
        end = stop
        while end > at:
            last = byte_at(text, end - 1)
            if not is_blank(last) | (last == RETURN) | (last == filler):
                break
            end -= 1
        if end > at:
            starts[rows], ends[rows], lines[rows] = at, end, line
            rows += 1
        at = stop + 1
        line += 1
    taken[0], taken[1] = at, line
    return rows


@compiled
def parse_rows(
    text: Array,
    starts: Array,
    ends: Array,
    dims: int,
    fields: Array,
    key_ends: Array,
    values: Array,
    doubts: Array,
) -> int:
    """Read each line's last `dims` fields as values and the rest as its key.

    `doubts` gets 0 for a plain row, 1 if its key may hold values, and 2 if it was not read.
    `fields` is working space, as long as a line.
    """
    for row in range(len(starts)):
        start = starts[row]
        extra = _find_fields(text, start, ends[row], 0, fields) - dims
        doubt = 2
        key_ends[row] = start
        if extra > 0 or (extra == 0 and is_blank(byte_at(text, start))):
            key_ends[row] = _key_end(text, start, fields[extra])
            if _parse_values(text, fields[extra:], values[row * dims : (row + 1) * dims]):
                doubt = i64(extra > 1 and _has_digit(text, fields[1], key_ends[row]))
        doubts[row] = doubt
    return 0


@compiled
def parse_cells(
    text: Array,
    starts: Array,
    ends: Array,
    dims: int,
    separator: int,
    fields: Array,
    key_ends: Array,
    values: Array,
    doubts: Array,
) -> int:
    """As `parse_rows`, with one separator between cells. With no `values`, it only finds keys.

    `doubts` gets 1 where the key holds a separator. Decimal commas are made points in place.
    """
    for row in range(len(starts)):
        extra = _find_fields(text, starts[row], ends[row], separator, fields) - dims
        key_ends[row] = fields[extra] if extra > 0 else starts[row]
        doubts[row] = 2 if extra < 1 else i64(extra > 1)
        if extra > 0 and len(values):
            if separator != COMMA:
                tail = text[key_ends[row] : ends[row]]
                for at in range(len(tail)):
                    tail[at] = POINT if tail[at] == COMMA else tail[at]
            if not _parse_values(text, fields[extra:], values[row * dims : (row + 1) * dims]):
                doubts[row] = 2
    return 0


@compiled
def _find_fields(text: Array, start: int, end: int, separator: int, fields: Array) -> int:
    """Count the fields. Field n ends at fields[n + 1]; fields[0] lies just before the line.

    A separator of 0 stands for any run of blanks.
    """
    fields[0] = start - 1
    count = 0
    after_field = u64(0)
    for at in range(start, end, 64):
        if separator:
            found = matches(text, at, separator)
        else:
            filled = ~blanks(text, at)
            found = ~filled & (filled << u64(1) | after_field)
            after_field = filled >> u64(63)
        if end - at < 64:
            found &= (u64(1) << u64(end - at)) - u64(1)
        place = count + 1
        count += count_ones(found)
        # Ten at a time, needed or not: a loop that stops exactly is mispredicted.
        while True:
            for step in range(10):
                fields[u64(place + step)] = at + trailing_zeros(found)
                found &= found - u64(1)
            place += 10
            if not found:
                break
    fields[count + 1] = end
    return count + 1


@compiled
def _key_end(text: Array, start: int, last_field_end: int) -> int:
    """A tab ends a key exactly, so spaces before it belong to the key."""
    at = most(last_field_end, start)
    while is_blank(byte_at(text, at)):
        if byte_at(text, at) == TAB and last_field_end > start:
            return at
        at += 1
    return last_field_end if last_field_end > start else at - 1


@compiled
def _has_digit(text: Array, start: int, end: int) -> bool:
    while start < end and not is_digit(byte_at(text, start)):
        start += 1
    return start < end


@compiled
def _parse_values(text: Array, fields: Array, values: Array) -> bool:
    """Value n lies between fields[n] and fields[n + 1]. Says whether all were read."""
    column = i64(0)
    # A short value has at most 12 bytes, with its sign and separator.
    may_be_short = fields[len(values)] - fields[0] < 12 * len(values)
    while True:
        if may_be_short:
            column = _parse_short_values(text, fields, values, column)
        if column == len(values):
            return True
        value = _parse_number(text, fields[u64(column)] + 1, fields[u64(column + 1)])
        if np.isnan(value):
            return False
        values[u64(column)] = value
        column += 1


@compiled
def _parse_short_values(text: Array, fields: Array, values: Array, first: int) -> int:
    """Read on while values are a digit, a point and up to eight digits, as nearly all are.

    No such decimal is near enough to the middle of two float32 values for rounding to matter.
    """
    for column in range(first, len(values)):
        start = fields[u64(column)] + 1
        negative = byte_at(text, start) == MINUS
        at = start + negative
        whole = (word_at(text, at) & u64(0xFFFF)) - u64(POINT << 8 | ZERO)
        places = u64(fields[u64(column + 1)] - at - 2)
        if whole > u64(9) or places > u64(8):
            return column
        fraction = (word_at(text, at + 2) ^ ZEROS) & FIRST_BYTES[places]
        if (fraction + u64(0x7676767676767676) | fraction) & u64(0x8080808080808080):
            return column  # A byte is over 9.
        scaled = i64(whole) * 100_000_000 + _eight_digits(fraction)
        values[u64(column)] = scaled * _SIGNS[u64(negative)]
    return len(values)


@compiled
def _parse_number(text: Array, at: int, end: int) -> float:
    """Any decimal spelling. NaN unless it is sure to round to the same float32 as `float`."""
    while at < end and is_blank(byte_at(text, at)):
        at += 1
    negative, start = _parse_sign(text, at)
    whole, at = _parse_whole(text, start)
    value = float(whole)
    digits = at - start
    if digits > 15:  # more than a double is sure to hold
        return np.nan
    if byte_at(text, at) == POINT:
        places = count_digits(text, at + 1)
        value += fraction_at(text, at + 1, places)
        digits += places
        at += 1 + places
    if at < end:
        is_exponent = byte_at(text, at) | 0x20 == SMALL_E
        below_one, start = _parse_sign(text, at + 1)
        exponent, at = _parse_whole(text, start)
        if not is_exponent or at != end or not 0 < end - start < 5 or exponent > ONE:
            return np.nan
        value *= POWERS[u64(ONE + (exponent ^ -below_one) + below_one)]
    # The double is off by a few of its last places, so only a near-tie can round wrongly.
    bits = reinterpreted(value, np.int64)
    near_tie = (bits + 32 - (1 << 28)) & ((1 << 29) - 1) < 64
    if not digits or near_tie or not (1.2e-38 < value < 3.4e38 or value == 0):
        return np.nan
    return reinterpreted(bits | negative << 63, np.float64)


@compiled
def _parse_sign(text: Array, at: int) -> tuple[int, int]:
    """1 for a minus, and where the digits start."""
    byte = byte_at(text, at)
    return i64(byte == MINUS), at + ((byte == MINUS) | (byte == PLUS))


@compiled
def _parse_whole(text: Array, at: int) -> tuple[int, int]:
    """The number, good for 15 digits, and where its digits end."""
    number = 0
    while is_digit(byte_at(text, at)):
        number = (number & (1 << 56) - 1) * 10 + byte_at(text, at) - ZERO
        at += 1
    return number, at


@compiled
def _eight_digits(word: Word) -> int:
    """Join bytes of 0 to 9 into pairs, then fours, then one number."""
    word = (word * u64(10 << 8 | 1) >> u64(8)) & u64(0x00FF00FF00FF00FF)
    word = (word * u64(100 << 16 | 1) >> u64(16)) & u64(0x0000FFFF0000FFFF)
    return i64(word * u64(10_000 << 32 | 1) >> u64(32))
