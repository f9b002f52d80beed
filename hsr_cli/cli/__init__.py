"""The `hsr` command. Each command imports its work when it runs, so that help appears at once."""

import gc
import os

import click

from hsr_cli.cli import (
    apply,
    compare,
    convert,
    denoise,
    evaluate,
    exits,
    fit,
    info,
    nearest,
    terminal,
)
from hsr_cli.version import __version__


@click.group(
    cls=exits.Group,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        denoise.denoise,
        fit.fit,
        apply.apply,
        convert.convert,
        info.info,
        evaluate.evaluate,
        compare.compare,
        nearest.nearest,
    ],
)
@click.version_option(__version__, prog_name="hsr")
def hsr() -> None:
    """Make word embeddings better for search, matching and classification.

    \b
    Example:
      hsr denoise glove.txt -o glove.hsr.txt
      hsr eval glove.txt glove.hsr.txt
    """


def main() -> None:
    # Our threads fill the cores. Said before numpy loads, this saves starting BLAS's own.
    for library in "OPENBLAS_NUM", "MKL_NUM", "BLIS_NUM", "OMP_NUM", "VECLIB_MAXIMUM":
        os.environ[f"{library}_THREADS"] = "1"
    terminal.prepare_streams()
    exits.handle_signals()
    # Rows make no cycles, and searching the imported modules for some takes a tenth of a short run.
    gc.disable()
    try:
        hsr(prog_name="hsr")
    finally:
        gc.freeze()
