"""An input's bytes, readable from the start as often as a job needs, even from a pipe."""

import io
from collections.abc import Callable
from typing import Any

from hsr_cli.errors import HsrError, InputError
from hsr_cli.io.recording import Recording


class Stream(io.RawIOBase):
    """`reopen` starts the bytes afresh. Without it, or if they are `costly`, they are recorded."""

    def __init__(
        self,
        name: str,
        live: Any,
        reopen: Callable[[], Any] | None = None,
        *,
        packing: str | None = None,
        costly: bool = False,
    ) -> None:
        self.name = name
        self._live = live
        self._reopen = reopen
        self._packing = packing
        self._copy = Recording() if costly or reopen is None else None
        self._recording = True
        self._position = 0

    @property
    def is_pipe(self) -> bool:
        return self._reopen is None

    def share_replayed(self) -> float:
        return min(1, self._position / self._copy.size) if self._copy and self._copy.size else 1

    def rewind(self, *, keeps_copy: bool) -> "Stream":
        """Go to the start. `keeps_copy` says that a pipe will be read again."""
        if self._copy is not None and self._recording:
            self._copy.rewind()
        elif self._reopen is not None:
            self._drop_copy()
            self._live = self._reopen()
        else:
            raise RuntimeError("a pipe was read again after its last pass")
        self._recording = keeps_copy
        self._position = 0
        return self

    def head(self, size: int) -> bytes:
        buffer = bytearray(size)
        return bytes(buffer[: self.rewind(keeps_copy=True).readinto(buffer)])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer unless the bytes end, however few each read of a pipe gives."""
        view = memoryview(buffer).cast("B")
        played = 0
        if self._copy and self._position < self._copy.size:
            played = min(len(view), self._copy.size - self._position)
            self._copy.play(view[:played], is_last_time=not self._recording)
        filled = played
        while filled < len(view) and (size := self._read_live(view[filled:])):
            filled += size
        if self._copy and self._recording and filled > played:
            self._record(self._copy, view[played:filled])  # One large write is quicker than many.
        self._position += filled
        return filled

    def _read_live(self, view: memoryview) -> int:
        try:
            return self._live.readinto(view)
        except (HsrError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has its own classes.
            raise InputError(f"{self.name}: {self._cause(error)}") from error

    def _cause(self, error: Exception) -> str:
        if isinstance(error, EOFError):
            return f"{self._packing} stream is truncated. The download may be cut short."
        if isinstance(error, OSError) and error.strerror:
            return error.strerror
        if "too much memory" in str(error):
            return "it needs zstd's long window. Pipe in `zstd -dc --long=31 FILE`."
        advice = ", or if unzip reads it, pipe in `unzip -p`" if self._packing == "zip" else ""
        return f"{self._packing} stream is damaged ({error}). Download it again{advice}."

    def _record(self, copy: Recording, data: memoryview) -> None:
        try:
            copy.add(data)
        except OSError as error:
            self._drop_copy()
            if self.is_pipe:
                raise no_room_for_copy(self.name, error) from error

    def _drop_copy(self) -> None:
        if self._copy is not None:
            self._copy.close()
        self._copy = None

    def close(self) -> None:
        self._drop_copy()
        super().close()


def no_room_for_copy(name: str, error: OSError) -> InputError:
    return InputError(
        f"{name}: cannot keep a temporary copy of it: {error.strerror}. "
        "Set TMPDIR to a folder with room, or name an unpacked file."
    )
