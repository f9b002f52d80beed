"""Open a file, pipe or zip archive and get at the plain bytes inside."""

import mmap
import os
import re
import shlex
import shutil
import stat
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from io import FileIO
from typing import IO, Any

from hsr_cli.errors import InputError, OptionError, os_errors_as
from hsr_cli.io.compression import codec_of_content
from hsr_cli.io.signatures import refuse_other_archive
from hsr_cli.io.stamps import Stamp
from hsr_cli.io.stream import Stream, no_room_for_copy
from hsr_cli.runtime.system import read_at, widen_pipe

_MAGIC_BYTES = 16  # The longest signature of a packing, bzip2's, has 10.
_MOST_MEMBERS = 1000  # Each is opened to see what it holds, and a download of vectors has a few.
_FINDER_FILE = re.compile(r"(^|/)(__MACOSX/|\._|\.DS_Store$)")


@dataclass(frozen=True)
class Content:
    path: str
    stream: Stream
    share_read: Callable[[], float | None]
    stamps: Sequence[Stamp] = ()  # one for a file, and none for a pipe
    plain: "_PlainFile | None" = None  # if the content is not packed

    def mapped(self, closing: ExitStack) -> memoryview:
        """All of it, for reading in any order. What is packed or piped is copied to a file."""
        file = self.plain.file if self.plain else _copy_of(self.stream, closing)
        start = self.plain.start if self.plain else 0
        with os_errors_as(InputError, self.stream.name):
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[start:]


def open_content(
    path: str, member: str | None, qualifies: Callable[[Stream], bool], closing: ExitStack
) -> Content:
    """`qualifies` tells an archive's embedding files from the rest."""
    name = "standard input" if path == "-" else path
    with os_errors_as(InputError, name):
        file = closing.enter_context(open(0 if path == "-" else path, "rb", 0, closefd=path != "-"))  # noqa: SIM115
        status = os.fstat(file.fileno())
    if file.isatty():
        raise OptionError(f"{name} is a terminal. Name a file, or pipe one in.")
    widen_pipe(file.fileno())
    is_file = stat.S_ISREG(status.st_mode)
    plain = _PlainFile(name, file) if is_file else None
    stamps = [Stamp(name, file.fileno(), status)] if is_file else []
    raw = closing.enter_context(Stream(name, file, plain.rewind if plain else None))
    if raw.head(_MAGIC_BYTES).startswith((b"PK\3\4", b"PK\5\6")):
        archive = file if is_file else _copy_of(raw, closing)
        stream = _open_member(name, archive, member, qualifies, closing)
    elif member is not None:
        raise OptionError(f"--member picks a file in a zip archive, and {name} is not one.")
    else:
        stream = _unpacked(raw, closing)

    def share_read() -> float | None:
        return plain.position() / status.st_size * stream.share_replayed() if plain else None

    return Content(path, stream, share_read, stamps, plain if stream is raw else None)


class _PlainFile:
    def __init__(self, name: str, file: FileIO) -> None:
        self._name = name
        self.file = file
        self.start = file.tell()  # A shell may hand over a file that is partly read.
        self._reached = 0

    def rewind(self) -> IO[bytes]:
        self._reached = self.file.seek(self.start)
        return self.file

    def position(self) -> int:
        return max(self._reached, self.file.tell())

    def read_at(self, buffer: Any, offset: int) -> int:
        start = self.start + offset
        filled = 0
        with os_errors_as(InputError, self._name):
            while filled < len(buffer):
                size = read_at(self.file, buffer[filled:], start + filled)
                if not size:
                    break
                filled += size
        self._reached = start + filled
        return filled


def _unpacked(packed: Stream, closing: ExitStack) -> Stream:
    codec = codec_of_content(packed.head(_MAGIC_BYTES))
    if codec is None:
        return packed

    def unpack() -> Any:
        return codec.open(packed.rewind(keeps_copy=False))  # type: ignore[arg-type]

    reopen = None if packed.is_pipe else unpack
    stream = Stream(packed.name, unpack(), reopen, packing=codec.name, costly=codec.slow)
    return closing.enter_context(stream)


def _copy_of(pipe: Stream, closing: ExitStack) -> IO[bytes]:
    """For a reader that jumps about, as one must to a zip archive's index."""
    try:
        copy = closing.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        shutil.copyfileobj(pipe.rewind(keeps_copy=False), copy, 1 << 20)
    except OSError as error:
        raise no_room_for_copy(pipe.name, error) from error
    return copy


def _open_member(
    name: str,
    file: IO[bytes],
    member: str | None,
    qualifies: Callable[[Stream], bool],
    closing: ExitStack,
) -> Stream:
    import zipfile

    def open_stream(member: str, closing: ExitStack) -> Stream:
        def reopen() -> IO[bytes]:
            return closing.enter_context(archive.open(member))

        stream = Stream(f"{name} ({member})", reopen(), reopen, packing="zip", costly=True)
        return _unpacked(closing.enter_context(stream), closing)

    def holds_vectors(member: str) -> bool:
        with ExitStack() as briefly:
            return qualifies(open_stream(member, briefly))

    advice = f"pipe it in: `unzip -p {shlex.quote(name)} | hsr ... -`."
    try:
        archive = closing.enter_context(zipfile.ZipFile(file))
        members = [
            entry.filename
            for entry in archive.infolist()
            if not entry.is_dir() and not _FINDER_FILE.search(entry.filename)
        ]
        if member is None:
            refuse_other_archive(name, members)
            if len(members) > _MOST_MEMBERS:
                raise InputError(
                    f"{name}: over {_MOST_MEMBERS} files in the archive. Name a --member."
                )
            fitting = members if len(members) == 1 else [*filter(holds_vectors, members)]
            member = _only(name, fitting, members)
        elif member not in members:
            raise InputError(f"{name}: no member {member}. It holds: {', '.join(members[:20])}.")
        return open_stream(member, closing)
    except (zipfile.BadZipFile, OSError, ValueError) as error:
        raise InputError(
            f"{name}: the zip archive is damaged or cut short ({error}). "
            f"If unzip reads it, {advice}"
        ) from error
    except RuntimeError as error:  # a password, or a method that zipfile lacks, such as Deflate64
        raise InputError(f"{name}: cannot unpack it ({error}), so {advice}") from error


def _only(name: str, members: list[str], among: list[str]) -> str:
    if not members:
        names = ", ".join(among[:20])
        raise InputError(
            f"{name}: no embedding file in the archive. --member names one to try: {names}."
        )
    if len(members) > 1:
        raise InputError(
            f"{name}: several embedding files in the archive: {', '.join(members)}. "
            "Pick one with --member."
        )
    return members[0]
