"""word2vec's binary format: a line "rows dimensions", then a record for each row.

A record is the key, a space and little-endian float32 values. The original tool ends each record
with a newline; gensim does not.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError, OutputError, quoted
from hsr_cli.formats.embedding import Chunk, Embedding, Shape, room_for
from hsr_cli.formats.sample import CONTROL, ROWS_SAMPLED, Sample
from hsr_cli.formats.streamed import word2vec
from hsr_cli.formats.streamed.cutting import StreamedEmbedding
from hsr_cli.formats.writer import StreamWriter, Target, Writer
from hsr_cli.rows.block import Block, Bytes, Indices, Keys
from hsr_cli.rows.geometry import first_non_finite_row
from hsr_cli.rows.scratch import scratch
from hsr_cli.runtime.limits import MAX_KEY_BYTES


def sniff(sample: Sample) -> bool:
    if (header := sample.header) is None:
        return False
    # A few values can be printable by chance.
    is_tiny_table = not sample.numeric_lines and _is_all_records(
        sample.body, header.rows, header.dims
    )
    return is_tiny_table or not sample.is_text


def read(sample: Sample) -> Embedding:
    assert sample.header
    name, body, dims = sample.name, sample.body, sample.header.dims
    record_newline = _ends_in_newline(body, 4 * dims)
    if not _records_fit(body, 4 * dims):
        for size in (8, 2):
            if _records_fit(body, size * dims):
                raise InputError(
                    f"{name}: the values are {size}-byte floats, and word2vec's binary format has "
                    "4-byte ones. Save the vectors again as float32 or as text."
                )
        if not record_newline:
            raise out_of_step(name, 1)
    return BinaryEmbedding(sample, Shape(sample.header.rows, dims), record_newline)


def write(target: Target, record_newline: bool = True) -> Writer:
    return StreamWriter(target, BinaryEncoder(target.name, record_newline).encode, word2vec.header)


def out_of_step(name: str, record: int) -> InputError:
    return InputError(
        f"{name}: binary records out of step (a key may contain a space) at record {record}. "
        "Use the text version of these vectors, if there is one."
    )


@dataclass
class BinaryChunk(Chunk):
    source: "BinaryEmbedding"
    first_row: int
    starts_of_rows: Keys

    def decode(self, rows: Indices | None = None) -> Block:
        dims, keys = self.source.shape.dims, self.starts_of_rows
        keys = keys if rows is None else keys.take(rows)
        values = room_for(rows, len(keys), dims)
        kernels.run("records.gather_values", keys.data, keys.ends, dims, values)
        if (bad := first_non_finite_row(values)) is not None:
            record = self.first_row + (bad if rows is None else rows[bad]) + 1
            raise InputError(
                f"{self.source.name}: non-finite value in record {record}, {quoted(keys[bad])}."
            )
        return Block(keys, values)


class BinaryEmbedding(StreamedEmbedding):
    def __init__(self, sample: Sample, shape: Shape, record_newline: bool) -> None:
        super().__init__(sample, shape, sample.body_start)
        self._record_newline = record_newline
        self.write_alike = partial(write, record_newline=record_newline)
        self.gensim_arguments = {"binary": True}

    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        dims, newlines = self.shape.dims, self._record_newline
        starts, ends = np.empty((2, min(most_rows, size // (4 * dims) + 1)), np.int64)
        taken = np.empty(2, np.int64)
        rows = kernels.run("records.split_records", data, size, dims, newlines, starts, ends, taken)
        if taken[1]:
            raise out_of_step(self.name, first_row + rows + 1)
        keys = Keys(data, starts[:rows], ends[:rows])
        for row in (keys.ends - keys.starts > MAX_KEY_BYTES).nonzero()[0].tolist():
            raise self._key_too_long(first_row + row + 1)
        if rows < most_rows and size - taken[0] > MAX_KEY_BYTES + 4 * dims + 2:
            raise self._key_too_long(first_row + rows + 1)
        return BinaryChunk(self, first_row, keys), int(taken[0])

    def _key_too_long(self, record: int) -> InputError:
        return InputError(
            f"{self.name}: the key of record {record} is longer than the limit of "
            f"{MAX_KEY_BYTES} bytes."
        )

    def _ending(self, rest: bytes, row: int) -> bytes:
        if len(rest.partition(b" ")[2]) == 4 * self.shape.dims:
            return b"\n"
        raise InputError(
            f"{self.name}: file ends inside a record (number {row + 1}). "
            "The download may be cut short."
        )


@dataclass(frozen=True)
class BinaryEncoder:
    name: str
    record_newline: bool

    def encode(self, block: Block) -> memoryview:
        keys, dims = block.keys, block.values.shape[1]
        for row in keys.rows_holding(b" \n"):
            raise OutputError(
                f"{self.name}: the binary format cannot hold the key {quoted(keys[row])}, "
                "which has a space or newline. Write text or --to kv."
            )
        size = keys.size() + len(keys) * (4 * dims + 2) + kernels.SLACK
        data = scratch("output", np.uint8, size)
        spans = keys.data, keys.starts, keys.ends
        shape = block.values, dims, self.record_newline
        return data[: kernels.run("records.join_records", *spans, *shape, data)].data


def _is_all_records(body: bytes, rows: int, dims: int) -> bool:
    if not 0 < rows * dims < 100:
        return False
    at = 0
    for _ in range(rows):
        if (space := body.find(b" ", at)) < 0:
            return False
        at = space + 1 + 4 * dims
    return at <= len(body) and body[at:] in (b"", b"\n")


def _records(body: bytes, value_bytes: int) -> list[tuple[bytes, bytes]]:
    """The first records' keys, each with the byte after its values."""
    records: list[tuple[bytes, bytes]] = []
    at = 0
    while len(records) < ROWS_SAMPLED and (space := body.find(b" ", at)) >= 0:
        key, at = body[at:space].lstrip(b"\n"), space + 1 + value_bytes
        records.append((key, body[at : at + 1]))
    return records


def _ends_in_newline(body: bytes, value_bytes: int) -> bool:
    """A file with no newline between its records may still have one at its end."""
    return [after for _, after in _records(body, value_bytes)][:1] == [b"\n"]


def _records_fit(body: bytes, value_bytes: int) -> bool:
    """Whether most of what would be keys, after the first, are words rather than stray values."""
    keys = [key for key, _ in _records(body, value_bytes)][1:]
    return 2 * sum(bool(CONTROL.search(key)) or b"\n" in key for key in keys) <= len(keys)
