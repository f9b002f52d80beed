import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, binary, hsr, hsr_json, load, save
from scipy import stats

USUAL = ["hsr", "hsr-plus", "abtt", "cn", "zipf"]


def test_the_advised_command_gives_the_score_that_was_promised():
    options = "--alpha", 20, "--components", 1, "--limit", 2200, "--suite", "quick"
    found = hsr_json("compare", SAMPLE, *options)
    assert os.listdir() == []
    means = {mean["method"]: mean["score"] for mean in found["means"]}
    assert list(means) == ["original", *USUAL]
    (best,) = found["best"]
    assert best["method"] == max(means, key=means.get) == found["winner"]["method"]
    hsr(*shlex.split(best["command"], posix=os.name != "nt")[1:])
    (mean,) = hsr_json("eval", *os.listdir(), "--suite", "quick")["means"]
    assert mean["score"] == pytest.approx(means[best["method"]], abs=1e-4)
    for test in found["significance"]:
        ours, theirs = (
            [score["score"] for score in found["scores"] if score["method"] == method]
            for method in (test["method"], test["baseline"])
        )
        assert test["p"] == pytest.approx(
            stats.ttest_rel(ours, theirs, alternative="greater").pvalue
        )
    assert len(found["significance"]) == 2 * len(USUAL) - 1


def test_the_winner_is_written_with_its_model(tmp_path):
    methods = "--method", "sb", "--method", "hsr-plus", "--dims", 200, "--dims", 20
    piped = {"input": SAMPLE.read_bytes()}
    found = hsr_json("compare", "-", *methods, "-o", "best", "--save-model", "model", **piped)
    assert [mean["dimensions"] for mean in found["overall"]] == [300, *[200, 20] * 3]
    assert found["written"]["method"] == "hsr-plus"
    expected = hsr("denoise", SAMPLE, "-o", "-", "--method", "hsr-plus", "--dims", 200).stdout
    assert (
        (tmp_path / "best").read_bytes()
        == expected
        == hsr("apply", "model", SAMPLE, "-o", "-").stdout
    )


def test_where_none_wins_the_rows_are_written_unchanged(sample, tmp_path):
    source = save(tmp_path / "in", binary(sample[0], sample[1] / 3))
    options = "--method", "abtt", "--components", 290, "-o", "out.vec", "--save-model", "model"
    assert b"Leave the file as it is" in hsr("compare", source, *options).stdout
    assert np.array_equal(load("out.vec", "word2vec")[1], sample[1] / 3)
    assert hsr("apply", "model", source, "-o", "-").stdout == source.read_bytes()


def test_a_method_that_the_file_rules_out_is_listed(sample, tmp_path):
    source = save(tmp_path / "in", binary(sample[0][::-1], sample[1][::-1]))
    few = save(tmp_path / "few", "good\ntime\n")
    found = hsr_json("compare", source, "--method", "zipf", "--method", "cn", "--frequencies", few)
    assert [mean["method"] for mean in found["overall"]] == ["original", "cn"]
    (ruled_out,) = found["ruled_out"]
    assert ruled_out["method"] == "zipf" and "--frequencies" in ruled_out["reason"]


def test_an_output_has_the_size_asked_for_though_the_original_is_best():
    hsr("compare", SAMPLE, "--method", "cn", "--dims", 3, "-o", "out", "--save-model", "model")
    assert load("out")[1].shape == (2237, 3)
    assert hsr_json("info", "model")["output_dimensions"] == 3


def test_none_is_the_column_to_beat_and_is_written_unless_beaten():
    options = "--method", "abtt", "--components", 200, "--dims", 60, "--dims", 30
    found = hsr_json("compare", SAMPLE, *options, "-o", "out")
    _, none_60, none_30, abtt_60, abtt_30 = found["overall"]
    for none, abtt in (none_60, abtt_60), (none_30, abtt_30):
        assert abtt["over_none"]["gain"] == pytest.approx(abtt["score"] - none["score"])
    assert (found["winner"]["method"], found["winner"]["dimensions"]) == ("none", 60)
    expected = hsr("denoise", SAMPLE, "-o", "-", "--method", "none", "--dims", 60).stdout
    assert Path("out").read_bytes() == expected
    text = hsr("compare", SAMPLE, *options).stdout.decode()
    assert "Best at 30 dimensions: none 30" in text and "megabytes" in text


def test_the_files_are_named_without_an_output():
    options = "--method", "cn", "--suite", "quick", "--report", "page.html", "--save-model", "fit"
    assert "→ fit + page.html" in hsr("compare", SAMPLE, *options).stderr
    assert hsr_json("compare", SAMPLE, *options)["files"] == ["fit", "page.html"]
