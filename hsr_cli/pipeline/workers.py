"""Work on items in parallel and deliver the results in order.

Each thread takes an item, works on it and delivers the result itself, so that a block stays in
one core's cache from reading to writing, and at most one block a thread is in memory.
"""

import itertools
import os
import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_in_order(
    items: Iterator[Item],
    work: Callable[[Item], Result],
    deliver: Callable[[Result], None],
    threads: int,
) -> None:
    """Raises the earliest item's error, whatever the number of threads."""
    relay = _Relay(items, work, deliver)
    helpers = [threading.Thread(target=relay.run, daemon=True) for _ in range(threads - 1)]
    try:
        for helper in helpers:
            helper.start()
        relay.run()
        for helper in helpers:
            helper.join()
    finally:
        relay.stop()
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
    if relay.error is not None:
        raise relay.error


class _Relay(Generic[Item, Result]):
    def __init__(
        self,
        items: Iterator[Item],
        work: Callable[[Item], Result],
        deliver: Callable[[Result], None],
    ) -> None:
        self._items, self._work, self._deliver = items, work, deliver
        self._taking, self._tickets = threading.Lock(), itertools.count()
        self._turn_changed, self._turn = threading.Condition(), 0
        self._stopped = False
        self.error: Exception | None = None

    def run(self) -> None:
        while not self._stopped:
            try:
                with self._taking:
                    ticket = next(self._tickets)
                    item = next(self._items)
                result = self._work(item)
                if self._await_turn(ticket):
                    self._deliver(result)
                    with self._turn_changed:
                        self._turn += 1
                        self._turn_changed.notify_all()
            except StopIteration:
                return
            except Exception as error:
                if self._await_turn(ticket):
                    self.error = error
                    self.stop()

    def _await_turn(self, ticket: int) -> bool:
        with self._turn_changed:
            self._turn_changed.wait_for(lambda: self._stopped or self._turn == ticket)
        return not self._stopped

    def stop(self) -> None:
        with self._turn_changed:
            self._stopped = True
            self._turn_changed.notify_all()
