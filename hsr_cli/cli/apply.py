from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.parameters import pick
from hsr_cli.options import DEFAULT_DIGITS, ReadOptions, WriteOptions


@click.command()
@click.argument("model", metavar="MODEL.npz", type=parameters.PATH)
@parameters.source
@parameters.writing(DEFAULT_DIGITS)
@click.option(
    "--any-embedding", is_flag=True, help="Also take vectors that the model was not fitted on."
)
@parameters.reading
@parameters.as_json
def apply(model: str, any_embedding: bool, **given: Any) -> None:
    """Denoise a file with a saved model, in one pass.

    \b
    Example:
      hsr apply glove.npz new-words.txt -o new-words.hsr.txt
    """
    from hsr_cli.jobs.apply import apply_to_file

    options = pick(ReadOptions, given), pick(WriteOptions, given)
    with display.writing_job(given) as progress:
        summary = apply_to_file(
            given["source"], given["output"], model, *options, progress, any_embedding=any_embedding
        )
    display.show_summary(summary, given)
