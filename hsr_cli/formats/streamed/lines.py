"""Cut a stream into lines, and print rows as lines, whatever stands between their values."""

from abc import abstractmethod
from contextlib import closing

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError
from hsr_cli.formats.embedding import Chunk, Shape
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed.cutting import Piece, StreamedEmbedding
from hsr_cli.options import EXACT_DIGITS
from hsr_cli.pipeline.collectors.replay import Replay
from hsr_cli.rows.block import Block, Bytes, Indices, Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.runtime.limits import MAX_LINE_BYTES

_WIDEST_VALUE = 17
_SPARE_LINES = 1000  # for keys of several


def line_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}: line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB."
    )


class LineEmbedding(StreamedEmbedding):
    """A row on each line."""

    filler = ord(" ")  # Like blanks, it counts for nothing at a line's end.

    def __init__(self, sample: Sample, shape: Shape, body: int, first_line: int) -> None:
        super().__init__(sample, shape, body)
        self._first_line, self._newline = first_line, sample.newline
        self._closing = sample.closing
        self._replay: Replay | None = None

    @abstractmethod
    def _chunk(self, first_row: int, lines: Keys, numbers: Indices) -> Chunk: ...

    def _records(self, lines: Keys, numbers: Indices) -> tuple[Keys, Indices, int | None]:
        """The rows among these lines, their numbers, and any line that starts an unfinished one."""
        return lines, numbers, None

    def recorder(self) -> Replay | None:
        if self.rows or not self.is_pipe:  # With `rows` known, it is recorded already.
            return None
        self._replay = self._closing.enter_context(closing(Replay(self.name, self.shape.dims)))
        return self._replay

    def _rewind(self, will_reread: bool) -> None:
        if self._replay and self.rows:
            self._replay.rewind(will_reread)
        else:
            super()._rewind(will_reread)
            self._line = self._first_line

    def _take(self, prefetched: Piece | None, first_row: int, most_rows: int) -> Chunk | None:
        if self._replay and self.rows:
            return self._replay.take(first_row)
        return super()._take(prefetched, first_row, most_rows)

    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        # Room for every row that could be whole. Shorter ones are refused when decoded.
        room = size // (2 * self.shape.dims) + _SPARE_LINES
        starts, ends, lines = np.empty((3, room), np.int64)
        taken = np.empty(2, np.int64)
        found = starts, ends, lines, taken
        count = kernels.run(
            "parsing.split_lines", data, size, self._newline[0], self.filler, *found
        )
        spans, numbers = Keys(data, starts[:count], ends[:count]), lines[:count] + self._line
        self._line += int(taken[1])
        rows, row_numbers, unfinished = self._records(spans, numbers)
        if len(rows) >= most_rows:
            rows, row_numbers = rows.take(np.arange(most_rows)), row_numbers[:most_rows]
        elif unfinished is not None:
            self._line = int(numbers[unfinished])
            if (self._ended and taken[0] == size) or (count == room and not unfinished):
                raise InputError(
                    f"{self.name}: line {self._line} opens a quotation that never ends."
                )
            taken[0] = spans.starts[unfinished]
        if size > MAX_LINE_BYTES:
            for row in (rows.ends - rows.starts > MAX_LINE_BYTES).nonzero()[0]:
                raise line_too_long(self.name, row_numbers[row])
            if not taken[0]:
                raise line_too_long(self.name, self._line)
        chunk = self._chunk(first_row, rows, row_numbers)
        if count == room:
            chunk.decode()
        return chunk, int(taken[0])

    def _ending(self, rest: bytes, row: int) -> bytes:
        if rest[-1:] not in b" \t\r":
            self.warnings["newline"] = "no final newline: the last number may be cut short"
        return self._newline


def print_rows(block: Block, after_keys: Bytes, separator: int, digits: int) -> memoryview:
    keys, dims = block.keys, block.values.shape[1]
    size = keys.size() + len(keys) * (dims * _WIDEST_VALUE + 1) + kernels.SLACK
    text = scratch("output", np.uint8, size)
    work = np.empty(dims, np.int32), np.empty(dims, np.int32), np.empty(dims)
    digits_of_rows = np.full(len(keys), digits, np.uint8)
    digits_of_rows[block.exact_rows] = EXACT_DIGITS
    spans = keys.data, keys.starts, keys.ends
    style = after_keys, separator, block.values, dims, digits_of_rows
    return text[: kernels.run("printing.print_rows", *spans, *style, *work, text)].data
