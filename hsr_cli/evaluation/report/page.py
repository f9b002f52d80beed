"""A comparison as one self-contained HTML page."""

from dataclasses import dataclass
from pathlib import Path

import jinja2

from hsr_cli.evaluation.comparison import Comparison
from hsr_cli.evaluation.report import grid, verdicts
from hsr_cli.evaluation.report.examples import changed_neighbours, changed_searches
from hsr_cli.evaluation.scoreboard import Scoreboard
from hsr_cli.evaluation.significance import Gain
from hsr_cli.evaluation.suites import OWN_SUITE, SUITES
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.version import __version__


@dataclass(frozen=True)
class Chart:
    """How the shown column does on one kind of work."""

    work: str
    source: str  # the suite or the user's file
    judgement: str
    bars: dict[str, float]  # by label


def render(comparison: Comparison, spelling: Spelling, language: str | None) -> bytes:
    board = comparison.board
    overall = board.means.overall
    # With no winner, the page shows the method that came nearest.
    shown = overall.winner or max(overall.gains, key=overall.values.__getitem__, default=0)
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    page = template.render(
        grid=grid,
        version=__version__,
        headline=_headline(board),
        embedding=board.columns[0].embedding,
        verdict=verdicts.overall_verdict(board),
        advice=[*verdicts.keyword_advice(board), *verdicts.partial_verdicts(board)],
        unknown=list(verdicts.unknown_words(board)),
        shown=board.columns[shown].label,
        charts=_charts(board, shown),
        command=comparison.commands.get(overall.winner),
        is_piped=comparison.is_piped,
        labels=grid.labels(board),
        sections=grid.sections(board),
        legend=list(verdicts.legend(board)),
        ruled_out=comparison.ruled_out,
        searches=changed_searches(board, shown),
        neighbours=changed_neighbours(board, shown, spelling, language) if shown else {},
    )
    return page.encode(errors="backslashreplace")


def _headline(board: Scoreboard) -> str:
    contest = board.means.overall.deciding
    winner = board.columns[contest.winner]
    if contest.rival:
        return f"Shrink {winner.embedding} to {winner.dimensions} dimensions with {winner.method}"
    if contest.winner:
        return f"{winner.label} makes {winner.embedding} better"
    if contest.has_too_little_data:
        return f"Too little data to tell what is best for {winner.embedding}"
    return f"Leave {winner.embedding} as it is"


def _charts(board: Scoreboard, column: int) -> list[Chart]:
    """One for each published suite, and for each task of the user's."""
    kinds = [
        (SUITES[suite], suite, mean)
        for suite, mean in board.means.of_suites.items()
        if suite != OWN_SUITE
    ]
    for task in board.tasks_of(OWN_SUITE):
        benchmark = board.benchmarks[task]
        kinds.append((benchmark.work or "", benchmark.name, board.means.of_tasks[task]))
    charts = []
    for work, source, mean in kinds:
        if column not in mean.gains:
            continue
        places = (0, board.columns[column].rival, column)
        bars = {board.columns[place].label: mean.values[place] for place in places}
        for baseline in board.baselines:
            if (value := baseline.value(mean)) is not None:
                bars[grid.baseline_label(baseline)] = value
        charts.append(Chart(work, source, _judgement(mean.gains[column]), bars))
    return charts


def _judgement(gain: Gain) -> str:
    if gain.is_clear:
        return "better"
    return "worse" if gain.is_clear_loss else "not clearly different"
