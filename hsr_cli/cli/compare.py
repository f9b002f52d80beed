from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from hsr_cli.cli import display, parameters, scoring
from hsr_cli.cli.parameters import pick
from hsr_cli.errors import OptionError
from hsr_cli.methods import DENOISING_METHODS, METHODS
from hsr_cli.options import DEFAULT_DIGITS, FitOptions, ReadOptions, WriteOptions, flag
from hsr_cli.runtime.system import command_line

if TYPE_CHECKING:
    from hsr_cli.evaluation.comparison import Comparison


@click.command(epilog=f"{parameters.METHODS_HELP}\n\n{parameters.SUITES_HELP}")
@parameters.source
@click.option(
    "--method",
    "methods",
    type=parameters.METHOD,
    multiple=True,
    metavar="NAME",
    help="A method to try; repeatable.  [default: all]",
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

    A method wins only if it clearly beats the original.

    \b
    Example:
      hsr compare german.vec --texts my.txt -o best.vec --report german.html
    """
    from hsr_cli.jobs.compare import Candidates, WantedFiles, compare_methods

    display.refuse_standard_output("compare", report, save_model, given["output"])
    if not given["output"] and any(given[name] for name in ("to", "dtype", "vocab")):
        raise OptionError("--to, --dtype and --vocab need -o.")
    named = list(dict.fromkeys(methods or (METHODS if sizes else DENOISING_METHODS)))
    candidates = Candidates(named, sorted(set(sizes), reverse=True), pick(FitOptions, given))
    files = WantedFiles(given["output"], pick(WriteOptions, given), save_model, report)
    read = pick(ReadOptions, given)
    with scoring.scoring_job(given) as (tasks, progress):
        advise = partial(_command, suite=None, given=given)
        found, summary = compare_methods(
            given["source"], candidates, tasks, read, files, advise, progress
        )
    display.warn(
        found.results.columns[0].embedding,
        dict.fromkeys(summary.warnings if summary else found.warnings),
    )
    if given["as_json"]:
        display.show_json(
            _json(found, given) | ({"written": display.facts(summary)} if summary else {})
        )
        return
    display.show(_text(found, given))
    if summary and not given["quiet"]:
        click.echo(display.sentence(summary), err=True)


def _json(found: Comparison, given: Mapping[str, Any]) -> dict[str, Any]:
    from hsr_cli.evaluation.report.as_json import as_json

    def best(suite: str | None) -> dict[str, Any]:
        column = results.columns[results.mean(suite).winner]
        return {
            "suite": suite,
            "method": column.method,
            "dimensions": column.dimensions,
            "command": _command(found, suite, given),
        }

    results = found.results
    return {
        **as_json(results),
        "best": [best(suite) for suite in results.suites() if results.mean(suite).values],
        "winner": best(None),
        "ruled_out": [{"method": name, "reason": why} for name, why in found.ruled_out.items()],
    }


def _text(found: Comparison, given: Mapping[str, Any]) -> str:
    from hsr_cli.evaluation.report.as_text import as_text, wrapped
    from hsr_cli.evaluation.report.verdicts import keywords_win, verdict

    results = found.results
    lines = [f"{method} is ruled out: {reason}" for method, reason in found.ruled_out.items()]
    if tasks := keywords_win(results):
        lines.append(
            f"Keyword matching (TF-IDF) beats every embedding here on: {'; '.join(tasks)}."
        )
    if len(suites := results.suites()) > 1:
        lines += [f"Best for {suite}: {verdict(results, results.mean(suite))}" for suite in suites]
    lines.append(f"Best overall: {verdict(results, results.mean())}")
    if not results.mean().winner and (sized := found.chosen()):
        lines.append(f"Of the sizes asked for, {sized.method} {sized.output_dims} loses least.")
    command = None if given["output"] else _command(found, None, given)
    return "\n".join(
        [as_text(results), "", *map(wrapped, lines), *([f"  {command}"] if command else [])]
    )


def _command(found: Comparison, suite: str | None, given: Mapping[str, Any]) -> str | None:
    """It names the method, since with none named `denoise` makes a check of its own."""
    if (best := found.models.get(found.results.mean(suite).winner)) is None:
        return None
    source = given["source"]
    words = [
        "hsr",
        "denoise",
        source,
        "-o",
        _output_name(source, best.method),
        "--method",
        best.method,
    ]
    if best.is_projected:
        words += ["--dims", str(best.output_dims)]
    taken = (
        name
        for name in pick(FitOptions, given).given()
        if METHODS[best.method].takes(name, best.is_projected)
    )
    for name in [*taken, "limit", "member", "keys"]:
        if given[name] is not None:
            words += [flag(name)] if given[name] is True else [flag(name), str(given[name])]
    return command_line(words)


def _output_name(source: str, method: str) -> str:
    """glove.txt.gz gives glove.hsr.txt.gz, in the current folder."""
    from hsr_cli.io.compression import codec_of_name

    name = (
        "vectors"
        if source == "-"
        else os.path.basename(os.path.normpath(source)).removesuffix(".zip")
    )
    packing = codec.suffix if (codec := codec_of_name(name)) else ""
    stem, suffix = os.path.splitext(name.removesuffix(packing))
    return f"{stem}.{method}{suffix}{packing}"
