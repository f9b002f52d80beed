from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.parameters import pick
from hsr_cli.options import DEFAULT_DIGITS, FitOptions, WriteOptions


@click.command(epilog=parameters.METHODS_HELP)
@parameters.source
@parameters.writing(DEFAULT_DIGITS)
@parameters.fitting
@parameters.save_model
@parameters.reading
@parameters.as_json
def denoise(method: str | None, save_model: str | None, **given: Any) -> None:
    """Denoise an embedding file.

    IN is a GloVe, word2vec, fastText, gensim, CSV or .npy file, compressed or not; a spaCy
    pipeline; or the folder of a model2vec or static sentence-transformers model. - is standard
    input.

    \b
    Example:
      hsr denoise glove.txt -o glove.hsr.txt
    """
    options = pick(FitOptions, given), pick(WriteOptions, given)
    display.run_job(
        given, lambda job: job.denoise(method, *options, save_model), save_model, is_checked=True
    )
