"""How often a winner is named where no method is better: python -m benchmarks.false_winners

Every column is one table of random words plus noise of its own, so all are equally good.
"""

import sys
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.means import Averager
from hsr_cli.evaluation.tasks.classification import Classification
from hsr_cli.evaluation.tasks.pairs import Pairs
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.evaluation.tasks.task import Task
from hsr_cli.lexicon.spelling import BARE
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys
from hsr_cli.runtime.workers import computing
from hsr_cli.texts.lookup import CutTexts
from hsr_cli.texts.table import Table
from hsr_cli.texts.texts import PROSE

Chance = np.random.Generator
WORDS = np.array([f"w{number}" for number in range(3000)])
ROWS = {word: row for row, word in enumerate(WORDS.tolist())}
KEYS = Keys.of([word.encode() for word in ROWS])
DIMS = 16


def _texts(chance: Chance, count: int) -> list[str]:
    return [" ".join(words) for words in chance.choice(WORDS, (count, 8))]


def _labelled(chance: Chance, count: int) -> list[tuple[str, str]]:
    labels = chance.permutation(count) % 2
    return list(zip(_texts(chance, count), map(str, labels), strict=True))


def labels(chance: Chance, count: int) -> list[Task]:
    folds = Classification.in_folds(_labelled(chance, count), None)
    return [folds, folds.with_regression()]


def copied_labels(chance: Chance, count: int) -> list[Task]:
    """Each text comes again in capitals, and again with a further word."""
    rows = [
        (copy, label)
        for text, label in _labelled(chance, count)
        for copy in (text, text.upper(), f"{text} {chance.choice(WORDS)}")
    ]
    folds = Classification.in_folds(rows, None)
    return [folds, folds.with_regression()]


def search(chance: Chance, count: int) -> list[Task]:
    documents = _texts(chance, count)
    queries = [(" ".join(text.split()[:3]), {text: 1.0}) for text in documents]
    return [Search.of(queries, documents)]


def pairs(chance: Chance, count: int) -> list[Task]:
    rows = zip(_texts(chance, count), _texts(chance, count), chance.random(count), strict=True)
    return [Pairs.of(list(rows), PROSE, "spearman")]


KINDS = (labels, copied_labels, search, pairs)


def winner(tasks: list[Task], chance: Chance, noises: list[float]) -> int:
    """Among a column for each size of noise."""
    benchmarks = [Benchmark("own", "simulated", task) for task in tasks]
    evaluator = Evaluator(benchmarks, None)
    texts = tasks[0].texts
    lookups = {texts: CutTexts.by_spelling(texts, BARE, lambda: ROWS).look_up(ROWS)}
    shared = chance.standard_normal((len(WORDS), DIMS), np.float32)
    columns = []
    for noise in noises:
        values = shared + noise * chance.standard_normal(shared.shape, np.float32)
        table = Table(Block(KEYS, values), ROWS, lookups)
        columns.append(evaluator.original_column("", "", table))
    return Averager(benchmarks, columns).mean(range(len(tasks))).winner


def false_winners(
    kind: Callable[[Chance, int], list[Task]], items: int, methods: int, runs: int
) -> int:
    chance = np.random.default_rng([items, methods])
    with computing(1):
        winners = [winner(kind(chance, items), chance, [1] * (1 + methods)) for _ in range(runs)]
    return np.count_nonzero(winners)


def main(methods: int = 1, runs: int = 1000) -> None:
    for kind in KINDS:
        rates = [false_winners(kind, items, methods, runs) / runs for items in (10, 30, 100)]
        print(kind.__name__, *(f"{rate:.1%}" for rate in rates), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
