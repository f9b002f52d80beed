"""hsr-search in `compare`."""

import csv
import os
import random
import shlex
from pathlib import Path

import pytest
from gensim.test.utils import datapath
from helpers import glove, hsr, hsr_json, load, refusal, save

WORDS = [text.split() for text in Path(datapath("lee_background.cor")).read_text().splitlines()]
HALVES = [(" ".join(w[: len(w) // 2]), " ".join(w[len(w) // 2 :])) for w in WORDS[:80]]
TWO_METHODS = "--method", "hsr-plus", "--method", "hsr-search"


@pytest.fixture(autouse=True)
def _files(sample, _in_scratch_folder):
    save(Path("in.txt"), glove(sample[0], sample[1][:, :64]))
    save(Path("texts.txt"), "\n".join(map(" ".join, HALVES)))
    with open("faq.csv", "w", newline="") as file:
        csv.writer(file).writerows([("question", "answer"), *HALVES])


def score(found, method):
    return next(each["score"] for each in found["scores"] if each["method"] == method)


def run_advice(found):
    before = set(os.listdir())
    hsr(*shlex.split(found["winner"]["command"], posix=os.name != "nt")[1:])
    (made,) = set(os.listdir()) - before
    return Path(made)


def test_the_winner_is_fitted_to_the_answers_alone_and_scores_as_promised():
    found = hsr_json("compare", "in.txt", "--search", "faq.csv", "-o", "best.txt")
    assert found["winner"]["method"] == "hsr-search" and found["written"]["added_words"] > 500
    promised = pytest.approx(score(found, "hsr-search"), abs=1e-4)
    assert score(hsr_json("eval", "best.txt", "--search", "faq.csv"), "original") == promised
    save(Path("answers"), "\n".join(answer for _, answer in HALVES))
    expected = hsr("denoise", "in.txt", "-o", "-", "--corpus", "answers").stdout
    assert Path("best.txt").read_bytes() == run_advice(found).read_bytes() == expected


@pytest.mark.parametrize("option", ["--texts", "--corpus"])
def test_halves_are_scored_from_second_halves_and_written_from_whole_texts(option):
    found = hsr_json("compare", "in.txt", option, "texts.txt", *TWO_METHODS, "-o", "best.txt")
    blind = hsr_json("compare", "in.txt", "--search", "faq.csv", *TWO_METHODS)
    assert score(found, "hsr-search") == score(blind, "hsr-search")
    expected = hsr("denoise", "in.txt", "-o", "-", "--corpus", "texts.txt").stdout
    assert Path("best.txt").read_bytes() == run_advice(found).read_bytes() == expected


def test_several_files_from_a_pipe_at_a_size():
    files = "--search", "faq.csv", "--texts", "texts.txt", *TWO_METHODS, "--dims", 40
    piped = hsr_json("compare", "-", *files, "-o", "best.txt", input=Path("in.txt").read_bytes())
    size = next(each["megabytes"] for each in piped["overall"] if each["method"] == "hsr-search")
    assert size == pytest.approx(os.path.getsize("best.txt") / 1e6, rel=0.05)
    assert load(run_advice(hsr_json("compare", "in.txt", *files)))[0] == load("best.txt")[0]


def test_too_few_documents_rule_it_out():
    save(Path("few.txt"), "\n".join(map(" ".join, HALVES[:8])))
    (ruled_out,) = hsr_json("compare", "in.txt", "--texts", "few.txt", *TWO_METHODS)["ruled_out"]
    assert ruled_out["method"] == "hsr-search" and "8 different documents" in ruled_out["reason"]
    assert "needs --search" in hsr("compare", "in.txt", *TWO_METHODS, status=2).stderr


def test_the_only_method_that_was_asked_for_must_run():
    save(Path("few.txt"), "\n".join(map(" ".join, HALVES[:8])))
    options = "--texts", "few.txt", "--method", "hsr-search", "-o", "best.txt"
    assert "8 different documents" in refusal("compare", "in.txt", *options)


@pytest.mark.parametrize("task", [("--search", "faq.csv"), ("--texts", "texts.txt")])
def test_queries_in_another_spelling_do_not_reach_the_fit(task):
    Path("wrapped").mkdir()
    for number, (first, second) in enumerate(HALVES):
        text = first.upper().replace(" ", "\n") + "\n\n" + second
        save(Path("wrapped", f"{number:03}.rst"), text)
    honest = score(hsr_json("compare", "in.txt", *task, *TWO_METHODS), "hsr-search")
    found = hsr_json("compare", "in.txt", *task, "--corpus", "wrapped", *TWO_METHODS)
    assert score(found, "hsr-search") == pytest.approx(honest, abs=0.02) and honest < 0.9


def test_one_files_documents_do_not_give_away_anothers_queries():
    with open("whole.csv", "w", newline="") as file:
        rows = ((f"news {number}", " ".join(halves)) for number, halves in enumerate(HALVES))
        csv.writer(file).writerows([("query", "text"), *rows])
    honest = score(
        hsr_json("compare", "in.txt", "--texts", "texts.txt", *TWO_METHODS), "hsr-search"
    )
    files = "--search", "whole.csv", "--texts", "texts.txt"
    scores = hsr_json("compare", "in.txt", *files, *TWO_METHODS)["scores"]
    assert scores[-1]["task"] == "texts.txt" and scores[-1]["score"] == honest


@pytest.mark.parametrize("header", [[("0", "1")], [("asked", "said, in full")], []])
def test_the_advice_fits_the_answers_whatever_their_column_is_called(header):
    with open("odd.csv", "w", newline="") as file:
        csv.writer(file).writerows([*header, *HALVES])
    options = "--search", "odd.csv", "--columns", "1,2", *TWO_METHODS
    made = run_advice(hsr_json("compare", "in.txt", *options))
    expected = hsr("denoise", "in.txt", "-o", "-", "--corpus", "faq.csv", "--columns", "answer")
    assert made.read_bytes() == expected.stdout


def test_one_column_is_the_corpuss():
    options = "--search", "faq.csv", *TWO_METHODS
    named = hsr_json("compare", "in.txt", *options, "--corpus", "faq.csv", "--columns", "answer")
    assert named["scores"] == hsr_json("compare", "in.txt", *options)["scores"]


def test_halves_too_short_to_match_name_no_winner():
    chance = random.Random(0)
    words = [key.decode() for key in load("in.txt")[0]]
    save(Path("short.txt"), "\n".join(" ".join(chance.sample(words, 6)) for _ in range(1500)))
    found = hsr_json("compare", "in.txt", "--texts", "short.txt", "--method", "hsr-plus")
    assert found["winner"]["too_little_data"]


def test_megabytes_count_a_tokenizers_words_with_or_without_an_output():
    save(Path("tokens"), b"\n".join("▁".encode() + key for key in load("in.txt")[0][:500]))
    options = "compare", "in.txt", "--method", "none", "--dims", 8, "--vocab", "tokens"
    promised = hsr_json(*options)["winner"]["megabytes"]
    assert promised == hsr_json(*options, "-o", "out.txt")["winner"]["megabytes"] > 0.01
