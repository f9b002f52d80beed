from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.help import GroupedCommand
from hsr_cli.cli.parameters import pick
from hsr_cli.options import FitOptions, ReadOptions


@click.command(cls=GroupedCommand, epilog=parameters.METHODS_HELP)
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
    from hsr_cli.jobs.fit import fit_file

    options = pick(FitOptions, given), pick(ReadOptions, given)
    with display.writing_job(given) as progress:
        summary = fit_file(given["source"], given["output"], method, *options, progress)
    display.show_summary(summary, given, is_checked=True)
