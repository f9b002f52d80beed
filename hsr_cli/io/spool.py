"""Objects kept on disk, to be gone through more than once in flat memory."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar

from hsr_cli.errors import InputError, os_errors_as

Item = TypeVar("Item")


class Spool(Generic[Item]):
    def __init__(self, file: IO[bytes], starts: list[int]) -> None:
        self._file = file
        self._starts = starts

    def __iter__(self) -> Iterator[Item]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)  # The file has no name, so only we have written to it.


@contextmanager
def spooled(name: str, items: Iterable[Item]) -> Iterator[Spool[Item]]:
    """`name` is of the items' source, for a message."""
    subject = f"cannot keep a temporary copy of {name} in TMPDIR"
    with os_errors_as(InputError, subject), TemporaryFile() as file:
        starts = []
        for item in items:
            starts.append(file.tell())
            pickle.dump(item, file)
        yield Spool(file, starts)
