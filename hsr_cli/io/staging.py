"""What waits under a hidden name beside its place, and is removed unless it gets there."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from io import FileIO

from hsr_cli.errors import OutputError, os_errors_as
from hsr_cli.runtime.system import prepare_removal

_unfinished: dict[str, FileIO | None] = {}
_renaming: list[object] = []
_deferred: list[Callable[[], None]] = []
# Held while a folder gains a file. It is re-entrant because a signal may interrupt its holder.
adding_files = threading.RLock()


def abandon(then: Callable[[], None]) -> None:
    """For a signal handler that is about to end the process. Renaming is finished first."""
    if _renaming:
        _deferred.append(then)
        return
    with adding_files:  # Other threads run on, and would make a removed folder again.
        for path in list(_unfinished):
            remove(path)
        then()


@contextmanager
def renaming() -> Iterator[None]:
    mark = object()
    _renaming.append(mark)
    try:
        yield
    finally:
        _renaming.remove(mark)
        for then in _deferred:
            abandon(then)


def remove(path: str) -> None:
    if file := _unfinished.get(path):
        prepare_removal(file)
    with suppress(OSError):
        (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
    _unfinished.pop(path, None)


class Staged:
    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self._target = os.path.realpath(path)
        self._temporary = ""  # none for what is written directly
        self._earlier = ""  # where that which this replaces waits

    @property
    def is_stream(self) -> bool:
        """Whether what is written cannot be taken back."""
        return not self._temporary

    def errors(self) -> AbstractContextManager[None]:
        return os_errors_as(OutputError, f"cannot write {self.name}")

    def _hidden_name(self) -> str:
        path = os.path.join(os.path.dirname(self._target), f".hsr-{os.urandom(8).hex()}.tmp")
        _unfinished[path] = None
        return path

    def _note_open(self, path: str, file: FileIO) -> None:
        _unfinished[path] = file

    def seal(self) -> None:
        """Do all that can fail, short of renaming."""

    def rename(self, undoing: ExitStack, *, is_last: bool) -> None:
        """`undoing` learns how to put back what was there. A last file replaces it in one step."""
        with self.errors():
            if os.path.isdir(self._target) or (not is_last and os.path.exists(self._target)):
                self._earlier = self._hidden_name()
                os.rename(self._target, self._earlier)
                undoing.callback(os.replace, self._earlier, self._target)
            os.replace(self._temporary, self._target)
            undoing.callback(remove, self._target)

    def discard(self) -> None:
        for path in filter(None, [self._temporary, self._earlier]):
            remove(path)
