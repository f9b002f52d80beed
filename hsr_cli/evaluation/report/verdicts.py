"""What a comparison found, in plain words."""

from dataclasses import dataclass

from hsr_cli.evaluation.report.grid import interval, points, signed
from hsr_cli.evaluation.results import Mean, Results
from hsr_cli.evaluation.suites import OWN_SUITE, SUITES

_LEAVE = "Leave the file as it is."


@dataclass(frozen=True)
class Finding:
    """How one column does on one kind of work."""

    work: str
    source: str  # the suite or the user's file
    before: float
    after: float
    judgement: str
    keywords: float | None


def verdict(results: Results, mean: Mean) -> str:
    if not mean.values:
        return "unknown, since no task has a score."
    if not mean.winner:
        return f"the original, {points(mean.values[0])}: none is clearly better. {_LEAVE}"
    gain, label = mean.gains[mean.winner], results.columns[mean.winner].label
    scores = f"from {points(mean.values[0])} to {points(mean.values[mean.winner])}"
    return f"{label}, {scores} ({signed(gain.value)}; 95% interval {interval(gain)})."


def findings(results: Results, column: int) -> list[Finding]:
    kinds = [
        (SUITES[suite], suite, results.mean(suite))
        for suite in results.suites()
        if suite != OWN_SUITE
    ]
    for task in results.tasks(OWN_SUITE):
        benchmark = results.benchmarks[task]
        kinds.append((benchmark.work or "", benchmark.name, results.of_task(task)))
    found = []
    for work, source, mean in kinds:
        if mean.values:
            gain, keywords = mean.gains[column], results.keywords.get(mean.tasks[0])
            judgement = (
                "better" if gain.is_clear else "worse" if gain.is_clear_loss else "about the same"
            )
            baseline = keywords.value if keywords and len(mean.tasks) == 1 else None
            found.append(
                Finding(work, source, mean.values[0], mean.values[column], judgement, baseline)
            )
    return found


def keywords_win(results: Results) -> list[str]:
    """The tasks on which TF-IDF is ahead of every embedding."""
    return [
        results.benchmarks[task].name
        for task, score in results.keywords.items()
        if all((score.value or 0) > (column.scores[task].value or 0) for column in results.columns)
    ]
