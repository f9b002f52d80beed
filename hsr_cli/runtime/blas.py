"""Hold BLAS to one thread while ours fill the cores."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_changing = threading.Lock()
_restoring = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the process's, so of calls that overlap, only the last to end restores it."""
    global _holders
    with _changing:
        if not _holders:
            _restoring.enter_context(threadpool_limits(1, "blas"))
        _holders += 1
    try:
        yield
    finally:
        with _changing:
            _holders -= 1
            if not _holders:
                _restoring.close()
