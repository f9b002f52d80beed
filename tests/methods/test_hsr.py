import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import (
    SAMPLE,
    STOP,
    WRITERS,
    binary,
    glove,
    hsr,
    hsr_json,
    load,
    save,
    worst_error,
)
from references import paper_hsr, paper_residual

TOLERANCE = 2e-5


@pytest.mark.parametrize("format", WRITERS)
def test_gives_the_papers_formula_in_the_inputs_format(sample, tmp_path, format):
    keys, values = sample
    hsr("denoise", save(tmp_path / "in", WRITERS[format](keys, values)), "-o", "out")
    found_keys, found = load("out", format)
    assert found_keys == keys
    assert worst_error(found, paper_hsr(keys, values), values) < TOLERANCE
    loaded = KeyedVectors.load_word2vec_format(
        "out", binary=format == "binary", no_header=format == "glove"
    )
    assert np.array_equal(loaded.vectors, found)


def test_each_step_has_its_alpha(sample):
    hsr("denoise", SAMPLE, "-o", "out", "--alpha", 7, "--alpha-stop", 300)
    assert worst_error(load("out")[1], paper_hsr(*sample, 7, 300), sample[1]) < TOLERANCE


@pytest.mark.parametrize("scale", [1e-20, 0.01, 1])
def test_auto_alpha_follows_short_vectors(sample, tmp_path, scale):
    keys, values = sample[0], sample[1] * np.float32(scale)
    stop = values[[key in STOP for key in keys]].astype(np.float64)
    alpha = min(50, 2 * np.mean(np.sum(stop**2, axis=1)))
    summary = hsr_json("denoise", save(tmp_path / "in", glove(keys, values)), "-o", "out")
    assert summary["alpha"] == pytest.approx(alpha)
    assert worst_error(load("out")[1], paper_hsr(keys, values, alpha), values) < TOLERANCE


def test_one_step_regresses_every_row_on_the_stop_words(sample):
    keys, values = sample
    hsr("denoise", SAMPLE, "-o", "out", "--one-step")
    expected = paper_residual(values[[key in STOP for key in keys]], values, 50)
    assert worst_error(load("out")[1], expected, values) < TOLERANCE


def test_kept_rows_are_untouched_and_absent_ones_named(sample, tmp_path):
    keys, values = sample
    kept = save(tmp_path / "keep", "the\n,\ngood\n<pad>\n")
    run = hsr("denoise", SAMPLE, "-o", "out.bin", "--keep", kept)
    rows, found = [keys.index(key) for key in (b"the", b",", b"good")], load("out.bin", "binary")[1]
    expected = paper_hsr(keys, values)
    expected[rows] = values[rows]
    assert np.array_equal(found[rows], values[rows])
    assert worst_error(found, expected, values) < TOLERANCE
    assert "'<pad>'" in run.stderr


def test_own_stop_words_and_frequencies(sample, tmp_path):
    keys, values = sample
    stop, ranked = {b"the", b"of", b"good"}, keys[:1600:-1]
    counts = b"".join(b"%s %d\n" % (key, 9000 - rank) for rank, key in enumerate(ranked))
    lists = save(tmp_path / "stop", b"\n".join(stop)), save(tmp_path / "counts", counts)
    hsr("denoise", SAMPLE, "-o", "out", "--stopwords", lists[0], "--frequencies", lists[1],
        "--alpha", 50)  # fmt: skip
    expected = paper_hsr(keys, values, stop=stop, ranked=ranked)
    assert worst_error(load("out")[1], expected, values) < TOLERANCE


def test_row_order_does_not_change_the_fit(sample, tmp_path):
    keys, values = sample
    order = sorted(range(len(keys)), key=keys.__getitem__)
    source = save(tmp_path / "in", glove([keys[row] for row in order], values[order]))
    hsr("denoise", source, "-o", "out", "--language", "english")
    assert worst_error(load("out")[1], paper_hsr(keys, values)[order], values[order]) < TOLERANCE


def test_other_cases_of_a_stop_word_are_treated_as_it_but_predict_nothing(sample, tmp_path):
    keys, values = sample
    the = values[[keys.index(b"the")]]
    source = glove([b"The", b"THE", b"tHe", *keys], np.vstack([2 * the, 3 * the, the, values]))
    hsr("denoise", save(tmp_path / "in", source), "-o", "out")
    found, expected = load("out")[1], paper_hsr(keys, values)
    assert worst_error(found[3:], expected, values) < TOLERANCE
    assert worst_error(found[:3], np.outer([2, 3, 1], expected[keys.index(b"the")])) < 1e-4


def test_a_vocabulary_in_capitals(sample, tmp_path):
    keys, values = sample
    hsr("denoise", save(tmp_path / "in", glove([key.upper() for key in keys], values)), "-o", "out")
    assert worst_error(load("out")[1], paper_hsr(keys, values), values) < TOLERANCE


def test_a_key_that_only_starts_with_a_stop_word_is_content(sample, tmp_path):
    keys, values = sample
    keys, values = [*keys, b"mightn at all"], np.vstack([values, values[-1]])
    hsr("denoise", save(tmp_path / "in", glove(keys, values)), "-o", "out")
    assert worst_error(load("out")[1], paper_hsr(keys, values), values) < TOLERANCE


def test_a_repeated_key_is_fitted_on_its_first_row(sample, tmp_path):
    keys, values = sample
    source = glove([*keys, b"the", b"good"], np.vstack([values, 5 * values[-2:]]))
    run = hsr("denoise", save(tmp_path / "in", source), "-o", "out")
    assert f"2 duplicate keys, the first in row {len(keys) + 1}" in run.stderr
    assert worst_error(load("out")[1][:-2], paper_hsr(keys, values), values) < TOLERANCE


def test_wide_rows(small, tmp_path):
    keys = small[0][:140]
    values = np.random.default_rng(0).normal(0, 0.1, (len(keys), 16_384)).astype(np.float32)
    hsr("denoise", save(tmp_path / "in", binary(keys, values)), "-o", "out.vec", "--alpha", 50)
    assert worst_error(load("out.vec", "word2vec")[1], paper_hsr(keys, values), values) < TOLERANCE
