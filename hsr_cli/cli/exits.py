"""How a run ends when it does not finish: one line, a status, and no temporary file."""

import os
import signal
from contextlib import suppress
from typing import Any

import click

from hsr_cli.errors import HsrError, OptionError
from hsr_cli.runtime.address_space import guarded_imports
from hsr_cli.runtime.system import CLOSED_PIPE, STOP_SIGNALS, die_of


class Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with guarded_imports():
                return super().invoke(ctx)
        except OptionError as error:
            raise click.UsageError(str(error)) from error
        except HsrError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            detail = f": {error}" if str(error) else ""
            raise click.ClickException(f"out of memory{detail}.") from error
        except BrokenPipeError:  # The reader has all it wants, as `head` does.
            die_of(CLOSED_PIPE)


def handle_signals() -> None:
    for number in STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)


def _stop(number: int, _frame: object) -> None:
    """Ends here rather than by unwinding, since other threads may be waiting on a pipe."""
    from hsr_cli.io.staging import abandon

    def end() -> None:
        with suppress(OSError):
            start = "\n" if os.isatty(2) else ""
            os.write(2, f"{start}Stopped by {signal.Signals(number).name}.\n".encode())
        die_of(number)

    abandon(end)
