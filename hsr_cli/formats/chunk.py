"""The rows that one thread works on at a time, and what takes them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors


def chunk_bytes(dims: int) -> int:
    """Small enough to stay in the processor's cache, with enough rows for a fast product."""
    return min(max(2 << 20, dims << 11), 8 << 20)


def chunk_rows(dims: int) -> int:
    """How many float32 rows fill a chunk."""
    return max(1, chunk_bytes(dims) // (4 * dims))


def room_for(rows: Indices | None, count: int, dims: int, purpose: str = "values") -> Vectors:
    """Where `Chunk.decode` puts `count` rows: in a new array, unless they are the whole chunk."""
    if rows is None:
        return scratch(purpose, np.float32, count, dims)
    return np.empty((count, dims), np.float32)


class Chunk(ABC):
    """Whole rows, not yet decoded. Valid until the thread that took it takes another."""

    def __init__(self, first_row: int, spans: Keys) -> None:
        """`spans` has one for each row."""
        self.first_row = first_row
        self.spans = spans
        self._block: Block | None = None

    @abstractmethod
    def decode(self, rows: Indices | None = None) -> Block:
        """Check and decode these rows into new arrays, or all into the thread's scratch space."""

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def starts_of_rows(self) -> Keys:
        """Each starts with a row's key, and may run on after a blank."""
        return self.spans

    @property
    def keys(self) -> Keys:
        """This checks the stored rows too."""
        return self.block.keys

    @property
    def row_numbers(self) -> Indices:
        return np.arange(self.first_row, self.first_row + len(self))

    @property
    def block(self) -> Block:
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
