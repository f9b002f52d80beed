import numpy as np
import pytest
import references
from gensim.test.utils import datapath
from helpers import SAMPLE, STOP, binary, glove, hsr, hsr_json, load, refusal, save, worst_error
from sklearn.neural_network import MLPRegressor

import hsr_cli
from hsr_cli.methods import DENOISING_METHODS

FORMULAS = {
    "abtt": lambda keys, values: references.abtt(values, 3),
    "cn": lambda keys, values: references.conceptor_negation(values),
    "sb": lambda keys, values: references.search_beta(values),
    "zipf": lambda keys, values: references.zipfian_whitening(
        values, references.rank_frequencies(len(values))
    ),
    "hsr-plus": references.hsr_plus,
}


def denoised(source, *options):
    hsr("denoise", source, "-o", "out.bin", *options)
    return load("out.bin", "binary")[1]


@pytest.mark.parametrize("method", FORMULAS)
def test_against_the_formula_ignoring_padding_and_repeats(sample, tmp_path, method):
    keys, values = sample
    expected = FORMULAS[method](keys, values.astype(np.float64))
    padded = binary([*keys, b"<pad>", b"good"], np.vstack([values, np.zeros(300), 9 * values[0]]))
    found = denoised(save(tmp_path / "in", padded), "--method", method)
    assert worst_error(found[:-2], expected) < 1e-4
    assert not found[-2].any()


def test_components(sample):
    found = denoised(SAMPLE, "--method", "abtt", "--components", 200)
    assert worst_error(found, references.abtt(sample[1].astype(np.float64), 200)) < 1e-4


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_mlp_against_its_closed_form(small_file, small):
    keys, values = small
    is_stop = np.array([key in STOP for key in keys])
    stop, content = values[is_stop], values[~is_stop]
    network = MLPRegressor(alpha=5, learning_rate_init=0.003, max_iter=100, random_state=0)
    network.fit(stop.T, content.T)
    hidden = np.maximum(stop.T @ network.coefs_[0] + network.intercepts_[0], 0)
    centred = values - values.mean(axis=1, keepdims=True)
    expected = references.paper_residual((hidden - hidden.mean(axis=0)).T, centred, 5)
    found = denoised(small_file, "--method", "hsr-mlp", "--alpha", 5, "--one-step")
    assert worst_error(found, expected, values) < 1e-3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_mlp_scores_as_well_as_the_appendix_run_literally(sample, tmp_path):
    literal = references.paper_hsr(*sample, fit=references.appendix_residual)
    save(tmp_path / "literal.bin", binary(sample[0], literal))
    denoised(SAMPLE, "--method", "hsr-mlp")
    theirs, ours = hsr_json("eval", "literal.bin", "out.bin", "--suite", "quick")["means"]
    assert ours["score"] >= theirs["score"]


@pytest.fixture
def alphabetical(sample, tmp_path):
    keys, values = sample
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return save(tmp_path / "in", binary([keys[row] for row in order], values[order])), order


@pytest.mark.parametrize("method", ["zipf", "hsr-plus"])
def test_a_ranked_list_stands_in_for_row_order(sample, alphabetical, tmp_path, method):
    source, order = alphabetical
    options = ["--method", method]
    ranked = save(tmp_path / "ranked", b"\n".join(sample[0]))
    expected = denoised(SAMPLE, *options)[order]
    assert worst_error(denoised(source, *options, "--frequencies", ranked), expected) < 1e-4


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_or_reversed_rows_are_not_in_frequency_order(sample, seed):
    order = np.random.default_rng(seed).permutation(2237) if seed else np.arange(2237)[::-1]
    with pytest.raises(hsr_cli.FitError, match="--frequencies"):
        hsr_cli.fit([sample[0][row][::-1] + b"q" for row in order], sample[1][order], "zipf")


def test_zipf_weighs_by_the_given_counts(small, small_file, tmp_path):
    keys, values = small
    counts = np.random.default_rng(0).integers(0, 1000, len(keys)) * (np.arange(len(keys)) % 3 > 0)
    listed = b"".join(b"%s %d\n" % pair for pair in zip(keys, counts, strict=True) if pair[1])
    found = denoised(small_file, "--method", "zipf", "--frequencies", save(tmp_path / "f", listed))
    assert worst_error(found, references.zipfian_whitening(values, counts)) < 1e-4


def test_hsr_plus_past_its_table_and_with_capitals(sample, tmp_path):
    rare = np.random.default_rng(0).normal(0, 0.3, (11_000, 24))
    keys = [*sample[0], *(b"rare%d" % n for n in range(len(rare) - 2)), b"The", b"GOOD"]
    values = np.float32(np.vstack([sample[1][:, :24], rare]))
    values[-2] = 1.5 * values[keys.index(b"the")] + 0.01
    found = denoised(save(tmp_path / "in", binary(keys, values)), "--method", "hsr-plus")
    assert worst_error(found, references.hsr_plus(keys, values.astype(np.float64))) < 1e-4


@pytest.mark.parametrize("scale", [2.0**-100, 1e-3, 7, 2.0**100])
def test_hsr_plus_does_not_see_the_scale(sample, scale):
    keys, values = sample
    expected = hsr_cli.fit(keys, values, "hsr-plus").apply(keys, values)
    values = values * np.float32(scale)
    assert worst_error(hsr_cli.fit(keys, values, "hsr-plus").apply(keys, values), expected) < 1e-4


def test_hsr_plus_beats_hsr_on_the_sample():
    options = "--method", "hsr", "--method", "hsr-plus", "--task", datapath("simlex999.txt")
    original, plain, plus = (
        mean["score"] for mean in hsr_json("compare", SAMPLE, *options)["means"]
    )
    assert original < plain < plus


@pytest.mark.parametrize("method", DENOISING_METHODS)
def test_fewer_words_than_dimensions_and_dead_dimensions(sample, tmp_path, method):
    keys, values = sample[0][:200], sample[1][:200].copy()
    values[:, 5], values[:, 6], values[50] = 0, values[:, 7], 0
    found = denoised(save(tmp_path / "in", glove(keys, values)), "--method", method)
    assert 0 < np.abs(found).max() < 100
    assert not found[50].any()


@pytest.mark.parametrize("method", ["abtt", "sb", "zipf", "hsr-plus"])
def test_identical_rows_are_refused(small, tmp_path, method):
    source = save(tmp_path / "in", glove(small[0], np.tile(small[1][0], (300, 1))))
    assert "do not vary" in refusal("denoise", source, "-o", "out", "--method", method)


def test_a_methods_limit_on_dimensions(small, tmp_path):
    source = save(tmp_path / "in", binary(small[0], np.ones((300, 4097))))
    assert "at most 4096" in refusal("denoise", source, "-o", "out", "--method", "cn")


def test_hsr_plus_samples_the_rare_words_of_a_large_table(sample):
    rare = np.random.default_rng(0).normal(0, 0.3, (90_000, 8)) + np.linspace(0, 1, 90_000)[:, None]
    keys = [*sample[0], *(b"rare%d" % n for n in range(len(rare)))]
    values = np.vstack([sample[1][:, :8], rare])
    found = hsr_cli.fit(keys, values, "hsr-plus").apply(keys[:999], values[:999])
    assert worst_error(found, references.hsr_plus(keys, values)[:999]) < 0.03
