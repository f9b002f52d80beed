"""What the streamed formats share: cutting a stream of bytes into chunks of whole rows."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from hsr_cli import kernels
from hsr_cli.errors import InputError
from hsr_cli.formats.chunk import Chunk, chunk_bytes
from hsr_cli.formats.embedding import Embedding, Pass
from hsr_cli.formats.sample import Sample
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Bytes
from hsr_cli.runtime.limits import MAX_LINE_BYTES

_CACHE_LINE = 64  # bytes, on x86
# Room before a piece for the unfinished row that ended the last one. It holds a text row of some
# thousands of values. A longer row costs a copy of the piece.
_HEADROOM = 1 << 16

Piece = tuple[Bytes, int]  # a thread's buffer, and how many bytes follow its headroom


def streamed_embedding(
    sample: Sample, dims: int, new_pass: Callable[[Embedding], Pass], **facts: Any
) -> Embedding:
    """`facts` are further fields of it."""
    content = sample.content
    files: dict[str, Any] = {"streams": [content.stream], "stamps": content.stamps}
    return Embedding(sample.name, dims, new_pass, sample.options.limit, **files | facts)


def row_too_long(name: str, row: str) -> InputError:
    return InputError(f"{name}: {row} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB.")


class StreamPass(Pass):
    def __init__(self, sample: Sample, source: Embedding, body: int) -> None:
        """`body` is where the first row starts."""
        super().__init__(source)
        self._content = sample.content
        self._body = body
        self._step = chunk_bytes(source.dims)
        self._rest = b""
        self.is_at_end = False
        self._content.stream.read(body)

    @abstractmethod
    def cut(self, data: Bytes, size: int, most_rows: int) -> tuple[Chunk, int]:
        """All whole rows at the start of data[:size], up to `most_rows`, and their bytes' count."""

    def ending(self, rest: bytes) -> bytes:
        """What makes a whole row of the bytes that `cut` left at the file's end, such as a newline.

        If they are still none, the file is refused as cut short.
        """
        return b""

    def share_read(self) -> float | None:
        share = self._content.share_read()
        limit = self.source.limit
        return max(share or 0, self.rows / limit) if limit else share

    def prefetch(self, number: int) -> Piece | None:
        if self._content.plain is None:
            return None
        read_at = self._content.plain.read_at
        offset = self._body + number * self._step
        return self._piece(lambda buffer: read_at(buffer, offset))

    def _piece(self, read: Callable[[Bytes], int]) -> Piece:
        buffer = scratch("input", np.uint8, _CACHE_LINE + _HEADROOM + self._step + kernels.SLACK)
        # Some processors copy five times slower unless both sides start alike in a cache line.
        buffer = buffer[(self._body - buffer.ctypes.data) % _CACHE_LINE :]
        return buffer, read(buffer[_HEADROOM : _HEADROOM + self._step])

    def take(self, prefetched: Piece | None, most_rows: int) -> Chunk | None:
        if not self.is_at_end:
            buffer, fresh = prefetched or self._piece(self._content.stream.readinto)
            self.is_at_end = fresh < self._step
            return self._cut_after_rest(buffer, fresh, most_rows)
        left = len(self._rest)
        if not left:
            return None
        self._rest += self.ending(self._rest)
        chunk = self._cut_after_rest(*self._piece(lambda _: 0), most_rows)
        if len(self._rest) >= left:
            raise InputError(
                f"{self.name}: file ends inside a record (number {self.rows + 1}). "
                "The download may be cut short."
            )
        return chunk

    def _cut_after_rest(self, buffer: Bytes, fresh: int, most_rows: int) -> Chunk:
        rest = np.frombuffer(self._rest, np.uint8)
        if len(rest) <= _HEADROOM:
            data = buffer[_HEADROOM - len(rest) :]
            data[: len(rest)] = rest
        else:
            data = np.concatenate([rest, buffer[_HEADROOM:]])
        size = len(rest) + fresh
        chunk, taken = self.cut(data, size, most_rows)
        if not taken and size > MAX_LINE_BYTES:  # Otherwise all the file would gather in memory.
            raise row_too_long(self.name, f"record {self.rows + 1}")
        self._rest = data[taken:size].tobytes()
        return chunk
