"""Text embeddings: one row a line, a key and then decimal values.

GloVe and Paragram files are just that. word2vec and fastText put "rows dimensions" first.
"""

from dataclasses import dataclass

import numpy as np

from hsr_cli import kernels
from hsr_cli.block import Block, Bytes, Indices, Keys
from hsr_cli.errors import InputError, OutputError, quoted
from hsr_cli.formats import text_rows
from hsr_cli.formats.cutting import StreamedEmbedding
from hsr_cli.formats.embedding import Chunk, Layout
from hsr_cli.io.content import Content
from hsr_cli.limits import MAX_KEY_BYTES, MAX_LINE_BYTES
from hsr_cli.options import EXACT_DIGITS
from hsr_cli.scratch import scratch

_UNREAD = 2  # the kernel's mark for a row that it leaves to Python
_WIDEST_VALUE = 17


def line_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}: line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB."
    )


@dataclass(frozen=True)
class TextStyle:
    first_line: int  # of the rows
    newline: bytes
    tab_after_keys: bool


@dataclass
class TextChunk(Chunk):
    source: "TextEmbedding"
    first_row: int
    starts_of_rows: Keys
    line_numbers: Indices

    def decode(self, rows: Indices | None = None) -> Block:
        dims, lines, numbers = self.source.layout.dims, self.starts_of_rows, self.line_numbers
        if rows is None:
            values = scratch("values", np.float32, len(lines), dims)
        else:
            lines, numbers = lines.take(rows), numbers[rows]
            values = np.empty((len(rows), dims), np.float32)
        keys = Keys(lines.data, lines.starts, np.empty(len(lines), np.int64))
        doubts = np.empty(len(lines), np.uint8)
        fields = scratch("fields", np.int32, len(lines.data))
        spans = lines.data, lines.starts, lines.ends
        kernels.run("parsing.parse_rows", *spans, dims, fields, keys.ends, values, doubts)
        if tabbed := self.source.style.tab_after_keys:
            doubts[(doubts == 0) & (keys.data[keys.ends] != ord("\t"))] = 1
        for row in doubts.nonzero()[0].tolist():
            line = lines[row]
            try:
                if tabbed and (tab := line.find(b"\t")) > len(keys[row]):
                    # Part of the key was taken for a value, so this finds the row short.
                    text_rows.parse_values(line[tab:], dims)
                if doubts[row] == _UNREAD:
                    values[row] = text_rows.parse_values(line, dims)
                text_rows.check_key(line, len(keys[row]), values[row])
            except text_rows.BadRow as fault:
                raise InputError(f"{self.source.name}: {fault.about(numbers[row])}") from None
        for row in (keys.ends - keys.starts > MAX_KEY_BYTES).nonzero()[0].tolist():
            raise InputError(
                f"{self.source.name}: the key on line {numbers[row]} is longer than the limit of "
                f"{MAX_KEY_BYTES} bytes."
            )
        return Block(keys, values)


class TextEmbedding(StreamedEmbedding):
    def __init__(
        self,
        content: Content,
        layout: Layout,
        limit: int | None,
        body: int,
        style: TextStyle,
    ) -> None:
        super().__init__(content, layout, limit, body)
        self.style = style

    def _rewind(self, will_reread: bool) -> None:
        super()._rewind(will_reread)
        self._line = self.style.first_line

    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        # Room for every row that could be whole. Shorter ones are refused when decoded.
        room = min(most_rows, size // (2 * self.layout.dims) + 1)
        starts, ends, lines = np.empty((3, room), np.int64)
        taken = np.empty(2, np.int64)
        found = starts, ends, lines, taken
        rows = kernels.run("parsing.split_lines", data, size, self.style.newline[0], *found)
        spans, numbers = Keys(data, starts[:rows], ends[:rows]), lines[:rows] + self._line
        self._line += int(taken[1])
        if size > MAX_LINE_BYTES:
            for row in (spans.ends - spans.starts > MAX_LINE_BYTES).nonzero()[0]:
                raise line_too_long(self.name, numbers[row])
            if not taken[0]:
                raise line_too_long(self.name, self._line)
        chunk = TextChunk(self, first_row, spans, numbers)
        if rows == room < most_rows:
            chunk.decode()
        return chunk, int(taken[0])

    def _ending(self, rest: bytes, row: int) -> bytes:
        if rest[-1:] not in b" \t\r":
            self.warnings["newline"] = "no final newline: the last number may be cut short"
        return self.style.newline


@dataclass(frozen=True)
class TextEncoder:
    name: str
    dims: int
    has_header: bool
    digits: int
    separator: int

    def header(self, rows: int) -> bytes:
        return b"%d %d\n" % (rows, self.dims) if self.has_header else b""

    def encode(self, block: Block) -> memoryview:
        keys, dims = block.keys, self.dims
        after_keys = np.full(len(keys), self.separator, np.uint8)
        for row in keys.spaced_rows():
            after_keys[row] = self._separator_after(keys[row])
        size = keys.size() + len(keys) * (dims * _WIDEST_VALUE + 1) + kernels.SLACK
        text = scratch("output", np.uint8, size)
        work = np.empty(dims, np.int32), np.empty(dims, np.int32), np.empty(dims)
        spans = keys.data, keys.starts, keys.ends
        digits = np.full(len(keys), self.digits, np.uint8)
        if block.exact_rows is not None:
            digits[block.exact_rows] = EXACT_DIGITS
        style = after_keys, self.separator, block.values, dims, digits
        return text[: kernels.run("printing.print_rows", *spans, *style, *work, text)].data

    def _separator_after(self, key: bytes) -> int:
        """A tab shows where a key such as "web 2.0" ends."""
        is_blank = not key.strip(b" \t")
        like_values = text_rows.values_in_key(key, self.dims, whole_numbers=b"\t" in key)
        unclear = not is_blank and (key[-1:] in b" \t" or like_values)
        if b"\n" in key or (unclear and b"\t" in key):
            raise OutputError(
                f"{self.name}: a text file cannot hold the key {quoted(key)}. Use --to kv."
            )
        return ord("\t") if unclear else self.separator
