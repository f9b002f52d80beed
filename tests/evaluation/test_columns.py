import numpy as np

from benchmarks.false_winners import DIMS, KEYS, ROWS, pairs, search
from hsr_cli.evaluation.columns import Column
from hsr_cli.evaluation.datasets.catalogue import Benchmark
from hsr_cli.evaluation.evaluator import Evaluator
from hsr_cli.evaluation.report.as_json import as_json
from hsr_cli.evaluation.report.as_text import as_text
from hsr_cli.lexicon.spelling import BARE
from hsr_cli.rows.block import Block
from hsr_cli.texts.lookup import CutTexts
from hsr_cli.texts.table import Table


def test_a_column_for_some_tasks_wins_only_those_and_shortens_no_mean():
    chance = np.random.default_rng(0)
    tasks = {"faq": search(chance, 60)[0], "pairs": pairs(chance, 60)[0]}
    evaluator = Evaluator([Benchmark("own", n, task, file=n) for n, task in tasks.items()], None)
    values = chance.standard_normal((len(ROWS), DIMS), np.float32)

    def column(label, rows, numbers):
        cuts = {texts: CutTexts.by_spelling(texts, BARE, set) for texts in evaluator.texts}
        lookups = {texts: cut.look_up(rows) for texts, cut in cuts.items()}
        tables = dict.fromkeys(numbers, Table(Block(KEYS, values), rows, lookups))
        return Column("in", label, label, DIMS, evaluator.scores(tables), lambda: tables)

    some_rows = dict(list(ROWS.items())[::4])
    board = evaluator.scoreboard([column("original", some_rows, [0, 1]), column("own", ROWS, [0])])
    assert (board.means.of_voters["faq"].winner, board.means.overall.winner) == (1, 0)
    found = as_json(board)
    assert [(mean["tasks"], mean["score"] is None) for mean in found["overall"]] == [
        (2, False),
        (2, True),
    ]
    before, _, after, absent = found["scores"]
    assert before["unknown_share"] > 0.7 and after["unknown_share"] == 0
    assert absent["score"] is None and "does not apply" in absent["note"]
    assert found["fused"][0]["method"] == "own" and "/100%" in as_text(board)
