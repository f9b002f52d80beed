from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.parameters import pick
from hsr_cli.options import EXACT_DIGITS, ReadOptions, WriteOptions


@click.command()
@parameters.source
@parameters.writing(EXACT_DIGITS)
@parameters.language
@parameters.reading
@parameters.as_json
def convert(**given: Any) -> None:
    """Change a file's format, compression or words, without denoising.

    \b
    Example:
      hsr convert glove.840B.300d.zip -o glove.vec.gz
    """
    from hsr_cli.jobs.apply import apply_to_file

    options = pick(ReadOptions, given), pick(WriteOptions, given)
    with display.writing_job(given) as progress:
        summary = apply_to_file(given["source"], given["output"], None, *options, progress)
    display.show_summary(summary, given)
