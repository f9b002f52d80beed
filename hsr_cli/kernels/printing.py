"""float32 to text. A row's digits are worked out in one loop without branches, which the
compiler vectorises, and laid end to end in a second."""

import numpy as np

from hsr_cli.kernels.primitives import (
    MINUS,
    NEWLINE,
    ONE,
    PLUS,
    POINT,
    POWERS,
    SMALL_E,
    ZERO,
    ZEROS,
    Array,
    Word,
    byte_at,
    compiled,
    copy_bytes,
    i64,
    leading_zeros,
    most,
    put_word,
    reinterpreted,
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
_FOURS = np.array([_word(f"{number:04}") for number in range(10_000)], np.uint32)
_SMALL = u64(_word("0.000000"))
# By a double's binary exponent: the lower of its two possible powers of ten, and where that ends.
_LOWER_EXPONENTS = np.floor((np.arange(2048) - 1023) * np.log10(2)).clip(-50, 50).astype(np.int32)
_LOWER_EXPONENTS[0] = 0
_NEXT_POWERS = POWERS[ONE + _LOWER_EXPONENTS + 1]


@compiled
def print_rows(
    keys: Array,
    starts: Array,
    ends: Array,
    key_separators: Array,
    separator: int,
    values: Array,
    dims: int,
    digits_of_rows: Array,
    heads: Array,
    tails: Array,
    scales: Array,
    text: Array,
) -> int:
    """Write finite rows as lines and return their length. A value takes at most 17 bytes.

    `heads`, `tails` and `scales` are working space, as long as a row.
    """
    at = 0
    for row in range(len(starts)):
        copy_bytes(text, at, keys, starts[row], ends[row] - starts[row])
        key_end = at + ends[row] - starts[row]
        vector = values[row * dims : (row + 1) * dims]
        digits = byte_at(digits_of_rows, row)
        exponent = _exponent(_largest(vector))
        places = digits - 1 - exponent
        if digits < 9 and exponent < 3 and 1 <= places <= 8:
            at = _print_fixed(vector, places, separator, heads, tails, text, key_end)
        else:
            _round_each(vector, digits, heads, tails, scales)
            at = _print_each(heads, tails, dims, separator, text, key_end)
        text[key_end] = key_separators[row]
        text[at] = NEWLINE
        at += 1
    return at


@compiled
def _largest(vector: Array) -> float:
    bits = np.int32(0)
    for column in range(len(vector)):
        size = np.int32(reinterpreted(vector[column], np.int32) & 0x7FFFFFFF)
        bits = size if size > bits else bits
    return np.float64(reinterpreted(bits, np.float32))


@compiled
def _exponent(size: float) -> int:
    """The power of ten of the first digit, and 0 for zero."""
    binary = reinterpreted(size, np.uint64) >> u64(52)
    return i64(_LOWER_EXPONENTS[binary] + (size >= _NEXT_POWERS[binary]))


@compiled
def _print_fixed(
    vector: Array, places: int, separator: int, heads: Array, tails: Array, text: Array, at: int
) -> int:
    """Every value with the same number of decimals."""
    scale = POWERS[ONE + places]
    unit = POWERS[ONE - places]
    padding = POWERS[ONE + 8 - places]
    for column in range(len(vector)):
        value = np.float64(vector[column])
        rounded = np.rint(abs(value) * scale)
        whole = np.floor((rounded + 0.5) * unit)
        heads[column] = 2 * np.int32(whole) + ((value < 0) & (rounded > 0))
        tails[column] = _in_fours((rounded - whole * scale) * padding)
    for column in range(len(vector)):
        head = _HEADS[u64(heads[column])]
        put_word(text, at, head | u64(separator))
        at += i64(head >> u64(56))
        put_word(text, at, _spelled(tails[column]))
        at += places
    return at


@compiled
def _round_each(vector: Array, digits: int, heads: Array, tails: Array, scales: Array) -> None:
    """Give each value its own digits, and drop those that the float32 does not need.

    A head is exponent << 8 | first digit << 1 | sign; a tail is the next eight digits.
    """
    for column in range(len(vector)):  # A look-up would keep the next loop from being vectorised.
        heads[column] = exponent = _exponent(abs(np.float64(vector[column])))
        scales[column] = POWERS[u64(ONE + 8 - exponent)]
    step = POWERS[ONE + 9 - digits]
    steps = POWERS[ONE - 9 + digits]
    for column in range(len(vector)):
        bits = reinterpreted(vector[column], np.int32)
        size = abs(np.float64(vector[column]))
        exponent = heads[column]
        scale = scales[column]
        scaled = size * scale
        below = reinterpreted(np.int32(most(bits & 0x7FFFFFFF, 1) - 1), np.float32)
        leeway = (size - np.float64(below)) * scale * 0.499
        rounded = np.rint(scaled * steps) * step
        for coarser in (10.0, 100.0, 1000.0):
            shorter = np.rint(scaled * (1 / coarser)) * coarser
            rounded = shorter if abs(shorter - scaled) < leeway else rounded
        carried = rounded >= 1e9
        rounded = 1e8 if carried else rounded
        first = np.floor((rounded + 0.5) * 1e-8)
        heads[column] = (exponent + carried) * 256 + 2 * np.int32(first) + (bits < 0)
        tails[column] = _in_fours(rounded - first * 1e8)


@compiled
def _print_each(heads: Array, tails: Array, dims: int, separator: int, text: Array, at: int) -> int:
    for column in range(dims):
        head = i64(heads[column])
        tail = _spelled(tails[column])
        exponent = i64(head >> 8)
        first = (head >> 1 & 15) + ZERO
        length = 8 - (leading_zeros(tail ^ ZEROS) >> 3)
        put_word(text, at, separator | MINUS << 8)
        at += 1 + i64(head & 1)
        if -4 <= exponent < 0:
            put_word(text, at, _SMALL)
            at += 1 - exponent
            put_word(text, at, first)
            put_word(text, at + 1, tail)
            at += 1 + length
            continue
        shift = exponent if 0 <= exponent < 8 else 0
        put_word(text, at, first)
        put_word(text, at + 1, tail)
        put_word(text, at + 1 + shift, POINT)
        put_word(text, at + 2 + shift, tail >> u64(8 * shift))
        at += 2 + most(length, shift + 1)
        if shift != exponent:
            tens, units = divmod(abs(exponent), 10)
            sign = MINUS if exponent < 0 else PLUS
            put_word(text, at, SMALL_E | sign << 8 | (tens + ZERO) << 16 | (units + ZERO) << 24)
            at += 4
    return at


@compiled
def _in_fours(number: float) -> Word:
    """Eight decimal digits as two numbers under 10,000, the first in the low 16 bits."""
    high = np.floor((number + 0.5) * 1e-4)
    return np.int32(high + (number - high * 10_000) * 65_536)


@compiled
def _spelled(fours: int) -> Word:
    return u64(_FOURS[u64(fours & 0xFFFF)]) | u64(_FOURS[u64(fours >> 16)]) << u64(32)
