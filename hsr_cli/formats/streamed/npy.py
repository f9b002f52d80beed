"""NumPy's .npy: a header, then a matrix. Its keys lie beside it in NAME.keys.txt, one a line."""

import io
from functools import partial
from typing import Any

import numpy as np
from numpy.lib import format as npy_format

from hsr_cli.errors import InputError, OptionError, OutputError, quoted
from hsr_cli.formats.arrays import ArrayChunk, Matrix
from hsr_cli.formats.chunk import Chunk
from hsr_cli.formats.conversion import Outgoing
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.format import FileFormat
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed.cutting import StreamPass, streamed_embedding
from hsr_cli.formats.streamed.npy_keys import KeyFile, KeyReader, SharedKeys, open_key_output
from hsr_cli.formats.writer import StreamWriter, Target
from hsr_cli.formats.zero_tail import ZeroTail, refuse_zero_tail
from hsr_cli.rows.types import Bytes


def sniff(sample: Sample) -> bool:
    return sample.head.startswith(npy_format.MAGIC_PREFIX)


def read(sample: Sample) -> Embedding:
    name = sample.name
    head = io.BytesIO(sample.head)
    try:
        if npy_format.read_magic(head) == (1, 0):
            shape, by_columns, dtype = npy_format.read_array_header_1_0(head)
        else:
            shape, by_columns, dtype = npy_format.read_array_header_2_0(head)
    except Exception as error:  # numpy passes on whatever Python's tokenizer raises.
        raise InputError(f"{name}: its NumPy header is damaged ({error}).") from error
    if len(shape) != 2 or min(shape) < 0 or dtype.kind not in "fiu":
        raise InputError(f"{name}: expected a matrix of numbers, found {dtype} with shape {shape}.")
    rows, dims = shape
    keys = KeyFile(sample, rows)
    facts = {
        "dtype": "float16" if dtype.name == "float16" else "float32",
        "side_files": [keys.path],
        "stamps": [*sample.content.stamps, *keys.stamps],
    }
    if by_columns:
        return _mapped(sample, keys).embedding(**facts)
    new_pass = partial(_MatrixPass, sample, head.tell(), dtype, keys)
    streams = [sample.content.stream, *keys.streams]
    return streamed_embedding(sample, dims, new_pass, promised_rows=rows, streams=streams, **facts)


def _mapped(sample: Sample, keys: KeyFile) -> Matrix:
    """A matrix that is stored by columns, as pandas gives them, cannot be read as a stream."""
    content = sample.content
    if content.plain is None or content.path == "-":
        raise InputError(f"{sample.name}: it is stored by columns, so it must be an unpacked file.")
    try:
        values = np.load(content.path, mmap_mode="r")
    except ValueError as error:
        raise InputError(f"{sample.name}: the matrix is cut short.") from error
    refuse_zero_tail(sample.name, values)
    return Matrix(sample.name, keys.read_all(), values, sample.options.limit)


class _MatrixPass(StreamPass):
    def __init__(
        self, sample: Sample, body: int, dtype: Any, keys: KeyFile, source: Embedding
    ) -> None:
        super().__init__(sample, source, body)
        self._dtype = dtype
        self._keys = KeyReader(keys)
        self._all_rows = keys.rows
        self._tail = ZeroTail(self.name, self.dims)

    def cut(self, data: Bytes, size: int, most_rows: int) -> tuple[Chunk, int]:
        row_bytes = self.dims * self._dtype.itemsize
        rows = min(most_rows, size // row_bytes)
        if self.rows + rows > self._all_rows:
            raise self._wrong_size()
        values = data[: rows * row_bytes].view(self._dtype).reshape(rows, self.dims)
        self._tail.add(values)
        if self.rows + rows in (self._all_rows, self.source.limit):
            self._tail.check()
        return ArrayChunk(self.name, self.rows, self._keys.take(rows), values), rows * row_bytes

    def ending(self, rest: bytes) -> bytes:
        raise self._wrong_size()

    def _wrong_size(self) -> InputError:
        return InputError(
            f"{self.name}: its size does not fit the {self._all_rows} rows of its header. "
            "The download may be cut short."
        )


class _Writer(StreamWriter):
    dtypes = ("float32", "float16")
    states_rows = True
    mends_cheaply = True
    is_positional = True

    def __init__(self, target: Target) -> None:
        if target.output.is_stream:
            raise OptionError(f"{target.name}: .npy needs a file's name, for the keys beside it.")
        super().__init__(target)
        self._keys = open_key_output(target.name, target.outputs)

    def header(self, rows: int) -> bytes:
        return npy_header(rows, self.target.dims, self.target.dtype)

    def prepare(self, rows: Outgoing) -> Any:
        if with_newlines := rows.keys.rows_holding(b"\r\n"):
            raise OutputError(
                f"{self._keys.name}: a list of keys cannot hold "
                f"{quoted(rows.keys[with_newlines[0]])}. Write .csv or --to kv."
            )
        return super().prepare(rows), rows.keys.lines()

    def add(self, gathered: Any) -> None:
        values, lines = gathered
        super().add(values)
        self._keys.write(lines)

    def finish(self, rows: int) -> None:
        super().finish(rows)
        if isinstance(self._keys, SharedKeys):
            self._keys.check_end()


def npy_header(rows: int, dims: int, dtype: str) -> bytes:
    file = io.BytesIO()
    facts = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (rows, dims)}
    npy_format.write_array_header_1_0(file, facts)
    return file.getvalue()


FORMAT = FileFormat(
    name="npy",
    title="NumPy array",
    suffixes=(".npy",),
    sniff=sniff,
    read=read,
    takes_keys=True,
    writer=_Writer,
)
