"""The streams for messages and results, on which no name or key can act as a control code."""

import codecs
import io
import os
import re
import sys
from typing import Any, TextIO

# Control codes and changes of direction. The progress bar needs a return at the start of a text.
_UNSAFE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|(?<=.)\r")


class _Escaping:
    """It shows no `buffer`, since Click would write to that directly in some locales."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(_UNSAFE.sub(lambda code: ascii(code[0])[1:-1], text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        if name == "buffer":
            raise AttributeError(name)
        return getattr(self._stream, name)


def _in_ascii(error: Any) -> tuple[str, int]:
    """For a console that cannot print a letter."""
    letter = error.object[error.start]
    spelled = {"→": "->", "α": "alpha", "…": "..."}.get(letter)
    return spelled or letter.encode("ascii", "backslashreplace").decode(), error.start + 1


def prepare_streams() -> None:
    if "_HSR_COMPLETE" in os.environ:  # Click answers the shell in bytes.
        return
    codecs.register_error("hsr", _in_ascii)
    for name in "stdout", "stderr":
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="hsr")  # Names and keys need not suit the locale.
            setattr(sys, name, _Escaping(stream))
