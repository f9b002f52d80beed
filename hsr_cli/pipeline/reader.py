"""One pass over an embedding, feeding any number of collectors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from hsr_cli.formats.detection import open_embedding
from hsr_cli.formats.embedding import Chunk, Embedding, MissingRows, chunk_bytes, chunk_rows
from hsr_cli.formats.words import FIRST_ROWS
from hsr_cli.options import ReadOptions
from hsr_cli.rows.block import key_text
from hsr_cli.runtime.address_space import threads_that_fit
from hsr_cli.runtime.system import usable_cores
from hsr_cli.runtime.workers import NoMoreItems, Stage, computing, over_parts, run_stages

# Called with the pass's name, the rows done, and the share done if it is known.
Progress = Callable[[str, int, float | None], None]

_MEMORY_FOR_THREADS = 150 << 20
_BUFFERS_PER_THREAD = 8


class Collector(Protocol):
    def gather(self, chunk: Chunk) -> Any:
        """Runs in any thread, in any order."""

    def add(self, gathered: Any) -> None:
        """Runs for one chunk at a time, in the file's order."""


@dataclass(frozen=True)
class Reader:
    source: Embedding
    threads: int | None = None
    progress: Progress | None = None
    guards: Sequence[Collector] = ()  # see every pass, before the others

    def scan(self, name: str, collectors: Sequence[Collector], *, will_reread: bool) -> int:
        """Returns the number of rows."""
        source, rows, collectors = self.source, 0, [*self.guards, *collectors]
        if will_reread and (recorder := source.recorder()):
            collectors, will_reread = [recorder, *collectors], False

        def take(prefetched: Any) -> Chunk:
            if (chunk := source.next_chunk(prefetched)) is None:
                raise NoMoreItems
            return chunk

        def gather(chunk: Chunk) -> tuple[int, list[tuple[Collector, Any]]]:
            return len(chunk), [(each, each.gather(chunk)) for each in collectors if len(chunk)]

        def add(result: tuple[int, list[tuple[Collector, Any]]]) -> None:
            nonlocal rows
            rows += result[0]
            for collector, gathered in result[1]:
                collector.add(gathered)
            if self.progress:
                self.progress(name, rows, source.share_read())

        source.start_pass(will_reread=will_reread)
        stages = (
            Stage(source.prefetch),
            Stage(take, in_order=True),
            Stage(gather),
            Stage(add, in_order=True),
        )
        try:
            run_stages(stages, self._threads(collectors))
        except MissingRows:
            if will_reread:  # The pass may have skipped a damaged row that explains it.
                for chunk in source.chunks(will_reread=False):
                    chunk.decode()
            raise
        finally:  # A change also explains whatever else went wrong.
            for stamp in source.stamps:
                stamp.check()
        return rows

    def each_part(
        self, name: str, values: Any, work: Callable[[int, Any], Any], add: Callable[[Any], object]
    ) -> None:
        """A pass over an array with an item for each row. `work` gets a part's start and items."""

        def run(rows: slice) -> tuple[int, Any]:
            return rows.stop, work(rows.start, values[rows])

        def finish(result: tuple[int, Any]) -> None:
            add(result[1])
            if self.progress:
                self.progress(name, result[0], result[0] / len(values))

        over_parts(run, finish, len(values), chunk_rows(self.source.shape.dims), self._threads([]))
        for stamp in self.source.stamps:
            stamp.check()

    def _threads(self, collectors: Sequence[Collector]) -> int:
        """Every core, as far as their buffers fit in flat memory."""
        each = _BUFFERS_PER_THREAD * chunk_bytes(self.source.shape.dims)
        each += sum(getattr(collector, "bytes_per_thread", 0) for collector in collectors)
        wanted = self.threads or min(usable_cores(), max(2, _MEMORY_FOR_THREADS // each))
        return threads_that_fit(wanted, each)

    def first_keys(self) -> list[str]:
        if (known := self.source.vocabulary.most_frequent) is not None:
            return list(map(key_text, known))
        first: list[str] = []
        for chunk in self.source.chunks(will_reread=True):
            wanted = np.arange(min(len(chunk), FIRST_ROWS - len(first)))
            first += map(key_text, chunk.decode(wanted).keys.to_list())
            if len(first) == FIRST_ROWS:
                break
        return first


@contextmanager
def reading(
    source: str | Embedding, options: ReadOptions, progress: Progress | None = None
) -> Iterator[Reader]:
    """Open a path for passes. Callers hold BLAS to one thread, since ours fill the cores."""
    with computing(options.threads), ExitStack() as closing:
        if isinstance(source, str):
            source = open_embedding(source, options, closing)
        yield Reader(source, options.threads, progress)
