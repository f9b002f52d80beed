"""On the very first run, a second process compiles the kernels that are needed after reading."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from hsr_cli import kernels
from hsr_cli.runtime.address_space import COMPILER, require_room
from hsr_cli.runtime.system import usable_cores

_SLOWEST = "printing.print_rows"
_PATIENCE_SECONDS = 5


@contextmanager
def alongside() -> Iterator[None]:
    """What is not in the cache in time, the run compiles itself. It waits only for the slowest."""
    helper = None
    if usable_cores() > 1 and kernels.start_cache():
        from subprocess import DEVNULL, Popen, TimeoutExpired

        def wait() -> None:
            with suppress(TimeoutExpired):
                if helper:
                    helper.wait(_PATIENCE_SECONDS)

        # It must find this very package, and nothing of the same name in the user's folder.
        script = (
            f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as me; me.use_kernels()"
        )
        with suppress(OSError):
            helper = Popen(
                [sys.executable, "-c", script], stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
            )
        kernels.awaited[_SLOWEST] = wait
    try:
        if helper:
            _import_numba()
        yield
    finally:
        if helper:
            helper.kill()
            helper.wait()


def _import_numba() -> None:
    """Without scipy, whose BLAS it would take a tenth of a second to load and never use."""
    if "scipy" not in sys.modules:
        require_room(COMPILER)
        sys.modules["scipy"] = None  # type: ignore[assignment]
        with suppress(ImportError):
            import numba.np.arraymath  # noqa: F401
        del sys.modules["scipy"]


def use_kernels() -> None:
    gc.disable()
    _import_numba()
    from hsr_cli.formats.conversion import Outgoing
    from hsr_cli.formats.streamed.lines import print_rows
    from hsr_cli.rows.geometry import mean_rows
    from hsr_cli.rows.keys import Keys
    from hsr_cli.rows.types import no_rows

    keys, values = Keys.of([b"word"]), np.ones((1, 1), np.float32)
    keys.hashes()
    mean_rows(values, np.zeros(1, np.int32), np.ones(1, np.int64))
    print_rows(Outgoing(keys, values, no_rows(), no_rows()), np.zeros(1, np.uint8), 0, 1)
    os._exit(0)  # Taking numba apart would keep the run waiting.
