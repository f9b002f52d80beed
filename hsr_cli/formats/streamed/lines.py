"""Cut a stream into lines, and print rows as lines, whatever stands between their values."""

from abc import abstractmethod

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError
from hsr_cli.formats.chunk import Chunk, room_for
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed.cutting import StreamPass, row_too_long
from hsr_cli.formats.writer import StreamWriter
from hsr_cli.options import EXACT_DIGITS
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Bytes, Indices, Vectors
from hsr_cli.runtime.limits import MAX_LINE_BYTES

_WIDEST_VALUE = 17  # bytes that `printing.print_rows` can take for one, with its separator
_SPARE_LINES = 1000  # for quoted keys that run over several lines, which no word comes near


class LinePass(StreamPass):
    """A row on each line."""

    filler = ord(" ")  # Like blanks, it counts for nothing at a line's end.

    def __init__(self, sample: Sample, source: Embedding, body: int, first_line: int) -> None:
        super().__init__(sample, source, body)
        self._line = first_line
        self._newline = sample.newline

    @abstractmethod
    def chunk(self, lines: Keys, numbers: Indices) -> Chunk: ...

    def records(self, lines: Keys, numbers: Indices) -> tuple[Keys, Indices, int | None]:
        """The rows among these lines, their numbers, and any line that starts an unfinished one."""
        return lines, numbers, None

    def cut(self, data: Bytes, size: int, most_rows: int) -> tuple[Chunk, int]:
        # Room for every row that could be whole. Shorter ones are refused when decoded.
        room = size // (2 * self.dims) + _SPARE_LINES
        starts, ends, lines = np.empty((3, room), np.int64)
        taken = np.empty(2, np.int64)
        found = starts, ends, lines, taken
        count = kernels.run(
            "parsing.split_lines", data, size, self._newline[0], self.filler, *found
        )
        bytes_taken, lines_taken = taken.tolist()
        spans = Keys(data, starts[:count], ends[:count])
        numbers = lines[:count] + self._line
        self._line += lines_taken

        rows, row_numbers, unfinished = self.records(spans, numbers)
        if len(rows) >= most_rows:
            rows, row_numbers = rows.take(slice(most_rows)), row_numbers[:most_rows]
        elif unfinished is not None:
            self._line = int(numbers[unfinished])
            if (self.is_at_end and bytes_taken == size) or (count == room and not unfinished):
                raise InputError(
                    f"{self.name}: line {self._line} opens a quotation that never ends."
                )
            bytes_taken = int(spans.starts[unfinished])
        if size > MAX_LINE_BYTES:
            if (row := rows.first_longer_than(MAX_LINE_BYTES)) is not None:
                raise row_too_long(self.name, f"line {row_numbers[row]}")
            if not bytes_taken:
                raise row_too_long(self.name, f"line {self._line}")
        chunk = self.chunk(rows, row_numbers)
        if count == room:
            chunk.decode()
        return chunk, bytes_taken

    def ending(self, rest: bytes) -> bytes:
        if rest[-1:] not in b" \t\r":
            self.warnings.append("no final newline: the last number may be cut short")
        return self._newline


class LineChunk(Chunk):
    parses_only_finite = True  # The kernels leave all else to `text_rows`, which refuses it.

    def __init__(self, reading: LinePass, lines: Keys, numbers: Indices) -> None:
        super().__init__(reading.name, reading.rows, lines)
        self.dims = reading.dims
        self.numbers = numbers

    @abstractmethod
    def parse_lines(self, lines: Keys, numbers: Indices, values: Vectors) -> Keys:
        """Fill `values`, and return the keys."""

    def parse(self, rows: Indices | None) -> Block:
        chosen = slice(None) if rows is None else rows
        lines = self.spans.take(chosen)
        values = room_for(rows, len(lines), self.dims)
        return Block(self.parse_lines(lines, self.numbers[chosen], values), values)

    def place(self, row: int) -> str:
        return f"on line {self.numbers[row]}"


class LineWriter(StreamWriter):
    @classmethod
    def row_bytes(cls, sample: Outgoing, dtype: str, digits: int) -> float:
        after_keys = np.full(len(sample.keys), ord(" "), np.uint8)
        return len(print_rows(sample, after_keys, ord(" "), digits)) / len(sample.keys)


def print_rows(rows: Outgoing, after_keys: Bytes, separator: int, digits: int) -> memoryview:
    keys = rows.keys
    dims = rows.values.shape[1]
    size = keys.size() + len(keys) * (dims * _WIDEST_VALUE + 1) + kernels.SLACK
    text = scratch("output", np.uint8, size)
    work = np.empty(dims, np.int32), np.empty(dims, np.int32), np.empty(dims)
    digits_of_rows = np.full(len(keys), digits, np.uint8)
    digits_of_rows[rows.exact_rows] = EXACT_DIGITS
    spans = keys.data, keys.starts, keys.ends
    style = after_keys, separator, rows.values, dims, digits_of_rows
    return text[: kernels.run("printing.print_rows", *spans, *style, *work, text)].data
