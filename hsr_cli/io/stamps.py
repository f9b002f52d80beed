"""Notice an input that is rewritten during the run, which would give a mixture of two files."""

import os
from contextlib import ExitStack
from dataclasses import dataclass

from hsr_cli.errors import InputError


@dataclass(frozen=True)
class Stamp:
    name: str
    descriptor: int
    before: os.stat_result

    @classmethod
    def of_path(cls, path: str, closing: ExitStack) -> "Stamp":
        descriptor = os.open(path, os.O_RDONLY)
        closing.callback(os.close, descriptor)
        return cls(path, descriptor, os.fstat(descriptor))

    def check(self) -> None:
        before, now = self.before, os.fstat(self.descriptor)
        is_written = (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns)
        # A writer can put the time of writing back, but not the time of the last change. That
        # one also moves with a new mode, owner, link or name, which do no harm.
        is_masked = now.st_ctime_ns != before.st_ctime_ns and self._only_content_can_differ(now)
        if is_written or is_masked:
            raise InputError(f"{self.name}: the file changed while it was being read.")

    def _only_content_can_differ(self, now: os.stat_result) -> bool:
        fields = "st_mode", "st_nlink", "st_uid", "st_gid"
        is_in_place = os.path.exists(self.name) and os.path.samestat(os.stat(self.name), now)
        return is_in_place and all(getattr(now, f) == getattr(self.before, f) for f in fields)
