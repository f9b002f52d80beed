"""Text to float32. Whatever these loops are not sure of, they leave to Python's `float`."""

import numpy as np

from hsr_cli.kernels.words import (
    FIRST_BYTES,
    MINUS,
    ONE,
    PLUS,
    POINT,
    POWERS,
    RETURN,
    TAB,
    ZERO,
    ZEROS,
    Array,
    Word,
    blanks,
    byte_at,
    compiled,
    count_ones,
    find,
    is_blank,
    trailing_zeros,
    u64,
    word_at,
)

_SIGNS = np.array([1e-8, -1e-8])


@compiled
def split_lines(
    text: Array, size: int, newline: int, starts: Array, ends: Array, lines: Array, taken: Array
) -> int:
    """Find the whole lines that are not blank, as many as `starts` holds, and count them.

    `lines` gets their numbers from 0; `taken` the bytes and the lines consumed.
    """
    rows = line = at = 0
    while rows < len(starts):
        stop = find(text, at, size, newline)
        if stop == size:
            break
        end = stop
        while end > at and is_blank(byte_at(text, end - 1)) | (byte_at(text, end - 1) == RETURN):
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
    `fields` is working space, as long as a line. Returns how many rows are in doubt.
    """
    doubted = 0
    for row in range(len(starts)):
        start = starts[row]
        extra = _find_fields(text, start, ends[row], fields) - dims
        doubt = 2
        key_ends[row] = start
        if extra > 0 or (extra == 0 and is_blank(byte_at(text, start))):
            key_ends[row] = _key_end(text, start, fields[extra])
            if _parse_values(text, fields, extra, dims, values, row * dims):
                doubt = int(extra > 1 and _has_digit(text, fields[1], key_ends[row]))
        doubts[row] = doubt
        doubted += doubt > 0
    return doubted


@compiled
def _find_fields(text: Array, start: int, end: int, fields: Array) -> int:
    """Count the fields. Field n ends at fields[n + 1]; fields[0] lies just before the line."""
    fields[0] = start - 1
    count = 0
    after_field = u64(0)
    for at in range(start, end, 64):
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
    at = max(last_field_end, start)
    while is_blank(byte_at(text, at)):
        if byte_at(text, at) == TAB and last_field_end > start:
            return at
        at += 1
    return last_field_end if last_field_end > start else at - 1


@compiled
def _has_digit(text: Array, start: int, end: int) -> bool:
    while start < end and not _is_digit(byte_at(text, start)):
        start += 1
    return start < end


@compiled
def _parse_values(
    text: Array, fields: Array, first: int, dims: int, values: Array, to: int
) -> bool:
    for column in range(dims):
        start = fields[u64(first + column)] + 1
        end = fields[u64(first + column + 1)]
        negative = byte_at(text, start) == MINUS
        at = start + negative
        # Nearly every value is a digit, a point and up to eight digits. Such a decimal is never
        # close enough to the middle of two float32 values for this product's rounding to matter.
        whole = (word_at(text, at) & u64(0xFFFF)) - u64(POINT << 8 | ZERO)
        places = u64(end - at - 2)
        if whole <= u64(9) and places <= u64(8):
            fraction = (word_at(text, at + 2) ^ ZEROS) & FIRST_BYTES[places]
            if not _non_digits(fraction):
                scaled = np.int64(whole) * 100_000_000 + _eight_digits(fraction)
                values[u64(to + column)] = scaled * _SIGNS[u64(negative)]
                continue
        value = _parse_number(text, start, end)
        if np.isnan(value):
            return False
        values[u64(to + column)] = value
    return True


@compiled
def _parse_number(text: Array, at: int, end: int) -> float:
    """Any decimal spelling. NaN unless it is sure to round to the same float32 as `float`."""
    while is_blank(byte_at(text, at)):
        at += 1
    if end - at > 64:
        return np.nan
    sign, at = _parse_sign(text, at)
    start = at
    value = 0.0
    while _is_digit(byte_at(text, at)):
        value = value * 10 + (byte_at(text, at) - ZERO)
        at += 1
    if byte_at(text, at) == POINT:
        at += 1
        start += 1
        scale, places = 1.0, 8
        while places == 8:
            word = word_at(text, at) ^ ZEROS
            places = trailing_zeros(_non_digits(word)) >> 3
            scale *= 1e-8
            value += _eight_digits(word & FIRST_BYTES[u64(places)]) * scale
            at += places
    if at == start:
        return np.nan
    if at < end:
        value *= _parse_exponent(text, at, end)
    # The sum is off by under 100 in a double's last place, so only near-ties can round wrongly.
    near_tie = (np.float64(value).view(np.int64) + 256 - (1 << 28)) & ((1 << 29) - 1) < 512
    if near_tie or not (1.2e-38 < value < 3.4e38 or value == 0):
        return np.nan
    return value * sign


@compiled
def _parse_exponent(text: Array, at: int, end: int) -> float:
    if byte_at(text, at) | 0x20 != ord("e"):
        return np.nan
    sign, at = _parse_sign(text, at + 1)
    if not 0 < end - at <= 3:
        return np.nan
    exponent = 0
    for place in range(at, end):
        if not _is_digit(byte_at(text, place)):
            return np.nan
        exponent = exponent * 10 + byte_at(text, place) - ZERO
    return float(POWERS[ONE + sign * exponent]) if exponent <= ONE else np.nan


@compiled
def _parse_sign(text: Array, at: int) -> tuple[int, int]:
    byte = byte_at(text, at)
    return 1 - 2 * (byte == MINUS), at + ((byte == MINUS) | (byte == PLUS))


@compiled
def _is_digit(byte: int) -> bool:
    return bool(u64(byte - ZERO) <= u64(9))


@compiled
def _non_digits(word: Word) -> Word:
    """Zero if every byte is 0 to 9. Else its lowest bit lies in the first byte that is not."""
    return (word + u64(0x7676767676767676) | word) & u64(0x8080808080808080)


@compiled
def _eight_digits(word: Word) -> int:
    """Join bytes of 0 to 9 into pairs, then fours, then one number."""
    word = (word * u64(10 << 8 | 1) >> u64(8)) & u64(0x00FF00FF00FF00FF)
    word = (word * u64(100 << 16 | 1) >> u64(16)) & u64(0x0000FFFF0000FFFF)
    return int(np.int64(word * u64(10_000 << 32 | 1) >> u64(32)))
