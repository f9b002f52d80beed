"""A temporary copy of bytes that cannot be read twice."""

import io
import tempfile
from contextlib import suppress
from typing import Any

_IN_MEMORY = 16 << 20  # enough for any look at the first rows
_SHORTEST_PART = 32 << 20  # some chunks, and little beside a file for which room matters


class Recording:
    """It is kept in parts, so that its last reading frees room as fast as the output takes it."""

    def __init__(self) -> None:
        self.size = 0
        self._parts: list[Any] = [io.BytesIO()]
        self._room = _IN_MEMORY
        self._playing = 0

    def add(self, data: memoryview) -> None:
        """Only once all has been played. Raises OSError."""
        if len(data) > self._room:
            self._parts.append(tempfile.TemporaryFile())  # noqa: SIM115
            # Growing parts keep the open files to a few dozen.
            self._room = max(_SHORTEST_PART, self.size // 4, len(data))
        self._parts[-1].write(data)
        self._parts[-1].flush()
        self.size += len(data)
        self._room -= len(data)

    def rewind(self) -> None:
        self._playing = 0
        for part in self._parts:
            part.seek(0)

    def play(self, view: memoryview, *, is_last_time: bool) -> None:
        """Fill it with the next bytes, of which there must be enough."""
        while view := view[self._parts[self._playing].readinto(view) :]:
            if is_last_time:
                self._parts[self._playing].close()
            self._playing += 1

    def close(self) -> None:
        for part in self._parts:
            with suppress(OSError):
                part.close()
