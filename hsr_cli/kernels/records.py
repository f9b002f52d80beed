"""The records of word2vec's and fastText's binary formats."""

from hsr_cli.kernels.primitives import (
    NEWLINE,
    SPACE,
    Array,
    byte_at,
    compiled,
    copy_bytes,
    find,
    i64,
    least,
    u64,
    word_at,
)


@compiled
def split_records(
    data: Array, size: int, dims: int, newlines: int, starts: Array, ends: Array, taken: Array
) -> int:
    """Find the keys of the whole records, as many as `starts` holds, and count them.

    `taken` gets the bytes consumed, and 1 if the next record is out of step.
    """
    rows = at = i64(0)
    taken[1] = 0
    while rows < len(starts):
        while at < size and byte_at(data, at) == NEWLINE:
            at += 1
        key_end = find(data, at, size, SPACE)
        end = key_end + 1 + 4 * dims
        if end + newlines > size:
            break
        if newlines:
            in_step = byte_at(data, end) == NEWLINE
        else:
            in_step = not _starts_with_rest_of_key(data, key_end + 1, dims)
        if not in_step or find(data, at, key_end, NEWLINE) < key_end:
            taken[1] = 1
            break
        starts[rows], ends[rows] = at, key_end
        rows += 1
        at = end + newlines
    taken[0] = at
    return rows


@compiled
def _starts_with_rest_of_key(data: Array, start: int, dims: int) -> bool:
    """With no newline to check, a space in a key shows as values that only fit if shifted."""
    at = start
    end = start + 4 * dims
    # Fewer values could look right by chance. The rest of a key is short beside a row.
    while dims >= 8 and at < start + least(64, 2 * dims):
        size = _letter_size(data, at)
        if size == 0:
            break
        at += size
        if byte_at(data, at - 1) == SPACE and _look_like_values(data, at, end):
            return not _look_like_values(data, start, end)
    return False


@compiled
def _letter_size(data: Array, at: int) -> int:
    """The length of the printable UTF-8 character here, or 0."""
    first = byte_at(data, at)
    if not 0xC2 <= first < 0xF5:
        return i64(SPACE <= first < 0x7F)
    size = 2 + (first >= 0xE0) + (first >= 0xF0)
    for following in range(at + 1, at + size):
        if byte_at(data, following) >> 6 != 2:
            return 0
    return i64(size)


@compiled
def _look_like_values(data: Array, start: int, end: int) -> bool:
    """Whether each float32 is zero or between about 1e-8 and 1e5 in size."""
    for at in range(start, end - 3, 4):
        bits = word_at(data, at) & u64(0x7FFFFFFF)
        if bits and not u64(0x32000000) <= bits < u64(0x48000000):
            return False
    return True


@compiled
def split_entries(data: Array, size: int, after_key: int, key_ends: Array) -> int:
    """fastText's words each end in a zero byte. Returns how many whole entries there are."""
    at = i64(0)
    for row in range(len(key_ends)):
        key_ends[row] = find(data, at, size, 0)
        at = key_ends[row] + after_key
        if at > size:
            return row
    return len(key_ends)


@compiled
def gather_values(data: Array, key_ends: Array, dims: int, values: Array) -> int:
    for row in range(len(key_ends)):
        copy_bytes(values, 4 * dims * row, data, key_ends[row] + 1, 4 * dims)
    return 0


@compiled
def join_records(
    keys: Array, starts: Array, ends: Array, values: Array, dims: int, newlines: int, data: Array
) -> int:
    at = 0
    for row in range(len(starts)):
        copy_bytes(data, at, keys, starts[row], ends[row] - starts[row])
        at += ends[row] - starts[row]
        data[at] = SPACE
        copy_bytes(data, at + 1, values, 4 * dims * row, 4 * dims)
        at += 1 + 4 * dims
        data[at] = NEWLINE
        at += newlines
    return at
