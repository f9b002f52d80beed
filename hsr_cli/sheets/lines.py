"""The lines of a user's text file: UTF-8, or UTF-16 as Windows saves it."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from hsr_cli.errors import InputError, OptionError, os_errors_as
from hsr_cli.options import FilePath
from hsr_cli.runtime.limits import MAX_DOCUMENT_LETTERS, MAX_LIST_BYTES

_NOT_TEXT = "this is not plain text. Unpack it, or save it as UTF-8 text or CSV."
_BROKEN_LETTER = re.compile("[\udc80-\udcff]")


def _open(name: str) -> io.BufferedReader:
    if name == "-":
        raise OptionError("- is standard input only for the embedding. Here, use /dev/stdin.")
    return open(name, "rb")


def read_lines(path: FilePath) -> list[str]:
    name = os.fspath(path)
    with os_errors_as(InputError, name), _open(name) as file:
        return lines_of(name, file.read(MAX_LIST_BYTES + 1))


def lines_of(name: str, data: bytes) -> list[str]:
    if len(data) > MAX_LIST_BYTES:
        raise InputError(f"{name}: over {MAX_LIST_BYTES >> 20} MiB, the limit for a list or task.")
    text = "\0"
    with suppress(UnicodeDecodeError):
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    if "\0" in text:
        raise InputError(f"{name}: {_NOT_TEXT}")
    # A vocabulary may have a few keys cut inside a letter. With no whole letter, it is no UTF-8.
    if (broken := _BROKEN_LETTER.search(text)) and not re.search("[\x80-\ud7ff]", text):
        raise _not_utf8(name, text.count("\n", 0, broken.start()) + 1)
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def stream_lines(name: str) -> Iterator[str]:
    """Of a file or pipe of any size."""
    with os_errors_as(InputError, name), _open(name) as file:
        encoding = json.detect_encoding(file.peek(4))
        with io.TextIOWrapper(file, encoding, "surrogateescape") as text:
            lines = iter(partial(text.readline, MAX_DOCUMENT_LETTERS + 1), "")
            try:
                for number, line in enumerate(lines, 1):
                    if "\0" in line:
                        raise InputError(f"{name}: {_NOT_TEXT}")
                    if len(line) > MAX_DOCUMENT_LETTERS:
                        raise too_long(f"{name}: line {number}")
                    if not line.isascii():
                        line.encode()  # The quickest way to find a broken letter.
                    yield line.removesuffix("\n")
            except UnicodeEncodeError:
                raise _not_utf8(name, number) from None
            except UnicodeDecodeError:
                raise InputError(f"{name}: {_NOT_TEXT}") from None


def whole_letters(text: str) -> str:
    """JSON and Python can spell half of a letter, as when a text was cut inside an emoji."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def too_long(subject: str) -> InputError:
    return InputError(f"{subject} has over {MAX_DOCUMENT_LETTERS:,} letters, a document's limit.")


def _not_utf8(name: str, line: int) -> InputError:
    return InputError(f"{name}: line {line} is not UTF-8. Save the file as UTF-8.")
