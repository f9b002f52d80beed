"""Keys as spans of one buffer, and how to find listed keys among them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli import kernels
from hsr_cli.rows.types import Bytes, Indices

# A sieve has 32 slots or more for each key, so that few keys share one, but takes 256 KB to 16 MB.
_SPARE_BITS = 5
_FEWEST_BITS = 16
_MOST_BITS = 22


def key_bytes(key: object) -> bytes:
    """Keys are bytes. As text they are UTF-8, with surrogates for bytes that are not."""
    return key if isinstance(key, bytes) else str(key).encode("utf-8", "surrogateescape")


def key_text(key: bytes) -> str:
    return key.decode("utf-8", "surrogateescape")


def hex_escaped(key: bytes, blanks: bytes) -> bytes:
    """With each of these bytes spelled out, as a newline is in \\x0a."""
    for blank in blanks:
        key = key.replace(bytes([blank]), b"\\x%02x" % blank)
    return key


@dataclass
class Keys:
    """Keys as spans of one buffer, which has the kernels' slack."""

    data: Bytes
    starts: Indices
    ends: Indices
    _loose_hashes: Indices | None = None

    @classmethod
    def of(cls, keys: Sequence[bytes]) -> "Keys":
        lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        ends = lengths.cumsum()
        data = np.frombuffer(b"".join([*keys, bytes(kernels.SLACK)]), np.uint8)
        return cls(data, ends - lengths, ends)

    @classmethod
    def of_lines(cls, lines: bytes) -> "Keys":
        """A newline ends each."""
        data = np.frombuffer(lines + bytes(kernels.SLACK), np.uint8)
        ends = (data == ord("\n")).nonzero()[0]
        return cls(data, np.append(-1, ends)[:-1] + 1, ends)

    @classmethod
    def of_objects(cls, keys: Sequence[Any]) -> "Keys":
        """Text is encoded in one piece, five times as quick, unless a key has a newline."""
        with suppress(TypeError, UnicodeEncodeError):
            if len(found := cls.of_lines(key_bytes("\n".join(keys) + "\n"))) == len(keys):
                return found
        return cls.of(list(map(key_bytes, keys)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int) -> bytes:
        return self.data[self.starts[row] : self.ends[row]].tobytes()

    def take(self, rows: Indices | slice) -> "Keys":
        return Keys(self.data, self.starts[rows], self.ends[rows])

    def replacing(self, others: Mapping[int, bytes]) -> "Keys":
        """With other keys in these rows."""
        if not others:
            return self
        added = Keys.of(list(others.values()))
        rows = list(others)
        # Only the keys are copied, since their buffer may hold whole lines.
        lines, ends = self._in_lines()
        starts = ends - (self.ends - self.starts)
        starts[rows] = len(lines) + added.starts
        ends[rows] = len(lines) + added.ends
        return Keys(np.concatenate([lines, added.data]), starts, ends)

    def lines(self) -> memoryview:
        return self._in_lines()[0].data

    def _in_lines(self) -> tuple[Bytes, Indices]:
        """With the place of each newline."""
        sizes = self.ends - self.starts + 1
        ends = sizes.cumsum() - 1
        lines = self.data[np.repeat(self.ends - ends, sizes) + np.arange(sizes.sum())]
        lines[ends] = ord("\n")
        return lines, ends

    def to_list(self) -> list[bytes]:
        data = self.data.data
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [data[start:end].tobytes() for start, end in spans]

    def size(self) -> int:
        return int((self.ends - self.starts).sum())

    def first_longer_than(self, size: int) -> int | None:
        rows = (self.ends - self.starts > size).nonzero()[0]
        return int(rows[0]) if len(rows) else None

    def hashes(self, *, loosely: bool = False) -> NDArray[np.uint64]:
        hashes = np.empty(len(self), np.uint64)
        kernels.run("keys.hash_keys", self.data, self.starts, self.ends, loosely, hashes)
        return hashes

    def loose_hashes(self) -> Indices:
        if self._loose_hashes is None:
            self._loose_hashes = self.hashes(loosely=True).view(np.int64)
        return self._loose_hashes

    def rows_holding(self, any_of: bytes) -> list[int]:
        rows = np.empty(len(self), np.int64)
        wanted = np.frombuffer(any_of, np.uint8)
        found = kernels.run("keys.find_holding", self.data, self.starts, self.ends, wanted, rows)
        return list(rows[:found].tolist())


class KeyIndex:
    """Finds a list's keys in blocks. A sieve of hashes spares most rows the exact look-up.

    A hash's low bits pick a slot of the sieve. The slot names the earliest listed key that falls
    in it, by its number from the list's end, so that 0 can mean none. Under that number, `_hashes`
    has the key's whole hash, or 0 if other hashes share the slot and any row there may match.
    """

    def __init__(self, keys: Iterable[bytes], *, ignore_case: bool = False) -> None:
        self._fold: Callable[[bytes], bytes] = bytes.lower if ignore_case else bytes
        self.keys = list(dict.fromkeys(map(bytes.lower, keys) if ignore_case else keys))
        self.places = dict(zip(self.keys, count()))
        hashes = Keys.of(self.keys).loose_hashes()
        bits = min(_MOST_BITS, max(_FEWEST_BITS, len(hashes).bit_length() + _SPARE_BITS))
        self._sieve = np.zeros(1 << bits, np.int32)
        slots = hashes & (len(self._sieve) - 1)
        self._sieve[slots[::-1]] = np.arange(1, len(hashes) + 1)  # The last to be set stays.
        self._hashes = np.append(0, hashes[::-1])
        firsts = self._sieve[slots]
        self._hashes[firsts[self._hashes[firsts] != hashes]] = 0

    def __contains__(self, key: bytes) -> bool:
        return self._fold(key) in self.places

    def candidates(self, keys: Keys, before: int | None = None) -> Indices:
        """The rows that may match, or match `before` a place. Whole lines will do for keys."""
        hashes = keys.loose_hashes()
        from_end = self._sieve[hashes & (len(self._sieve) - 1)]
        too_late = 0 if before is None else max(0, len(self.keys) - before)
        rows = (from_end > too_late).nonzero()[0]
        wanted = self._hashes[from_end[rows]]
        return rows[(wanted == hashes[rows]) | (wanted == 0)]

    def find(self, keys: Keys) -> tuple[Indices, Indices]:
        """The rows that match, and the place in the list of each."""
        if not len(rows := self.candidates(keys)):
            return rows, rows
        found = [self.places.get(self._fold(key), -1) for key in keys.take(rows).to_list()]
        places = np.array(found, np.int64)
        return rows[places >= 0], places[places >= 0]
