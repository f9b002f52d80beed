from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from hsr_cli.cli import display, parameters, scoring
from hsr_cli.methods import DEFAULT_METHOD, METHODS, check_options
from hsr_cli.options import FitOptions, flag

if TYPE_CHECKING:
    from hsr_cli.evaluation.results import Results


@click.command()
@parameters.source
@click.option(
    "--method",
    "methods",
    type=parameters.METHOD,
    multiple=True,
    help="A method to try; repeatable.  [default: all]",
)
@click.option("--report", type=parameters.PATH, metavar="FILE.html", help="Also write a web page.")
@parameters.scoring
@parameters.tuning
@parameters.reading
def compare(methods: tuple[str, ...], report: str | None, **given: Any) -> None:
    """Find the best method for a file, writing no embedding.

    \b
    Example:
      hsr compare glove.txt --suite similarity --suite sts --report glove.html
    """
    from hsr_cli.evaluation import grid
    from hsr_cli.io.output import Outputs

    chosen, options = list(dict.fromkeys(methods or METHODS)), parameters.pick(FitOptions, given)
    check_options(chosen, options)
    if report:
        from hsr_cli.evaluation.report import FIRST_ROWS, render

        display.refuse_standard_output("compare", report)
    inputs = [given["source"], *given["task_files"], *options.files()]
    with Outputs(inputs) as outputs, scoring.evaluator(given) as evaluator:
        page = outputs.file(report) if report else None
        found = evaluator.compare_methods(
            given["source"], chosen, options, FIRST_ROWS if page else 0
        )
        results = found.results
        advice = {suite: _advice(results, suite, options, given) for suite in results.suites()}
        if page:
            page.write(render(found, advice))
    if given["as_json"]:
        best = [
            {"suite": suite, "method": column.method, "command": advice[suite][1]}
            for suite in results.suites()
            if (column := results.best(suite))
        ]
        ruled_out = [{"method": name, "reason": why} for name, why in found.ruled_out.items()]
        display.show_json({**results.to_json(), "best": best, "ruled_out": ruled_out})
        return
    lines = [grid.as_text(results), ""]
    lines += [f"{method} is ruled out: {reason}" for method, reason in found.ruled_out.items()]
    for suite, (verdict, command) in advice.items():
        lines.append(f"Best for {suite}: {verdict}" + (f"\n  {command}" if command else ""))
    display.show("\n".join(lines))


def _advice(
    results: Results, suite: str, options: FitOptions, given: Mapping[str, Any]
) -> tuple[str, str | None]:
    best, means = results.best(suite), results.mean(suite).values
    if best is None or means is None:
        return "unknown, since no task has a score", None
    if best is results.columns[0]:
        return f"the original, {100 * means[0]:.1f}. Leave the file as it is.", None
    verdict = f"{best.method}, {100 * max(means):.1f} ({100 * (max(means) - means[0]):+.1f})"
    source = given["source"]
    words = ["hsr", "denoise", source, "-o", _output_name(source, best.method)]
    if best.method != DEFAULT_METHOD:
        words += ["--method", best.method]
    for name in [*filter(METHODS[best.method].takes, options.given()), "limit", "member"]:
        if given[name] is not None:
            words += [flag(name)] if given[name] is True else [flag(name), str(given[name])]
    return verdict, shlex.join(words)


def _output_name(source: str, method: str) -> str:
    """glove.txt.gz gives glove.hsr.txt.gz, in the current folder."""
    from hsr_cli.io.compression import codec_of_name

    name = "vectors" if source == "-" else os.path.basename(source).removesuffix(".zip")
    packing = codec.suffix if (codec := codec_of_name(name)) else ""
    stem, suffix = os.path.splitext(name.removesuffix(packing))
    return f"{stem}.{method}{suffix}{packing}"
