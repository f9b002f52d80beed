"""The package's errors. Each message is complete: it can be shown to a user as it is."""

from collections.abc import Iterator
from contextlib import contextmanager

from hsr_cli.runtime.system import is_closed_pipe


class HsrError(Exception):
    """The base of every error that this package raises."""


class InputError(HsrError):
    """An embedding, word list or task cannot be read."""


class OutputError(HsrError):
    """A result cannot be written."""


class FitError(HsrError):
    """The method cannot be fitted to this embedding."""


class ModelError(HsrError):
    """A saved model is damaged, too new, or made for another width."""


class OptionError(HsrError):
    """An option's value is wrong, or the option does not apply."""


@contextmanager
def os_errors_as(kind: type[HsrError], subject: str) -> Iterator[None]:
    """Report what the operating system refused. A closed pipe is no fault, so it passes."""
    try:
        yield
    except OSError as error:
        if kind is OutputError and is_closed_pipe(error):
            raise BrokenPipeError from error
        raise kind(f"{subject}: {error.strerror or error}") from error


def quoted(text: bytes) -> str:
    """Show a file's bytes in a message: short, on one line, with no control codes."""
    shown = text[:60].decode(errors="replace")
    return repr(shown + "…" if len(text) > 60 else shown)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
