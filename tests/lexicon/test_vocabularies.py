"""The default on cased, punctuated, unordered and non-English vocabularies."""

import unicodedata

import numpy as np
import pytest
from helpers import LISTS, STOP, binary, hsr, hsr_json, load, refusal, save, worst_error
from references import paper_hsr, paper_residual, unit

import hsr_cli
from hsr_cli.methods import DENOISING_METHODS


def denoised(tmp_path, keys, values, *options):
    source = save(tmp_path / "in", binary(keys, values))
    summary = hsr_json("denoise", source, "-o", "out", *options)
    return load("out", "binary")[1], summary


def near(sample, word, seed=0):
    """A vector as far from the word's as "The" is from "the"."""
    vector = sample[1][sample[0].index(word)]
    return vector + np.random.default_rng(seed).normal(0, 0.5 * vector.std(), 300)


@pytest.fixture
def cased(sample):
    like = {b"WHO": b"disease", b"IT": b"software", b"Don": b"king", b"DON": b"king"}
    like |= {b"The": b"the", b"THE": b"the", b"And": b"and"}
    added = [near(sample, word, seed) for seed, word in enumerate(like.values())]
    return [*sample[0], *like], np.float32(np.vstack([sample[1], *added]))


@pytest.mark.parametrize("offset", [0, 1])
def test_the_vectors_tell_acronyms_from_stop_words(cased, tmp_path, offset):
    keys, values = cased[0], cased[1] + np.float32(offset)  # With 1, all cosines are high.
    found = denoised(tmp_path, keys, values)[0]
    stop = values[[key in STOP for key in keys]]
    content = values[[key.lower() not in STOP for key in keys]][:1000]
    assert worst_error(found[-7:-3], paper_residual(stop, values[-7:-3], 50)) < 1e-3
    assert worst_error(found[-3:], paper_residual(content, values[-3:], 50)) < 1e-3


@pytest.mark.parametrize("method", ["hsr", "hsr-plus"])
def test_a_saved_model_tells_spellings_that_it_has_not_seen(sample, cased, method):
    hsr_cli.fit(*sample, method).save("model.npz")
    model, values = hsr_cli.load("model.npz"), cased[1][[-7, -3]]
    spelled, unknown = model.apply(["WHO", "The"], values), model.apply(["Qq", "Qq"], values)
    assert np.array_equal(spelled[0], unknown[0])
    assert np.linalg.norm(spelled[1]) < 0.8 * np.linalg.norm(unknown[1])


def test_punctuation_gets_the_stop_words_map_and_symbols_do_not(sample):
    marks, others = ["¿", "…", "，", "。", "«", "?!", "।"], ["$", "😀", ":)", "€", "a.", "e.g."]
    keys = ["the", *marks, "teapot", *others]
    found = hsr_cli.fit(*sample).apply(keys, np.tile(sample[1][500], (len(keys), 1)))
    assert np.allclose(found[: 1 + len(marks)], found[0], atol=1e-6)
    assert np.allclose(found[1 + len(marks) :], found[-1], atol=1e-6)
    assert not np.allclose(found[0], found[-1], atol=0.01)


def test_punctuation_that_a_list_of_counts_lacks_is_frequent(sample):
    words = [key for key in sample[0] if key.isalpha()]
    found = hsr_cli.fit(*sample, "hsr-plus", frequencies=words).apply(
        [",", "qq"], sample[1][[1, 1]]
    )
    assert np.linalg.norm(found[0]) < 0.3 * np.linalg.norm(found[1])


def foreign(keys):
    """The same words in a script that no list has."""
    letters = {ord("a") + n: 0x10D0 + n for n in range(26)}
    return [key.decode().translate(letters).encode() for key in keys]


def test_the_most_frequent_keys_stand_in_for_a_list(sample, tmp_path):
    keys, values = foreign(sample[0]), sample[1]
    expected = paper_hsr(keys, values, stop=set(keys[:100]))
    assert worst_error(denoised(tmp_path, keys, values)[0], expected, values) < 2e-5
    assert "the 100 most frequent keys as stop words" in hsr("denoise", "in", "-o", "out").stderr
    ranked = save(tmp_path / "ranked", b"\n".join(keys))
    found = denoised(tmp_path, keys[::-1], values[::-1], "--frequencies", ranked)[0]
    assert worst_error(found[::-1], expected, values) < 2e-5
    assert "These methods would run: abtt, cn, sb." in refusal("denoise", "in", "-o", "out")


@pytest.mark.parametrize("language", ["german", "pl"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_wrong_language_is_refused(sample, tmp_path, language, order):
    source = save(tmp_path / "in", binary(sample[0][::order], sample[1][::order]))
    assert "its keys are english" in refusal("denoise", source, "-o", "out", "--language", language)


@pytest.mark.parametrize("order", [1, -1])
def test_a_list_that_finds_a_few_words_by_chance_is_refused(sample, tmp_path, order):
    keys = [b"die", b"war", b"man", *foreign(sample[0][3:])]
    source = save(tmp_path / "in", binary(keys[::order], sample[1][::order]))
    assert "3 german stop words" in refusal("denoise", source, "-o", "out", "--language", "de")


@pytest.mark.parametrize("method", DENOISING_METHODS)
def test_english_in_any_order(sample, tmp_path, method):
    keys, values = sample[0], sample[1][:, :64]
    orders = np.argsort(keys), np.random.default_rng(0).permutation(len(keys))
    first, second = (
        denoised(tmp_path, [keys[row] for row in order], values[order], "--method", method)[0][
            order.argsort()
        ]
        for order in orders
    )
    ordered = denoised(tmp_path, keys, values, "--method", method)[0]
    cosines = np.sum(unit(first) * unit(ordered), axis=1)
    assert np.median(cosines) > 0.97
    if method != "hsr-mlp":  # Its random start meets the stop words in another order.
        assert np.median(np.sum(unit(first) * unit(second), axis=1)) > 0.999


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_stop_words_match_in_any_normal_form(sample, tmp_path, form):
    words = list(dict.fromkeys((LISTS / "spanish").read_text("utf-8").split()))
    stop = [unicodedata.normalize(form, word).encode() for word in words]
    keys = [*stop, *(b"palabra%d" % n for n in range(2237 - len(stop)))]
    found, summary = denoised(tmp_path, keys, sample[1])
    assert (summary["language"], summary["stop_words"]) == ("spanish", len(stop))
    assert worst_error(found, paper_hsr(keys, sample[1], stop=set(stop)), sample[1]) < 2e-5


@pytest.mark.parametrize("mark", ["▁", "Ġ"])
def test_marked_words_are_the_stop_words_and_bare_pieces_are_not(sample, tmp_path, mark):
    keys, values = sample
    pieces = [b"in", b"s", b"the", b"re"]
    marked = [*(mark.encode() + key for key in keys), *pieces]
    values = np.vstack([values, values[-4:]])
    expected = paper_hsr([*keys, *(b"qq" for _ in pieces)], values)
    assert worst_error(denoised(tmp_path, marked, values)[0], expected, values) < 2e-5


@pytest.mark.parametrize("order", [1, -1])
def test_english_without_its_stop_words(sample, tmp_path, order):
    rows = [row for row, key in enumerate(sample[0]) if key.isalpha() and key not in STOP][::order]
    keys, values = [sample[0][row] for row in rows], sample[1][rows]
    summary = denoised(tmp_path, keys, values, "--method", "hsr-plus")[1]
    assert (summary["language"], summary["stop_words"]) == ("english", 0)
    assert all(mean["gain"] > 0 for mean in hsr_json("eval", "in", "out")["means"][1::2])
    for named in [], ["--language", "en"]:
        assert "Use --method hsr-plus" in refusal("denoise", "in", "-o", "out", *named)


def test_content_words_do_not_stand_in_for_stop_words(sample, tmp_path):
    rows = [row for row, key in enumerate(sample[0]) if len(key) > 3 and key not in STOP]
    keys = foreign(sample[0][row] for row in rows)
    save(tmp_path / "in", binary(keys, sample[1][rows]))
    assert "trained without stop words" in refusal("denoise", "in", "-o", "out")


def test_the_advised_prefix_is_that_of_most_rows(sample, tmp_path):
    keys = [b"/c/de/" + key for key in sample[0][:1000]] + [b"/c/en/" + key for key in sample[0]]
    save(tmp_path / "in", binary(keys, np.vstack([sample[1][:1000], sample[1]])))
    assert "--key-prefix /c/en/" in refusal("denoise", "in", "-o", "out")
