"""The start of an input, as the formats see it when they tell whether it is theirs."""

import codecs
import re
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from hsr_cli.io.content import Content
from hsr_cli.options import ReadOptions
from hsr_cli.runtime.limits import MAX_KEY_BYTES, MAX_LINE_BYTES

ROWS_SAMPLED = 9  # enough for plain rows to outvote a few odd ones, and odd so that no vote ties
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")

_HEAD_BYTES = 1 << 16  # holds any signature or header, and the sampled rows of 300 dimensions
_WIDEST_VALUE = 24  # bytes of a double in full, such as -1.2345678901234567e-100
_LAST_FIELD_BYTES = 80  # more than any number takes, so that no long line is searched whole
_PLAINLY_A_ROW = 100  # fields, which settle it even where the head ends inside the row
_MOST_UNREADABLE = 0.1  # of bytes: more than keys in Latin-1 give, and far less than floats do
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})([ \t]+\d{1,30})?[ \t]*(\r?\n|\r|\Z)")
_ENDS_IN_NUMBER = re.compile(rb"(?i)[ \t,;][-+.,e\"]*(\d[-+.,e\"\d]*|nan|inf)\s*\Z")


@dataclass(frozen=True)
class Header:
    """word2vec's first line."""

    rows: int
    dims: int

    def line(self) -> bytes:
        return b"%d %d\n" % (self.rows, self.dims)


def bom_length(head: bytes) -> int:
    return len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0


def _header_of(head: bytes) -> tuple[Header | None, int]:
    """With where the body starts, after any byte-order mark and header."""
    start = bom_length(head)
    found = _HEADER.match(head, start)
    if not found:
        return None, start
    header = Header(int(found[1]), int(found[2]))
    if found[3]:  # Deeplearning4j adds a third number. The row below tells it from a short row.
        below = head[found.end() :].lstrip().partition(b"\n")[0]
        if header.dims <= 2 or len(below.split()) < min(header.dims + 1, _PLAINLY_A_ROW):
            return None, start
    return header, found.end()


class Sample:
    """`head` is read at once. The first use of any property may read some megabytes more."""

    def __init__(self, content: Content, options: ReadOptions, closing: ExitStack) -> None:
        self.content = content
        self.options = options
        self.closing = closing
        self.name = content.stream.name
        self.head = content.stream.head(_HEAD_BYTES)
        self.header, self.body_start = _header_of(self.head)

    @cached_property
    def _longer_head(self) -> tuple[bytes, bool]:
        """Enough for some rows, however wide, and whether that is the whole input."""
        head = self.head
        size = _HEAD_BYTES
        wanted = 0
        if self.header:
            wanted = MAX_KEY_BYTES + min(_WIDEST_VALUE * self.header.dims, MAX_LINE_BYTES)
        while len(head) == size <= 2 * MAX_LINE_BYTES:
            if size >= wanted and head.count(b"\n") > ROWS_SAMPLED:
                break
            size *= 4
            head = self.content.stream.head(size)
        return head, len(head) < size

    @property
    def is_whole(self) -> bool:
        return self._longer_head[1]

    @cached_property
    def body(self) -> bytes:
        return self._longer_head[0][self.body_start :]

    @cached_property
    def newline(self) -> bytes:
        head = self._longer_head[0]
        return b"\r" if b"\r" in head and b"\n" not in head else b"\n"

    @property
    def first_line(self) -> int:
        """The number of the body's first line."""
        return self.head.count(self.newline, 0, self.body_start) + 1

    @cached_property
    def whole_lines(self) -> list[bytes]:
        return self.body.split(self.newline)[: None if self.is_whole else -1]

    @cached_property
    def lines(self) -> list[bytes]:
        """The body's first lines that are not blank."""
        stripped = (line.rstrip(b" \t\r") for line in self.whole_lines)
        return list(islice(filter(None, stripped), ROWS_SAMPLED))

    @cached_property
    def numeric_lines(self) -> int:
        return sum(bool(_ENDS_IN_NUMBER.search(line[-_LAST_FIELD_BYTES:])) for line in self.lines)

    @cached_property
    def is_text(self) -> bool:
        """Binary values have control bytes, or too many that are no text in any encoding."""
        if 2 * self.numeric_lines >= len(self.lines) > 0:
            return True
        start = self.body[:_HEAD_BYTES]
        unreadable = start.decode(errors="replace").count("\ufffd")
        return not CONTROL.search(start) and unreadable <= _MOST_UNREADABLE * len(start)
