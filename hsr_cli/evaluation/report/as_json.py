"""A scoreboard as plain data. docs/evaluation.md lists the keys."""

from typing import Any

from hsr_cli.evaluation.columns import Column
from hsr_cli.evaluation.comparison import Comparison
from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.means import Mean
from hsr_cli.evaluation.scoreboard import Scoreboard
from hsr_cli.evaluation.significance import Gain
from hsr_cli.evaluation.task_score import TaskScore
from hsr_cli.evaluation.tasks.search import Search

Record = dict[str, Any]

_UNKNOWN_LISTED = 20


def as_json(board: Scoreboard) -> dict[str, list[Record]]:
    columns = board.columns
    baselines = []
    fused = []
    for baseline in board.baselines:
        scores = [_score(board.benchmarks[task], score) for task, score in baseline.scores.items()]
        if baseline.fused_with is None:
            baselines += [{"method": baseline.method} | score for score in scores]
        else:
            fused += [_named(columns[baseline.fused_with]) | score for score in scores]
    means = []
    for suite, mean in board.means.of_suites.items():
        for (its_suite, group), of_group in board.means.of_groups.items():
            if its_suite == suite:
                means += _means(board, of_group, suite, group)
        means += _means(board, mean, suite)
    return {
        "scores": [
            _named(column)
            | _score(board.benchmarks[task], column.scores[task])
            | _gains(mean, place)
            for place, column in enumerate(columns)
            for task, mean in enumerate(board.means.of_tasks)
        ],
        "baselines": baselines,
        "fused": fused,
        "means": means,
        "overall": _means(board, board.means.overall),
        "significance": [
            _named(columns[test.column])
            | {"suite": test.suite, "baseline": columns[test.other].label}
            | {"tasks": test.tasks, "gain": test.gain, "p": test.p}
            for test in board.t_tests
        ],
    }


def comparison_as_json(comparison: Comparison) -> Record:
    board = comparison.board

    def best(suite: str | None, mean: Mean) -> Record:
        return _named(board.columns[mean.winner]) | {
            "suite": suite,
            "too_little_data": mean.deciding.has_too_little_data,
            "command": comparison.commands.get(mean.winner),
        }

    return {
        **as_json(board),
        "best": [best(suite, mean) for suite, mean in board.means.of_suites.items() if mean.tasks],
        "winner": best(None, board.means.overall),
        "ruled_out": [
            {"method": name, "reason": why} for name, why in comparison.ruled_out.items()
        ],
    }


def _named(column: Column) -> Record:
    record: Record = {
        "embedding": column.embedding,
        "method": column.method,
        "dimensions": column.dimensions,
    }
    if column.megabytes is not None:
        record["megabytes"] = column.megabytes
    return record


def _score(benchmark: Benchmark, score: TaskScore) -> Record:
    task = benchmark.task
    record: Record = {
        "suite": benchmark.suite,
        "task": benchmark.name,
        "metric": task.metric if task else None,
        "score": score.value,
        "coverage": score.coverage,
        **score.extras,
    }
    if score.words:
        record["unknown_share"] = score.unknown_share
        record["unknown_words"] = [word for word, _ in score.unknown.most_common(_UNKNOWN_LISTED)]
    if isinstance(task, Search):
        record["documents"] = len(task.documents)
    if note := "; ".join(filter(None, [score.note, benchmark.note])):
        record["note"] = note
    return record


def _means(
    board: Scoreboard, mean: Mean, suite: str | None = None, group: str | None = None
) -> list[Record]:
    return [
        _named(column)
        | {"suite": suite, "group": group, "tasks": len(mean.tasks), "of": mean.of}
        | {"score": mean.values.get(place)}
        | _gains(mean, place)
        for place, column in enumerate(board.columns)
    ]


def _gains(mean: Mean, column: int) -> Record:
    record = _gain(mean.gains[column]) if column in mean.gains else {}
    if column in mean.leads and mean.contests[0].rival:
        record["over_none"] = _gain(mean.leads[column])
    return record


def _gain(gain: Gain) -> Record:
    return {"gain": gain.value, "interval": list(gain.interval) if gain.interval else None}
