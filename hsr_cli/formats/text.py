"""What the text formats share: one row a line, a key and then decimal values."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from hsr_cli import kernels
from hsr_cli.block import Block, Bytes, Indices, Keys
from hsr_cli.errors import InputError, OutputError, quoted
from hsr_cli.formats import text_rows
from hsr_cli.formats.cutting import StreamedEmbedding
from hsr_cli.formats.embedding import Chunk, Shape
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.writing import Target
from hsr_cli.limits import MAX_KEY_BYTES, MAX_LINE_BYTES
from hsr_cli.options import EXACT_DIGITS
from hsr_cli.scratch import scratch

_UNREAD = 2  # the kernel's mark for a row that it leaves to Python
_WIDEST_VALUE = 17
_SEPARATED = re.compile(rb"(?:[,;|] ?\"?[-+]?[\d.]+(?:[eE][-+]?\d+)?\"?){2}[,;|]?\s*\Z")


def line_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}: line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB."
    )


def value_counts(sample: Sample) -> Counter[int]:
    """Of the first lines. The commonest is the width, since "route 66" seems to have one more."""
    name, lines = sample.name, sample.lines
    if not lines and not sample.is_whole:
        raise line_too_long(name, sample.first_line)
    if 2 * sum(bool(_SEPARATED.search(line[-120:])) for line in lines) >= len(lines) > 0:
        raise InputError(
            f"{name}: this is a comma-separated (CSV) export; put spaces or tabs between the "
            "fields, as with `tr ',;' ' '`, and remove any row of column names."
        )
    return Counter(filter(None, map(text_rows.count_values, lines)))


@dataclass
class TextChunk(Chunk):
    source: "TextEmbedding"
    first_row: int
    starts_of_rows: Keys
    line_numbers: Indices

    def decode(self, rows: Indices | None = None) -> Block:
        dims, lines, numbers = self.source.shape.dims, self.starts_of_rows, self.line_numbers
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
        if tabbed := self.source.tab_after_keys:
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
    def __init__(self, sample: Sample, shape: Shape) -> None:
        super().__init__(sample, shape, sample.body_start)
        self._first_line, self._newline = sample.first_line, sample.newline
        tabbed = sum(bool(re.match(rb"[^ \t]+\t", line)) for line in sample.lines)
        self.tab_after_keys = 2 * tabbed > len(sample.lines)

    def _rewind(self, will_reread: bool) -> None:
        super()._rewind(will_reread)
        self._line = self._first_line

    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        # Room for every row that could be whole. Shorter ones are refused when decoded.
        room = min(most_rows, size // (2 * self.shape.dims) + 1)
        starts, ends, lines = np.empty((3, room), np.int64)
        taken = np.empty(2, np.int64)
        found = starts, ends, lines, taken
        rows = kernels.run("parsing.split_lines", data, size, self._newline[0], *found)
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
        return self._newline


@dataclass(frozen=True)
class TextEncoder:
    name: str
    digits: int
    separator: int

    @classmethod
    def of(cls, target: Target) -> "TextEncoder":
        return cls(target.name, target.digits, ord("\t" if target.suffix == ".tsv" else " "))

    def encode(self, block: Block) -> memoryview:
        keys, dims = block.keys, block.values.shape[1]
        after_keys = np.full(len(keys), self.separator, np.uint8)
        for row in keys.spaced_rows():
            after_keys[row] = self._separator_after(keys[row], dims)
        size = keys.size() + len(keys) * (dims * _WIDEST_VALUE + 1) + kernels.SLACK
        text = scratch("output", np.uint8, size)
        work = np.empty(dims, np.int32), np.empty(dims, np.int32), np.empty(dims)
        spans = keys.data, keys.starts, keys.ends
        digits = np.full(len(keys), self.digits, np.uint8)
        digits[block.exact_rows] = EXACT_DIGITS
        style = after_keys, self.separator, block.values, dims, digits
        return text[: kernels.run("printing.print_rows", *spans, *style, *work, text)].data

    def _separator_after(self, key: bytes, dims: int) -> int:
        """A tab shows where a key such as "web 2.0" ends."""
        is_blank = not key.strip(b" \t")
        like_values = text_rows.values_in_key(key, dims, whole_numbers=b"\t" in key)
        unclear = not is_blank and (key[-1:] in b" \t" or like_values)
        if b"\n" in key or (unclear and b"\t" in key):
            raise OutputError(
                f"{self.name}: a text file cannot hold the key {quoted(key)}. Use --to kv."
            )
        return ord("\t") if unclear else self.separator
