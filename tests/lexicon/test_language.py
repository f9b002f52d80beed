import random
import re
import shlex
from itertools import product

import numpy as np
import pytest
from helpers import LISTS, STOP, glove, hsr, hsr_json, load, refusal, save, worst_error
from references import paper_hsr

from hsr_cli.lexicon.bundled import ranked_english
from hsr_cli.lexicon.first_words import is_alphabetical
from hsr_cli.lexicon.language_signs import language_of_first_words


def listed(language):
    return list(dict.fromkeys((LISTS / language).read_text("utf-8-sig").split()))


def vocabulary(words, path):
    values = np.random.default_rng(0).normal(size=(len(words), 8)).astype(np.float32)
    return save(path, glove([word.encode() for word in words], values)), values


def filler(count):
    chance = random.Random(0)
    return ["".join(chance.choices("qxzwk", k=12)) for _ in range(count)]


@pytest.mark.parametrize("language", sorted(path.name for path in LISTS.iterdir()))
def test_each_language_is_found_from_its_own_words(language):
    words = random.Random(0).sample(listed(language), min(120, len(listed(language)) * 3 // 4))
    assert language_of_first_words(words + filler(1000 - len(words))) == language


def test_a_language_with_no_list_is_not_taken_for_its_neighbour():
    assert language_of_first_words(listed("russian")[:40] + filler(960)) is None
    assert language_of_first_words(listed("english")[:80] + listed("french") + filler(700)) is None


def test_languages_with_tasks_but_no_list_are_named_unless_among_many():
    words = "się nie jest że oraz dla przez tym są już może które"
    polish = [*words.split(), *filler(900)]
    assert language_of_first_words(polish) == "polish"
    assert language_of_first_words(listed("russian")[:30] + listed("greek")[:30] + polish) is None


def test_german_with_english_words_further_down(tmp_path):
    german = listed("german")
    words = list(dict.fromkeys([*german, *filler(1200), *listed("english")]))
    source, values = vocabulary([*words, "Über"], tmp_path / "in")
    summary = hsr_json("denoise", source, "-o", "out", "--alpha", 50)
    assert (summary["language"], summary["stop_words"]) == ("german", len(german))
    expected = paper_hsr(words, values[:-1], stop=set(german))
    assert worst_error(load("out")[1][:-1], expected, values[:-1]) < 2e-5
    assert np.linalg.norm(load("out")[1][-1]) < 0.1 * np.linalg.norm(values[-1])
    words.sort(key=lambda word: len(word) != 12)  # The first rows now tell nothing.
    assert "--language" in refusal("denoise", vocabulary(words, source)[0], "-o", "out")


def test_english_in_any_order_is_found_from_the_whole_vocabulary(tmp_path):
    common = (LISTS.parent / "english_ranks.txt").read_text("utf-8").split()
    source, _ = vocabulary([*filler(1500), *sorted(common)], tmp_path / "in")
    assert hsr_json("info", source)["language"] == "english"


@pytest.mark.parametrize(
    "dress",
    [
        lambda key: b"/c/en/" + key,
        lambda key: key + (b"_DET" if key in STOP else b"_NOUN"),
        lambda key: key + b"|X",
    ],
)
def test_the_advice_for_dressed_keys_gives_the_result_of_bare_ones(sample, tmp_path, dress):
    source = save(tmp_path / "in", glove(list(map(dress, sample[0])), sample[1]))
    advice = re.search(r"Add (.*) \(or", refusal("denoise", source, "-o", "out"))[1]
    hsr("denoise", source, "-o", "out", *shlex.split(advice))
    assert worst_error(load("out")[1], paper_hsr(*sample), sample[1]) < 2e-5


def test_a_wrong_language_on_sorted_rows_is_refused(tmp_path):
    words = sorted(
        {*listed("spanish"), *listed("english")[:55], *("a" + word for word in filler(3000))}
    )
    source, _ = vocabulary(words, tmp_path / "in")
    assert "Use --language spanish" in refusal("denoise", source, "-o", "out", "--language", "en")
    assert hsr_json("denoise", source, "-o", "out", "--language", "es")["stop_words"] == 313


def test_english_words_that_sort_first_do_not_make_a_table_english(tmp_path):
    han = [chr(0x4E00 + n) + chr(0x4E00 + n % 97) for n in range(5000)]
    source, _ = vocabulary(sorted([*listed("english"), *han]), tmp_path / "in")
    assert "not in order of frequency" in refusal("denoise", source, "-o", "out")
    counts = save(tmp_path / "counts", "\n".join(f"{w},{9999 // n}" for n, w in enumerate(han, 1)))
    options = "--language", "zh", "--frequencies", counts
    assert hsr_json("denoise", source, "-o", "out", *options)["language"] == "chinese"


@pytest.mark.parametrize("order", [lambda word: len(word.encode()), lambda word: word + " "])
def test_sorted_rows_are_not_in_frequency_order(tmp_path, order):
    short = ["".join(each) for size in (1, 2, 3) for each in product("\4\5\6\7", repeat=size)]
    words = sorted([*short, "żż", "żółć", *filler(900)], key=order)
    assert not hsr_json("info", vocabulary(words, tmp_path / "in")[0])["frequency_order"]


@pytest.mark.parametrize("is_reversed", [False, True])
def test_any_stretch_of_a_sorted_vocabulary_is_alphabetical(is_reversed):
    words = sorted(ranked_english(), reverse=is_reversed)
    assert all(is_alphabetical(words[start : start + 100]) for start in range(0, 29_000, 100))
    assert not is_alphabetical(ranked_english()[:100])
