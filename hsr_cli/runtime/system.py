"""All that differs between Windows, Linux and other systems. It imports nothing slow."""

import errno
import mmap
import os
import signal
import sys
import threading
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any, NoReturn

IS_WINDOWS = sys.platform == "win32"
STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
CLOSED_PIPE = getattr(signal, "SIGPIPE", 13)
# On Windows, Ctrl-C cannot end a wait that has no limit. This one is too short to notice.
LONGEST_WAIT_SECONDS = 0.2 if IS_WINDOWS else None

_OWN_FILES = "/proc/self/fd"
_M_ARENA_MAX = -8
_seeking = threading.Lock()


def cache_folder() -> Path:
    if chosen := os.environ.get("XDG_CACHE_HOME"):
        return Path(chosen, "hsr")
    import platformdirs

    return platformdirs.user_cache_path("hsr", appauthor=False)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def has_address_space(size: int) -> bool:
    """Windows sets no such limit."""
    if sys.platform != "win32":
        try:
            mmap.mmap(-1, size, mmap.MAP_PRIVATE, prot=0).close()  # takes addresses, and no memory
        except (OSError, OverflowError):
            return False
    return True


def die_of(number: int) -> NoReturn:
    """Shells and make stop too only if they see that a signal ended us."""
    if not IS_WINDOWS:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)


def command_line(words: list[str]) -> str:
    """Quoted for the system's usual shell."""
    import shlex
    import subprocess

    return subprocess.list2cmdline(words) if IS_WINDOWS else shlex.join(words)


def is_closed_pipe(error: OSError) -> bool:
    """For an error in writing. Windows calls a pipe with no reader an invalid argument."""
    return isinstance(error, BrokenPipeError) or (
        IS_WINDOWS and error.errno == errno.EINVAL and not error.filename
    )


def widen_pipe(descriptor: int) -> None:
    """Linux's default of 64 KB makes both ends wait for each other."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # It is no pipe.
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)


def read_at(file: FileIO, buffer: Any, offset: int) -> int:
    """From any thread. It may move the file's position."""
    if hasattr(os, "preadv"):
        return os.preadv(file.fileno(), [buffer], offset)
    with _seeking:
        file.seek(offset)
        return file.readinto(buffer) or 0


def create_file(path: str, mode: int | None) -> tuple[FileIO, bool]:
    """Also says whether it waits for `give_name`, as a file that even a crash cannot leave.

    With no `mode`, the umask decides.
    """
    descriptor = None
    first_mode = 0o666 if mode is None else 0o600
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OWN_FILES):
        with suppress(OSError):
            descriptor = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_RDWR, first_mode)
    is_unnamed = descriptor is not None
    if descriptor is None:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, first_mode)
    file = FileIO(descriptor, "r+")  # On Windows this also turns off the changing of newlines.
    if mode is not None and not IS_WINDOWS:
        with suppress(OSError):  # Some file systems have no modes.
            os.fchmod(file.fileno(), mode)
    return file, is_unnamed


def give_name(file: FileIO, path: str) -> None:
    own_files = os.open(_OWN_FILES, os.O_RDONLY)
    try:  # Only with a folder's descriptor does os.link follow the link to the file itself.
        os.link(str(file.fileno()), path, src_dir_fd=own_files)
    finally:
        os.close(own_files)


def prepare_removal(file: FileIO) -> None:
    """Windows removes no open file. Elsewhere, closing it under a writing thread is the risk."""
    if IS_WINDOWS:
        with suppress(OSError):
            file.close()


def release_mapped_files() -> None:
    """Windows lets nobody replace a file while an array that nothing uses still maps it."""
    if IS_WINDOWS:
        import gc

        gc.collect()


def share_one_heap() -> None:
    """glibc keeps what a thread has freed for that thread alone, which adds tens of megabytes."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # It is another C library.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
