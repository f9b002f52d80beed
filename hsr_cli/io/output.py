"""Outputs that appear whole or not at all: written beside their place, then renamed into it."""

import errno
import io
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

from hsr_cli.errors import OutputError, os_errors_as
from hsr_cli.io.stream import widen_pipe

_COPY_BYTES = 1 << 20
_OWN_FILES = "/proc/self/fd"
_unfinished: set[str] = set()
_renaming: list[object] = []
_deferred: list[Callable[[], None]] = []


def abandon(then: Callable[[], None]) -> None:
    """For a signal handler that is about to end the process. Renaming is finished first."""
    if _renaming:
        _deferred.append(then)
        return
    for path in list(_unfinished):
        _remove(path)
    then()


class Outputs:
    """A context: the outputs take their places together when the block ends without an error.

    Each is refused as it is opened if it is also an input or another output.
    """

    def __init__(self, inputs: Iterable[str]) -> None:
        self._outputs: list[Output] = []
        self._taken: dict[object, str] = {}
        self.protect(inputs)

    def protect(self, inputs: Iterable[str]) -> None:
        """Also for those that are only known once the main input is open."""
        for path in inputs:
            identity = _identity(path, 0)
            if (use := self._taken.get(identity, "an input")) != "an input":
                raise OutputError(f"{path}: this output is also an input. Use another name.")
            if identity is not None:
                self._taken[identity] = use

    def file(self, path: str) -> "Output":
        if (identity := _identity(path, 1)) is not None:
            if use := self._taken.get(identity):
                raise OutputError(f"{path}: this output is also {use}. Use another name.")
            self._taken[identity] = "another output"
        self._outputs.append(output := Output(path))
        return output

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
        _renaming.append(self)
        try:
            with ExitStack() as undoing:
                for output in reversed(waiting):
                    output.rename(undoing if output is not waiting[0] else None)
                undoing.pop_all()
        finally:
            _renaming.remove(self)
            for then in _deferred:
                abandon(then)


class Output(io.RawIOBase):
    """A file of `Outputs`. Devices, pipes and open descriptors are written directly."""

    def __init__(self, path: str) -> None:
        self.name = "standard output" if path == "-" else path
        self._target, self._temporary = os.path.realpath(path), ""
        self._earlier = ""  # where the file that this replaces waits
        self._is_unnamed = False
        with self._errors():
            self._file = self._open(path)
        widen_pipe(self._file.fileno())

    @property
    def is_stream(self) -> bool:
        """Whether what is written cannot be taken back."""
        return not self._temporary

    def _errors(self) -> AbstractContextManager[None]:
        return os_errors_as(OutputError, f"cannot write {self.name}")

    def _open(self, path: str) -> io.FileIO:
        if (descriptor := _descriptor(path)) is not None:
            return io.FileIO(os.dup(descriptor), "w")
        try:
            mode = os.stat(path).st_mode
        except FileNotFoundError:
            if not os.path.basename(path):
                raise
            return self._open_temporary(None)
        if not stat.S_ISREG(mode):
            return io.FileIO(path, "w")
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return self._open_temporary(stat.S_IMODE(mode))

    def _open_temporary(self, mode: int | None) -> io.FileIO:
        folder = os.path.dirname(self._target)
        self._temporary = _hidden_name(self._target)
        _unfinished.add(self._temporary)
        first_mode = 0o666 if mode is None else 0o600
        descriptor = _open_unnamed(folder, first_mode)
        self._is_unnamed = descriptor is not None
        if descriptor is None:
            descriptor = os.open(self._temporary, os.O_RDWR | os.O_CREAT | os.O_EXCL, first_mode)
        file = io.FileIO(descriptor, "r+")
        if mode is not None:
            with suppress(OSError):  # Some file systems have no modes.
                os.fchmod(file.fileno(), mode)
        return file

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = rest = memoryview(data).cast("B")
        with self._errors():
            while rest:
                rest = rest[os.write(self._file.fileno(), rest) :]
        return len(view)

    def replace_start(self, size: int, start: bytes) -> None:
        """Put `start` in place of the first `size` bytes."""
        with self._errors():
            self._file.seek(0 if size == len(start) else size)
            if size == len(start):
                self.write(start)
                return
            with self._file as old:
                _remove(self._temporary)
                self._file = self._open_temporary(stat.S_IMODE(os.fstat(old.fileno()).st_mode))
                self.write(start)
                while data := old.read(_COPY_BYTES):
                    self.write(data)

    def seal(self) -> None:
        with self._errors(), self._file:
            if self._is_unnamed:
                _give_name(self._file.fileno(), self._temporary)

    def rename(self, undoing: ExitStack | None) -> None:
        """`undoing` learns how to put back what was there."""
        with self._errors():
            if undoing is not None and os.path.exists(self._target):
                os.rename(self._target, earlier := _hidden_name(self._target))
                self._earlier = earlier
                _unfinished.add(earlier)
                undoing.callback(os.replace, earlier, self._target)
            os.replace(self._temporary, self._target)
            if undoing is not None:
                undoing.callback(_remove, self._target)

    def discard(self) -> None:
        with suppress(OSError):
            self._file.close()
        for path in filter(None, [self._temporary, self._earlier]):
            _remove(path)


def _hidden_name(beside: str) -> str:
    return os.path.join(os.path.dirname(beside), f".hsr-{os.urandom(8).hex()}.tmp")


def _open_unnamed(folder: str, mode: int) -> int | None:
    """A file that even a crash cannot leave behind, where the system has such files."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OWN_FILES):
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, mode)
    return None


def _give_name(descriptor: int, path: str) -> None:
    own_files = os.open(_OWN_FILES, os.O_RDONLY)
    try:  # Only with a folder's descriptor does os.link follow the link to the file itself.
        os.link(str(descriptor), path, src_dir_fd=own_files)
    finally:
        os.close(own_files)


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
    _unfinished.discard(path)


def _descriptor(path: str) -> int | None:
    """The open descriptor that a name such as /dev/stdout stands for.

    Renaming over the file behind it would undo a shell's `>>`.
    """
    if path == "-":
        return 1
    for _ in range(40):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _identity(path: str, standard: int) -> object:
    """Equal for all names of one regular file, present or to come. None for a device or pipe."""
    try:
        status = os.stat(standard if path == "-" else path)
    except OSError:
        return os.path.realpath(path) if standard else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
