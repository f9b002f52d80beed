"""Piped text, kept for later passes as decoded rows: about half the size, and parsed only once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hsr_cli import kernels
from hsr_cli.formats.embedding import Chunk
from hsr_cli.io.recording import Recording
from hsr_cli.io.stream import no_room_for_copy
from hsr_cli.rows.block import Block, Indices, Keys, bytes_of
from hsr_cli.rows.scratch import scratch


@dataclass
class _Decoded(Chunk):
    first_row: int
    whole: Block

    def __post_init__(self) -> None:
        self.starts_of_rows = self.whole.keys

    def decode(self, rows: Indices | None = None) -> Block:
        return self.whole if rows is None else self.whole.take(rows)


class Replay:
    """A collector in the first whole pass. After that, it gives the same chunks again."""

    def __init__(self, name: str, dims: int) -> None:
        self._name, self._dims, self._recording = name, dims, Recording()
        self._sizes: list[tuple[int, int]] = []  # of each chunk: its rows, and its keys' bytes
        self.close = self._recording.close

    def gather(self, chunk: Chunk) -> tuple[Any, Indices, memoryview]:
        keys = chunk.block.keys
        return chunk.block.values, keys.ends - keys.starts, keys.lines()

    def add(self, gathered: tuple[Any, Indices, memoryview]) -> None:
        values, lengths, lines = gathered
        self._sizes.append((len(lengths), len(lines)))
        try:
            for part in bytes_of(values), bytes_of(lengths), lines:
                self._recording.add(part)
        except OSError as error:
            raise no_room_for_copy(self._name, error) from error

    def rewind(self, will_reread: bool) -> None:
        self._recording.rewind()
        self._coming, self._is_last_time = iter(self._sizes), not will_reread

    def take(self, first_row: int) -> Chunk | None:
        rows, key_bytes = next(self._coming, (0, 0))
        if not rows:
            return None
        values, lengths = scratch("values", np.float32, rows, self._dims), np.empty(rows, np.int64)
        lines = np.zeros(key_bytes + kernels.SLACK, np.uint8)
        for part in values, lengths, lines[:key_bytes]:
            self._recording.play(bytes_of(part), is_last_time=self._is_last_time)
        ends = (lengths + 1).cumsum() - 1
        return _Decoded(first_row, Block(Keys(lines, ends - lengths, ends), values))
