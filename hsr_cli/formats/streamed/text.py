"""What the text formats share: one row a line, a key and then decimal values."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError, OutputError, quoted
from hsr_cli.formats.embedding import Chunk, Shape, room_for
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed import text_rows
from hsr_cli.formats.streamed.lines import LineEmbedding, line_too_long, print_rows
from hsr_cli.formats.writer import Target
from hsr_cli.rows.block import Block, Indices, Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.runtime.limits import MAX_KEY_BYTES

_WORDS_FIRST = "in a table, the words must come first and only numbers may follow them"
_WORD_LAST = re.compile(rb"([-+]?\d[-+.e\d]*[ \t,;|]+){2,}[^ \t,;|]+")
_OTHER_ROWS = {
    rb"^[^ \t]*([,;][^ \t,;]+){8}": _WORDS_FIRST,
    rb"[ \t,](array\(|tensor\(|\")?\[ *[-+]?\d[-+.\de]*,? +[-+]?\d": (
        "its values stand in brackets, as Python prints an array; save the array with np.save, "
        "and its words in a file for --keys"
    ),
    rb"[ \t]\d+:[-+]?[\d.]+(e[-+]?\d+)?$": (
        "these are sparse vectors, as index:value; hsr takes dense ones"
    ),
}


def value_counts(sample: Sample) -> Counter[int]:
    """Of the first lines. The commonest is the width, since "route 66" seems to have one more."""
    name, lines = sample.name, sample.lines
    if not lines and not sample.is_whole:
        raise line_too_long(name, sample.first_line)
    for pattern, cause in _OTHER_ROWS.items():
        if (
            lines
            and not text_rows.count_values(lines[0]) > 8
            and re.search(pattern, lines[0][:MAX_KEY_BYTES])
        ):
            raise InputError(f"{name}: {cause}.")
    counts = Counter(filter(None, map(text_rows.count_values, lines)))
    if lines and not counts and _WORD_LAST.fullmatch(lines[-1]):
        raise InputError(f"{name}: {_WORDS_FIRST}.")
    return counts


@dataclass
class TextChunk(Chunk):
    source: "TextEmbedding"
    first_row: int
    starts_of_rows: Keys
    line_numbers: Indices

    def decode(self, rows: Indices | None = None) -> Block:
        dims, lines, numbers = self.source.shape.dims, self.starts_of_rows, self.line_numbers
        if rows is not None:
            lines, numbers = lines.take(rows), numbers[rows]
        values = room_for(rows, len(lines), dims)
        keys = Keys(lines.data, lines.starts, np.empty(len(lines), np.int64))
        doubts = np.empty(len(lines), np.uint8)
        fields = scratch("fields", np.int32, len(lines.data))
        spans = lines.data, lines.starts, lines.ends
        kernels.run("parsing.parse_rows", *spans, dims, fields, keys.ends, values, doubts)
        if tabbed := self.source.tab_after_keys:
            doubts[(doubts == 0) & (keys.data[keys.ends] != ord("\t"))] = 1
        elif len(rows := (doubts == 1).nonzero()[0]):
            is_whole = 2 * np.count_nonzero(values[rows] == np.rint(values[rows]), axis=1) > dims
            doubts[rows] = is_whole | text_rows.may_hold_values(keys.take(rows).to_list(), dims)
        for row in doubts.nonzero()[0].tolist():
            line = lines[row]
            try:
                if tabbed and (tab := line.find(b"\t")) > len(keys[row]):
                    # Part of the key was taken for a value, so this finds the row short.
                    text_rows.parse_values(line[tab:], dims)
                if doubts[row] == text_rows.UNREAD:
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


class TextEmbedding(LineEmbedding):
    def __init__(self, sample: Sample, shape: Shape) -> None:
        super().__init__(sample, shape, sample.body_start, sample.first_line)
        tabbed = sum(bool(re.match(rb"[^ \t]+\t", line)) for line in sample.lines)
        self.tab_after_keys = 2 * tabbed > len(sample.lines)

    def _chunk(self, first_row: int, lines: Keys, numbers: Indices) -> Chunk:
        return TextChunk(self, first_row, lines, numbers)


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
        if spaced := keys.rows_holding(b" \t\n"):
            ends_in_blank = (keys.data[keys.ends - 1] == ord(" ")).nonzero()[0].tolist()
            digits = np.intersect1d(spaced, keys.rows_holding(b"0123456789")).astype(np.int64)
            numeric = digits[text_rows.may_hold_values(keys.take(digits).to_list(), dims)].tolist()
            for row in sorted({*ends_in_blank, *numeric, *keys.rows_holding(b"\t\n")}):
                after_keys[row] = self._separator_after(keys[row], dims)
        return print_rows(block, after_keys, self.separator, self.digits)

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
