import csv
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import ROOT, SAMPLE, binary, hsr, hsr_json, save
from scipy import stats

from hsr_cli.evaluation.significance import p_value

PAIRS = [
    ("good", "bad", 2.5), ("man", "woman", 7.25), ("car", "money", 1.0), ("big", "small", 4.5),
    ("day", "night", 6.0), ("love", "water", 1.0), ("good", "zzz", 3.0),
]  # fmt: skip
ROWS = "".join(f"{a}\t{b}\t{gold}\n" for a, b, gold in PAIRS)


def test_a_gain_that_may_be_chance_is_not_recommended(tmp_path):
    lines = Path(datapath("simlex999.txt")).read_text().splitlines()
    few = save(tmp_path / "few", "\n".join(lines[2:32]))
    found = hsr_json("compare", SAMPLE, "--method", "hsr", "--task", few)
    assert found["overall"][1]["interval"][0] < 0 < found["overall"][1]["gain"]
    assert found["winner"] == found["winner"] | {"method": "original", "command": None}


def test_the_interval_agrees_with_scipys_paired_bootstrap():
    hsr("denoise", SAMPLE, "-o", "after")
    pairs = [line.split() for line in Path(datapath("simlex999.txt")).read_text().splitlines()[2:]]
    tables = (KeyedVectors.load_word2vec_format(name, no_header=True) for name in (SAMPLE, "after"))
    data = [[table.similarity(a, b) for a, b, _ in pairs] for table in tables]

    def gain(before, after, gold):
        return stats.spearmanr(after, gold)[0] - stats.spearmanr(before, gold)[0]

    data.append([float(pair[2]) for pair in pairs])
    theirs = stats.bootstrap(
        data, gain, paired=True, n_resamples=600, method="percentile", random_state=0
    )
    ours = hsr_json("eval", SAMPLE, "after", "--suite", "quick")["scores"][-1]
    assert ours["interval"] == pytest.approx(theirs.confidence_interval, abs=0.006)


def test_a_task_that_one_file_cannot_score_stays_out_of_the_mean(sample, tmp_path):
    fewer = save(
        tmp_path / "fewer", binary([k + b"q" * (k == b"good") for k in sample[0]], sample[1])
    )
    poor = "".join(f"good\t{other}\t{gold}\n" for _, other, gold in PAIRS)
    tasks = ["--task", save(tmp_path / "good", ROWS), "--task", save(tmp_path / "poor", poor)]
    found = hsr_json("eval", SAMPLE, fewer, *tasks)
    assert found["scores"][3]["score"] is None and "too few covered" in found["scores"][3]["note"]
    assert (found["means"][0]["score"], found["significance"]) == (found["scores"][0]["score"], [])
    assert b"(1 of 2 tasks)" in hsr("eval", SAMPLE, fewer, *tasks).stdout


def test_p_values_are_the_papers():
    with open(ROOT / "benchmarks" / "paper_scores.csv") as file:
        rows = list(csv.DictReader(file))

    def p(rows, rival):
        return p_value(np.array([float(r["glove hsr"]) - float(r[f"glove {rival}"]) for r in rows]))

    found = p(rows[:7], "original"), p(rows[7:27], "original"), p(rows[:7], "cn")
    assert found == pytest.approx((6.85e-3, 2.88e-5, 1 - 0.23), rel=0.02)
