"""A comparison as one self-contained HTML page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np

from hsr_cli.block import Doubles
from hsr_cli.evaluation import grid
from hsr_cli.evaluation.results import ORIGINAL, Results
from hsr_cli.evaluation.runs import Comparison
from hsr_cli.evaluation.table import Table
from hsr_cli.version import __version__

FIRST_ROWS = 20_000  # for the spectrum and the neighbours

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


def render(comparison: Comparison, advice: Mapping[str, tuple[str, str | None]]) -> bytes:
    """`advice` has, for each suite, the verdict and the command that applies it."""
    results, table, transforms = comparison.results, comparison.table, comparison.transforms
    methods = list(transforms)
    shown = _overall_best(results)
    spectra = {ORIGINAL: _spectrum(table)}
    spectra |= {method: _spectrum(table.after(transforms[method])) for method in methods}
    gains = {suite: _gains(results, suite) for suite in results.suites()}
    directions = np.arange(len(spectra[ORIGINAL])) + 1
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    page = template.render(
        version=__version__,
        embedding=results.columns[0].embedding,
        labels=[column.label for column in results.columns],
        colours={ORIGINAL: "#444", **dict(zip(methods, _COLOURS * len(methods), strict=False))},
        advice=advice,
        ruled_out=comparison.ruled_out,
        lines={suite: grid.lines(results, suite) for suite in results.suites()},
        gains=gains,
        gain_axes={suite: _gain_axis(tasks) for suite, tasks in gains.items()},
        spectra=spectra,
        spectrum_axis=_spectrum_axis(spectra),
        places=np.log(directions) / np.log(max(2, directions[-1])),
        first_rows=min(FIRST_ROWS, len(table.rows)),
        shown=shown,
        before=_neighbours(table),
        after=_neighbours(table.after(transforms[shown])) if shown else {},
    )
    return page.encode(errors="backslashreplace")


def _overall_best(results: Results) -> str | None:
    if len(results.columns) == 1:
        return None
    means = [values for suite in results.suites() if (values := results.mean(suite).values)]
    return results.columns[1 + (int(np.mean(means, axis=0)[1:].argmax()) if means else 0)].method


def _gains(results: Results, suite: str) -> dict[str, dict[str, float]]:
    original, *others = results.columns
    return {
        results.benchmarks[task].name: {
            column.method: 100
            * ((column.scores[task].value or 0) - (original.scores[task].value or 0))
            for column in others
        }
        for task in (results.mean(suite).tasks if others else [])
    }


def _gain_axis(tasks: Mapping[str, Mapping[str, float]]) -> Axis:
    gains = [0.0, *(gain for of_task in tasks.values() for gain in of_task.values())]
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100) if max(gains) - min(gains) <= 7 * step)
    low, high = math.floor(min(gains) / step), max(1, math.ceil(max(gains) / step))
    return Axis(low * step, high * step, [tick * step for tick in range(low, high + 1)])


def _spectrum(table: Table) -> Doubles:
    """The logarithm of each direction's share of the rows' energy, largest first."""
    rows = table.values[:FIRST_ROWS]
    rows = rows / (np.abs(rows).max() or 1)
    energies = np.linalg.eigvalsh(rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T)
    return np.log10(
        np.maximum(energies[::-1][:_DIRECTIONS].astype(float) / (energies.sum() or 1), 1e-4)
    )


def _spectrum_axis(spectra: Mapping[str, Doubles]) -> Axis:
    low = min(-1, math.floor(min(spectrum.min() for spectrum in spectra.values())))
    return Axis(low, 0, [*range(low, 1)])


def _neighbours(table: Table) -> dict[str, list[tuple[str, float]]]:
    words, units = list(table.rows)[:FIRST_ROWS], table.first_units(FIRST_ROWS)
    probes = [table.rows[word] for word in _PROBES if table.rows.get(word, math.inf) < len(words)]
    if len(probes) < len(_PROBES) / 2:  # another language
        probes = [*np.linspace(len(words) // 50, len(words) // 5, len(_PROBES)).astype(int)]
    found = {}
    for row in probes:
        cosines = units @ units[row]
        nearest = [other for other in np.argsort(-cosines)[: _NEIGHBOURS + 1] if other != row]
        found[words[row]] = [
            (words[other], float(cosines[other])) for other in nearest[:_NEIGHBOURS]
        ]
    return found
