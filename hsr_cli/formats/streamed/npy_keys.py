"""The file of keys beside a matrix."""

import codecs
import glob
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain

from numpy.lib import format as npy_format

from hsr_cli.errors import InputError, OutputError, counted, os_errors_as, quoted
from hsr_cli.formats.sample import Sample, bom_length
from hsr_cli.io.compression import codec_of_name
from hsr_cli.io.content import open_content
from hsr_cli.io.output import Output
from hsr_cli.io.outputs import Outputs
from hsr_cli.lexicon import key_lists
from hsr_cli.rows.keys import Keys
from hsr_cli.runtime.limits import MAX_KEY_BYTES, MAX_LIST_BYTES
from hsr_cli.sheets.lines import lines_of

_KEY_BYTES_AT_ONCE = 1 << 16  # about a chunk's keys, or more
_HEAD_BYTES = 1 << 12  # some hundreds of words, which show how the file is laid out
_KEYS_SAMPLED = 200  # like that, of a file that is held whole
# A list of counts has a number on every line. These spare a short list, and one with some numbers.
_FEWEST_COUNTED = 5
_SHARE_COUNTED = 0.75
# .npy, pickles, Parquet and HDF5. Any other bytes may be keys.
_NOT_TEXT = re.compile(rb"\x93NUMPY|\x80[\x02-\x05]|\(lp\d\n|PAR1\x15|\x89HDF")
_COUNT = rb"-?\d[-+.,e\d]*"
_BESIDE = rb"[ \t,;:|]+"
_WORD_AND_COUNT = re.compile(  # A tag or a bracket may follow the count.
    rb"\s*%s%s(.+)|(.+?)%s%s(?:\s+\S+|\)?\s*)" % (_COUNT, _BESIDE, _BESIDE, _COUNT)
)


def keys_path(path: str) -> str:
    """matrix.npy and matrix.npy.gz both have matrix.keys.txt."""
    stem = os.path.splitext(path)[0] if codec_of_name(path) else path
    return (stem[:-4] if stem.lower().endswith(".npy") else stem) + ".keys.txt"


class KeyFile:
    def __init__(self, sample: Sample, rows: int) -> None:
        self.path = sample.options.keys or keys_path(sample.content.path)
        self.matrix_name = sample.name
        self.rows = rows
        if not sample.options.keys and not os.path.exists(self.path):
            where = "" if sample.content.stream.is_pipe else f" put them in {self.path}, or"
            raise InputError(
                f"{sample.name}: this is a NumPy array with no words;{where} name a file of them "
                "with --keys, one a line."
            )
        content = open_content(self.path, None, lambda _: True, sample.closing)
        self._stream = content.stream
        self.stamps = content.stamps
        head = self._stream.head(_HEAD_BYTES)
        if _NOT_TEXT.match(head):
            raise InputError(f"{self.path}: this is not text. Save the words as text, one a line.")
        self._start = bom_length(head)
        is_json = key_lists.starts_like_json(head.decode("utf-8-sig", "replace"))
        is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        is_stream_of_lines = not (is_json or is_utf16 or (b"\r" in head and b"\n" not in head))
        self._held = None if is_stream_of_lines else self._read_whole()
        self.streams = [self._stream] if is_stream_of_lines else []
        if not is_json:
            first = (
                self._held.take(slice(_KEYS_SAMPLED)).to_list() if self._held else head.splitlines()
            )
            self._refuse_counts([*filter(None, first)])

    def _read_whole(self) -> Keys:
        """As for --vocab. A row number that no word has gets an empty key."""
        data = self._stream.rewind(keeps_copy=False).read(MAX_LIST_BYTES + 1)
        words = key_lists.vocab_of_lines(self.path, lines_of(self.path, data))
        return Keys.of([words.get(row, b"") for row in range(max(words) + 1)])

    def _refuse_counts(self, lines: list[bytes]) -> None:
        """Keys such as "route 66" are few, and those such as "item 1" repeat their word."""
        matches = [*filter(None, map(_WORD_AND_COUNT.fullmatch, lines))]
        words = {match[1] or match[2] for match in matches}
        are_numbers = all(re.fullmatch(_COUNT, word) for word in words)
        are_counted = len(lines) >= _FEWEST_COUNTED and len(words) > _SHARE_COUNTED * len(lines)
        if are_counted and not are_numbers:
            raise InputError(
                f"{self.path}: its words have counts or other numbers beside them, as in "
                f"{quoted(matches[0][0])}. Save the words alone, or if these are the keys, save "
                "them as a JSON list."
            )

    def read_all(self) -> Keys:
        for stream in self.streams:
            stream.rewind(keeps_copy=False)
        return KeyReader(self).take(self.rows)

    def parts(self) -> Iterator[Keys]:
        """From the start of its `streams`."""
        if self._held is not None:
            yield self._held
            return
        self._stream.read(self._start)
        rest = b""
        while data := self._stream.read(_KEY_BYTES_AT_ONCE):
            lines, newline, rest = (rest + data).replace(b"\r\n", b"\n").rpartition(b"\n")
            if len(rest) > MAX_KEY_BYTES:  # Otherwise all the file would gather in memory.
                raise InputError(f"{self.path}: a key is longer than {MAX_KEY_BYTES} bytes.")
            yield Keys.of_lines(lines + newline)
        if rest:
            yield Keys.of([rest])


class KeyReader:
    """Gives the keys of one pass, and checks their count against the matrix's."""

    def __init__(self, file: KeyFile) -> None:
        self._file = file
        self._parts = file.parts()
        self._waiting = Keys.of([])
        self._taken = 0

    def take(self, count: int) -> Keys:
        """Blank lines may follow the last key."""
        parts = [self._waiting]
        held = len(self._waiting)
        while held < count and (part := next(self._parts, None)) is not None:
            parts.append(part)
            held += len(part)
        ready = Keys.of_lines(b"".join(map(Keys.lines, parts))) if parts[1:] else parts[0]
        keys, self._waiting = ready.take(slice(count)), ready.take(slice(count, None))
        self._taken += len(keys)
        found = self._taken
        if found == self._file.rows:
            line = found
            for part in chain([self._waiting], self._parts):
                if len(filled := (part.ends > part.starts).nonzero()[0]):
                    found = line + int(filled[-1]) + 1
                line += len(part)
        if len(keys) < count or found > self._file.rows:
            raise InputError(
                f"{self._file.matrix_name}: {counted(self._file.rows, 'row')}, but "
                f"{self._file.path} has {counted(found, 'key')}."
            )
        return keys


def open_key_output(matrix: str, outputs: Outputs) -> "Output | SharedKeys":
    path = keys_path(matrix)
    owner = _other_owner(matrix)
    return SharedKeys(path, owner) if owner else outputs.file(path)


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


class SharedKeys:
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
