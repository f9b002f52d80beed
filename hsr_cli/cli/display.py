"""Results go to standard output; progress, warnings and the summary to standard error."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from hsr_cli.errors import OptionError, OutputError, counted, os_errors_as, quoted
from hsr_cli.options import DTYPES
from hsr_cli.runtime.system import share_one_heap

if TYPE_CHECKING:
    from hsr_cli.jobs.summary import Summary
    from hsr_cli.pipeline.reader import Progress

_MISSING_SHOWN = 5
_SETTINGS_SHOWN = {
    "language": "{}",
    "stop_words": "{} stop words",
    "alpha": "α {:.4g}",
    "passages": "{:,} passages",
    "components": "{} components",
    "beta": "β {}",
    "kept": "{} left unchanged",
}


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress | None]:
    if quiet or not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from tqdm import tqdm

    bar, current = tqdm(total=100, leave=False, bar_format="starting"), None

    def show(name: str, rows: int, share: float | None) -> None:
        nonlocal current
        ending = "{elapsed}" if share is None else "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        bar.bar_format = f"{{desc}}: {rows:,} rows {ending}" if rows else f"{{desc}}: {ending}"
        bar.desc = name
        if name != current:
            current = name
            bar.reset()
        bar.update(min(100, 100 * (share or 0)) - bar.n)

    with bar:
        yield show


@contextmanager
def writing_job(given: Mapping[str, Any], model: str | None = None) -> Iterator[Progress | None]:
    """Around a job that writes --output, and perhaps a model."""
    from hsr_cli.cli import warm_up

    if given["as_json"]:
        refuse_standard_output("--json", given["output"], model)
    else:
        refuse_standard_error(given["output"], model)
    share_one_heap()
    with warm_up.alongside(), progress_bar(given["quiet"]) as progress:
        yield progress


def show_summary(summary: Summary, given: Mapping[str, Any], *, is_checked: bool = False) -> None:
    warn(summary.input, summary.warnings)
    if given["as_json"]:
        show_json(facts(summary))
    elif not given["quiet"]:
        ending = f"; {summary.check or 'nothing was checked'}" if is_checked else ""
        click.echo(sentence(summary) + ending, err=True)


def format_title(name: str) -> str:
    from hsr_cli.formats.format import format_named

    return name if name == "model" else format_named(name).title


def facts(summary: Summary) -> dict[str, Any]:
    found = asdict(summary)
    if summary.check:
        del found["check"]["is_harmed"]  # It is among the warnings.
    return found | found.pop("settings")


def refuse_standard_output(user: str, *paths: str | None) -> None:
    if _reaches(1, paths):
        raise OptionError(f"{user} prints to standard output, so a file cannot go there too.")
    refuse_standard_error(*paths)


def refuse_standard_error(*paths: str | None) -> None:
    """Unless it is standard output too, as on a terminal."""
    if any(_reaches(2, [path]) and not _reaches(1, [path]) for path in paths):
        raise OptionError("messages go to standard error, so a file cannot go there too.")


def _reaches(descriptor: int, paths: Iterable[str | None]) -> bool:
    from hsr_cli.io.outputs import is_same_stream

    return any(path and is_same_stream(path, descriptor) for path in paths)


def sentence(summary: Summary) -> str:
    from hsr_cli.rows.keys import key_bytes

    facts = [
        format_title(summary.format),
        f"{_change(summary.rows, summary.output_rows)} rows",
        f"{_change(summary.dimensions, summary.output_dimensions)} dimensions",
    ]
    if summary.dtype != DTYPES[0]:
        facts.append(summary.dtype)
    if summary.output_format != summary.format:
        facts[0] += f" to {format_title(summary.output_format)}"
    settings = summary.settings
    facts += filter(None, [summary.method])
    forms = dict(_SETTINGS_SHOWN)
    if settings.get("stand_ins"):
        forms["stop_words"] = "the {} most frequent keys as stop words"
    facts += [form.format(settings[name]) for name, form in forms.items() if settings.get(name)]
    if settings.get("alpha_stop", settings.get("alpha")) != settings.get("alpha"):
        facts.append(f"α {settings['alpha_stop']:.4g} for stop words")
    if missing := summary.missing:
        shown = ", ".join(quoted(key_bytes(word)) for word in missing[:_MISSING_SHOWN])
        more = ", …" * (len(missing) > _MISSING_SHOWN)
        facts.append(f"{counted(len(missing), 'word')} missing ({shown}{more})")
    if summary.added_words:
        facts.append(f"{summary.added_words:,} words added from the documents")
    if summary.escaped_keys:
        facts.append(f"an apostrophe before {counted(summary.escaped_keys, 'formula-like key')}")
    facts.append(f"{summary.seconds:.1f} s")
    files = " + ".join(summary.files)
    return "; ".join([f"{summary.input} → {files}: {', '.join(facts)}", *summary.notes])


def _change(before: int, after: int | None) -> str:
    return f"{before:,}" if after in (None, before) else f"{before:,} to {after:,}"


def warn(name: str, warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {name}: {warning}.", err=True)


def show(result: str) -> None:
    try:
        with os_errors_as(OutputError, "cannot write standard output"):
            click.echo(result)
    except OutputError:  # Python would try the same bytes again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        raise


def show_json(result: Mapping[str, object]) -> None:
    show(json.dumps(result, indent=2, allow_nan=False))
