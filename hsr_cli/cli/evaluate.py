from typing import Any

import click

from hsr_cli.cli import display, parameters, scoring


@click.command("eval")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=parameters.PATH)
@parameters.scoring
@parameters.reading
def evaluate(files: tuple[str, ...], **given: Any) -> None:
    """Score embedding files side by side.

    Scores are correlations or accuracies times 100, with the change from the first file.

    \b
    Example:
      hsr eval glove.txt glove.hsr.txt --suite similarity --suite sts
    """
    from hsr_cli.evaluation import grid

    with scoring.evaluator(given) as evaluator:
        results = evaluator.score_files(files)
    if given["as_json"]:
        display.show_json(results.to_json())
    else:
        display.show(grid.as_text(results))
