"""A run's outputs, which appear together and whole, or not at all."""

import os
import stat
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from hsr_cli.errors import OutputError
from hsr_cli.io.folder import OutputFolder
from hsr_cli.io.output import Output
from hsr_cli.io.staging import Staged, renaming

# What "-" stands for.
_STDIN = 0
_STDOUT = 1


class Outputs:
    """A context: they take their places when the block ends without an error.

    Each is refused as it is opened if it would touch an input or another output.
    """

    def __init__(self, inputs: Iterable[str]) -> None:
        self._inputs = list(inputs)
        self.paths: list[str] = []
        self._outputs: list[Staged] = []

    def protect(self, inputs: Iterable[str]) -> None:
        """For those that are only known once the main input is open."""
        inputs = list(inputs)
        self._inputs += inputs
        for path in self.paths:
            _refuse_overlap(path, inputs, are_outputs=False)

    def file(self, path: str) -> Output:
        self._claim(path)
        output = Output(path)
        self._outputs.append(output)
        return output

    def folder(self, path: str) -> OutputFolder:
        self._claim(path)
        output = OutputFolder(path)
        self._outputs.append(output)
        return output

    def _claim(self, path: str) -> None:
        _refuse_overlap(path, self._inputs, are_outputs=False)
        if any(is_same_stream(path, other) for other in self.paths):
            raise OutputError(f"{path}: this output is also another output. Use another name.")
        _refuse_overlap(path, self.paths, are_outputs=True)
        self.paths.append(path)

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                for output in self._outputs:
                    output.seal()
                self._rename_all()
        finally:
            for output in self._outputs:
                output.discard()

    def _rename_all(self) -> None:
        """The first goes last, so that whoever waits for it finds the others there."""
        waiting = [output for output in self._outputs if not output.is_stream]
        with renaming(), ExitStack() as undoing:
            for output in reversed(waiting):
                output.rename(undoing, is_last=output is waiting[0])
            undoing.pop_all()


def is_same_stream(path: str, other: str | int) -> bool:
    """Whether bytes sent to both would mix, by whatever names or descriptors."""
    try:
        first, second = (os.stat(_STDOUT if each == "-" else each) for each in (path, other))
        if not first.st_ino:  # Windows gives pipes and devices no number.
            return path == ("-" if other == _STDOUT else other)
        return os.path.samestat(first, second) and not os.path.samestat(first, os.stat(os.devnull))
    except OSError:
        return False


def _refuse_overlap(path: str, others: list[str], *, are_outputs: bool) -> None:
    use = "another output" if are_outputs else "an input"
    identity = _identity(path, is_output=True)
    place = Path(os.path.realpath(path))
    # A link in an input folder leads elsewhere, but must not be written through either.
    beside = Path(os.path.realpath(os.path.dirname(os.path.abspath(path))))
    folders_above = *place.parents, beside, *beside.parents
    for other in others:
        if identity is not None and identity == _identity(other, is_output=are_outputs):
            raise OutputError(f"{path}: this output is also {use}. Use another name.")
        if "-" in (path, other):
            continue
        other_place = Path(os.path.realpath(other))
        if other_place in folders_above:
            raise OutputError(f"{path}: this output is inside {use}, {other}. Put it elsewhere.")
        if place in other_place.parents and (are_outputs or os.path.exists(other)):
            raise OutputError(
                f"{path}: this output would replace {use}, {other}. Use another name."
            )


def _identity(path: str, *, is_output: bool) -> object:
    """Equal for all names of one file or folder, present or to come. None for a device or pipe."""
    standard = _STDOUT if is_output else _STDIN
    try:
        status = os.stat(standard if path == "-" else path)
    except OSError:
        return os.path.realpath(path) if is_output else None
    if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
        return status.st_dev, status.st_ino
    return None
