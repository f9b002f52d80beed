"""Choose the output's format, and write blocks to it: prepared in any thread, added in order."""

import os
from typing import Any, Protocol

import numpy as np

from hsr_cli.block import Block, key_text
from hsr_cli.errors import OptionError, OutputError
from hsr_cli.formats.arrays import ArrayEmbedding
from hsr_cli.formats.binary import BinaryEncoder
from hsr_cli.formats.embedding import Embedding, Encoder
from hsr_cli.formats.text import TextEncoder
from hsr_cli.io.compression import codec_of_name
from hsr_cli.io.output import Output
from hsr_cli.options import WriteOptions

HEADED = ("word2vec", "binary")
_FORMAT_OF_SUFFIX = {".bin": "binary", ".vec": "word2vec", ".kv": "kv"}

_ARCHIVES = ".7z .br .lz .lz4 .lzma .lzo .rar .sz .tar .tbz .tbz2 .tgz .txz .z .zip .zstd .gzip"
_FOREIGN = """
    .ann .arrow .avro .ckpt .csv .db .dill .duckdb .faiss .feather .fifu .ftz .fvecs .gguf .h5 .hdf
    .hdf5 .html .ipc .joblib .json .jsonl .keras .lance .lmdb .magnitude .mat .msgpack .mtx .nc
    .ndjson .npy .npz .ods .onnx .orc .parq .parquet .pb .pdf .pickle .pkl .pq .pt .pth .rda .rdata
    .rds .safetensors .sql .sqlite .sqlite3 .tfrecord .xls .xlsx .xml .yaml .yml .zarr
"""


class Writer(Protocol):
    def start(self, rows: int) -> None:
        """`rows` is the count that is expected, for a header."""

    def prepare(self, block: Block) -> Any: ...

    def add(self, prepared: Any) -> None: ...

    def finish(self, rows: int) -> None: ...


def refuse_foreign_suffix(input_path: str, path: str, to: str | None) -> None:
    """Other programs would take the name at its word."""
    suffix = _suffix(path)
    if suffix in _ARCHIVES.split():
        raise OptionError(f"{path}: hsr writes no {suffix}. Compress with .gz, .bz2, .xz or .zst.")
    if suffix in _FOREIGN.split() and not to and suffix != _suffix(input_path):
        raise OptionError(
            f"{path}: hsr writes no {suffix} files. End the name in .txt, "
            f"{', '.join(_FORMAT_OF_SUFFIX)}, or name a format with --to."
        )


def output_format(source: Embedding, input_path: str, output_path: str, to: str | None) -> str:
    own, suffix = source.layout.format, _suffix(output_path)
    if to or suffix == _suffix(input_path):
        return to or own
    if suffix in (".txt", ".tsv"):
        return "glove" if own == "glove" else "word2vec"
    return _FORMAT_OF_SUFFIX.get(suffix, own)


def make_writer(source: Embedding, output: Output, format: str, options: WriteOptions) -> Writer:
    layout = source.layout
    if format == "kv":
        return _KeyedVectorsWriter(source, output)
    if format == "binary":
        return _StreamWriter(BinaryEncoder(output.name, layout.dims, layout.record_newline), output)
    separator = ord("\t" if _suffix(output.name) == ".tsv" else " ")
    encoder = TextEncoder(output.name, layout.dims, format != "glove", options.digits, separator)
    return _StreamWriter(encoder, output)


def _suffix(path: str) -> str:
    """The suffix before any of compression."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if codec_of_name(path) else suffix


class _StreamWriter:
    def __init__(self, encoder: Encoder, output: Output) -> None:
        self._encoder, self._output, self._codec = encoder, output, codec_of_name(output.name)
        self._header = b""

    def _packed(self, data: bytes | memoryview) -> bytes | memoryview:
        return self._codec.pack(data) if self._codec and data else data

    def start(self, rows: int) -> None:
        self._header = self._encoder.header(rows)
        self._output.write(self._packed(self._header))

    def prepare(self, block: Block) -> bytes | memoryview:
        return self._packed(self._encoder.encode(block))

    def add(self, prepared: bytes | memoryview) -> None:
        self._output.write(prepared)

    def finish(self, rows: int) -> None:
        header = self._encoder.header(rows)
        if header == self._header:
            return
        if self._output.is_stream:
            raise OutputError(
                f"{self._output.name}: the header count already sent is wrong: there are {rows} "
                "rows. Write to a file, or mend the input with hsr convert."
            )
        self._output.replace_start(len(self._packed(self._header)), bytes(self._packed(header)))


class _KeyedVectorsWriter:
    """A pickle is written in one piece, so this format holds every row in memory."""

    def __init__(self, source: Embedding, output: Output) -> None:
        self._source, self._output, self._codec = source, output, codec_of_name(output.name)
        self._keys: list[object] = []
        self._rows = 0

    def start(self, rows: int) -> None:
        """A header's count is not trusted with memory."""
        source = self._source
        known = rows if source.rows or isinstance(source, ArrayEmbedding) else 0
        self._values = np.empty((known, source.layout.dims), np.float32)

    def prepare(self, block: Block) -> Block:
        return block

    def add(self, prepared: Block) -> None:
        start, self._rows = self._rows, self._rows + len(prepared.keys)
        if self._rows > len(self._values):
            self._values.resize((self._rows, self._source.layout.dims), refcheck=False)
        self._values[start : self._rows] = prepared.values
        if not isinstance(self._source, ArrayEmbedding):
            self._keys += map(key_text, prepared.keys.to_list())

    def write(self, data: Any) -> None:
        """gensim pickles into this."""
        view, step = memoryview(data).cast("B"), 8 << 20
        for start in range(0, len(view), step):
            part = view[start : start + step]
            self._output.write(self._codec.pack(part) if self._codec else part)

    def finish(self, rows: int) -> None:
        from hsr_cli.formats import keyed_vectors

        if isinstance(source := self._source, ArrayEmbedding):
            vectors = keyed_vectors.build(source.keys[:rows], self._values, source.attributes)
        else:
            vectors = keyed_vectors.build(self._keys, self._values, {})
        keyed_vectors.write_saved(vectors, self)  # type: ignore[arg-type]
