"""word2vec's binary format: a line "rows dimensions", then a record for each row.

A record is the key, a space and little-endian float32 values. The original tool ends each record
with a newline; gensim does not.
"""

from dataclasses import dataclass

import numpy as np

from hsr_cli import kernels
from hsr_cli.block import Block, Bytes, Indices, Keys
from hsr_cli.errors import InputError, OutputError, quoted
from hsr_cli.formats.cutting import StreamedEmbedding
from hsr_cli.formats.embedding import Chunk, first_non_finite_row
from hsr_cli.limits import MAX_KEY_BYTES
from hsr_cli.scratch import scratch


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
        dims, keys = self.source.layout.dims, self.starts_of_rows
        if rows is None:
            values = scratch("values", np.float32, len(keys), dims)
        else:
            keys, values = keys.take(rows), np.empty((len(rows), dims), np.float32)
        kernels.run("records.gather_values", keys.data, keys.ends, dims, values)
        if (bad := first_non_finite_row(values)) is not None:
            record = self.first_row + (bad if rows is None else rows[bad]) + 1
            raise InputError(
                f"{self.source.name}: non-finite value in record {record}, {quoted(keys[bad])}."
            )
        return Block(keys, values)


class BinaryEmbedding(StreamedEmbedding):
    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        dims, newlines = self.layout.dims, self.layout.record_newline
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
        if len(rest.partition(b" ")[2]) == 4 * self.layout.dims:
            return b"\n"
        raise InputError(
            f"{self.name}: file ends inside a record (number {row + 1}). "
            "The download may be cut short."
        )


@dataclass(frozen=True)
class BinaryEncoder:
    name: str
    dims: int
    record_newline: bool

    def header(self, rows: int) -> bytes:
        return b"%d %d\n" % (rows, self.dims)

    def encode(self, block: Block) -> memoryview:
        keys = block.keys
        for row in keys.spaced_rows():
            if b" " in keys[row] or b"\n" in keys[row]:
                raise OutputError(
                    f"{self.name}: the binary format cannot hold the key {quoted(keys[row])}, "
                    "which has a space or newline. Write text or --to kv."
                )
        size = keys.size() + len(keys) * (4 * self.dims + 2) + kernels.SLACK
        data = scratch("output", np.uint8, size)
        spans = keys.data, keys.starts, keys.ends
        shape = block.values, self.dims, self.record_newline
        return data[: kernels.run("records.join_records", *spans, *shape, data)].data
