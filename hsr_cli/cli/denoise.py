from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.parameters import PATH, pick
from hsr_cli.options import DEFAULT_DIGITS, FitOptions, WriteOptions


@click.command()
@parameters.source
@parameters.writing(DEFAULT_DIGITS)
@parameters.fitting
@click.option(
    "--save-model", type=PATH, metavar="MODEL.npz", help="Also save the fit for hsr apply."
)
@parameters.reading
@parameters.as_json
def denoise(method: str, save_model: str | None, **given: Any) -> None:
    """Denoise an embedding file.

    IN is GloVe, Paragram, word2vec or fastText text, word2vec binary or gensim's own format,
    compressed or not. - is standard input.

    \b
    Example:
      hsr denoise glove.txt -o glove.hsr.txt
    """
    options = pick(FitOptions, given), pick(WriteOptions, given)
    display.run_job(given, lambda job: job.denoise(method, *options, save_model), save_model)
