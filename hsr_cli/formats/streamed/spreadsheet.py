"""CSV and its kin, as pandas, R and spreadsheets save it: column names, then a key and values.

The csv module reads and writes all that has quotes. Bare numbers go to the kernels.
"""

import csv
import io
import re
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError, counted, quoted
from hsr_cli.formats.embedding import Chunk, Embedding, Shape, room_for
from hsr_cli.formats.sample import ROWS_SAMPLED, Sample
from hsr_cli.formats.streamed import text_rows
from hsr_cli.formats.streamed.dialects import Dialect, as_number, dialect_of
from hsr_cli.formats.streamed.lines import LineEmbedding, print_rows
from hsr_cli.formats.streamed.totals import Totals
from hsr_cli.formats.writer import StreamWriter, Target, Writer
from hsr_cli.rows.block import Block, Indices, Keys, Vectors, key_bytes, key_text
from hsr_cli.rows.scratch import scratch
from hsr_cli.runtime.limits import MAX_KEY_BYTES

# What a spreadsheet would run, and what would look like that with its apostrophe in front.
_FORMULA = re.compile(rb"'*(\s*[-+=@]|[\t\r])")
_FORMULA_STARTS = np.frombuffer(b"'-+=@ \t\r\n\v\f", np.uint8)
_SIGNS = np.frombuffer(b"-+=@", np.uint8)
_QUOTE, _APOSTROPHE = b"\"'"
# In a row's last value: a carriage return, a decimal comma, or ten digits.
_NEVER_WRITTEN = re.compile(rb"[\r,]|\.0*[1-9]\d{9}")


def sniff(sample: Sample) -> bool:
    return sample.header is None and sample.is_text and dialect_of(sample) is not None


def read(sample: Sample) -> Embedding:
    dialect = dialect_of(sample)
    assert dialect
    return _Table(sample, dialect)


def write(target: Target, like: Dialect | None = None) -> Writer:
    """The name .csv promises commas, whatever the input had."""
    separator = {".csv": ",", ".tsv": "\t"}.get(target.suffix, like.separator if like else ",")
    names = like.names if like and like.names else ["", *map(str, range(target.shape.dims))]
    is_bare = like and not like.names and target.suffix != ".csv"
    return _Writer(target, separator, [] if is_bare else names[: target.shape.dims + 1])


class _Table(LineEmbedding):
    def __init__(self, sample: Sample, dialect: Dialect) -> None:
        above = sum(len(line) + 1 for line in sample.whole_lines[: dialect.lines_above])
        shape = Shape(None, dialect.dims)
        super().__init__(sample, shape, sample.body_start + above, dialect.lines_above + 1)
        self.dialect, self.filler = dialect, ord(dialect.separator)
        self.write_alike = partial(write, like=dialect)
        self.totals = Totals(self.name, dialect.dims)
        self._may_be_ours = _starts_as_ours(sample, dialect)
        self._escaped: bytes | None = None  # the first cell that was taken for one of ours

    def next_chunk(self, prefetched: Any) -> Chunk | None:
        chunk = super().next_chunk(prefetched)
        if chunk is None:
            self.totals.end(self._row)
        return chunk

    def _chunk(self, first_row: int, lines: Keys, numbers: Indices) -> Chunk:
        if self._may_be_ours:
            self._watch_formulas(lines, numbers)
        return _Rows(self, first_row, lines, numbers, self._may_be_ours)

    def _watch_formulas(self, lines: Keys, numbers: Indices) -> None:
        """hsr puts an apostrophe before every formula, so a table with a bare one is another's."""
        starts = lines.starts + (lines.data[lines.starts] == _QUOTE)
        first = lines.data[starts]
        if len(bare := np.isin(first, _SIGNS).nonzero()[0]):
            if self._escaped:
                raise InputError(
                    f"{self.name}: the key {quoted(self._escaped)} has an apostrophe, as hsr puts "
                    f"before a formula, but line {numbers[bare[0]]} has a formula without. To have "
                    "the keys read as they are, save the table with each in quotation marks."
                )
            self._may_be_ours = False
        elif not self._escaped:
            rows = (first == _APOSTROPHE).nonzero()[0].tolist()
            cells = (lines[row].partition(self.dialect.separator.encode())[0] for row in rows)
            self._escaped = next((cell for cell in cells if _is_formula(cell.lstrip(b'"'))), None)

    def _records(self, lines: Keys, numbers: Indices) -> tuple[Keys, Indices, int | None]:
        """A quoted key may go on over several lines."""
        is_whole, ends = np.ones(len(lines), np.bool_), lines.ends.copy()
        for row in (lines.data[lines.starts] == _QUOTE).nonzero()[0].tolist():
            if not is_whole[row] or not self.dialect.leaves_quote_open(lines[row]):
                continue
            closing = (n for n in range(row + 1, len(lines)) if lines[n].count(b'"') % 2)
            if (last := next(closing, None)) is None:
                is_whole[row:] = False
                return (
                    Keys(lines.data, lines.starts[is_whole], ends[is_whole]),
                    numbers[is_whole],
                    row,
                )
            ends[row], is_whole[row + 1 : last + 1] = ends[last], False
        return Keys(lines.data, lines.starts[is_whole], ends[is_whole]), numbers[is_whole], None


def _starts_as_ours(sample: Sample, dialect: Dialect) -> bool:
    """Only in a table that hsr could have written is an apostrophe no part of its key."""
    separator = dialect.separator.encode()
    lines = sample.whole_lines[dialect.lines_above :][:ROWS_SAMPLED]
    rows = takewhile(lambda line: not dialect.leaves_quote_open(line), lines)
    has_title = dialect.lines_above > bool(dialect.names)
    if has_title or sample.body_start or dialect.numbers_rows or sample.newline != b"\n":
        return False
    needless_quotes = re.compile(rb'"[^"\r%s]+"%s' % (re.escape(separator), re.escape(separator)))
    return not any(
        needless_quotes.match(row) or _NEVER_WRITTEN.search(row.rpartition(separator)[2])
        for row in rows
    )


@dataclass
class _Rows(Chunk):
    source: _Table
    first_row: int
    lines: Keys
    line_numbers: Indices
    may_be_ours: bool
    _keys: Keys | None = None

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def starts_of_rows(self) -> Keys:  # type: ignore[override]
        if self._keys is None:
            self._keys = self._parse(self.lines, self.line_numbers, np.empty((0, 0), np.float32))
        return self._keys

    def decode(self, rows: Indices | None = None) -> Block:
        dims, lines, numbers = self.source.shape.dims, self.lines, self.line_numbers
        if rows is not None:
            lines, numbers = lines.take(rows), numbers[rows]
        values = room_for(rows, len(lines), dims)
        block = Block(self._parse(lines, numbers, values), values)
        if rows is None:
            self.source.totals.add(self.first_row, block)
        return block

    def _parse(self, lines: Keys, numbers: Indices, values: Vectors) -> Keys:
        """Fills `values`, unless that is empty."""
        dialect = self.source.dialect
        keys = Keys(lines.data, lines.starts, np.empty(len(lines), np.int64))
        doubts, fields = (
            np.empty(len(lines), np.uint8),
            scratch("fields", np.int32, len(lines.data)),
        )
        spans, shape = (lines.data, lines.starts, lines.ends), (dialect.dims, self.source.filler)
        kernels.run("parsing.parse_cells", *spans, *shape, fields, keys.ends, values, doubts)
        first = lines.data[lines.starts]
        is_odd = (doubts > 0) | (first == _QUOTE) | (first == _APOSTROPHE) | dialect.numbers_rows
        found = {}
        for row in (is_odd | (keys.ends - keys.starts > MAX_KEY_BYTES)).nonzero()[0].tolist():
            try:
                key = None if doubts[row] == text_rows.UNREAD else _key_alone(dialect, keys[row])
                if key is None:
                    key, vector = _whole_row(dialect, lines[row])
                    values[row : row + 1] = vector if len(values) else 0
                if len(key) > MAX_KEY_BYTES:
                    raise text_rows.BadRow(f"the key on {{line}} is over {MAX_KEY_BYTES} bytes.")
            except text_rows.BadRow as fault:
                raise InputError(f"{self.source.name}: {fault.about(numbers[row])}") from None
            is_escaped = self.may_be_ours and key[:1] == b"'" and _is_formula(key)
            found[row] = key[1:] if is_escaped else key
        return keys.replacing(found)


def _key_alone(dialect: Dialect, start_of_line: bytes) -> bytes | None:
    try:  # The 0 keeps an empty key from being dropped.
        cells = dialect.cells(start_of_line + f"{dialect.separator}0".encode())
    except csv.Error:
        return None
    return key_bytes(cells[-2]) if len(cells) == 2 + dialect.numbers_rows else None


def _whole_row(dialect: Dialect, line: bytes) -> tuple[bytes, Vectors]:
    try:
        cells = dialect.cells(line)
    except csv.Error as error:
        raise text_rows.BadRow(f"{{line}} has a misplaced quotation mark ({error}).") from None
    key, *numbers = cells[dialect.numbers_rows :] or [""]
    if len(numbers) != dialect.dims:
        raise text_rows.BadRow(
            f"{{line}} has {counted(len(numbers), 'value')}, expected {dialect.dims}."
        )
    return key_bytes(key), text_rows.parse_numbers(list(map(as_number, numbers)))


class _Writer(StreamWriter):
    def __init__(self, target: Target, separator: str, names: list[str]) -> None:
        self._separator, self._digits, self._counts = separator, target.digits, target.counts
        line = separator.encode().join(self._cell(key_bytes(name)) for name in names) + b"\n"
        super().__init__(target, self._print, lambda _: line * bool(names))

    def _cell(self, key: bytes) -> bytes:
        if not key:
            return key
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator).writerow(
            [key_text(b"'" * _is_formula(key) + key)]
        )
        return key_bytes(text.getvalue().removesuffix("\r\n"))

    def _print(self, block: Block) -> memoryview:
        separator = ord(self._separator)
        return print_rows(
            block, np.full(len(block.keys), separator, np.uint8), separator, self._digits
        )

    def prepare(self, block: Block) -> Any:
        keys = block.keys
        may_be_formulas = np.isin(keys.data[keys.starts], _FORMULA_STARTS).nonzero()[0].tolist()
        formulas = [row for row in may_be_formulas if _is_formula(keys[row])]
        odd = {*formulas, *keys.rows_holding(f'{self._separator}"\r\n'.encode())}
        cells = keys.replacing({row: self._cell(keys[row]) for row in odd})
        return super().prepare(replace(block, keys=cells)), len(formulas)

    def add(self, prepared: Any) -> None:
        super().add(prepared[0])
        self._counts["escaped_keys"] += prepared[1]


def _is_formula(key: bytes) -> bool:
    return bool(_FORMULA.match(key))
