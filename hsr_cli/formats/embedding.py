"""What every format's `read` gives: an embedding, whose rows are read in passes."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from hsr_cli.errors import InputError
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.formats.words import TextTokenizer, WordLookup
from hsr_cli.io.stamps import Stamp
from hsr_cli.io.stream import Stream
from hsr_cli.lexicon.ranking import KnownRanks
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.rows.types import Indices, no_rows
from hsr_cli.runtime.limits import MAX_DIMS, MAX_ROWS

if TYPE_CHECKING:
    from hsr_cli.formats.writer import Target, Writer


@dataclass(frozen=True, eq=False)
class Embedding:
    """Only the first three fields are needed. The defaults are those of a plain table."""

    name: str
    dims: int
    new_pass: Callable[[Embedding], Pass]

    # Its rows.
    limit: int | None = None
    promised_rows: int | None = None  # by a header, which may be wrong
    known_rows: int | None = None  # without a pass
    dtype: str = "float32"  # as stored; chunks decode to float32
    is_text: bool = False  # and so slow to decode
    new_check: Callable[[], Collector] | None = None  # for a fault that only all the rows show
    warnings: Sequence[str] = ()

    # Its files.
    streams: Sequence[Stream] = ()  # which are rewound for each pass
    stamps: Sequence[Stamp] = ()  # of those that passes read, to notice a change
    side_files: Sequence[str] = ()  # which no output may replace

    # Its words.
    ranks: KnownRanks | None = None
    lookup: WordLookup = field(default_factory=WordLookup)
    tokenizer: TextTokenizer | None = None
    spelling: Spelling | None = None  # where it need not be found from the keys
    special_keys: Sequence[bytes] = ()  # such as [PAD], which are shortened as stop words are
    idle_rows: Indices = field(default_factory=no_rows)  # that no fit may learn from, in order
    as_words: Callable[[], Embedding] | None = None  # unless it has one row for each whole word

    # What an output may carry over.
    own_writer: Callable[[Target], Writer] | None = None  # for an output of its own format
    # That output's size for some dimensions and dtype, if it holds more than keys and rows.
    own_bytes: Callable[[int, str], int] | None = None
    why_not_own_format: str | None = None
    own_suffixes: tuple[str, ...] = ()  # beside those of its format
    key_objects: Sequence[object] | None = None  # where keys need not be text
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # by row, such as a count
    gensim_arguments: Mapping[str, bool] | None = None  # if load_word2vec_format can read it

    def __post_init__(self) -> None:
        if not 0 < self.dims <= MAX_DIMS:
            raise InputError(f"{self.name}: {self.dims} dimensions; hsr reads 1 to {MAX_DIMS}.")
        if (self.promised_rows or 0) > MAX_ROWS:
            raise InputError(
                f"{self.name}: header promises {self.promised_rows} rows; the limit is {MAX_ROWS}."
            )

    @property
    def is_pipe(self) -> bool:
        return any(stream.is_pipe for stream in self.streams[:1])

    def start_pass(self, *, keeps_input: bool) -> Pass:
        for stream in self.streams:
            stream.rewind(keeps_copy=keeps_input)
        return self.new_pass(self)


class MissingRows(InputError):
    """There are fewer rows than the header promises."""


class Pass(ABC):
    """One reading of an embedding's rows. Where its chunks end depends on the content alone."""

    def __init__(self, source: Embedding) -> None:
        self.source = source
        self.name = source.name
        self.dims = source.dims
        self.rows = 0  # taken so far
        self.warnings: list[str] = []

    @abstractmethod
    def take(self, prefetched: Any, most_rows: int) -> Chunk | None:
        """The next rows, which may be none yet. None at the end."""

    def prefetch(self, number: int) -> Any:
        """Whatever part of reading this chunk any thread can do out of turn."""
        return None

    def share_read(self) -> float | None:
        """From 0 to 1, if that can be told."""
        return self.rows / self.source.known_rows if self.source.known_rows else None

    def next_chunk(self, prefetched: Any) -> Chunk | None:
        limit = self.source.limit
        if self.rows > MAX_ROWS:
            raise InputError(f"{self.name}: more than {MAX_ROWS} rows, which is the limit.")
        if self.rows == limit:
            return None
        chunk = self.take(prefetched, (limit or MAX_ROWS + 1) - self.rows)
        if chunk is None:
            self._check_count()
        else:
            self.rows += len(chunk)
        return chunk

    def __iter__(self) -> Iterator[Chunk]:
        """In this thread."""
        for number in itertools.count():
            if (chunk := self.next_chunk(self.prefetch(number))) is None:
                return
            if len(chunk):
                yield chunk

    def _check_count(self) -> None:
        promised = self.source.promised_rows
        if promised is not None and self.rows < promised:
            raise MissingRows(
                f"{self.name}: header promises {promised} rows, found {self.rows}. "
                "The download may be cut short."
            )
        if self.rows == 0:
            raise InputError(f"{self.name}: no rows.")
        if promised is not None and self.rows > promised:
            self.warnings.append(f"header count is {promised}, but there are {self.rows} rows")
