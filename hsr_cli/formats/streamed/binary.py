"""word2vec's binary format: a line "rows dimensions", then a record for each row.

A record is the key, a space and little-endian float32 values. The original tool ends each record
with a newline; gensim does not.
"""

from functools import partial

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError, OutputError, quoted
from hsr_cli.formats.chunk import Chunk, room_for
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.sample import CONTROL, ROWS_SAMPLED, Header, Sample
from hsr_cli.formats.streamed.cutting import StreamPass, streamed_embedding
from hsr_cli.formats.writer import StreamWriter, Target
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Bytes, Indices

_FEW_VALUES = 100  # More floats than this do not all look like text by chance.


def sniff(sample: Sample) -> bool:
    if (header := sample.header) is None:
        return False
    if not sample.is_text:
        return True
    return not sample.numeric_lines and _is_tiny_table(sample.body, header.rows, header.dims)


def read(sample: Sample) -> Embedding:
    assert sample.header
    body = sample.body
    dims = sample.header.dims
    record_newline = _ends_in_newline(body, 4 * dims)
    if not _records_fit(body, 4 * dims):
        for size in (8, 2):
            if _records_fit(body, size * dims):
                raise InputError(
                    f"{sample.name}: the values are {size}-byte floats, and word2vec's binary "
                    "format has 4-byte ones. Save the vectors again as float32 or as text."
                )
        if not record_newline:
            raise _out_of_step(sample.name, 1)
    return streamed_embedding(
        sample,
        dims,
        partial(_BinaryPass, sample, record_newline),
        promised_rows=sample.header.rows,
        own_writer=partial(_Writer, record_newline=record_newline),
        gensim_arguments={"binary": True},
    )


def _out_of_step(name: str, record: int) -> InputError:
    return InputError(
        f"{name}: binary records out of step (a key may contain a space) at record {record}. "
        "Use the text version of these vectors, if there is one."
    )


class _BinaryPass(StreamPass):
    def __init__(self, sample: Sample, record_newline: bool, source: Embedding) -> None:
        super().__init__(sample, source, sample.body_start)
        self._record_newline = record_newline

    def cut(self, data: Bytes, size: int, most_rows: int) -> tuple[Chunk, int]:
        dims = self.dims
        newlines = self._record_newline
        starts, ends = np.empty((2, min(most_rows, size // (4 * dims) + 1)), np.int64)
        taken = np.empty(2, np.int64)
        rows = kernels.run("records.split_records", data, size, dims, newlines, starts, ends, taken)
        bytes_taken, is_out_of_step = taken.tolist()
        if is_out_of_step:
            raise _out_of_step(self.name, self.rows + rows + 1)
        keys = Keys(data, starts[:rows], ends[:rows])
        return _Records(self.name, self.rows, keys, dims), bytes_taken

    def ending(self, rest: bytes) -> bytes:
        lacks_only_newline = len(rest.partition(b" ")[2]) == 4 * self.dims
        return b"\n" if lacks_only_newline else b""


class _Records(Chunk):
    def __init__(self, name: str, first_row: int, keys: Keys, dims: int) -> None:
        super().__init__(name, first_row, keys)
        self._dims = dims

    def parse(self, rows: Indices | None) -> Block:
        keys = self.spans if rows is None else self.spans.take(rows)
        values = room_for(rows, len(keys), self._dims)
        kernels.run("records.gather_values", keys.data, keys.ends, self._dims, values)
        return Block(keys, values)


class _Writer(StreamWriter):
    states_rows = True

    def __init__(self, target: Target, record_newline: bool = True) -> None:
        super().__init__(target)
        self._record_newline = record_newline

    def header(self, rows: int) -> bytes:
        return Header(rows, self.target.dims).line()

    def encode(self, rows: Outgoing) -> memoryview:
        return encode_records(self.target.name, rows, self._record_newline)


def encode_records(name: str, rows: Outgoing, record_newline: bool) -> memoryview:
    keys = rows.keys
    dims = rows.values.shape[1]
    if with_blanks := keys.rows_holding(b" \n"):
        raise OutputError(
            f"{name}: the binary format cannot hold the key {quoted(keys[with_blanks[0]])}, "
            "which has a space or newline. Write text or --to kv."
        )
    size = keys.size() + len(keys) * (4 * dims + 2) + kernels.SLACK
    data = scratch("output", np.uint8, size)
    spans = keys.data, keys.starts, keys.ends
    length = kernels.run("records.join_records", *spans, rows.values, dims, record_newline, data)
    return data[:length].data


def _is_tiny_table(body: bytes, rows: int, dims: int) -> bool:
    if not 0 < rows * dims < _FEW_VALUES:
        return False
    at = 0
    for _ in range(rows):
        if (space := body.find(b" ", at)) < 0:
            return False
        at = space + 1 + 4 * dims
    return at <= len(body) and body[at:] in (b"", b"\n")


def _first_records(body: bytes, value_bytes: int) -> list[tuple[bytes, bytes]]:
    """The first records' keys, each with the byte after its values."""
    records: list[tuple[bytes, bytes]] = []
    at = 0
    while len(records) < ROWS_SAMPLED and (space := body.find(b" ", at)) >= 0:
        key = body[at:space].lstrip(b"\n")
        at = space + 1 + value_bytes
        records.append((key, body[at : at + 1]))
    return records


def _ends_in_newline(body: bytes, value_bytes: int) -> bool:
    """A file with no newline between its records may still have one at its end."""
    return [after for _, after in _first_records(body, value_bytes)][:1] == [b"\n"]


def _records_fit(body: bytes, value_bytes: int) -> bool:
    """Whether most of what would be keys, after the first, are words rather than stray values."""
    keys = [key for key, _ in _first_records(body, value_bytes)][1:]
    return 2 * sum(bool(CONTROL.search(key)) or b"\n" in key for key in keys) <= len(keys)


FORMAT = FileFormat(
    name="binary",
    title="word2vec binary",
    suffixes=(".bin",),
    sniff=sniff,
    read=read,
    writer=_Writer,
)
