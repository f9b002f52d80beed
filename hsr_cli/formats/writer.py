"""Choose the output's format, and what every format's writer is given and must do."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from hsr_cli.errors import OptionError, OutputError
from hsr_cli.formats import FORMATS, WRITABLE, Format
from hsr_cli.formats.embedding import Embedding, Shape
from hsr_cli.io.compression import codec_of_name
from hsr_cli.io.folder import OutputFolder
from hsr_cli.io.output import Output
from hsr_cli.io.outputs import Outputs
from hsr_cli.model.transform import Linear
from hsr_cli.options import check_choice
from hsr_cli.rows.block import Block

_ARCHIVES = ".7z .br .lz .lz4 .lzma .lzo .rar .sz .tar .tbz .tbz2 .tgz .txz .z .zip .zstd .gzip"
_FOREIGN = """
    .ann .arrow .avro .ckpt .db .dill .duckdb .faiss .feather .fifu .ftz .fvecs .gguf .h5 .hdf
    .hdf5 .html .ipc .joblib .json .jsonl .keras .lance .lmdb .magnitude .mat .msgpack .mtx .nc
    .ndjson .npz .ods .onnx .orc .parq .parquet .pb .pdf .pickle .pkl .pq .pt .pth .rda .rdata
    .rds .safetensors .sql .sqlite .sqlite3 .tfrecord .xls .xlsx .xml .yaml .yml .zarr
"""


# (what it is called, rows, work on a part in any thread, what to do with each result in order)
EachPart = Callable[[str, Any, Callable[[int, Any], Any], Callable[[Any], object]], None]


@dataclass(frozen=True)
class Passage:
    """What becomes of an embedding's rows. The shape's count of them is the one expected."""

    source: Embedding
    shape: Shape
    linear: Linear | None  # for subwords; None if they stay as they are
    each_part: EachPart


@dataclass(frozen=True)
class Target(Passage):
    """A passage to a file or folder."""

    place: Output | OutputFolder
    digits: int
    outputs: Outputs  # for side files
    counts: Counter[str]  # for the summary

    notes: list[str]  # for the summary too
    record: dict[str, Any] | None  # of the method, for a format that has room for it

    @property
    def name(self) -> str:
        return self.place.name

    @property
    def output(self) -> Output:
        assert isinstance(self.place, Output)
        return self.place

    @property
    def folder(self) -> OutputFolder:
        assert isinstance(self.place, OutputFolder)
        return self.place

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)


class Writer(Protocol):
    """One may also have `read(chunk) -> Block`, to choose the values that the steps get, and
    `results`, a float32 array in which they may make each of the input's rows."""

    def prepare(self, block: Block) -> Any:
        """Runs in any thread, in any order."""

    def add(self, prepared: Any) -> None:
        """Runs for one block at a time, in order."""

    def finish(self, rows: int) -> None: ...


def suffix_of(path: str) -> str:
    """The suffix before any of compression."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if codec_of_name(path) else suffix


def formats_named(input_path: str, path: str, to: str | None) -> list[Format]:
    """Those that --to or the output's suffix asks for. None means the input's own."""
    check_choice("to", to, WRITABLE)
    suffix = suffix_of(path)
    # Other programs would take these names at their word.
    if suffix in _ARCHIVES.split():
        raise OptionError(f"{path}: hsr writes no {suffix}. Compress with .gz, .bz2, .xz or .zst.")
    named = [format for format in FORMATS.values() if suffix in format.suffixes]
    if to:
        return [FORMATS[to]]
    if suffix == suffix_of(input_path) and not os.path.isdir(input_path):
        return [format for format in named if format.insists_on_suffix]
    if suffix in _FOREIGN.split():
        ours = dict.fromkeys(suffix for format in FORMATS.values() for suffix in format.suffixes)
        raise OptionError(
            f"{path}: hsr writes no {suffix} files. End the name in {', '.join(ours)}, or name a "
            "format with --to."
        )
    return named


def output_format(source: Embedding, named: list[Format], own_suffix: str | None) -> Format:
    """`own_suffix` is the output's, unless --to overrules it."""
    if named and source.format not in named and own_suffix not in source.own_suffixes:
        return next(format for format in named if format.takes_any_table)
    if source.why_not_alike:
        raise OptionError(f"{source.name}: {source.why_not_alike}. Add --to kv, or another format.")
    return FORMATS[source.format.written_as or source.format.name]


def open_writer(format: Format, target: Target) -> Writer:
    write_alike = target.source.write_alike if format is target.source.format else None
    return (write_alike or format.module.write)(target)


class MatrixWriter:
    """For a format that is written in one piece: it gathers the rows."""

    def __init__(self, target: Target, dtype: str) -> None:
        known = (
            target.shape.rows if target.source.rows else 0
        )  # A header is not trusted with memory.
        self.values = np.empty((known or 0, target.shape.dims), dtype)
        self.results = self.values if known and dtype == "float32" else None
        self._rows = 0

    def prepare(self, block: Block) -> Block:
        return block

    def add(self, prepared: Block) -> None:
        start, self._rows = self._rows, self._rows + len(prepared.keys)
        if self._rows > len(self.values):
            if self.values is self.results:  # Other threads may be writing to it.
                self.values = self.values.copy()
            self.values.resize((self._rows, self.values.shape[1]), refcheck=False)
        self.values[start : self._rows] = prepared.values


class StreamWriter:
    """For a format that is a header and then rows, packed as the output's name says."""

    def __init__(
        self,
        target: Target,
        encode: Callable[[Block], bytes | memoryview],
        header: Callable[[Shape], bytes] = lambda _: b"",
    ) -> None:
        self._output, self._shape = target.output, target.shape
        self._encode, self._header, self._codec = encode, header, codec_of_name(target.name)
        self._output.write(self._packed(header(target.shape)))

    def _packed(self, data: bytes | memoryview) -> bytes | memoryview:
        return self._codec.pack(data) if self._codec and data else data

    def prepare(self, block: Block) -> Any:
        return self._packed(self._encode(block))

    def add(self, prepared: Any) -> None:
        self._output.write(prepared)

    def finish(self, rows: int) -> None:
        sent, right = self._header(self._shape), self._header(replace(self._shape, rows=rows))
        if sent == right:
            return
        if self._output.is_stream:
            raise OutputError(
                f"{self._output.name}: the header count already sent is wrong: there are {rows} "
                "rows. Write to a file, or mend the input with hsr convert."
            )
        self._output.replace_start(len(self._packed(sent)), bytes(self._packed(right)))
