"""Tell an embedding's format from its first bytes, or say what the file is instead."""

import codecs
import re
from collections import Counter
from contextlib import ExitStack
from itertools import islice

from hsr_cli.errors import InputError, OptionError
from hsr_cli.formats import text_rows
from hsr_cli.formats.binary import BinaryEmbedding, out_of_step
from hsr_cli.formats.embedding import Embedding, Layout
from hsr_cli.formats.text import TextEmbedding, TextStyle, line_too_long
from hsr_cli.io.compression import CODECS
from hsr_cli.io.content import Content, open_content
from hsr_cli.io.stream import Stream
from hsr_cli.limits import MAX_KEY_BYTES, MAX_LINE_BYTES
from hsr_cli.options import ReadOptions

_HEAD_BYTES = 1 << 16
_ROWS_SAMPLED = 9
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(\r?\n|\r|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_ENDS_IN_NUMBER = re.compile(rb"(?i)[ \t,;][-+.,e\"]*(\d[-+.,e\"\d]*|nan|inf)\s*\Z")
_SEPARATED = re.compile(rb"(?:[,;|] ?\"?[-+]?[\d.]+(?:[eE][-+]?\d+)?\"?){2}[,;|]?\s*\Z")

_OTHER_FILES = {
    rb"\xba\x16\x4f\x2f": "this is a fastText model; use the .vec file published beside it",
    rb"version https://git-lfs": "this is a Git LFS pointer; fetch the file with `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html[ >]\D|\?xml )": (
        "this is an HTML page or a server's error; download the file from its direct link"
    ),
    rb"(?s).{257}ustar(\0|  \0)": "this is a tar archive; unpack it, or pipe in `tar -xOf FILE`",
    rb"(?s)(\xff\xfe|\xfe\xff).{0,200}\0|([^\0]\0){12}|(\0[^\0]){12}": (
        "this is UTF-16 text; save it as UTF-8, as with `iconv -f UTF-16 -t UTF-8`"
    ),
    rb"\x93NUMPY": "this is a NumPy array with no words; use hsr_cli.fit(keys, vectors) in Python",
    rb"7z\xbc\xaf|Rar!\x1a": "this is a 7z or RAR archive; unpack it first",
    b"|".join([rb"PK\x03\x04", *(codec.magic for codec in CODECS)]): (
        "this is packed twice; unpack the outer layer first"
    ),
    rb'\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{])': "this is JSON; export one word and its values a line",
}


def open_source(path: str, options: ReadOptions, closing: ExitStack) -> Embedding:
    content = open_content(path, options.member, _holds_vectors, closing)
    if _PICKLE.match(content.stream.head(2)):
        from hsr_cli.formats.keyed_vectors import read_saved

        return read_saved(content, options.limit, closing)
    source = _open_streamed(content, options.limit)
    if options.reader == "gensim":
        from hsr_cli.formats.keyed_vectors import read_through_gensim

        return read_through_gensim(content, source)
    return source


def _holds_vectors(stream: Stream) -> bool:
    if _PICKLE.match(head := stream.head(_HEAD_BYTES)):
        return b"gensim.models" in head
    try:
        source = _open_streamed(Content("", stream, lambda: None), _ROWS_SAMPLED)
        for chunk in source.chunks(will_reread=True):
            chunk.decode()
    except (InputError, OptionError):
        return bool(_HEADER.match(head))  # A damaged embedding should be named as that.
    return source.layout.dims > 1


def _open_streamed(content: Content, limit: int | None) -> Embedding:
    name, size = content.stream.name, _HEAD_BYTES
    head = content.stream.head(size)
    for pattern, cause in _OTHER_FILES.items():
        if re.match(pattern, head):
            raise InputError(f"{name}: {cause}.")
    header = _HEADER.match(head.removeprefix(codecs.BOM_UTF8))
    # Wide rows need a longer look.
    wanted = MAX_KEY_BYTES + min(24 * int(header[2]), MAX_LINE_BYTES) if header else 0
    while len(head) == size <= 2 * MAX_LINE_BYTES and (
        size < wanted or head.count(b"\n") <= _ROWS_SAMPLED
    ):
        head = content.stream.head(size := size * 4)
    body = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8) + (header.end() if header else 0)
    newline = b"\r" if b"\r" in head and b"\n" not in head else b"\n"
    lines = _first_lines(head[body:], newline, whole=len(head) < size)
    sample = head[body : body + _HEAD_BYTES]
    numeric = sum(bool(_ENDS_IN_NUMBER.search(line[-80:])) for line in lines)
    is_text = 2 * numeric >= len(lines) > 0 or not _is_binary(sample)
    if header and not numeric and _is_all_records(head[body:], int(header[1]), int(header[2])):
        is_text = False  # A few values can be printable by chance.
    first_line = head.count(newline, 0, body) + 1
    if header and not is_text:
        layout = _binary_layout(name, head[body:], int(header[1]), int(header[2]))
        return BinaryEmbedding(content, layout, limit, body)
    if not is_text:
        raise InputError(
            f"{name}: no header or words; if this is GloVe's vectors.bin, use vectors.txt, and if "
            "it is an early fastText model, use the .vec file."
        )
    if not lines and len(head) == size:
        raise line_too_long(name, first_line)
    if not lines and not header:
        raise InputError(f"{name}: empty file.")
    layout = _text_layout(name, lines, header)
    tabbed = 2 * sum(bool(re.match(rb"[^ \t]+\t", line)) for line in lines) > len(lines)
    return TextEmbedding(content, layout, limit, body, TextStyle(first_line, newline, tabbed))


def _first_lines(body: bytes, newline: bytes, *, whole: bool) -> list[bytes]:
    lines = body.split(newline)[: None if whole else -1]
    return list(islice(filter(None, (line.rstrip(b" \t\r") for line in lines)), _ROWS_SAMPLED))


def _is_binary(sample: bytes) -> bool:
    """Control bytes, or too many that are no text in any one-byte encoding or in UTF-8."""
    unreadable = sample.decode(errors="replace").count("\ufffd")
    return bool(_CONTROL.search(sample)) or unreadable * 10 > len(sample)


def _is_all_records(body: bytes, rows: int, dims: int) -> bool:
    if not 0 < rows * dims < 100:
        return False
    at = 0
    for _ in range(rows):
        if (space := body.find(b" ", at)) < 0:
            return False
        at = space + 1 + 4 * dims
    return at <= len(body) and body[at:] in (b"", b"\n")


def _text_layout(name: str, lines: list[bytes], header: re.Match[bytes] | None) -> Layout:
    # The commonest count, since a key such as "route 66" seems to have one value more.
    counts = Counter(filter(None, map(text_rows.count_values, lines)))
    dims = counts.most_common(1)[0][0] if counts else 0
    if 2 * sum(bool(_SEPARATED.search(line[-120:])) for line in lines) >= len(lines) > 0:
        raise InputError(
            f"{name}: this is a comma-separated (CSV) export; put spaces or tabs between the "
            "fields, as with `tr ',;' ' '`, and remove any row of column names."
        )
    if header:
        rows, stated = int(header[1]), int(header[2])
        if (
            dims
            and counts.keys().isdisjoint([stated, stated + 1])
            and counts[dims] * 2 > len(lines)
        ):
            raise InputError(f"{name}: header says {stated} dimensions, rows have {dims}.")
        return Layout("word2vec", stated, rows)
    if not dims:
        # Reading the first line as a row gives the message.
        return Layout("glove", max(1, len(text_rows.fields_of(lines[0]))))
    keys = [line.split(None, 1)[0] for line in lines if line.strip()]
    are_numbers = len(keys) > 1 and all(map(text_rows.NUMBER.fullmatch, keys))
    if are_numbers and 2 * sum(b"." in key for key in keys) > len(keys):
        raise InputError(
            f"{name}: the rows have values but no words; join the two, as with `paste WORDS FILE`. "
            "If the first column is the keys, put a line 'ROWS DIMENSIONS' above it."
        )
    if all(text_rows.first_value_may_be_key(line, dims) for line in lines):
        raise InputError(
            f"{name}: a whole number follows each key, and may be part of it. Put a tab after the "
            "keys, or a line 'ROWS DIMENSIONS' above them."
        )
    return Layout("glove", dims)


def _binary_layout(name: str, body: bytes, rows: int, dims: int) -> Layout:
    layout = Layout("binary", dims, rows, _ends_in_newline(body, 4 * dims))
    if not _records_fit(body, 4 * dims):
        for size in (8, 2):
            if _records_fit(body, size * dims):
                raise InputError(
                    f"{name}: the values are {size}-byte floats, and word2vec's binary format has "
                    "4-byte ones. Save the vectors again as float32 or as text."
                )
        if not layout.record_newline:
            raise out_of_step(name, 1)
    return layout


def _records(body: bytes, value_bytes: int) -> list[tuple[bytes, bytes]]:
    """The first records' keys, each with the byte after its values."""
    records: list[tuple[bytes, bytes]] = []
    at = 0
    while len(records) < _ROWS_SAMPLED and (space := body.find(b" ", at)) >= 0:
        key, at = body[at:space].lstrip(b"\n"), space + 1 + value_bytes
        records.append((key, body[at : at + 1]))
    return records


def _ends_in_newline(body: bytes, value_bytes: int) -> bool:
    """A file with no newline between its records may still have one at its end."""
    return [after for _, after in _records(body, value_bytes)][:1] == [b"\n"]


def _records_fit(body: bytes, value_bytes: int) -> bool:
    """Whether most of what would be keys, after the first, are words rather than stray values."""
    keys = [key for key, _ in _records(body, value_bytes)][1:]
    return 2 * sum(bool(_CONTROL.search(key)) or b"\n" in key for key in keys) <= len(keys)
