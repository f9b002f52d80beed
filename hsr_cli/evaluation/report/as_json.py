"""Results as plain data. docs/evaluation.md lists the keys."""

from typing import Any

from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.results import Column, Mean, Results
from hsr_cli.evaluation.scores import Score
from hsr_cli.evaluation.tasks.keywords import KEYWORDS

Record = dict[str, Any]


def as_json(results: Results) -> dict[str, list[Record]]:
    columns, benchmarks = results.columns, results.benchmarks
    of_tasks = [results.of_task(task) for task in range(len(benchmarks))]
    # A suite's groups come before its own mean.
    means = [
        each
        for suite in results.suites()
        for each in [*results.means(suite)[1:], results.mean(suite)]
    ]
    return {
        "scores": [
            named(column) | _score(benchmark, score) | _gain(mean, place)
            for place, column in enumerate(columns)
            for benchmark, score, mean in zip(benchmarks, column.scores, of_tasks, strict=True)
        ],
        "baselines": [
            {"method": KEYWORDS} | _score(benchmarks[task], score)
            for task, score in results.keywords.items()
        ],
        "means": [record for mean in means for record in _means(results, mean)],
        "overall": _means(results, results.mean()),
        "significance": [
            named(columns[test.column])
            | {"suite": suite, "baseline": columns[test.baseline].label}
            | {"tasks": test.tasks, "gain": test.gain, "p": test.p}
            for suite in results.suites()
            for test in results.tests(suite)
        ],
    }


def named(column: Column) -> Record:
    return {"embedding": column.embedding, "method": column.method, "dimensions": column.dimensions}


def _score(benchmark: Benchmark, score: Score) -> Record:
    task = benchmark.task
    note = "; ".join(filter(None, [score.note, benchmark.note]))
    found = {"suite": benchmark.suite, "task": benchmark.name, "metric": task and task.metric}
    found |= {"score": score.value, "coverage": score.coverage, **score.extras}  # type: ignore[dict-item]
    return found | ({"note": note} if note else {})


def _means(results: Results, mean: Mean) -> list[Record]:
    return [
        named(column)
        | {"suite": mean.suite, "group": mean.group, "tasks": len(mean.tasks), "of": mean.of}
        | {"score": mean.values[place] if mean.values else None}
        | _gain(mean, place)
        for place, column in enumerate(results.columns)
    ]


def _gain(mean: Mean, column: int) -> Record:
    if not (column and mean.gains):
        return {}
    return {"gain": mean.gains[column].value, "interval": mean.gains[column].interval}
