"""Run numbered items through stages on several threads.

A thread carries its item through every stage, so that a block stays in one core's cache from
reading to writing, and at most one block a thread is in memory.
"""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Stage:
    """`run` takes the stage before's result. The first takes the item's number."""

    run: Callable[[Any], Any]
    in_order: bool = False


class NoMoreItems(Exception):
    """A stage raises this to end the run, once the earlier items are through."""


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_stages(stages: Sequence[Stage], threads: int) -> None:
    """The last stage must be in order. Raises the earliest item's error, for any `threads`."""
    relay = _Relay(stages)
    helpers = [threading.Thread(target=relay.run, daemon=True) for _ in range(threads - 1)]
    try:
        for helper in helpers:
            helper.start()
        relay.run()
    finally:
        relay.stop()
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
    if relay.error and not isinstance(relay.error, NoMoreItems):
        raise relay.error


class _Relay:
    def __init__(self, stages: Sequence[Stage]) -> None:
        self._stages, self._numbers = stages, itertools.count()
        self._turns = [0] * len(stages)  # the item that each stage is waiting for
        self._changed = threading.Condition()
        self._stopped = False
        self.error: Exception | None = None

    def run(self) -> None:
        while not self._stopped:
            with self._changed:
                number = next(self._numbers)
            try:
                self._carry(number)
            except Exception as error:
                if self._await_turn(-1, number):
                    self.error = error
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
            self._changed.wait_for(lambda: self._stopped or self._turns[place] == number)
        return not self._stopped

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
