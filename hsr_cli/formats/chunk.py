"""The rows that one thread works on at a time, and what takes them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from hsr_cli.errors import InputError, quoted
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import first_non_finite_row
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors
from hsr_cli.runtime.limits import MAX_KEY_BYTES


def chunk_bytes(dims: int) -> int:
    """Small enough to stay in the processor's cache, with enough rows for a fast product."""
    # That is 512 rows of float32, but from 2 to 8 MB.
    return min(max(2 << 20, dims << 11), 8 << 20)


def chunk_rows(dims: int) -> int:
    """How many float32 rows fill a chunk."""
    return max(1, chunk_bytes(dims) // (4 * dims))


def room_for(rows: Indices | None, count: int, dims: int, purpose: str = "values") -> Vectors:
    """Where `Chunk.parse` puts `count` rows: in a new array, unless they are the whole chunk."""
    if rows is None:
        return scratch(purpose, np.float32, count, dims)
    return np.empty((count, dims), np.float32)


def not_finite(name: str, key: bytes, place: str = "") -> InputError:
    where = f", {place}" if place else ""
    return InputError(
        f"{name}: the vector of {quoted(key)} has a value that is non-finite or too large for "
        f"float32{where}."
    )


class Chunk(ABC):
    """Whole rows, not yet decoded. Valid until the thread that took it takes another."""

    parses_only_finite = False  # If so, `decode` is spared a second look at the values.

    def __init__(self, name: str, first_row: int, spans: Keys) -> None:
        """`spans` has one for each row."""
        self.name = name
        self.first_row = first_row
        self.spans = spans
        self._block: Block | None = None

    @abstractmethod
    def parse(self, rows: Indices | None) -> Block:
        """These rows, or all, as float32. See `room_for`."""

    def place(self, row: int) -> str:
        """Where a user finds this row of the chunk."""
        return f"in record {self.first_row + row + 1}"

    def decode(self, rows: Indices | None = None) -> Block:
        """Parse these rows, or all, and refuse what no format may hold."""
        block = self.parse(rows)
        in_chunk = range(len(self)) if rows is None else rows
        if (row := block.keys.first_longer_than(MAX_KEY_BYTES)) is not None:
            raise InputError(
                f"{self.name}: the key {self.place(in_chunk[row])} is longer than the limit of "
                f"{MAX_KEY_BYTES} bytes."
            )
        if not self.parses_only_finite and (row := first_non_finite_row(block.values)) is not None:
            raise not_finite(self.name, block.keys[row], self.place(in_chunk[row]))
        return block

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def starts_of_rows(self) -> Keys:
        """Each starts with a row's key, and may run on after a blank."""
        return self.spans

    def decode_keys(self) -> Keys:
        """This decodes and checks the stored values too."""
        return self.block.keys

    @property
    def row_numbers(self) -> Indices:
        return np.arange(self.first_row, self.first_row + len(self))

    @property
    def block(self) -> Block:
        """All its rows, which the first collector to ask decodes."""
        # Before Python 3.12, cached_property would let only one thread decode at a time.
        if self._block is None:
            self._block = self.decode()
        return self._block

    def pick(self, rows: Indices) -> Block:
        """As `decode`, without doing again what is done."""
        return self.decode(rows) if self._block is None else self._block.take(rows)


class Collector(ABC):
    """Takes every chunk of a pass."""

    bytes_per_thread = 0  # that `gather` needs, beyond a few chunks' worth

    @abstractmethod
    def gather(self, chunk: Chunk) -> Any:
        """Runs in any thread, in any order."""

    def add(self, gathered: Any) -> None:  # noqa: B027
        """Runs for one chunk at a time, in the file's order."""

    def end_pass(self) -> None:  # noqa: B027
        """Runs after the last chunk."""
