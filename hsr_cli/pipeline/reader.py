"""Passes over an embedding, each of which feeds any number of collectors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from hsr_cli.errors import FitError, InputError
from hsr_cli.formats.chunk import Chunk, Collector, chunk_bytes, chunk_rows
from hsr_cli.formats.detection import open_embedding
from hsr_cli.formats.embedding import Embedding, MissingRows, Pass
from hsr_cli.formats.format import Format
from hsr_cli.options import ReadOptions
from hsr_cli.pipeline.collectors.keys import Duplicates
from hsr_cli.pipeline.collectors.replay import Replay
from hsr_cli.rows.types import Indices
from hsr_cli.runtime.address_space import threads_that_fit
from hsr_cli.runtime.system import usable_cores
from hsr_cli.runtime.workers import NoMoreItems, Work, computing, over_parts, run_stages

# Called with the pass's name, the rows done, and the share done if it is known.
Progress = Callable[[str, int, float | None], None]

_MEMORY_FOR_THREADS = 150 << 20  # as the docs promise
_BUFFERS_PER_THREAD = 8  # of a chunk's size: as read, split, decoded, mapped and printed


class Reader:
    """It also keeps what the passes have shown of the embedding."""

    def __init__(
        self, source: Embedding, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        self.source = source
        self.progress = progress
        self.rows = source.known_rows
        self.closing = ExitStack()  # of temporary files
        self._threads = threads
        self._warnings = dict.fromkeys(source.warnings)
        self._duplicates = Duplicates()
        self._replay: Replay | None = None

    @property
    def duplicates(self) -> Indices:
        """The rows whose key an earlier row has, as far as a `scan` has shown."""
        return self._duplicates.rows

    def warnings(self) -> list[str]:
        return [*self._warnings, *self._duplicates.warnings()]

    def first_keys(self, count: int) -> list[bytes]:
        keys: list[bytes] = []
        for chunk in self._start_pass(keeps_input=True):
            keys += chunk.decode(np.arange(min(len(chunk), count - len(keys)))).keys.to_list()
            if len(keys) == count:
                break
        return keys

    def skim(self, name: str, collectors: Sequence[Collector]) -> int:
        """A pass before a `scan`. It decodes only the rows that the collectors ask for."""
        try:
            return self._run(name, collectors, keeps_input=True)
        except MissingRows:
            if self._replay is None:  # A damaged row that was not decoded may explain it.
                for chunk in self._start_pass(keeps_input=False):
                    chunk.decode()
            raise

    def scan(self, name: str, collectors: Sequence[Collector], *, keeps_input: bool = False) -> int:
        """A pass that checks every row. Unless it `keeps_input`, a pipe is used up."""
        duplicates = Duplicates()
        checks = [self.source.new_check()] if self.source.new_check else []
        rows = self._run(name, [duplicates, *checks, *collectors], keeps_input)
        self._duplicates = duplicates
        return rows

    def each_part(
        self, name: str, values: Any, work: Callable[[int, Any], Any], add: Callable[[Any], object]
    ) -> None:
        """A pass over an array with an item for each row. `work` gets a part's start and items."""

        def run(rows: slice) -> tuple[int, Any]:
            return rows.stop, work(rows.start, values[rows])

        def finish(result: tuple[int, Any]) -> None:
            rows_done, made = result
            add(made)
            if self.progress:
                self.progress(name, rows_done, rows_done / len(values))

        over_parts(run, finish, len(values), chunk_rows(self.source.dims), self._thread_count([]))
        self._refuse_changed_files()

    def _start_pass(self, *, keeps_input: bool) -> Pass:
        if self._replay:
            return self._replay.start_pass(self.source, keeps_input=keeps_input)
        return self.source.start_pass(keeps_input=keeps_input)

    def _run(self, name: str, collectors: Sequence[Collector], keeps_input: bool) -> int:
        source = self.source
        if keeps_input and source.is_pipe and source.is_text and self._replay is None:
            current = source.start_pass(keeps_input=False)
            self._replay = Replay(source)
            self.closing.callback(self._replay.close)
            collectors = [self._replay, *collectors]
        else:
            current = self._start_pass(keeps_input=keeps_input)
        try:
            run_stages(self._stages(name, current, collectors), self._thread_count(collectors))
        finally:  # A change also explains whatever else went wrong.
            self._refuse_changed_files()
        if self.rows not in (None, current.rows):
            raise InputError(f"{source.name}: the file changed while it was being read.")
        self.rows = current.rows
        self._warnings |= dict.fromkeys(current.warnings)
        for collector in collectors:
            collector.end_pass()
        return current.rows

    def _stages(self, name: str, current: Pass, collectors: Sequence[Collector]) -> list[Work]:
        def take(prefetched: Any) -> Chunk:
            if (chunk := current.next_chunk(prefetched)) is None:
                raise NoMoreItems
            return chunk

        def gather(chunk: Chunk) -> tuple[int, list[tuple[Collector, Any]]]:
            gathered = [(each, each.gather(chunk)) for each in collectors] if len(chunk) else []
            return chunk.first_row + len(chunk), gathered

        def add(result: tuple[int, list[tuple[Collector, Any]]]) -> None:
            rows_done, gathered = result
            for collector, item in gathered:
                collector.add(item)
            if self.progress:
                self.progress(name, rows_done, current.share_read())

        return [
            Work(current.prefetch),
            Work(take, in_order=True),
            Work(gather),
            Work(add, in_order=True),
        ]

    def _refuse_changed_files(self) -> None:
        for stamp in self.source.stamps:
            stamp.check()

    def _thread_count(self, collectors: Sequence[Collector]) -> int:
        """Every core, as far as their buffers fit in flat memory."""
        each = _BUFFERS_PER_THREAD * chunk_bytes(self.source.dims)
        each += sum(collector.bytes_per_thread for collector in collectors)
        wanted = self._threads or min(usable_cores(), max(2, _MEMORY_FOR_THREADS // each))
        return threads_that_fit(wanted, each)


class FileReader(Reader):
    def __init__(
        self, format: Format, source: Embedding, threads: int | None, progress: Progress | None
    ) -> None:
        super().__init__(source, threads, progress)
        self.format = format

    def as_words(self) -> "FileReader":
        """Of the embedding as a plain table of whole words, which can take more."""
        source = self.source
        if source.as_words:
            source = replace(source.as_words(), side_files=source.side_files)
        elif self.format.writer:
            return self
        if self.format.writer is None and self.format.written_as is None:
            why = f"a {self.format.title} cannot hold the words that --corpus adds"
            source = replace(source, why_not_own_format=why)
        reader = FileReader(self.format, source, self._threads, self.progress)
        reader.closing = self.closing
        return reader


@contextmanager
def reading(
    path: str, options: ReadOptions, progress: Progress | None, *, as_words: bool = False
) -> Iterator[FileReader]:
    """Callers hold BLAS to one thread, since ours fill the cores."""
    with computing(options.threads), ExitStack() as closing:
        format, source = open_embedding(path, options, closing)
        reader = FileReader(format, source, options.threads, progress)
        with reader.closing, naming(source.name):
            yield reader.as_words() if as_words else reader


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Methods know no files, so their errors get the file's name here."""
    try:
        yield
    except FitError as error:
        raise FitError(f"{name}: {error}") from error
