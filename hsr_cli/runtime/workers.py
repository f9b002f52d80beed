"""Run numbered items through stages on several threads.

A thread carries its item through every stage, so that a block stays in one core's cache from
reading to writing, and at most one block a thread is in memory.
"""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from hsr_cli.runtime.address_space import threads_that_fit
from hsr_cli.runtime.system import LONGEST_WAIT_SECONDS, usable_cores

# After an error: time for a thread to finish its chunk, but no long wait for a stalled pipe.
_PATIENCE_SECONDS = 2

_most_threads: ContextVar[int | None] = ContextVar("most_threads", default=None)


@contextmanager
def computing(threads: int | None) -> Iterator[None]:
    """Holds all work in it to --threads, and silences numpy.

    Results are checked for overflow where it matters, and Apple's Accelerate raises false flags.
    """
    before = _most_threads.set(threads)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _most_threads.reset(before)


def threads_allowed(wanted: int) -> int:
    return min(wanted, _most_threads.get() or usable_cores())


@dataclass(frozen=True)
class Work:
    """One stage of it. `run` takes the stage before's result. The first takes the item's number."""

    run: Callable[[Any], Any]
    in_order: bool = False


class NoMoreItems(Exception):
    """A stage raises this to end the run, once the earlier items are through."""


def run_stages(stages: Sequence[Work], threads: int) -> None:
    """The last stage must be in order. Raises the earliest item's error, for any `threads`."""
    relay = _Relay(stages)
    workers: list[threading.Thread] = []
    try:
        with suppress(RuntimeError):  # The system allows no more threads.
            while threads > 1 and len(workers) < threads:
                worker = threading.Thread(target=relay.run, daemon=True)
                worker.start()
                workers.append(worker)
        if not workers:
            relay.run()
        while not relay.stopped.wait(LONGEST_WAIT_SECONDS):
            pass
    finally:
        relay.stop()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join(max(0, deadline - time.monotonic()))
    if relay.error:
        raise relay.error


def over_parts(
    work: Callable[[slice], Any],
    add: Callable[[Any], object],
    count: int,
    step: int,
    threads: int = 0,
) -> None:
    """`work` runs in any thread, and `add` takes its results in order. By default, on two cores."""

    def run(number: int) -> Any:
        if number * step >= count:
            raise NoMoreItems
        return work(slice(number * step, min(count, (number + 1) * step)))

    threads = threads or threads_that_fit(threads_allowed(2), 0)
    run_stages([Work(run), Work(add, in_order=True)], threads)


def map_in_threads(work: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    results: list[Any] = []
    allowed = threads_that_fit(threads_allowed(threads), 0)
    over_parts(lambda part: work(items[part.start]), results.append, len(items), 1, allowed)
    return results


def sum_over_parts(work: Callable[[slice], Any], count: int, step: int) -> Any:
    """Added in order, so that the last bits are the same on any number of cores."""
    total = 0

    def add(result: Any) -> None:
        nonlocal total
        total += result

    over_parts(work, add, count, step)
    return total


class _Relay:
    def __init__(self, stages: Sequence[Work]) -> None:
        self._stages = stages
        self._numbers = itertools.count()
        self._turns = [0] * len(stages)  # the item that each stage is waiting for
        self._most_threads = _most_threads.get()
        self._changed = threading.Condition()
        self.stopped = threading.Event()
        self.error: BaseException | None = None

    def run(self) -> None:
        while not self.stopped.is_set():
            with self._changed:
                number = next(self._numbers)
            try:
                with computing(self._most_threads):
                    self._carry(number)
            except BaseException as error:
                if self._await_turn(-1, number):
                    # Kept, the usual ending's traceback would hold every stage's data in a cycle.
                    self.error = None if isinstance(error, NoMoreItems) else error
                    self.stop()

    def _carry(self, number: int) -> None:
        item: Any = number
        for place, stage in enumerate(self._stages):
            if stage.in_order and not self._await_turn(place, number):
                return
            item = stage.run(item)
            if stage.in_order:
                with self._changed:
                    self._turns[place] += 1
                    self._changed.notify_all()

    def _await_turn(self, place: int, number: int) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self.stopped.is_set() or self._turns[place] == number)
        return not self.stopped.is_set()

    def stop(self) -> None:
        with self._changed:
            self.stopped.set()
            self._changed.notify_all()
