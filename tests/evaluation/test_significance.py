import csv
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import ROOT, SAMPLE, binary, hsr, hsr_json, save
from scipy import stats

from benchmarks import false_winners
from hsr_cli.evaluation.significance import Gain, p_value, scores_on_draws
from hsr_cli.evaluation.tasks.item_scores import ItemScores, mean_terms
from hsr_cli.evaluation.tasks.task import Sampling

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


@pytest.mark.parametrize("kind", false_winners.KINDS)
def test_noise_seldom_wins(kind):
    runs = 40
    assert false_winners.false_winners(kind, 12, 1, runs) <= stats.binom.ppf(0.95, runs, 0.025)


def on_draws(gains, units):
    before, after = (
        ItemScores(mean_terms(each), np.ones(len(gains), bool)) for each in (0 * gains, gains)
    )
    drawn = scores_on_draws(Sampling((units,)), [before, after])
    return Gain.of(gains.mean(), np.nan_to_num(drawn[1] - drawn[0]))


def test_the_doubt_is_that_of_the_exact_sign_flip_test_whatever_the_copies():
    gains = np.random.default_rng(1).normal(0, 1, 12)
    exact = stats.permutation_test(
        (gains,), np.mean, permutation_type="samples", alternative="greater"
    ).pvalue
    assert 0.02 < exact < 0.3
    assert on_draws(gains, np.arange(12)).doubt == pytest.approx(exact, abs=0.015)
    copied = on_draws(gains.repeat(9), np.arange(12).repeat(9))
    assert copied.doubt == pytest.approx(exact, abs=0.015)


def test_near_copies_do_not_give_random_labels_away(sample, tmp_path):
    chance = np.random.default_rng(0)
    words = [key.decode() for key in sample[0][200:] if key.isalpha()]
    rows = [(" ".join(chance.choice(words, 8)), "abcd"[n % 4]) for n in range(120)]
    copies = "".join(
        f"{copy},{label}\n"
        for text, label in rows
        for copy in (text, text.upper(), f"{text}!", f"ticket 7{len(text)} {text}")
    )
    found = hsr_json("eval", SAMPLE, "--labels", save(tmp_path / "rows", "text,label\n" + copies))
    assert max(each["score"] for each in found["scores"] + found["baselines"]) < 0.4


def test_too_little_data_is_not_a_reason_to_leave_the_file(tmp_path):
    options = "--method", "hsr", "--task", save(tmp_path / "few", ROWS)
    text = hsr("compare", SAMPLE, *options).stdout.decode()
    assert "too little data to tell" in text and "Leave" not in text
    assert text.count("few ") == 2 and "means" not in text  # its one row, and "too few items"
    assert hsr_json("compare", SAMPLE, *options)["winner"]["too_little_data"]


def test_each_suite_and_file_has_one_vote_in_the_table_and_the_verdict(tmp_path):
    options = "--method", "hsr", "--suite", "analogy", "--suite", "quick"
    options += "--task", save(tmp_path / "one", ROWS), "--task", save(tmp_path / "two", ROWS)
    found = hsr_json("compare", SAMPLE, *options)
    analogy, quick, own = (mean["score"] for mean in found["means"][::2])
    assert found["overall"][0]["score"] == pytest.approx((analogy + quick + 2 * own) / 4)
    alone = hsr_json("compare", SAMPLE, *options[:4])
    assert alone["overall"][0]["score"] == alone["means"][0]["score"] == analogy
