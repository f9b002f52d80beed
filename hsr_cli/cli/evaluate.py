from typing import Any

import click

from hsr_cli.cli import display, parameters, scoring
from hsr_cli.cli.parameters import pick
from hsr_cli.options import FitOptions, ReadOptions


@click.command("eval", epilog=parameters.SUITES_HELP)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=parameters.PATH)
@parameters.scoring
@parameters.language
@parameters.key_spelling
@parameters.reading
def evaluate(files: tuple[str, ...], **given: Any) -> None:
    """Score embedding files side by side.

    Scores are correlations or accuracies times 100, with the change from the first file.

    \b
    Example:
      hsr eval glove.txt glove.hsr.txt --suite search --labels tickets.csv
    """
    from hsr_cli.evaluation.report.as_json import as_json
    from hsr_cli.evaluation.report.as_text import as_text
    from hsr_cli.jobs.evaluate import evaluate_files

    options = pick(FitOptions, given), pick(ReadOptions, given)
    with scoring.scoring_job(given) as (tasks, progress):
        results = evaluate_files(files, tasks, *options, progress)
    if given["as_json"]:
        display.show_json(as_json(results))
    else:
        display.show(as_text(results))
