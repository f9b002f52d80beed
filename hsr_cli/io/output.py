"""An output file: written beside its place, then renamed into it."""

import errno
import io
import os
import stat
from contextlib import ExitStack, suppress
from typing import Any

from hsr_cli.io.staging import Staged, remove
from hsr_cli.runtime.system import create_file, give_name, widen_pipe

_COPY_BYTES = 1 << 20
_MOST_LINKS = 40  # as Linux follows


class Output(Staged):
    """Devices, pipes and open descriptors are written directly."""

    def __init__(self, path: str) -> None:
        super().__init__("standard output" if path == "-" else path, path)
        self._is_unnamed = False
        with self.errors():
            self._file = self._open(path)
        widen_pipe(self._file.fileno())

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
        self._temporary = self._hidden_name()
        file, self._is_unnamed = create_file(self._temporary, mode)
        self._note_open(self._temporary, file)
        return file

    def write(self, data: Any) -> int:
        view = memoryview(data).cast("B")
        rest = view
        with self.errors():
            while rest:
                rest = rest[os.write(self._file.fileno(), rest) :]
        return len(view)

    def replace_start(self, size: int, start: bytes) -> None:
        """Put `start` in place of the first `size` bytes."""
        with self.errors():
            if size == len(start):
                self._file.seek(0)
                self.write(start)
                return
            self._file.seek(size)
            with ExitStack() as ending:
                ending.callback(remove, self._temporary)
                old = ending.enter_context(self._file)
                self._file = self._open_temporary(stat.S_IMODE(os.fstat(old.fileno()).st_mode))
                self.write(start)
                while data := old.read(_COPY_BYTES):
                    self.write(data)

    def seal(self) -> None:
        with self.errors(), self._file:
            if self._is_unnamed:
                give_name(self._file, self._temporary)

    def discard(self) -> None:
        with suppress(OSError):
            self._file.close()
        super().discard()


def _descriptor(path: str) -> int | None:
    """The open descriptor that a name such as /dev/stdout stands for.

    Renaming over the file behind it would undo a shell's `>>`.
    """
    if path == "-":
        return 1
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None
