"""What the text and binary readers share: cutting a stream of bytes into chunks of whole rows."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from hsr_cli import kernels
from hsr_cli.block import Bytes
from hsr_cli.formats.containers import Content
from hsr_cli.formats.source import Chunk, Layout, Source, chunk_bytes
from hsr_cli.scratch import scratch


class StreamedSource(Source):
    def __init__(self, content: Content, layout: Layout, limit: int | None, body: int) -> None:
        """`body` is where the first row starts."""
        super().__init__(content.stream.name, layout, limit)
        self._content, self._body = content, body
        self.is_pipe = content.stream.is_pipe

    @abstractmethod
    def _cut(self, data: Bytes, size: int, first_row: int, most_rows: int) -> tuple[Chunk, int]:
        """The whole rows at the start of data[:size], and the bytes that they take."""

    @abstractmethod
    def _ending(self, rest: bytes, row: int) -> bytes:
        """What to add to the file's last bytes to make them a whole row, if they can be one."""

    def _start_pass(self) -> None:
        """Forget where the last pass stopped."""

    def share_read(self) -> float | None:
        return self._content.share_read()

    def _split(self, most_rows: int, again: bool) -> Iterator[Chunk]:
        stream = self._content.stream.rewind(again=again)
        stream.read(self._body)
        self._start_pass()
        step = chunk_bytes(self.layout.dims)
        rest, row, ended = b"", 0, False
        while row < most_rows:
            # Whichever thread asks for a chunk reads it into its own buffer.
            data = scratch("input", np.uint8, len(rest) + step + kernels.SLACK)
            size = len(rest)
            data.data[:size] = rest
            if not ended:
                size += stream.readinto(data[size : size + step])
                ended = size < len(rest) + step
            chunk, taken = self._cut(data, size, row, most_rows - row)
            rest = data[taken:size].tobytes()
            if len(chunk):
                row += len(chunk)
                yield chunk
            elif ended and rest:
                rest += self._ending(rest, row)
            elif ended:
                return
