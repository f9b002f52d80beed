"""Notice an input that is rewritten during the run, which would give a mixture of two files."""

import os
import zlib
from contextlib import ExitStack

from hsr_cli.errors import InputError, os_errors_as
from hsr_cli.runtime.system import IS_WINDOWS

# Enough to tell one table from another, and too little to slow a run.
_SPOTS = 16
_SPOT_BYTES = 1 << 14


class Stamp:
    def __init__(self, name: str, descriptor: int, before: os.stat_result) -> None:
        self._name = name
        self._descriptor = descriptor
        self._before = before
        self._spots = self._read_spots()

    @classmethod
    def of_path(cls, path: str, closing: ExitStack) -> "Stamp":
        descriptor = os.open(path, os.O_RDONLY)
        closing.callback(os.close, descriptor)
        return cls(path, descriptor, os.fstat(descriptor))

    def check(self) -> None:
        before = self._before
        now = os.fstat(self._descriptor)
        is_written = (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns)
        # A writer can put the time of writing back, but not the time of the last change. That
        # one also moves with a new mode, name or extended attribute, so the content decides.
        is_masked = now.st_ctime_ns != before.st_ctime_ns and self._read_spots() != self._spots
        if is_written or is_masked:
            raise InputError(f"{self._name}: the file changed while it was being read.")

    def _read_spots(self) -> list[int]:
        """Checksums of evenly spaced parts, from the first byte to the last."""
        if IS_WINDOWS:  # It keeps no time of the last change.
            return []
        last = max(0, self._before.st_size - _SPOT_BYTES)
        starts = sorted({last * spot // (_SPOTS - 1) for spot in range(_SPOTS)})
        with os_errors_as(InputError, self._name):
            return [zlib.crc32(os.pread(self._descriptor, _SPOT_BYTES, at)) for at in starts]
