"""On the very first run, a second process compiles the kernels that the last pass will need."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from hsr_cli import kernels
from hsr_cli.system import usable_cores


@contextmanager
def alongside() -> Iterator[None]:
    """The run never waits for it: what is not in the cache in time, it compiles itself."""
    helper = None
    if usable_cores() > 1 and kernels.start_cache():
        from subprocess import DEVNULL, Popen

        # It must find this very package, and nothing of the same name in the user's folder.
        script = (
            f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as me; me.use_kernels()"
        )
        with suppress(OSError):
            helper = Popen(
                [sys.executable, "-c", script], stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
            )
    try:
        yield
    finally:
        if helper:
            helper.kill()
            helper.wait()


def use_kernels() -> None:
    from hsr_cli.block import Block, Keys
    from hsr_cli.formats.text import TextEncoder
    from hsr_cli.geometry import mean_rows

    values = np.ones((1, 1), np.float32)
    mean_rows(values, np.zeros(1, np.int32), np.ones(1, np.int64))
    TextEncoder("", 6, ord(" ")).encode(Block(Keys.of([b"word"]), values))
