from collections.abc import Mapping
from typing import Any

import click

from hsr_cli.cli import display, parameters
from hsr_cli.cli.parameters import pick
from hsr_cli.options import FitOptions, ReadOptions


@click.command()
@parameters.source
@parameters.stop_words
@parameters.reading
@parameters.as_json
def info(source: str, quiet: bool, as_json: bool, **given: Any) -> None:
    """Check every row of a file and describe it, or describe a saved model.

    \b
    Example:
      hsr info cc.de.300.vec.gz
    """
    from hsr_cli.jobs.info import describe_file, describe_model
    from hsr_cli.model.file import is_model

    if is_model(source):
        _show_model(describe_model(source), as_json)
        return
    with display.progress_bar(quiet) as progress:
        found = describe_file(source, pick(ReadOptions, given), pick(FitOptions, given), progress)
    display.warn(found.input, found.warnings)
    if as_json:
        display.show_json(vars(found))
        return
    facts = {
        "file": found.input,
        "format": display.format_title(found.format),
        "rows": f"{found.rows:,}",
        "dimensions": found.dimensions,
        "language": found.language or "unclear",
        "stop words": "unknown" if found.stop_words is None else found.stop_words,
        "frequency order": "yes" if found.frequency_order else "no",
        "duplicates": f"{found.duplicates:,}",
        "zero rows": f"{found.zero_rows:,}",
        "lengths": f"{found.min_length:.4g} to {found.max_length:.4g}",
        "mean length": f"{found.mean_length:.4g}",
    }
    _show(facts)


def _show_model(facts: dict[str, object], as_json: bool) -> None:
    if as_json:
        display.show_json(facts)
    else:
        _show({name.replace("_", " "): fact for name, fact in facts.items()})


def _show(facts: Mapping[str, object]) -> None:
    width = max(map(len, facts)) + 2
    display.show("\n".join(f"{name:<{width}}{fact}" for name, fact in facts.items()))
