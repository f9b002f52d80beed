"""float32 to text. A row's digits are worked out in one loop without branches, which the
compiler vectorises, and laid end to end in a second."""

import math

import numpy as np

from hsr_cli.kernels.words import (
    MINUS,
    NEWLINE,
    ONE,
    PLUS,
    POINT,
    POWERS,
    ZERO,
    ZEROS,
    Array,
    Word,
    compiled,
    copy_bytes,
    leading_zeros,
    put_word,
    u64,
)


def _word(text: str) -> int:
    return int.from_bytes(text.encode(), "little")


# What stands before a value's decimals, after a byte left free for the separator, by
# 2 × whole part + sign. The last byte holds the length.
_HEADS = np.array(
    [
        _word(head) | len(head) << 56
        for head in (f"\0{sign}{whole}." for whole in range(1001) for sign in ("", "-"))
    ],
    np.uint64,
)
_SMALL = u64(_word("0.000000"))
_LOG10_2 = math.log10(2)


@compiled
def print_rows(
    keys: Array,
    starts: Array,
    ends: Array,
    key_separators: Array,
    separator: int,
    values: Array,
    dims: int,
    digits: int,
    heads: Array,
    tails: Array,
    text: Array,
) -> int:
    """Write finite rows as lines and return their length. `heads` and `tails` are working space.

    A value takes at most 17 bytes.
    """
    at = 0
    for row in range(len(starts)):
        copy_bytes(text, at, keys, starts[row], ends[row] - starts[row])
        key_end = at + ends[row] - starts[row]
        vector = values[row * dims : (row + 1) * dims]
        exponent = _exponent(_largest(vector))
        places = digits - 1 - exponent
        if digits < 9 and exponent < 3 and 1 <= places <= 8:
            at = _print_fixed(vector, places, separator, heads, tails, text, key_end)
        else:
            _round_each(vector, digits, heads, tails)
            at = _print_each(heads, tails, dims, separator, text, key_end)
        text[key_end] = key_separators[row]
        text[at] = NEWLINE
        at += 1
    return at


@compiled
def _largest(vector: Array) -> float:
    bits = np.int32(0)
    for column in range(len(vector)):
        bits = max(bits, np.int32(np.float32(vector[column]).view(np.int32) & 0x7FFFFFFF))
    return float(np.float64(np.int32(bits).view(np.float32)))


@compiled
def _exponent(size: float) -> int:
    """The power of ten of the first digit, and 0 for zero."""
    size = min(size, 1e39) if size > 0 else 1.0
    binary = np.int32((np.float64(size).view(np.int64) >> 52) - 1023)
    lower = np.int32(np.floor(binary * _LOG10_2))
    return int(lower + (size >= POWERS[u64(ONE + lower + 1)]))


@compiled
def _print_fixed(
    vector: Array, places: int, separator: int, heads: Array, tails: Array, text: Array, at: int
) -> int:
    """Every value with the same number of decimals."""
    scale, unit, padding = POWERS[ONE + places], POWERS[ONE - places], POWERS[ONE + 8 - places]
    for column in range(len(vector)):
        value = np.float64(vector[column])
        rounded = np.rint(abs(value) * scale)
        whole = np.floor((rounded + 0.5) * unit)
        heads[column] = 2 * np.int32(whole) + ((value < 0) & (rounded > 0))
        tails[column] = _spell(np.int32((rounded - whole * scale) * padding)) | ZEROS
    for column in range(len(vector)):
        head = _HEADS[u64(heads[column])]
        put_word(text, at, head | u64(separator))
        at += int(np.int64(head >> u64(56)))
        put_word(text, at, tails[column])
        at += places
    return at


@compiled
def _round_each(vector: Array, digits: int, heads: Array, tails: Array) -> None:
    """Give each value its own digits, and drop those that the float32 does not need.

    A head is exponent << 8 | first digit << 1 | sign; a tail is the next eight digits.
    """
    step, steps = POWERS[ONE + 9 - digits], POWERS[ONE - 9 + digits]
    for column in range(len(vector)):
        bits = np.float32(vector[column]).view(np.int32)
        size = abs(np.float64(vector[column]))
        exponent = _exponent(size)
        scale = POWERS[u64(ONE + 8 - exponent)]
        scaled = size * scale
        below = np.int32(max(int(bits) & 0x7FFFFFFF, 1) - 1).view(np.float32)
        leeway = (size - np.float64(below)) * scale * 0.499
        rounded = np.rint(scaled * steps) * step
        for coarser in (10.0, 100.0, 1000.0):
            shorter = np.rint(scaled * (1 / coarser)) * coarser
            rounded = shorter if abs(shorter - scaled) < leeway else rounded
        carried = rounded >= 1e9
        rounded = 1e8 if carried else rounded
        first = np.floor((rounded + 0.5) * 1e-8)
        heads[column] = (exponent + carried) * 256 + 2 * np.int32(first) + (bits < 0)
        tails[column] = _spell(np.int32(rounded - first * 1e8))


@compiled
def _print_each(heads: Array, tails: Array, dims: int, separator: int, text: Array, at: int) -> int:
    for column in range(dims):
        head, tail = np.int64(heads[column]), tails[column]
        exponent, first = int(head >> 8), (head >> 1 & 15) + ZERO
        length = 8 - (leading_zeros(tail) >> 3)
        put_word(text, at, separator | MINUS << 8)
        at += 1 + int(head & 1)
        if -4 <= exponent < 0:
            put_word(text, at, _SMALL)
            at += 1 - exponent
            put_word(text, at, first)
            put_word(text, at + 1, tail | ZEROS)
            at += 1 + length
            continue
        shift = exponent if 0 <= exponent < 8 else 0
        put_word(text, at, first)
        put_word(text, at + 1, tail | ZEROS)
        put_word(text, at + 1 + shift, POINT)
        put_word(text, at + 2 + shift, tail >> u64(8 * shift) | ZEROS)
        at += 2 + max(length, shift + 1)
        if shift != exponent:
            tens, units = divmod(abs(exponent), 10)
            sign = MINUS if exponent < 0 else PLUS
            put_word(text, at, ord("e") | sign << 8 | (tens + ZERO) << 16 | (units + ZERO) << 24)
            at += 4
    return at


@compiled
def _spell(number: Word) -> Word:
    """Split a number under 10^8 into fours, then pairs, then eight bytes of 0 to 9."""
    number = u64(np.uint32(number))
    high = number * u64(109_951_163) >> u64(40)
    fours = high | (number - high * u64(10_000)) << u64(32)
    high = (fours * u64(5243) >> u64(19)) & u64(0x0000007F0000007F)
    pairs = high | (fours - high * u64(100)) << u64(16)
    high = (pairs * u64(103) >> u64(10)) & u64(0x000F000F000F000F)
    return high | (pairs - high * u64(10)) << u64(8)
