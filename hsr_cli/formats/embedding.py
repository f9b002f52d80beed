"""What every format's reader gives the pipeline: an opened embedding, in chunks of rows."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import InputError
from hsr_cli.formats import Format
from hsr_cli.formats.words import Further, Vocabulary
from hsr_cli.io.stamps import Stamp
from hsr_cli.rows.block import Block, Indices, Keys, Vectors
from hsr_cli.rows.scratch import scratch
from hsr_cli.runtime.limits import MAX_DIMS, MAX_ROWS

if TYPE_CHECKING:
    from hsr_cli.formats.writer import Target, Writer


def chunk_bytes(dims: int) -> int:
    """Small enough to stay in the processor's cache, with enough rows for a fast product."""
    return min(max(2 << 20, dims << 11), 8 << 20)


def chunk_rows(dims: int) -> int:
    """How many float32 rows fill a chunk."""
    return max(1, chunk_bytes(dims) // (4 * dims))


def room_for(rows: Indices | None, count: int, dims: int, purpose: str = "values") -> Vectors:
    """Where `Chunk.decode` puts `count` rows: in a new array, unless they are the whole chunk."""
    if rows is None:
        return scratch(purpose, np.float32, count, dims)
    return np.empty((count, dims), np.float32)


class MissingRows(InputError):
    """There are fewer rows than the header promises."""


@dataclass(frozen=True)
class Shape:
    rows: int | None  # as promised by a header, which may be wrong
    dims: int
    dtype: str = "float32"  # as stored; rows in flight are float32 until they are cast


class Chunk(ABC):
    """Whole rows, not yet decoded. Valid until the thread that took it takes another."""

    first_row: int
    starts_of_rows: Keys  # each span starts with a row's key and may run on into its values
    _block: Block | None = None

    def __len__(self) -> int:
        return len(self.starts_of_rows)

    @property
    def keys(self) -> Keys:
        """This checks the stored rows too."""
        return self.block.keys

    @property
    def row_numbers(self) -> Indices:
        return np.arange(self.first_row, self.first_row + len(self))

    @abstractmethod
    def decode(self, rows: Indices | None = None) -> Block:
        """Check and decode these rows into new arrays, or all into the thread's scratch space."""

    def pick(self, rows: Indices) -> Block:
        """As `decode`, without doing again what is done."""
        return self.decode(rows) if self._block is None else self._block.take(rows)

    @property
    def block(self) -> Block:
        # Before Python 3.12, cached_property would let only one thread decode at a time.
        if self._block is None:
            self._block = self.decode()
        return self._block


class Embedding(ABC):
    """An embedding that can be read in passes. Chunk edges depend on its content alone."""

    format: Format  # of a file, once it is open

    def __init__(self, name: str, shape: Shape, limit: int | None) -> None:
        if not 0 < shape.dims <= MAX_DIMS:
            raise InputError(f"{name}: {shape.dims} dimensions; hsr reads 1 to {MAX_DIMS}.")
        if (shape.rows or 0) > MAX_ROWS:
            raise InputError(f"{name}: header promises {shape.rows} rows; the limit is {MAX_ROWS}.")
        self.name, self.shape, self.limit = name, shape, limit
        self.rows: int | None = None  # known after a whole pass
        self.warnings: dict[str, str] = {}  # by kind, since each pass meets them again
        self.vocabulary = Vocabulary()
        self.is_pipe = False
        self.stamps: list[Stamp] = []  # of the files that passes read
        self.side_files: list[str] = []  # which no output may replace
        # What a writer may carry over. The first replaces the format's own `write`.
        self.write_alike: Callable[[Target], Writer] | None = None
        self.why_not_alike: str | None = None  # why it cannot be written in its own format
        self.keeps_all_words = False  # when it is written in its own format
        self.own_suffixes: tuple[str, ...] = ()  # beside those of its format
        self.key_objects: Sequence[object] | None = None  # where keys need not be text
        self.attributes: Mapping[str, NDArray[Any]] = {}  # a value for each row, such as a count
        self.gensim_arguments: Mapping[str, bool] | None = None  # for load_word2vec_format
        self._row = 0

    @abstractmethod
    def share_read(self) -> float | None:
        """How far the current pass is, from 0 to 1, if that can be told."""

    @abstractmethod
    def _take(self, prefetched: Any, first_row: int, most_rows: int) -> Chunk | None:
        """The next rows, which may be none yet. None at the end."""

    def _rewind(self, will_reread: bool) -> None:  # noqa: B027
        """Forget where the last pass stopped."""

    def start_pass(self, *, will_reread: bool) -> None:
        """`will_reread` says that another will follow, so a pipe must be recorded."""
        self._row = 0
        self._rewind(will_reread)

    def recorder(self) -> Any:
        """A collector for a whole pass, if that would record a pipe better than its bytes do."""
        return None

    def prefetch(self, number: int) -> Any:
        """Whatever part of reading this chunk any thread can do out of turn."""
        return None

    def next_chunk(self, prefetched: Any) -> Chunk | None:
        """None ends the pass."""
        rows = self._row
        if rows > MAX_ROWS:
            raise InputError(f"{self.name}: more than {MAX_ROWS} rows, which is the limit.")
        if rows != self.limit:
            chunk = self._take(prefetched, rows, (self.limit or MAX_ROWS + 1) - rows)
            if chunk is not None:
                self._row += len(chunk)
                return chunk
            self._check_header(rows)
        if self.rows not in (None, rows):
            raise InputError(f"{self.name}: the file changed while it was being read.")
        self.rows = rows
        return None

    def chunks(self, *, will_reread: bool) -> Iterator[Chunk]:
        """A whole pass in this thread."""
        self.start_pass(will_reread=will_reread)
        for number in itertools.count():
            if (chunk := self.next_chunk(self.prefetch(number))) is None:
                return
            if len(chunk):
                yield chunk

    def further_rows(self, words: Sequence[bytes]) -> Iterator[Further]:
        """The vocabulary's `further` vectors, a chunk's worth at a time."""
        step = chunk_rows(self.shape.dims)
        for start in range(0, len(words), step):
            if (further := self.vocabulary.further(words[start : start + step])) and further.words:
                yield further

    def _check_header(self, rows: int) -> None:
        promised = self.shape.rows
        if promised is not None and rows < promised:
            raise MissingRows(
                f"{self.name}: header promises {promised} rows, found {rows}. "
                "The download may be cut short."
            )
        if rows == 0:
            raise InputError(f"{self.name}: no rows.")
        if promised is not None and rows > promised:
            self.warnings["header"] = f"header count is {promised}, but there are {rows} rows"
