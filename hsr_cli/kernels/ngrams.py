"""fastText's character n-grams: hashed to buckets, whose rows are summed."""

from hsr_cli.kernels.primitives import Array, byte_at, compiled, copy_bytes

_OPENING, _CLOSING = b"<>"


@compiled
def sum_ngrams(
    keys: Array,
    starts: Array,
    ends: Array,
    shortest: int,
    longest: int,
    buckets: Array,
    dims: int,
    word: Array,
    sums: Array,
    counts: Array,
) -> int:
    """With no `sums`, it only counts. `word` is working space, two bytes longer than any key."""
    for row in range(len(starts)):
        size = ends[row] - starts[row] + 2
        copy_bytes(word, 1, keys, starts[row], size - 2)
        word[0], word[size - 1] = _OPENING, _CLOSING
        total = sums[row * dims : (row + 1) * dims]
        for column in range(len(total)):
            total[column] = 0
        counts[row] = 0
        for start in range(size):
            state = 2166136261
            at = start
            letters = 0
            while at < size and letters < longest and not _continues(word, start):
                state = _hashed(state, byte_at(word, at))
                at += 1
                while at < size and _continues(word, at):
                    state = _hashed(state, byte_at(word, at))
                    at += 1
                letters += 1
                if letters >= shortest and not (letters == 1 and (start == 0 or at == size)):
                    counts[row] += 1
                    bucket = buckets[state % (len(buckets) // dims) * dims :]
                    for column in range(len(total)):
                        total[column] += bucket[column]
    return 0


@compiled
def _continues(word: Array, at: int) -> bool:
    return bool(byte_at(word, at) >> 6 == 2)


@compiled
def _hashed(state: int, byte: int) -> int:
    """FNV-1a, except that fastText extends the sign of a byte above 127."""
    return (state ^ (byte | 0xFFFFFF00 * (byte >> 7))) * 16777619 & 0xFFFFFFFF
