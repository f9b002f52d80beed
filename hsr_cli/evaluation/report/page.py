"""A comparison as one self-contained HTML page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

import jinja2
import numpy as np

from hsr_cli.evaluation.comparison import ROWS_FOR_REPORT, Comparison
from hsr_cli.evaluation.report import grid, verdicts
from hsr_cli.evaluation.results import ORIGINAL, Results
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.rows.geometry import unit_rows
from hsr_cli.rows.neighbours import nearest_rows
from hsr_cli.rows.types import Doubles
from hsr_cli.texts.table import Table
from hsr_cli.version import __version__

_PROBES = ("good", "king", "water", "money", "music", "run", "never", "computer")
_NEIGHBOURS = 6
_DIRECTIONS = 300
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#b8a900")


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[float]

    def share(self, value: float) -> float:
        return round((value - self.low) / (self.high - self.low), 4)


@dataclass(frozen=True)
class ChangedQuery:
    query: str
    before: str
    after: str
    is_fixed: bool  # or else it was right before


def render(comparison: Comparison, command: str | None) -> bytes:
    """`command` applies the winner."""
    results, table, models = comparison.results, comparison.table, comparison.models
    overall, labels = results.mean(), [column.label for column in results.columns]
    # With no winner, the page shows the method that came nearest.
    shown = overall.winner or max(
        models, key=lambda n: overall.values[n] if overall.values else 0, default=0
    )
    first_rows = replace(
        table, block=table.block.take(np.arange(min(ROWS_FOR_REPORT, len(table.rows))))
    )
    spectra = {ORIGINAL: _spectrum(first_rows)}
    spectra |= {labels[n]: _spectrum(_denoised(first_rows, each)) for n, each in models.items()}
    directions = np.arange(len(spectra[ORIGINAL])) + 1
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    page = template.render(
        grid=grid,
        version=__version__,
        embedding=results.columns[0].embedding,
        labels=grid.labels(results),
        colours={ORIGINAL: "#444", **dict(zip(labels[1:], cycle(_COLOURS)))},
        has_winner=bool(overall.winner),
        verdict=verdicts.verdict(results, overall),
        findings=verdicts.findings(results, shown) if shown else [],
        command=command,
        ruled_out=comparison.ruled_out,
        tables={"Means": grid.mean_lines(results)}
        | {suite: grid.task_lines(results, suite) for suite in results.suites()},
        changed=_changed_queries(results, shown),
        spectra=spectra,
        spectrum_axis=_spectrum_axis(spectra),
        places=np.log(directions) / np.log(max(2, directions[-1])),
        first_rows=len(first_rows.values),
        shown=labels[shown] if shown else None,
        before=_neighbours(first_rows),
        after=_neighbours(_denoised(first_rows, models[shown])) if shown else {},
    )
    return page.encode(errors="backslashreplace")


def _changed_queries(
    results: Results, column: int
) -> dict[str, tuple[int, int, list[ChangedQuery]]]:
    """For each search task: how many top results became right and wrong, and some of each."""
    found = {}
    for place, benchmark in enumerate(results.benchmarks):
        task, outcomes = (
            benchmark.task,
            [results.columns[n].scores[place].outcome for n in (0, column)],
        )
        picks = [each.picks.tolist() for each in outcomes if each and each.picks is not None]
        if not (column and isinstance(task, Search) and len(picks) == 2):
            continue
        documents = task.documents
        changes = [
            ChangedQuery(query, documents[old], documents[new], new in answers)
            for query, answers, old, new in zip(task.queries, task.answers, *picks, strict=True)
            if (old in answers) != (new in answers)
        ]
        fixed, broken = ([c for c in changes if c.is_fixed is kind] for kind in (True, False))
        if changes:
            found[benchmark.name] = (
                len(fixed),
                len(broken),
                fixed[:: len(fixed) // 3 + 1] + broken[:2],
            )
    return found


def _spectrum(table: Table) -> Doubles:
    """The logarithm of each direction's share of the rows' energy, largest first."""
    rows = table.values[:ROWS_FOR_REPORT]
    rows = rows / (np.abs(rows).max() or 1)
    energies = np.linalg.eigvalsh(rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T)
    return np.log10(
        np.maximum(energies[::-1][:_DIRECTIONS].astype(float) / (energies.sum() or 1), 1e-4)
    )


def _spectrum_axis(spectra: Mapping[str, Doubles]) -> Axis:
    low = min(-1, math.floor(min(spectrum.min() for spectrum in spectra.values())))
    return Axis(low, 0, [*range(low, 1)])


def _neighbours(table: Table) -> dict[str, list[tuple[str, float]]]:
    words, units = list(table.rows)[:ROWS_FOR_REPORT], unit_rows(table.values)
    probes = [table.rows[word] for word in _PROBES if table.rows.get(word, math.inf) < len(words)]
    if len(probes) < len(_PROBES) / 2:  # another language
        probes = [*np.linspace(len(words) // 50, len(words) // 5, len(_PROBES)).astype(int)]
    nearest, cosines = nearest_rows(units[probes], units, _NEIGHBOURS + 1)
    found = {}
    for row, others, theirs in zip(probes, nearest.tolist(), cosines.tolist(), strict=True):
        pairs = zip(others, theirs, strict=True)
        found[words[row]] = [(words[n], cosine) for n, cosine in pairs if n != row][:_NEIGHBOURS]
    return found


def _denoised(table: Table, model: FittedMethod) -> Table:
    return table.with_values(model.applied(table.block))
