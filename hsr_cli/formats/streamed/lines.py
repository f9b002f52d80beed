"""Cut a stream into lines, and print rows as lines, whatever stands between their values."""

from abc import abstractmethod

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError
from hsr_cli.formats.chunk import Chunk
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed.cutting import StreamPass
from hsr_cli.options import EXACT_DIGITS
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Bytes, Indices
from hsr_cli.runtime.limits import MAX_LINE_BYTES

_WIDEST_VALUE = 17  # bytes, with its separator
_SPARE_LINES = 1000  # for keys of several


def line_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}: line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB."
    )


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
                raise line_too_long(self.name, row_numbers[row])
            if not bytes_taken:
                raise line_too_long(self.name, self._line)
        chunk = self.chunk(rows, row_numbers)
        if count == room:
            chunk.decode()
        return chunk, bytes_taken

    def ending(self, rest: bytes) -> bytes:
        if rest[-1:] not in b" \t\r":
            self.warnings.append("no final newline: the last number may be cut short")
        return self._newline


def printed_row_bytes(sample: Outgoing, digits: int) -> float:
    after_keys = np.full(len(sample.keys), ord(" "), np.uint8)
    return len(print_rows(sample, after_keys, ord(" "), digits)) / len(sample.keys)


def print_rows(rows: Outgoing, after_keys: Bytes, separator: int, digits: int) -> memoryview:
    keys, dims = rows.keys, rows.values.shape[1]
    size = keys.size() + len(keys) * (dims * _WIDEST_VALUE + 1) + kernels.SLACK
    text = scratch("output", np.uint8, size)
    work = np.empty(dims, np.int32), np.empty(dims, np.int32), np.empty(dims)
    digits_of_rows = np.full(len(keys), digits, np.uint8)
    digits_of_rows[rows.exact_rows] = EXACT_DIGITS
    spans = keys.data, keys.starts, keys.ends
    style = after_keys, separator, rows.values, dims, digits_of_rows
    return text[: kernels.run("printing.print_rows", *spans, *style, *work, text)].data
