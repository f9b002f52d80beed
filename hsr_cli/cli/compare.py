from dataclasses import replace
from typing import Any

import click

from hsr_cli.cli import display, parameters, scoring
from hsr_cli.cli.parameters import pick
from hsr_cli.options import DEFAULT_DIGITS, FitOptions, ReadOptions, WriteOptions

_TASK_OPTIONS = "suites", "search_files", "label_files", "text_files", "task_files"


@click.command(epilog=f"{parameters.METHODS_HELP}\n\n{parameters.SUITES_HELP}")
@parameters.source
@click.option(
    "--method",
    "methods",
    type=parameters.METHOD,
    multiple=True,
    metavar="NAME",
    help="A method to try; repeatable.  [default: all; sb and hsr-mlp with the paper's suites]",
)
@click.option(
    "--dims",
    "sizes",
    type=parameters.COUNT,
    multiple=True,
    metavar="N",
    help="Try each method at N dimensions; repeatable.",
)
@click.option("--report", type=parameters.PATH, metavar="FILE.html", help="Also write a web page.")
@parameters.writing(DEFAULT_DIGITS, is_optional=True)
@parameters.save_model
@parameters.scoring
@parameters.corpus
@parameters.tuning
@parameters.reading
def compare(
    methods: tuple[str, ...],
    sizes: tuple[int, ...],
    report: str | None,
    save_model: str | None,
    **given: Any,
) -> None:
    """Find the best method for a file, and with -o write its result.

    A method wins only if it clearly beats the original, or with --dims the method none.

    \b
    Example:
      hsr compare german.vec --texts my.txt -o best.vec --report german.html
    """
    from hsr_cli.evaluation.report.as_json import comparison_as_json
    from hsr_cli.evaluation.report.as_text import comparison_as_text
    from hsr_cli.jobs.compare import Candidates, WantedFiles, compare_methods

    display.refuse_standard_output("compare", report, save_model, given["output"])
    options = pick(FitOptions, given)
    if given["corpus"] and not any(given[name] for name in _TASK_OPTIONS):
        given["text_files"] = [given["corpus"]]
    elif given["corpus"] and len(given["columns"] or []) == 1 and not given["text_files"]:
        given["columns"] = None  # No other task takes one column, so it is the corpus's.
    elif not given["text_files"]:
        options = replace(options, columns=None)  # They are those of another file.
    candidates = Candidates(methods, sorted(set(sizes), reverse=True), options)
    files = WantedFiles(given["output"], pick(WriteOptions, given), save_model, report)
    read = pick(ReadOptions, given)
    with scoring.scoring_job(given) as (tasks, progress):
        comparison, summary = compare_methods(
            given["source"], candidates, tasks, read, files, progress
        )

    name = comparison.board.columns[0].embedding
    display.warn(name, dict.fromkeys(summary.warnings if summary else comparison.warnings))
    written = summary.files if summary else [path for path in (save_model, report) if path]
    if given["as_json"]:
        facts = comparison_as_json(comparison) | {"files": written}
        if summary:
            facts["written"] = display.facts(summary)
        display.show_json(facts)
        return
    display.show(comparison_as_text(comparison, with_command=not summary))
    if written and not given["quiet"]:
        sentence = display.sentence(summary) if summary else f"{name} → {' + '.join(written)}"
        click.echo(sentence, err=True)
