"""What `eval` and `compare` share: loading the tasks, and telling what was missing."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from hsr_cli.cli import display
from hsr_cli.cli.parameters import pick
from hsr_cli.options import ReadOptions

if TYPE_CHECKING:
    from hsr_cli.evaluation.runs import Evaluator


@contextmanager
def evaluator(given: Mapping[str, Any]) -> Iterator[Evaluator]:
    from hsr_cli.evaluation.catalogue import load_benchmarks
    from hsr_cli.evaluation.downloads import DataFolder
    from hsr_cli.evaluation.runs import Evaluator

    gc.enable()  # scikit-learn and NLTK do leave cycles.
    folder = DataFolder(given["data_dir"])
    if not given["quiet"]:
        folder.announce = lambda message: click.echo(message, err=True)
        folder.show_progress = sys.stderr.isatty()
    benchmarks = load_benchmarks(given["suites"], given["task_files"], given["cased"], folder)
    missing: dict[str, list[str]] = {}
    for benchmark in benchmarks:
        if benchmark.remedy:
            missing.setdefault(benchmark.remedy, []).append(benchmark.name)
    for remedy, names in missing.items():
        others = f" and {len(names) - 1} more" * (len(names) > 1)
        click.echo(f"Warning: data missing for {names[0]}{others}:\n  {remedy}", err=True)
    with display.progress_bar(given["quiet"]) as progress:
        yield (made := Evaluator(benchmarks, pick(ReadOptions, given), progress))
    for name, warnings in made.warnings.items():
        display.warn(name, warnings)
