"""NumPy's .npy: a header, then a matrix. Its keys lie beside it in NAME.keys.txt, one a line."""

import codecs
import glob
import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.lib import format as npy_format

from hsr_cli.errors import InputError, OptionError, OutputError, counted, os_errors_as, quoted
from hsr_cli.formats.arrays import ArrayEmbedding, checked_block
from hsr_cli.formats.embedding import Chunk, Embedding, Shape
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.streamed.cutting import StreamedEmbedding
from hsr_cli.formats.writer import StreamWriter, Target, Writer
from hsr_cli.formats.zero_tail import ZeroTail, refuse_zero_tail
from hsr_cli.io.compression import codec_of_name
from hsr_cli.io.content import open_content
from hsr_cli.lexicon import key_lists, sheets
from hsr_cli.rows.block import Block, Bytes, Indices, Keys, bytes_of
from hsr_cli.runtime.limits import MAX_KEY_BYTES, MAX_LIST_BYTES

TAKES_KEYS = True

_KEY_BYTES_AT_ONCE = 1 << 16
_HEAD_BYTES = 1 << 12
# .npy, pickles, Parquet and HDF5. Any other bytes may be keys.
_NOT_TEXT = re.compile(rb"\x93NUMPY|\x80[\x02-\x05]|\(lp\d\n|PAR1\x15|\x89HDF")
_COUNT = rb"-?\d[-+.,e\d]*"
_WORD_AND_COUNT = re.compile(rb"(.+?)[ \t,;]+%s\s*|\s*%s[ \t,;]+(.+)" % (_COUNT, _COUNT))


def sniff(sample: Sample) -> bool:
    return sample.head.startswith(npy_format.MAGIC_PREFIX)


def keys_path(path: str) -> str:
    """matrix.npy and matrix.npy.gz both have matrix.keys.txt."""
    stem = os.path.splitext(path)[0] if codec_of_name(path) else path
    return (stem[:-4] if stem.lower().endswith(".npy") else stem) + ".keys.txt"


def read(sample: Sample) -> Embedding:
    name, head = sample.name, io.BytesIO(sample.head)
    try:
        is_first_version = npy_format.read_magic(head) == (1, 0)
        read_header = (
            npy_format.read_array_header_1_0
            if is_first_version
            else npy_format.read_array_header_2_0
        )
        shape, by_columns, dtype = read_header(head)
    except Exception as error:  # numpy passes on whatever Python's tokenizer raises.
        raise InputError(f"{name}: its NumPy header is damaged ({error}).") from error
    if len(shape) != 2 or min(shape) < 0 or dtype.kind not in "fiu":
        raise InputError(f"{name}: expected a matrix of numbers, found {dtype} with shape {shape}.")
    keys = _KeyFile(sample, shape[0])
    stored = Shape(shape[0], shape[1], "float16" if dtype.name == "float16" else "float32")
    embedding = (
        _mapped(sample, keys) if by_columns else _Matrix(sample, stored, head.tell(), dtype, keys)
    )
    embedding.shape, embedding.side_files = stored, [keys.path]
    embedding.stamps += filter(None, [keys.stamp])
    return embedding


def write(target: Target) -> Writer:
    return _Writer(target)


class _KeyFile:
    def __init__(self, sample: Sample, rows: int) -> None:
        self.path = sample.options.keys or keys_path(sample.content.path)
        self._matrix, self._rows = sample.name, rows
        if not sample.options.keys and not os.path.exists(self.path):
            where = "" if sample.content.stream.is_pipe else f" put them in {self.path}, or"
            raise InputError(
                f"{sample.name}: this is a NumPy array with no words;{where} name a file of them "
                "with --keys, one a line."
            )
        content = open_content(self.path, None, lambda _: True, sample.closing)
        self._stream, self.stamp = content.stream, content.stamp
        head = self._stream.head(_HEAD_BYTES)
        if _NOT_TEXT.match(head):
            raise InputError(f"{self.path}: this is not text. Save the words as text, one a line.")
        is_json = key_lists.starts_like_json(head.decode("utf-8-sig", "replace"))
        is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self._held = None  # unless they can be read as a stream of lines
        if is_json or is_utf16 or (b"\r" in head and b"\n" not in head):
            self._held = self._read_whole()
        if not is_json:
            first = self._held.take(slice(200)).to_list() if self._held else head.splitlines()
            self._refuse_counts([*filter(None, first)])

    def _read_whole(self) -> Keys:
        """As for --vocab. A row number that no word has gets an empty key."""
        data = self._stream.rewind(will_reread=False).read(MAX_LIST_BYTES + 1)
        words = key_lists.vocab_of_lines(self.path, sheets.lines_of(self.path, data))
        keys = Keys.of([words.get(row, b"") for row in range(max(words) + 1)])
        self._refuse_long((keys.ends - keys.starts).max())
        return keys

    def _refuse_counts(self, lines: list[bytes]) -> None:
        """Keys such as "route 66" are few, and those such as "item 1" repeat their word."""
        matches = [*filter(None, map(_WORD_AND_COUNT.fullmatch, lines))]
        words = {match[1] or match[2] for match in matches}
        are_numbers = all(re.fullmatch(_COUNT, word) for word in words)
        if len(lines) > 4 and len(words) > 0.75 * len(lines) and not are_numbers:
            raise InputError(
                f"{self.path}: its words have counts or other numbers beside them, as in "
                f"{quoted(matches[0][0])}. Save the words alone, or if these are the keys, save "
                "them as a JSON list."
            )

    def _refuse_long(self, key_length: int) -> None:
        if key_length > MAX_KEY_BYTES:
            raise InputError(f"{self.path}: a key is longer than {MAX_KEY_BYTES} bytes.")

    def rewind(self, will_reread: bool) -> None:
        self._parts: Iterator[Keys] = iter([]) if self._held else self._read_parts(will_reread)
        self._waiting = self._held or Keys.of([])
        self._taken = 0

    def _read_parts(self, will_reread: bool) -> Iterator[Keys]:
        start = len(codecs.BOM_UTF8) * (self._stream.head(3) == codecs.BOM_UTF8)
        self._stream.rewind(will_reread=will_reread).read(start)
        rest = b""
        while data := self._stream.read(_KEY_BYTES_AT_ONCE):
            lines, newline, rest = (rest + data).replace(b"\r\n", b"\n").rpartition(b"\n")
            keys = Keys.of_lines(lines + newline)
            self._refuse_long((keys.ends - keys.starts).max(initial=len(rest)))
            yield keys
        if rest:
            yield Keys.of([rest])

    def take(self, count: int) -> Keys:
        """Blank lines may follow the last key."""
        parts, held = [self._waiting], len(self._waiting)
        while held < count and (part := next(self._parts, None)) is not None:
            parts.append(part)
            held += len(part)
        ready = Keys.of_lines(b"".join(map(Keys.lines, parts))) if parts[1:] else parts[0]
        keys, self._waiting = ready.take(slice(count)), ready.take(slice(count, None))
        found = self._taken = self._taken + len(keys)
        if found == self._rows:
            line = found
            for part in chain([self._waiting], self._parts):
                if len(filled := (part.ends > part.starts).nonzero()[0]):
                    found = line + int(filled[-1]) + 1
                line += len(part)
        if len(keys) < count or found > self._rows:
            raise InputError(
                f"{self._matrix}: {counted(self._rows, 'row')}, but {self.path} has "
                f"{counted(found, 'key')}."
            )
        return keys


def _mapped(sample: Sample, keys: _KeyFile) -> Embedding:
    """A matrix that is stored by columns, as pandas gives them, cannot be read as a stream."""
    content = sample.content
    if content.plain is None or content.path == "-":
        raise InputError(f"{sample.name}: it is stored by columns, so it must be an unpacked file.")
    try:
        values = np.load(content.path, mmap_mode="r")
    except ValueError as error:
        raise InputError(f"{sample.name}: the matrix is cut short.") from error
    refuse_zero_tail(sample.name, values)
    keys.rewind(will_reread=False)
    embedding = ArrayEmbedding(sample.name, keys.take(len(values)), values, sample.options.limit)
    embedding.stamps += filter(None, [content.stamp])
    return embedding


@dataclass
class _MatrixChunk(Chunk):
    name: str
    first_row: int
    starts_of_rows: Keys
    values: Any

    def decode(self, rows: Indices | None = None) -> Block:
        return checked_block(self.name, self.starts_of_rows, self.values, rows)


class _Matrix(StreamedEmbedding):
    def __init__(self, sample: Sample, shape: Shape, body: int, dtype: Any, keys: _KeyFile) -> None:
        super().__init__(sample, shape, body)
        self._dtype, self._keys = dtype, keys

    def _rewind(self, will_reread: bool) -> None:
        super()._rewind(will_reread)
        self._keys.rewind(will_reread)
        self._tail = ZeroTail(self.name, self.shape.dims)

    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        row_bytes = self.shape.dims * self._dtype.itemsize
        rows = min(most_rows, size // row_bytes)
        if first_row + rows > (self.shape.rows or 0):
            raise self._wrong_size()
        values = data[: rows * row_bytes].view(self._dtype).reshape(rows, self.shape.dims)
        self._tail.add(values)
        if first_row + rows == self.shape.rows:
            self._tail.check()
        keys = self._keys.take(rows)
        return _MatrixChunk(self.name, first_row, keys, values), rows * row_bytes

    def _ending(self, rest: bytes, row: int) -> bytes:
        raise self._wrong_size()

    def _wrong_size(self) -> InputError:
        return InputError(
            f"{self.name}: its size does not fit the {self.shape.rows} rows of its header. "
            "The download may be cut short."
        )


class _Writer(StreamWriter):
    def __init__(self, target: Target) -> None:
        if target.output.is_stream:
            raise OptionError(f"{target.name}: .npy needs a file's name, for the keys beside it.")
        path = keys_path(target.name)
        owner = _other_owner(target.name)
        self._keys = _SharedKeys(path, owner) if owner else target.outputs.file(path)
        super().__init__(target, lambda block: bytes_of(block.values), header)

    def prepare(self, block: Block) -> Any:
        for row in block.keys.rows_holding(b"\r\n"):
            raise OutputError(
                f"{self._keys.name}: a list of keys cannot hold {quoted(block.keys[row])}. "
                "Write .csv or --to kv."
            )
        return super().prepare(block), block.keys.lines()

    def add(self, prepared: Any) -> None:
        super().add(prepared[0])
        self._keys.write(prepared[1])

    def finish(self, rows: int) -> None:
        super().finish(rows)
        if isinstance(self._keys, _SharedKeys):
            self._keys.check_end()


def _other_owner(path: str) -> str | None:
    """Another matrix that has the same file of keys, as m.npy has beside m.npy.gz."""
    keys = keys_path(path)
    if not os.path.isfile(keys):
        return None
    for other in glob.glob(glob.escape(keys.removesuffix(".keys.txt")) + "*"):
        if keys_path(other) != keys or not os.path.isfile(other):
            continue
        if os.path.exists(path) and os.path.samefile(path, other):
            continue
        with ExitStack() as closing, suppress(InputError):
            stream = open_content(other, None, lambda _: True, closing).stream
            if stream.head(len(npy_format.MAGIC_PREFIX)) == npy_format.MAGIC_PREFIX:
                return other
    return None


class _SharedKeys:
    """In place of an output, for another matrix's keys. They stay, so ours must be the same."""

    def __init__(self, path: str, owner: str) -> None:
        self.name = path
        self._owner = owner
        self._compared = 0

    def write(self, lines: bytes) -> None:
        if self._next(len(lines)) != lines:
            raise self._differing()

    def check_end(self) -> None:
        if self._next(1):
            raise self._differing()

    def _next(self, size: int) -> bytes:
        with os_errors_as(OutputError, self.name), open(self.name, "rb") as file:
            file.seek(self._compared)
            self._compared += size
            return file.read(size)

    def _differing(self) -> OutputError:
        return OutputError(
            f"{self.name}: it holds the words of {self._owner}, and this output's differ. "
            "Use another name, or remove that matrix."
        )


def header(shape: Shape) -> bytes:
    file = io.BytesIO()
    facts = {"descr": np.dtype(shape.dtype).str, "fortran_order": False}
    npy_format.write_array_header_1_0(file, facts | {"shape": (shape.rows, shape.dims)})
    return file.getvalue()
