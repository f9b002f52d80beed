"""CSV and its kin, as pandas, R and spreadsheets save it: column names, then a key and values.

The csv module reads and writes all that has quotes. Bare numbers go to the kernels.
"""

import csv
import io
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError, counted
from hsr_cli.formats.chunk import Chunk
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.sample import ROWS_SAMPLED, Sample
from hsr_cli.formats.streamed import text_rows
from hsr_cli.formats.streamed.cutting import streamed_embedding
from hsr_cli.formats.streamed.dialects import Dialect, as_number, dialect_of
from hsr_cli.formats.streamed.lines import LineChunk, LinePass, LineWriter, print_rows
from hsr_cli.formats.streamed.totals import Totals
from hsr_cli.formats.writer import Target
from hsr_cli.io.compression import suffix_of
from hsr_cli.rows.keys import Keys, key_bytes, key_text
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors

# What a spreadsheet would run, and what would look like that with its apostrophe in front.
_FORMULA = re.compile(rb"'*(\s*[-+=@]|[\t\r])")
_FORMULA_STARTS = np.frombuffer(b"'-+=@ \t\r\n\v\f", np.uint8)
_QUOTE = ord('"')


def sniff(sample: Sample) -> bool:
    return sample.header is None and sample.is_text and dialect_of(sample) is not None


def read(sample: Sample) -> Embedding:
    dialect = dialect_of(sample)
    assert dialect
    return streamed_embedding(
        sample,
        dialect.dims,
        partial(_TablePass, sample, dialect),
        is_text=True,
        new_check=partial(Totals, sample.name, dialect.dims),
        own_writer=partial(_Writer, like=dialect),
    )


class _TablePass(LinePass):
    def __init__(self, sample: Sample, dialect: Dialect, source: Embedding) -> None:
        above = sum(len(line) + 1 for line in sample.whole_lines[: dialect.lines_above])
        super().__init__(sample, source, sample.body_start + above, dialect.lines_above + 1)
        self.dialect = dialect
        self.filler = ord(dialect.separator)
        rows = sample.whole_lines[dialect.lines_above :][:ROWS_SAMPLED]
        self.quotes_only_at_need = not any(_has_needless_quotes(row, dialect) for row in rows)

    def chunk(self, lines: Keys, numbers: Indices) -> Chunk:
        return _Rows(self, lines, numbers)

    def records(self, lines: Keys, numbers: Indices) -> tuple[Keys, Indices, int | None]:
        """A quoted key may go on over several lines."""
        is_whole = np.ones(len(lines), np.bool_)
        ends = lines.ends.copy()
        unfinished = None
        for row in (lines.data[lines.starts] == _QUOTE).nonzero()[0].tolist():
            if not is_whole[row] or not self.dialect.leaves_quote_open(lines[row]):
                continue
            closing = (n for n in range(row + 1, len(lines)) if lines[n].count(b'"') % 2)
            if (last := next(closing, None)) is None:
                is_whole[row:] = False
                unfinished = row
                break
            ends[row] = ends[last]
            is_whole[row + 1 : last + 1] = False
        rows = Keys(lines.data, lines.starts[is_whole], ends[is_whole])
        return rows, numbers[is_whole], unfinished


def _has_needless_quotes(row: bytes, dialect: Dialect) -> bool:
    """Around a key that is no formula, as R and others write every key."""
    separator = re.escape(dialect.separator.encode())
    return bool(re.match(rb'"\w[^"\r%s]*"%s' % (separator, separator), row))


class _Rows(LineChunk):
    def __init__(self, reading: _TablePass, lines: Keys, numbers: Indices) -> None:
        super().__init__(reading, lines, numbers)
        self._dialect = reading.dialect
        self._may_be_ours = reading.quotes_only_at_need
        self._keys: Keys | None = None

    @property
    def starts_of_rows(self) -> Keys:
        """No blank follows a key here, and it may be in quotes."""
        if self._keys is None:
            self._keys = self.parse_lines(self.spans, self.numbers, np.empty((0, 0), np.float32))
        return self._keys

    def parse_lines(self, lines: Keys, numbers: Indices, values: Vectors) -> Keys:
        """Given empty `values`, it finds only the keys."""
        dialect = self._dialect
        keys = Keys(lines.data, lines.starts, np.empty(len(lines), np.int64))
        doubts = np.empty(len(lines), np.uint8)
        fields = scratch("fields", np.int32, len(lines.data))
        spans = lines.data, lines.starts, lines.ends
        shape = dialect.dims, ord(dialect.separator)
        kernels.run("parsing.parse_cells", *spans, *shape, fields, keys.ends, values, doubts)
        first = lines.data[lines.starts]
        is_odd = (doubts > 0) | (first == _QUOTE) | dialect.numbers_rows
        found = {}
        for row in is_odd.nonzero()[0].tolist():
            try:
                key = None if doubts[row] == text_rows.UNREAD else _key_alone(dialect, keys[row])
                if key is None:
                    key, vector = _whole_row(dialect, lines[row])
                    values[row : row + 1] = vector if len(values) else 0
            except text_rows.BadRow as fault:
                raise InputError(f"{self.name}: {fault.about(numbers[row])}") from None
            is_escaped = self._may_be_ours and lines[row][:2] == b"\"'" and _is_formula(key)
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


class _Writer(LineWriter):
    holds_blanks = True

    def __init__(self, target: Target, like: Dialect | None = None) -> None:
        """The name .csv promises commas and column names, whatever the input had."""
        super().__init__(target)
        suffix = suffix_of(target.name)
        self._separator = {".csv": ",", ".tsv": "\t"}.get(suffix, like.separator if like else ",")
        if like and like.names:
            self._names = like.names[: target.dims + 1]
        elif like and suffix != ".csv":
            self._names = []
        else:
            self._names = ["", *map(str, range(target.dims))]

    def header(self, rows: int) -> bytes:
        cells = [self._cell(key_bytes(name)) for name in self._names]
        return self._separator.encode().join(cells) + b"\n" if cells else b""

    def _cell(self, key: bytes) -> bytes:
        if not key:
            return key
        text = io.StringIO()
        if _is_formula(key):  # The quotation marks tell this apostrophe from a key's own.
            csv.writer(text, quoting=csv.QUOTE_ALL).writerow(["'" + key_text(key)])
        else:
            csv.writer(text, delimiter=self._separator).writerow([key_text(key)])
        return key_bytes(text.getvalue().removesuffix("\r\n"))

    def encode(self, rows: Outgoing) -> memoryview:
        separator = ord(self._separator)
        after_keys = np.full(len(rows.keys), separator, np.uint8)
        return print_rows(rows, after_keys, separator, self.target.digits)

    def prepare(self, rows: Outgoing) -> Any:
        keys = rows.keys
        may_be_formulas = np.isin(keys.data[keys.starts], _FORMULA_STARTS).nonzero()[0].tolist()
        formulas = [row for row in may_be_formulas if _is_formula(keys[row])]
        odd = {*formulas, *keys.rows_holding(f'{self._separator}"\r\n'.encode())}
        cells = keys.replacing({row: self._cell(keys[row]) for row in odd})
        return super().prepare(replace(rows, keys=cells)), len(formulas)

    def add(self, gathered: Any) -> None:
        text, formulas = gathered
        super().add(text)
        self.formula_keys += formulas


def _is_formula(key: bytes) -> bool:
    return bool(_FORMULA.match(key))


FORMAT = FileFormat(
    name="csv", title="CSV", suffixes=(".csv",), sniff=sniff, read=read, writer=_Writer
)
