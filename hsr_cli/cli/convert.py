from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.options import EXACT_DIGITS, WriteOptions


@click.command()
@parameters.source
@parameters.writing(EXACT_DIGITS)
@parameters.reading
@parameters.as_json
def convert(**given: Any) -> None:
    """Change a file's format, compression or words, without denoising.

    \b
    Example:
      hsr convert glove.840B.300d.zip -o glove.vec.gz
    """
    display.run_job(given, lambda job: job.apply(None, parameters.pick(WriteOptions, given)))
