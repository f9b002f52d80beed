"""Piped text, kept for later passes as decoded rows: about half the size, and parsed only once."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hsr_cli import kernels
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.formats.embedding import Embedding, Pass
from hsr_cli.io.recording import Recording
from hsr_cli.io.stream import no_room_for_copy
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors, bytes_of


class Replay(Collector):
    """It records the first whole pass, and gives the same chunks in each later one."""

    def __init__(self, source: Embedding) -> None:
        self._name = source.name
        self._recording = Recording()
        self._sizes: list[tuple[int, int]] = []  # of each chunk: its rows, and its keys' bytes

    def gather(self, chunk: Chunk) -> tuple[Vectors, Indices, memoryview]:
        keys = chunk.block.keys
        return chunk.block.values, keys.ends - keys.starts, keys.lines()

    def add(self, gathered: tuple[Vectors, Indices, memoryview]) -> None:
        values, lengths, lines = gathered
        self._sizes.append((len(lengths), len(lines)))
        try:
            for part in bytes_of(values), bytes_of(lengths), lines:
                self._recording.add(part)
        except OSError as error:
            raise no_room_for_copy(self._name, error) from error

    def start_pass(self, source: Embedding, *, keeps_input: bool) -> Pass:
        self._recording.rewind()
        play = partial(self._recording.play, is_last_time=not keeps_input)
        return _Replayed(source, play, iter(self._sizes))

    def close(self) -> None:
        self._recording.close()


class _Replayed(Pass):
    def __init__(
        self,
        source: Embedding,
        play: Callable[[memoryview], None],
        sizes: Iterator[tuple[int, int]],
    ) -> None:
        super().__init__(source)
        self._play = play
        self._sizes = sizes

    def take(self, prefetched: None, most_rows: int) -> Chunk | None:
        rows, size_of_keys = next(self._sizes, (0, 0))
        if not rows:
            return None
        values = scratch("values", np.float32, rows, self.dims)
        lengths = np.empty(rows, np.int64)
        lines = np.zeros(size_of_keys + kernels.SLACK, np.uint8)
        for part in values, lengths, lines[:size_of_keys]:
            self._play(bytes_of(part))
        ends = (lengths + 1).cumsum() - 1
        return _Decoded(self.name, self.rows, Block(Keys(lines, ends - lengths, ends), values))


class _Decoded(Chunk):
    parses_only_finite = True

    def __init__(self, name: str, first_row: int, whole: Block) -> None:
        super().__init__(name, first_row, whole.keys)
        self._whole = whole

    def parse(self, rows: Indices | None) -> Block:
        return self._whole if rows is None else self._whole.take(rows)
