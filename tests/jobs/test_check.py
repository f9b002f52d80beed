import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import SAMPLE, STOP, binary, hsr, hsr_json, refusal, save

import hsr_cli


def test_the_default_reports_the_scores_that_eval_gives():
    run = hsr("denoise", SAMPLE, "-o", "out")
    means = [100 * mean["score"] for mean in hsr_json("eval", SAMPLE, "out")["means"]]
    assert "words {:.0f} → {:.0f}, sentences {:.0f} → {:.0f}".format(*means) in run.stderr


def test_the_check_is_of_the_values_as_stored(sample, tmp_path):
    """Values so small keep only a bit or two in float16."""
    source = save(tmp_path / "in", binary(sample[0], sample[1] * 3e-7))
    options = "-o", "out.npy", "--dtype", "float16", "--method", "abtt"
    check = hsr_json("denoise", source, *options)["check"]
    words, sentences = (mean["score"] for mean in hsr_json("eval", "out.npy")["means"])
    assert [check["words"][1], check["sentences"][1]] == pytest.approx([words, sentences], abs=1e-6)


def test_a_table_is_checked_though_its_language_is_unclear(sample, tmp_path):
    """Its first rows are in three scripts."""
    letters = [chr(script + n) for script in (0x3B1, 0x430, 0x10D0) for n in range(20)]
    strange = [
        letters[23 * n % 60] * (1 + n // 200 + n % 3) + letters[n // 60] for n in range(1000)
    ]
    keys = [*map(str.encode, strange), *sample[0]]
    source = save(tmp_path / "in", binary(keys, np.vstack([sample[1][::-1][:1000], sample[1]])))
    summary = hsr_json("denoise", source, "-o", "out", "--method", "hsr")
    assert summary["language"] is None and summary["check"]["words"][0] > 0.5


def test_a_table_that_is_not_covered_is_not_checked(small_file):
    assert "nothing was checked" in hsr("denoise", small_file, "-o", "out").stderr


def test_the_default_writes_no_worse_file(sample, tmp_path):
    keys, is_stop = sample[0], [key in STOP for key in sample[0]]
    values = hsr_cli.fit(*sample, "hsr-plus").apply(*sample)
    values[is_stop] = 0.01 * values[-sum(is_stop) :]  # All that they predict is now meaning.
    hsr("convert", "-", "-o", "clean.kv", input=binary(keys, values))
    message = refusal("denoise", "clean.kv", "-o", "out.kv", "--save-model", "model")
    assert "clean already" in message and "--method hsr " in message
    assert "--method none --dims N " in message
    assert "--method none --dims 9 " in refusal("denoise", "clean.kv", "-o", "out", "--dims", 9)
    assert "clean already" in refusal("fit", "clean.kv", "-o", "model")
    assert [path.name for path in tmp_path.iterdir()] == ["clean.kv"]
    for call in (
        lambda: hsr_cli.fit(keys, values),
        lambda: hsr_cli.denoise(KeyedVectors.load("clean.kv")),
        lambda: hsr_cli.denoise_file("clean.kv", "out"),
    ):
        with pytest.raises(hsr_cli.FitError, match="clean already"):
            call()
    assert hsr_cli.denoise_file("clean.kv", "out", "hsr").check.is_worse
    assert "scores worse" in hsr("denoise", "clean.kv", "-qo", "out", "--method", "hsr").stderr
    assert hsr_cli.denoise_file("clean.kv", "out", "hsr", dims=9).warnings


@pytest.mark.parametrize("method", [[], ["--method", "none"]])
def test_what_fewer_dimensions_cost_is_shown_but_is_no_fault(method):
    summary = hsr_json("denoise", SAMPLE, "-o", "tiny", "--dims", 3, *method)
    assert all(after < before for before, after in summary["check"].values())
    assert summary["warnings"] == []
