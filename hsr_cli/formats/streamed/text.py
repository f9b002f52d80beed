"""What the text formats share: one row a line, a key and then decimal values."""

import re
from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError, OutputError, quoted
from hsr_cli.formats.chunk import Chunk
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed import text_rows
from hsr_cli.formats.streamed.cutting import row_too_long, streamed_embedding
from hsr_cli.formats.streamed.lines import LineChunk, LinePass, LineWriter, print_rows
from hsr_cli.io.compression import suffix_of
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors
from hsr_cli.runtime.limits import MAX_KEY_BYTES

_WORDS_FIRST = "in a table, the words must come first and only numbers may follow them"
_WORD_LAST = re.compile(rb"([-+]?\d[-+.e\d]*[ \t,;|]+){2,}[^ \t,;|]+")
_OTHER_ROWS = {
    rb"^[^ \t]*([,;][^ \t,;]+){%d}" % text_rows.MANY_VALUES: _WORDS_FIRST,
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
    lines = sample.lines
    if not lines:
        if not sample.is_whole:
            raise row_too_long(sample.name, f"line {sample.first_line}")
        return Counter()
    if text_rows.count_values(lines[0]) <= text_rows.MANY_VALUES:
        for pattern, cause in _OTHER_ROWS.items():
            if re.search(pattern, lines[0][:MAX_KEY_BYTES]):
                raise InputError(f"{sample.name}: {cause}.")
    counts = Counter(filter(None, map(text_rows.count_values, lines)))
    if not counts and _WORD_LAST.fullmatch(lines[-1]):
        raise InputError(f"{sample.name}: {_WORDS_FIRST}.")
    return counts


def text_embedding(sample: Sample, dims: int, **facts: Any) -> Embedding:
    return streamed_embedding(sample, dims, partial(_TextPass, sample), is_text=True, **facts)


class _TextPass(LinePass):
    def __init__(self, sample: Sample, source: Embedding) -> None:
        super().__init__(sample, source, sample.body_start, sample.first_line)
        tabbed = sum(bool(re.match(rb"[^ \t]+\t", line)) for line in sample.lines)
        self.has_tab_after_keys = 2 * tabbed > len(sample.lines)

    def chunk(self, lines: Keys, numbers: Indices) -> Chunk:
        return _TextChunk(self, lines, numbers)


class _TextChunk(LineChunk):
    def __init__(self, reading: _TextPass, lines: Keys, numbers: Indices) -> None:
        super().__init__(reading, lines, numbers)
        self._is_tabbed = reading.has_tab_after_keys

    def parse_lines(self, lines: Keys, numbers: Indices, values: Vectors) -> Keys:
        dims = self.dims
        keys = Keys(lines.data, lines.starts, np.empty(len(lines), np.int64))
        doubts = np.empty(len(lines), np.uint8)
        fields = scratch("fields", np.int32, len(lines.data))
        spans = lines.data, lines.starts, lines.ends
        kernels.run("parsing.parse_rows", *spans, dims, fields, keys.ends, values, doubts)
        if self._is_tabbed:
            doubts[(doubts == 0) & (keys.data[keys.ends] != ord("\t"))] = 1
        elif len(rows := (doubts == 1).nonzero()[0]):
            is_whole = 2 * np.count_nonzero(values[rows] == np.rint(values[rows]), axis=1) > dims
            doubts[rows] = is_whole | text_rows.may_hold_values(keys.take(rows).to_list(), dims)
        for row in doubts.nonzero()[0].tolist():
            line = lines[row]
            try:
                if self._is_tabbed and (tab := line.find(b"\t")) > len(keys[row]):
                    # Part of the key was taken for a value, so this finds the row short.
                    text_rows.parse_values(line[tab:], dims)
                if doubts[row] == text_rows.UNREAD:
                    values[row] = text_rows.parse_values(line, dims)
                text_rows.check_key(line, len(keys[row]), values[row])
            except text_rows.BadRow as fault:
                raise InputError(f"{self.name}: {fault.about(numbers[row])}") from None
        return keys


class TextWriter(LineWriter):
    def encode(self, rows: Outgoing) -> memoryview:
        separator = "\t" if suffix_of(self.target.name) == ".tsv" else " "
        return encode_text(self.target.name, rows, ord(separator), self.target.digits)


def encode_text(name: str, rows: Outgoing, separator: int, digits: int) -> memoryview:
    keys = rows.keys
    dims = rows.values.shape[1]
    after_keys = np.full(len(keys), separator, np.uint8)
    if spaced := keys.rows_holding(b" \t\n"):
        ends_in_blank = (keys.data[keys.ends - 1] == ord(" ")).nonzero()[0].tolist()
        with_digits = np.intersect1d(spaced, keys.rows_holding(b"0123456789")).astype(np.int64)
        may_be_numeric = text_rows.may_hold_values(keys.take(with_digits).to_list(), dims)
        numeric = with_digits[may_be_numeric].tolist()
        for row in sorted({*ends_in_blank, *numeric, *keys.rows_holding(b"\t\n")}):
            if _needs_tab(name, keys[row], dims):
                after_keys[row] = ord("\t")
    return print_rows(rows, after_keys, separator, digits)


def _needs_tab(name: str, key: bytes, dims: int) -> bool:
    """A tab shows where a key such as "web 2.0" ends."""
    is_blank = not key.strip(b" \t")
    like_values = text_rows.values_in_key(key, dims, whole_numbers=b"\t" in key)
    is_unclear = not is_blank and (key[-1:] in b" \t" or like_values)
    if b"\n" in key or (is_unclear and b"\t" in key):
        raise OutputError(f"{name}: a text file cannot hold the key {quoted(key)}. Use --to kv.")
    return is_unclear
