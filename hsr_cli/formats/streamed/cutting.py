"""What the streamed formats share: cutting a stream of bytes into chunks of whole rows."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from hsr_cli import kernels
from hsr_cli.formats.embedding import Chunk, Embedding, Shape, chunk_bytes
from hsr_cli.formats.sample import Sample
from hsr_cli.rows.block import Bytes
from hsr_cli.rows.scratch import scratch

_CACHE_LINE = 64
_HEADROOM = 1 << 16  # before a piece, for the unfinished row that ended the last one

Piece = tuple[Bytes, int]  # a thread's buffer, and how many bytes follow its headroom


class StreamedEmbedding(Embedding):
    def __init__(self, sample: Sample, shape: Shape, body: int) -> None:
        """`body` is where the first row starts."""
        super().__init__(sample.name, shape, sample.options.limit)
        content = sample.content
        self._content, self._stream, self._body = content, content.stream, body
        self._step = chunk_bytes(shape.dims)
        self.is_pipe = content.stream.is_pipe
        self.stamps += filter(None, [content.stamp])

    @abstractmethod
    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        """The whole rows at the start of data[:size], and the bytes that they take."""

    @abstractmethod
    def _ending(self, rest: bytes, row: int) -> bytes:
        """What to add to the file's last bytes to make them a whole row, if they can be one."""

    def share_read(self) -> float | None:
        share = self._content.share_read()
        return max(share or 0, self._row / self.limit) if self.limit else share

    def _rewind(self, will_reread: bool) -> None:
        self._stream.rewind(will_reread=will_reread).read(self._body)
        self._rest, self._ended = b"", False

    def prefetch(self, number: int) -> Piece | None:
        if self._content.plain is None:
            return None
        read_at, offset = self._content.plain.read_at, self._body + number * self._step
        return self._piece(lambda buffer: read_at(buffer, offset))

    def _piece(self, read: Callable[[Bytes], int]) -> Piece:
        buffer = scratch("input", np.uint8, _CACHE_LINE + _HEADROOM + self._step + kernels.SLACK)
        # Some processors copy five times slower unless both sides start alike in a cache line.
        buffer = buffer[(self._body - buffer.ctypes.data) % _CACHE_LINE :]
        return buffer, read(buffer[_HEADROOM : _HEADROOM + self._step])

    def _take(self, prefetched: Piece | None, first_row: int, most_rows: int) -> Chunk | None:
        if not self._ended:
            buffer, fresh = prefetched or self._piece(self._stream.readinto)
            self._ended = fresh < self._step
        elif self._rest:
            self._rest += self._ending(self._rest, first_row)
            buffer, fresh = self._piece(lambda _: 0)
        else:
            return None
        rest = np.frombuffer(self._rest, np.uint8)
        if len(rest) <= _HEADROOM:
            data = buffer[_HEADROOM - len(rest) :]
            data[: len(rest)] = rest
        else:
            data = np.concatenate([rest, buffer[_HEADROOM:]])
        size = len(rest) + fresh
        chunk, taken = self._cut(data, size, first_row, most_rows)
        self._rest = data[taken:size].tobytes()
        return chunk
