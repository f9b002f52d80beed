from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.options import FitOptions


@click.command(epilog=parameters.METHODS_HELP)
@parameters.source
@parameters.output("MODEL.npz", "The model file to write.")
@parameters.fitting
@parameters.reading
@parameters.as_json
def fit(method: str | None, **given: Any) -> None:
    """Fit a method and save it for hsr apply.

    \b
    Example:
      hsr fit glove.txt -o glove.npz
    """
    options = parameters.pick(FitOptions, given)
    display.run_job(given, lambda job: job.fit(method, options), is_checked=True)
