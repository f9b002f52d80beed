from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.help import GroupedCommand
from hsr_cli.cli.parameters import pick
from hsr_cli.options import DEFAULT_DIGITS, FitOptions, ReadOptions, WriteOptions


@click.command(cls=GroupedCommand, epilog=parameters.METHODS_HELP)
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
    from hsr_cli.jobs.denoise import denoise_file

    fit = pick(FitOptions, given)
    read = pick(ReadOptions, given)
    write = pick(WriteOptions, given)
    with display.writing_job(given, save_model) as progress:
        summary = denoise_file(
            given["source"], given["output"], method, fit, read, write, save_model, progress
        )
    display.show_summary(summary, given, is_checked=True)
