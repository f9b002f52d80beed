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

ROWS_SAMPLED = 9
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")

_HEAD_BYTES = 1 << 16
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})([ \t]+\d{1,30})?[ \t]*(\r?\n|\r|\Z)")
_ENDS_IN_NUMBER = re.compile(rb"(?i)[ \t,;][-+.,e\"]*(\d[-+.,e\"\d]*|nan|inf)\s*\Z")


@dataclass(frozen=True)
class Header:
    """word2vec's first line."""

    rows: int
    dims: int

    def line(self) -> bytes:
        return b"%d %d\n" % (self.rows, self.dims)


@dataclass
class Sample:
    content: Content
    options: ReadOptions
    closing: ExitStack

    @property
    def name(self) -> str:
        return self.content.stream.name

    @cached_property
    def head(self) -> bytes:
        return self.content.stream.head(_HEAD_BYTES)

    @cached_property
    def _header(self) -> re.Match[bytes] | None:
        """Deeplearning4j adds a third number. The row below tells it from a short row."""
        start = len(codecs.BOM_UTF8) * self.head.startswith(codecs.BOM_UTF8)
        found = _HEADER.match(self.head, start)
        if found and found[3]:
            below = self.head[found.end() :].lstrip().partition(b"\n")[0]
            return (
                found if int(found[2]) > 2 and len(below.split()) > min(int(found[2]), 99) else None
            )
        return found

    @property
    def header(self) -> Header | None:
        return self._header and Header(int(self._header[1]), int(self._header[2]))

    @property
    def body_start(self) -> int:
        """After any byte-order mark and header."""
        if self._header:
            return self._header.end()
        return len(codecs.BOM_UTF8) * self.head.startswith(codecs.BOM_UTF8)

    @cached_property
    def _longer_head(self) -> tuple[bytes, bool]:
        """Enough for some rows, however wide, and whether that is the whole input."""
        head, size = self.head, _HEAD_BYTES
        wanted = MAX_KEY_BYTES + min(24 * self.header.dims, MAX_LINE_BYTES) if self.header else 0
        while len(head) == size <= 2 * MAX_LINE_BYTES and (
            size < wanted or head.count(b"\n") <= ROWS_SAMPLED
        ):
            head = self.content.stream.head(size := size * 4)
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
        return sum(bool(_ENDS_IN_NUMBER.search(line[-80:])) for line in self.lines)

    @cached_property
    def is_text(self) -> bool:
        """Binary values have control bytes, or too many that are no text in any encoding."""
        if 2 * self.numeric_lines >= len(self.lines) > 0:
            return True
        start = self.body[:_HEAD_BYTES]
        unreadable = start.decode(errors="replace").count("\ufffd")
        return not CONTROL.search(start) and unreadable * 10 <= len(start)
