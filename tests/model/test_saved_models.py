import random

import numpy as np
import pytest
from helpers import ROOT, SAMPLE, binary, glove, hsr, hsr_json, load, refusal, save, worst_error

import hsr_cli
from hsr_cli.methods import DENOISING_METHODS

FIXTURES = ROOT / "tests" / "models"


def test_a_result_too_large_for_float32(small, tmp_path):
    hsr("fit", save(tmp_path / "in", glove(*small)), "-o", "model.npz", "--method", "zipf")
    huge = save(tmp_path / "huge", "big" + " 3e38" * 16 + "\n")
    assert "'big' is too large" in refusal("apply", "model.npz", huge, "-o", "out")


@pytest.mark.parametrize("method", DENOISING_METHODS)
def test_a_shard_gets_the_rows_of_the_whole(sample, tmp_path, method):
    options = "--method", method, "--keep", save(tmp_path / "keep", "good\n")
    hsr("denoise", SAMPLE, "-o", "whole", "--save-model", "saved.npz", *options)
    whole = (tmp_path / "whole").read_bytes()
    assert hsr("apply", "saved.npz", SAMPLE, "-o", "-").stdout == whole
    keys, rows = sample[0], [*range(2236, 0, -7), sample[0].index(b"good")]
    shard = glove([keys[row] for row in rows], sample[1][rows])
    hsr("apply", "saved.npz", "-", "-o", "shard", input=shard)
    assert worst_error(load("shard")[1], load("whole")[1][rows]) < 3e-5


def test_fit_saves_what_denoise_saves(small_file, tmp_path):
    hsr("fit", small_file, "-o", "fitted", "--alpha", 3)
    hsr("denoise", small_file, "-o", "out", "--alpha", 3, "--save-model", "saved")
    assert (tmp_path / "fitted").read_bytes() == (tmp_path / "saved").read_bytes()
    with np.load("fitted", allow_pickle=False) as entries:
        assert (entries["version"], entries["method"]) == (3, "hsr")
        assert '"alpha": 3.0' in str(entries["settings"])


def test_fit_checks_rows_that_it_does_not_use(tmp_path):
    source = save(tmp_path / "in", SAMPLE.read_bytes() + b"cut 0.5\n")
    assert "line 2238" in refusal("fit", source, "-o", "model.npz")


def test_a_stop_word_added_later_is_known_as_one(small_file, small):
    hsr("fit", small_file, "-o", "model.npz")
    later = glove([b"the", b"yourselves", b"teapot"], small[1][[0, 0, 0]])
    hsr("apply", "model.npz", "-", "-o", "out", input=later)
    the, absent_stop_word, content = load("out")[1]
    assert np.allclose(the, absent_stop_word, atol=1e-5) and not np.allclose(
        the, content, atol=0.01
    )


def test_a_wrong_header_already_sent_is_an_error(small_file, small):
    hsr("fit", small_file, "-o", "model.npz")
    low = binary(*small, extra_rows=-1)
    assert "header count" in refusal("apply", "model.npz", "-", "-o", "-", input=low)
    hsr("apply", "model.npz", "-", "-o", "out", input=low)
    assert load("out", "binary")[0] == small[0]


def test_wrong_width_newer_version_and_other_files(small_file):
    hsr("fit", small_file, "-o", "model.npz")
    assert "fitted on 16" in refusal("apply", "model.npz", SAMPLE, "-o", "out")
    assert "not a model" in refusal("apply", small_file, "model.npz", "-o", "out")
    entries = dict(np.load("model.npz"))
    for change, cause in [
        ({"version": 4}, "Upgrade hsr"),
        ({"1.special_matrix": np.ones((3, 3), "f4")}, "damaged"),
        ({"0.main_matrix": np.full((16, 16), np.nan, "f4")}, "damaged"),
        ({"method": np.array([print])}, "damaged"),
    ]:
        np.savez("changed.npz", **entries | change)
        assert cause in refusal("apply", "changed.npz", small_file, "-o", "out")


def test_another_embedding_is_refused_unless_allowed(sample, tmp_path):
    keys, values = sample
    hsr("fit", SAMPLE, "-o", "model.npz")
    hsr("apply", "model.npz", SAMPLE, "-o", "denoised")
    turned = values @ np.linalg.qr(np.random.default_rng(0).normal(size=(300, 300)))[0]
    other = save(tmp_path / "other", binary(keys[1500:], turned[1500:]))
    few = save(tmp_path / "few", binary(keys[:3], turned[:3]))
    for source in other, few, "denoised":
        assert "--any-embedding" in refusal("apply", "model.npz", source, "-o", "out")
        assert not (tmp_path / "out").exists()
    hsr("apply", "model.npz", other, "-o", "out", "--any-embedding")
    model = hsr_cli.load("model.npz")
    with pytest.raises(hsr_cli.ModelError, match="another embedding"):
        model.apply(keys, turned)
    allowed = model.apply(keys[1500:], turned[1500:], any_embedding=True)
    assert worst_error(load("out", "binary")[1], allowed) < 1e-5


@pytest.mark.parametrize(
    "stored", [("rounded.txt", "--digits", 2), ("half.npy", "--dtype", "float16")]
)
def test_its_own_table_is_known_through_rounding(stored):
    hsr("fit", SAMPLE, "-o", "model.npz")
    hsr("convert", SAMPLE, "-o", *stored)
    assert hsr_json("apply", "model.npz", stored[0], "-o", "out")["output_rows"] == 2237


def test_new_words_and_zero_rows_say_nothing_of_the_embedding(sample):
    keys = [*sample[0][:50], *(b"new%d" % n for n in range(50))]
    values = np.vstack([np.zeros((50, 300)), sample[1][:50]])
    assert hsr_cli.fit(*sample).apply(keys, values)[50:].any(axis=1).all()


def test_info_describes_a_model(small_file):
    hsr("fit", small_file, "-o", "model", "--method", "hsr-plus", "--dims", 5)
    found = hsr_json("info", "model")
    assert (found["method"], found["dimensions"], found["output_dimensions"]) == ("hsr-plus", 16, 5)
    assert b"language           english" in hsr("info", "model").stdout


def test_a_damaged_model_is_refused_or_unharmed(small, tmp_path):
    model = hsr_cli.fit(*small)
    model.save("model.npz")
    data, expected, chance = (
        (tmp_path / "model.npz").read_bytes(),
        model.apply(*small),
        random.Random(0),
    )
    refused = 0
    for _ in range(400):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        try:
            found = hsr_cli.load(save(tmp_path / "damaged", bytes(damaged))).apply(*small)
            assert np.array_equal(found, expected)
        except hsr_cli.ModelError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("*.npz")))
def test_released_models_still_apply(name):
    """Never regenerate these: users have such files."""
    hsr("apply", FIXTURES / f"{name}.npz", FIXTURES / "words.txt", "-o", "out", "--digits", 9)
    keys, values = load(FIXTURES / f"{name}.txt")
    assert load("out")[0] == keys and worst_error(load("out")[1], values) < 1e-5
