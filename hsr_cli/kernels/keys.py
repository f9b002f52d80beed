"""Loops over keys, so that a file of millions of short rows needs no Python for each."""

from hsr_cli.kernels.primitives import (
    FIRST_BYTES,
    Array,
    blanks,
    byte_at,
    compiled,
    least,
    matches,
    trailing_zeros,
    u64,
    word_at,
)


@compiled
def hash_keys(data: Array, starts: Array, ends: Array, loosely: int, hashes: Array) -> int:
    """A loose hash ignores ASCII case and all from the first blank on, so it can take a line."""
    fold = u64(0x2020202020202020) if loosely else u64(0)
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        if loosely:
            end = least(end, start + trailing_zeros(blanks(data, start)))
        state = u64(end - start + 1) * u64(0x9E3779B97F4A7C15)
        for at in range(start, end, 8):
            state ^= (word_at(data, at) | fold) & FIRST_BYTES[least(end - at, 8)]
            for _ in range(2):
                state *= u64(0xD6E8FEB86659FD93)
                state ^= state >> u64(32)
        hashes[row] = state
    return 0


@compiled
def find_holding(data: Array, starts: Array, ends: Array, wanted: Array, rows: Array) -> int:
    """List and count the keys that hold any of the wanted bytes."""
    count = 0
    for row in range(len(starts)):
        for at in range(starts[row], ends[row], 64):
            found = u64(0)
            for place in range(len(wanted)):
                found |= matches(data, at, byte_at(wanted, place))
            if found and at + trailing_zeros(found) < ends[row]:
                rows[count] = row
                count += 1
                break
    return count
