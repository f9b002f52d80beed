"""Where an output goes, and in which format."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from hsr_cli.errors import OptionError
from hsr_cli.formats import WRITABLE
from hsr_cli.formats.folders.files import find_folder
from hsr_cli.formats.format import FolderFormat, Format, file_formats, format_named
from hsr_cli.formats.writer import FileWriter
from hsr_cli.io.compression import suffix_of
from hsr_cli.io.folder import OutputFolder
from hsr_cli.io.output import Output
from hsr_cli.io.outputs import Outputs
from hsr_cli.lexicon.bundled import language_named
from hsr_cli.lexicon.key_lists import read_vocab
from hsr_cli.lexicon.spelling import without_word_marks
from hsr_cli.options import WriteOptions, check_choice
from hsr_cli.pipeline.reader import FileReader
from hsr_cli.pipeline.words import first_keys

_ARCHIVES = ".7z .br .lz .lz4 .lzma .lzo .rar .sz .tar .tbz .tbz2 .tgz .txz .z .zip .zstd .gzip"
_FOREIGN = """
    .ann .arrow .avro .ckpt .db .dill .duckdb .faiss .feather .fifu .ftz .fvecs .gguf .h5 .hdf
    .hdf5 .html .ipc .joblib .json .jsonl .keras .lance .lmdb .magnitude .mat .msgpack .mtx .nc
    .ndjson .npz .ods .onnx .orc .parq .parquet .pb .pdf .pickle .pkl .pq .pt .pth .rda .rdata
    .rds .safetensors .sql .sqlite .sqlite3 .tfrecord .xls .xlsx .xml .yaml .yml .zarr
"""


@dataclass(frozen=True)
class Destination:
    """An opened output, with the format that it will have."""

    place: Output | OutputFolder
    format: Format
    dtype: str
    digits: int
    language: str | None
    vocab: Mapping[int, bytes] | None  # the word of each row
    outputs: Outputs

    @property
    def writer_class(self) -> type[FileWriter]:
        """For what the format can hold. An embedding's own writer has the defaults."""
        return self.format.writer or FileWriter


@dataclass(frozen=True)
class OutputKind:
    """How an output stores its rows, wherever it goes."""

    format: Format
    dtype: str
    digits: int


class OpenedOutput:
    """Opened before the input, so that one that cannot be written is found before the work."""

    def __init__(self, outputs: Outputs, input: str, path: str, options: WriteOptions) -> None:
        self._outputs = outputs
        self._input = input
        self._path = path
        self._options = options
        self._language = language_named(options.language)
        named = _formats_named(input, path, options.to)
        is_folder = isinstance(named[0], FolderFormat) if named else find_folder(input)
        self._place = outputs.folder(path) if is_folder else outputs.file(path)
        self._vocab = listed_words(options)

    def destination(self, reader: FileReader) -> Destination:
        self._outputs.protect(reader.source.side_files)
        kind = output_kind(reader, self._input, self._path, self._options)
        return Destination(
            self._place,
            kind.format,
            kind.dtype,
            kind.digits,
            self._language,
            as_keys_of(reader, self._vocab),
            self._outputs,
        )


def listed_words(options: WriteOptions) -> Mapping[int, bytes] | None:
    return None if options.vocab is None else read_vocab(options.vocab)


def as_keys_of(reader: FileReader, vocab: Mapping[int, bytes] | None) -> Mapping[int, bytes] | None:
    return vocab and without_word_marks(vocab, partial(first_keys, reader))


def output_kind(reader: FileReader, input: str, path: str, options: WriteOptions) -> OutputKind:
    format = _format(reader, input, path, options.to)
    is_own = format is reader.format
    is_model = format.writer is None or format.keeps_all_words
    keeps_all_words = is_model and reader.source.own_writer is not None
    if is_own and keeps_all_words and (options.vocab is not None or reader.source.limit):
        tables = ", ".join(name for name in WRITABLE if name != format.name)
        raise OptionError(
            f"a {format.title} keeps all its words, so --vocab and --limit need a plain table "
            f"as the output. Add --to, with one of {tables}."
        )
    dtype = options.dtype
    if dtype and not _can_hold(format, dtype):
        able = ", ".join(name for name in WRITABLE if _can_hold(format_named(name), dtype))
        raise OptionError(f"{format.title} cannot hold --dtype {dtype}. These can: {able}.")
    dtype = dtype or (reader.source.dtype if is_own else "float32")
    return OutputKind(format, dtype, options.digits)


def _format(reader: FileReader, input: str, path: str, to: str | None) -> Format:
    source = reader.source
    named = _formats_named(input, path, to)
    suffix = None if to else suffix_of(path)
    if named and reader.format not in named and suffix not in source.own_suffixes:
        return next(format for format in named if format.writer)
    if why := source.why_not_own_format:
        raise OptionError(f"{source.name}: {why}. Add --to kv, or another format.")
    return format_named(reader.format.written_as or reader.format.name)


def _can_hold(format: Format, dtype: str) -> bool:
    return dtype in (format.writer or FileWriter).dtypes


def _formats_named(input: str, path: str, to: str | None) -> list[Format]:
    """Those that --to or the output's suffix asks for. None means the input's own."""
    check_choice("to", to, WRITABLE)
    suffix = suffix_of(path)
    # Other programs would take these names at their word.
    if suffix in _ARCHIVES.split():
        raise OptionError(f"{path}: hsr writes no {suffix}. Compress with .gz, .bz2, .xz or .zst.")
    if to:
        return [format_named(to)]
    named: list[Format] = [format for format in file_formats() if suffix in format.suffixes]
    if suffix == suffix_of(input) and not os.path.isdir(input):
        return [format for format in named if format.insists_on_suffix]
    if suffix in _FOREIGN.split():
        ours = dict.fromkeys(suffix for format in file_formats() for suffix in format.suffixes)
        raise OptionError(
            f"{path}: hsr writes no {suffix} files. End the name in {', '.join(ours)}, or name a "
            "format with --to."
        )
    return named
