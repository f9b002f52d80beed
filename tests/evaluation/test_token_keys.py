"""Which key a token is read as: in the scores, and in a static model made from the same table."""

import csv
import random
import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from helpers import glove, hsr, hsr_json, save
from model2vec import StaticModel
from references import unit

STEMS = [start + end for start in "lznrs" for end in ("ke", "ak", "em", "ut", "or", "ez")]
TURKISH = ["iı"[n % 2] + stem for n, stem in enumerate(STEMS)]
TURKISH_CAPITALISED = ["İI"[n % 2] + stem for n, stem in enumerate(STEMS)]
TURKISH_STOP_WORDS = [
    "ve",
    "bu",
    "için",
    "ile",
    "da",
    "de",
    "çok",
    "gibi",
    "ama",
    "hep",
    "hiç",
    "şey",
]


def table(name, words, zero=()):
    values = np.random.default_rng(0).normal(size=(len(words), 24))
    values[[word in zero for word in words]] = 0
    save(Path(name), glove([word.encode() for word in words], values))
    return dict(zip(words, values, strict=True))


def search(queries, documents, *arguments):
    """Each file's score. It is 1 only if each query is read as its document's word."""
    with open("pairs.csv", "w", encoding="utf-8", newline="") as file:
        pairs = ((query, f"{word} {word}") for query, word in zip(queries, documents, strict=True))
        csv.writer(file).writerows([("query", "document"), *pairs])
    scores = hsr_json("eval", *arguments, "--search", "pairs.csv")["scores"]
    return [score["score"] for score in scores]


@pytest.mark.parametrize(
    ("others", "options"),
    [(TURKISH_STOP_WORDS, []), ([], ["--language", "tr"]), ([], ["--language", "azerbaijani"])],
)
@pytest.mark.parametrize("is_cased", [False, True])
def test_turkish_i_keeps_its_dot(others, options, is_cased):
    keys, queries = (TURKISH_CAPITALISED, TURKISH) if is_cased else (TURKISH, TURKISH_CAPITALISED)
    table("in", [*others, *keys])
    hsr("convert", "in", "-o", "static", "--to", "static", *options)
    assert search(queries, keys, "in", "static", *options) == pytest.approx([1, 1])


def test_the_keyword_baseline_lowers_turkish_too():
    table("in", [*TURKISH_STOP_WORDS, *TURKISH])
    found = []
    for second in TURKISH, TURKISH_CAPITALISED:
        texts = [(word, n) for words in (TURKISH, second) for n, word in enumerate(words[:20])]
        rows = (f"{word} a{row} b{row},c{n % 4}\n" for row, (word, n) in enumerate(texts))
        save(Path("labels.csv"), "text,label\n" + "".join(rows))
        baselines = hsr_json("eval", "in", "--labels", "labels.csv")["baselines"]
        found.append([baseline["score"] for baseline in baselines])
    assert found[0] == found[1] and found[0][0] > 0.5


def test_a_saved_model_tells_a_static_model_its_language():
    table("in", [*TURKISH_STOP_WORDS, *TURKISH])
    hsr("fit", "in", "-o", "model", "--method", "hsr")
    table("shard", TURKISH)
    hsr("apply", "model", "shard", "-o", "static", "--to", "static", "--any-embedding")
    assert search(TURKISH_CAPITALISED, TURKISH, "static") == pytest.approx([1])


def test_other_languages_lower_i_with_a_dot():
    words = ["i" + stem for stem in STEMS]
    table("in", [*words, "ılık"])
    assert search(map(str.upper, words), words, "in") == pytest.approx([1])


@pytest.mark.parametrize("case", [str.capitalize, str.upper])
def test_a_query_in_lower_case_finds_its_key(case):
    keys = list(map(case, STEMS))
    table("in", keys)
    hsr("convert", "in", "-o", "static", "--to", "static")
    assert search(STEMS, keys, "in", "static") == pytest.approx([1, 1])


def test_a_static_model_reads_every_case_as_the_scores_do_and_copies_no_row():
    chance = random.Random(0)
    cases = str.lower, str.capitalize, str.upper, lambda word: word[:-1] + word[-1].upper()
    forms = [case(stem) for stem in [*STEMS, "über", "λόγος", "lke2", "lkelak"] for case in cases]
    keys = [*chance.sample(forms, len(forms) // 2), "λόγος", "Lke-Lak", "-", "end"]
    keys = list(dict.fromkeys(keys))
    vectors = table("in", keys, zero=keys[:20])
    hsr("convert", "in", "-o", "static", "--to", "static")
    model = StaticModel.from_pretrained("static")
    assert len(model.embedding) <= len(keys) + 1

    def row(token):
        tried = (vectors.get(key, 0) for key in (token, token.lower(), token.capitalize()))
        return next(filter(np.any, tried), np.zeros(24))

    pairs = (chance.choice(" -,'").join(chance.sample(forms, 2)) for _ in range(300))
    texts = [f"{text} end" for text in [*forms, *pairs, "Lke-Lak"]]
    expected = np.array([sum(map(row, re.findall(r"\w+|\S", text))) for text in texts])
    assert np.allclose(model.encode(texts), unit(expected), atol=1e-5)


def test_a_zero_row_is_a_missing_word():
    table("padded", STEMS, zero=STEMS[20:])
    table("short", STEMS[:20])
    save(Path("pairs"), "".join(f"{STEMS[n]}\t{STEMS[n + 1]}\t{n % 7}\n" for n in range(29)))
    padded, short = hsr_json("eval", "padded", "short", "--task", "pairs")["scores"]
    assert padded["score"] == short["score"]
    assert padded["coverage"] == short["coverage"] == pytest.approx(19 / 29)


@pytest.mark.parametrize(
    ("form", "option"), [("/c/en/{}", "--key-prefix /c/en/"), ("{}_NOUN", "--key-tags NOUN")]
)
def test_files_with_and_without_affixes_side_by_side(form, option):
    table("plain", STEMS)
    table("dressed", list(map(form.format, STEMS)))
    found = search(STEMS, STEMS, "plain", "dressed", "plain", *option.split())
    assert found == pytest.approx([1, 1, 1])
    assert option in hsr("eval", "dressed", "--search", "pairs.csv", status=1).stderr


def test_a_prefix_that_comes_after_the_first_rows():
    table("plain", STEMS)
    english = [*STEMS, *(f"word{n}" for n in range(2000))]
    table("many", [*(f"/c/de/wort{n}" for n in range(1100)), *(f"/c/en/{s}" for s in english)])
    assert search(STEMS, STEMS, "plain", "many", "--key-prefix", "/c/en/") == pytest.approx([1, 1])
    for command in ["eval", "--search", "pairs.csv"], ["nearest", "--query", STEMS[0]]:
        assert "--key-prefix /c/en/" in hsr(*command, "many", status=1).stderr


def test_accents_that_stand_apart_find_their_keys():
    keys = ["ÖéÅñ"[n % 4] + stem for n, stem in enumerate(STEMS)]
    table("in", keys)
    hsr("convert", "in", "-o", "static", "--to", "static")
    queries = [unicodedata.normalize("NFD", key) for key in keys]
    assert search(queries, keys, "in", "static") == pytest.approx([1, 1])
