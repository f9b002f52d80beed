"""What `eval` and `compare` share: choosing the tasks, and telling what was missing."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from hsr_cli.cli import display
from hsr_cli.cli.parameters import pick

if TYPE_CHECKING:
    from hsr_cli.evaluation.datasets.choice import TaskSource
    from hsr_cli.pipeline.reader import Progress


@contextmanager
def scoring_job(given: Mapping[str, Any]) -> Iterator[tuple[TaskSource, Progress | None]]:
    from hsr_cli.evaluation.datasets.choice import TaskOptions, TaskSource
    from hsr_cli.evaluation.datasets.downloads import DataFolder

    gc.enable()  # scikit-learn and NLTK do leave cycles.
    folder, warnings = DataFolder(given["data_dir"]), list[str]()
    if not given["quiet"]:
        folder.announce = lambda message: click.echo(message, err=True)
    try:
        with display.progress_bar(given["quiet"]) as progress:
            yield TaskSource(pick(TaskOptions, given), folder, warnings.append), progress
    finally:
        for warning in warnings:
            click.echo(f"Warning: {warning}", err=True)
