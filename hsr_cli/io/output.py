"""Outputs that appear whole or not at all: written beside their place, then renamed into it."""

import errno
import io
import os
import stat
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from types import TracebackType
from typing import Any

from hsr_cli.errors import OutputError, os_errors_as
from hsr_cli.io.stream import widen_pipe

_COPY_BYTES = 1 << 20
_OWN_FILES = "/proc/self/fd"
_GENSIM_SIDE_FILES = (".vectors.npy", ".vectors.npz", ".wv.vectors.npy", ".wv.vectors.npz")
_unfinished: set[str] = set()


def remove_unfinished() -> None:
    """For a signal handler that is about to end the process."""
    for path in list(_unfinished):
        _remove(path)


def refuse_overwriting(outputs: Iterable[str], inputs: Iterable[str]) -> None:
    inputs = list(inputs)
    inputs += [path + side for path in inputs for side in _GENSIM_SIDE_FILES]
    taken = {_identity(path, 0): "an input" for path in inputs}
    for path in outputs:
        identity = _identity(path, 1)
        if identity is not None and identity in taken:
            raise OutputError(f"{path}: this output is also {taken[identity]}. Use another name.")
        taken[identity] = "another output"


class Output(io.RawIOBase):
    """A context: the file takes its place when the block ends without an error.

    Devices, pipes and open descriptors are written directly.
    """

    def __init__(self, path: str) -> None:
        self.name = "standard output" if path == "-" else path
        self._target, self._temporary = os.path.realpath(path), ""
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
        self._temporary = os.path.join(folder, f".hsr-{os.urandom(8).hex()}.tmp")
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

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        try:
            with self._errors():
                with self._file:
                    if kind is None and self._is_unnamed:
                        _give_name(self._file.fileno(), self._temporary)
                if kind is None and self._temporary:
                    os.replace(self._temporary, self._target)
        finally:
            if self._temporary:
                _remove(self._temporary)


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
