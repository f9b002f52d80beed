import json
import random

import numpy as np
import pandas as pd
import pytest
from helpers import LISTS, SAMPLE, glove, hsr, load, refusal, save

import hsr_cli
from hsr_cli.lexicon.frequencies import read_frequencies
from hsr_cli.lexicon.word_lists import read_words

AWKWARD = ["word", "|endoftext|", "&amp;", "Washington, D.C.", "# 1", '"a"', "[", "end ", "😀"]


def listed(language):
    return list(dict.fromkeys((LISTS / language).read_text("utf-8-sig").split()))


@pytest.mark.parametrize(
    "saved",
    [
        "the\nit's\nfür\n",
        "\ufeffthe\r\n\r\n  it's \r\nfür",
        "the\rit's\rfür\r",
        "the\nit's\nfür\n".encode("utf-16"),
        "the, it's, für\n",
        "the;it's;für;\n",
        "the it's für\n",
        '"the"\n"it\'s"\n"für"\n',
        '["the", "it\'s",\n "für"]',
        "My own list\n\nStop words\nthe\nit's\nfür\n",
        "word,count\nthe,30\nit's,20\nfür,10\n",
        "# my list\nthe  | article\n | more\nit's\nfür # German\n",
    ],
)
def test_word_lists_as_people_save_them(tmp_path, saved):
    assert read_words(save(tmp_path / "list", saved)) == ["the", "it's", "für"]


def test_special_tokens_in_a_list_stay_whole(tmp_path):
    tokens = ["[CLS]", "<pad>", "#", ",", '"', "|", "##ing", "2010", "</s>"]
    assert read_words(save(tmp_path / "list", "\n".join(tokens))) == tokens


@pytest.mark.parametrize(
    "saved",
    [
        "the 1234567\nof 2000\nfür 30\n",
        "für\t30\r\n\r\nthe\t1234567\r\nof\t2000\r\n",
        "1234567 the\n   2000 of\n     30 für\n",
        "the 1,234,567\nof 2,000\nfür 30\n",
        'Counts\n\nword,count\nthe,"1,234,567"\nof,"2,000"\nfür,30\n,\n',
        "Wort;Anzahl\nthe;1.234.567\nof;2.000\nfür;30\n",
        "the;1 234 567\nof;2 000\nfür;30\n",
        "rank,word,count\n1,the,1234567\n2,of,2000\n3,für,30\n",
        "pos,word,length,count\nDET,the,3,1234567\nADP,of,2,2000\nADP,für,3,30\n",
        "1 the 1234567\n3 of 2000\n2 für 30\n",
        '{"of": 2000, "the": 1234567, "für": 30}',
        "the:1234567\nof:2000\nfür:30\n",
        "the, 1.234567E+06\nof, 2000.0\nfür, 30\n",
    ],
)
def test_counts_as_people_save_them(tmp_path, saved):
    found = read_frequencies(save(tmp_path / "list", saved))
    assert (found.words, found.counts) == (["the", "of", "für"], [1234567, 2000, 30])


@pytest.mark.parametrize(
    "saved",
    ["word,rank\nfür,70\nthe,1\nof,9\n", "the 1\nof 2\nfür 4\n", "of\t2.5%\nthe\t5%\nfür\t1%"],
)
def test_ranks_and_shares_give_the_order(tmp_path, saved):
    assert read_frequencies(save(tmp_path / "list", saved)).words == ["the", "of", "für"]


@pytest.mark.parametrize(
    "saved", ["\n".join(AWKWARD), "\ufeff" + "\r\n\r\n".join(AWKWARD), json.dumps(AWKWARD)]
)
def test_kept_keys_are_taken_as_written_and_come_back_exactly(small, tmp_path, saved):
    keys = [*small[0], *(key.encode() for key in AWKWARD)]
    values = np.float32(np.vstack([small[1], np.random.default_rng(0).normal(size=(9, 16))]))
    source = save(tmp_path / "in", glove(keys, values, after_key=b"\t"))
    run = hsr("denoise", source, "-o", "out", "--keep", save(tmp_path / "list", saved))
    assert np.array_equal(load("out", dims=16)[1][-9:], values[-9:])
    assert "9 left unchanged" in run.stderr and "Warning" not in run.stderr


@pytest.mark.parametrize(("form", "shuffled"), [("json", False), ("tsv", False), ("tsv", True)])
@pytest.mark.parametrize(
    "number", [lambda n: n, lambda n: n * n, lambda n: 10**7 // n, lambda n: 3000 - n]
)
def test_ranks_and_counts_are_read_the_right_way_round(sample, tmp_path, number, form, shuffled):
    words = [*(key.decode() for key in sample[0]), "😀"]
    pairs = [(word, number(rank)) for rank, word in enumerate(words, 1)]
    if shuffled:
        random.Random(0).shuffle(pairs)
    saved = json.dumps(dict(pairs)) if form == "json" else "".join(f"{w}\t{n}\n" for w, n in pairs)
    assert read_frequencies(save(tmp_path / "list", saved)).words == words
    assert read_frequencies(dict(pairs)).words == words


def test_zipf_refuses_a_list_that_covers_a_handful(tmp_path):
    few = save(tmp_path / "list", "good 900\ntime 800\nund 700\n")
    options = "--method", "zipf", "--frequencies", few
    assert "covers 2 keys" in refusal("denoise", SAMPLE, "-o", "out", *options)


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_counts_of_any_keys_come_back(tmp_path, sample, separator):
    words = [key.decode() for key in sample[0]]
    random.Random(1).shuffle(words)
    saved = "".join(f"{word}{separator}{9000 - rank}\n" for rank, word in enumerate(words))
    assert read_frequencies(save(tmp_path / "list", saved)).words == words
    assert read_frequencies(save(tmp_path / "list", "\n".join(words))).words == words


@pytest.mark.parametrize("case", [str.upper, str.capitalize])
def test_a_list_in_other_case_gives_the_same_result(small_file, tmp_path, case):
    stop = save(tmp_path / "stop", "\n".join(map(case, listed("english"))))
    expected = hsr("denoise", small_file, "-o", "-").stdout
    assert hsr("denoise", small_file, "-o", "-", "--stopwords", stop).stdout == expected


@pytest.mark.parametrize(
    ("option", "saved", "cause"),
    [
        ("--stopwords", "the\nfür\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("--stopwords", "\n\n", "no words"),
        ("--stopwords", b"PK\3\4\0\0\0", "not plain text"),
        ("--frequencies", "good 5\nof many\nand 3\nto 2\n", "line 2 has 'many'"),
        ("--frequencies", "word,count\ngood,NaN\nof,3\nto,2\n", "line 2 has 'NaN'"),
        ("--frequencies", "word,count\ngood,\nof,3\nto,2\n", "line 2 has ''"),
        ("--frequencies", "good 5\nof -3\n", "'of' has the count -3"),
        ("--frequencies", "für 3\nof 1\nthe 2\n", "'count', or 'rank'"),
        ("--frequencies", "\n".join(sorted(listed("english"))), "not in order of frequency"),
        ("--frequencies", "".join(f"w{n} {n * n}\n" for n in range(99)), "counts or ranks"),
        ("--frequencies", '{"good": "many"}', "where a count should be"),
        ("--keep", '["good", "bad"', "starts like JSON"),
        ("--keep", '["\\ud83d"]', "not Unicode"),
        ("--stopwords", '{"en": ["the"]}', "JSON object"),
        ("--frequencies", "qqq 5\nzzz 3\n", "none of its content words"),
    ],
)
def test_bad_lists(tmp_path, option, saved, cause):
    assert cause in refusal("denoise", SAMPLE, "-o", "out", option, save(tmp_path / "list", saved))


def test_tied_ranks_that_the_words_cannot_confirm_are_refused():
    counts = pd.Series(10_000 // np.arange(1, 3001), [chr(0x4E00 + n) for n in range(3000)])
    counts = counts.sample(frac=1, random_state=0)
    assert read_frequencies(counts).words[0] == chr(0x4E00)
    with pytest.raises(hsr_cli.InputError, match="counts or ranks"):
        read_frequencies(counts.rank(method="min", ascending=False))


def test_a_list_that_makes_the_commonest_words_rare_is_refused(sample, tmp_path):
    words = [key.decode() for key in sample[0] if key.isalpha()]
    headed = "word,frequency\n" + "".join(f"{word},{n}\n" for n, word in enumerate(words, 1))
    for saved in headed, "\n".join(words[::-1]):
        with pytest.raises(hsr_cli.InputError, match="'the' the rarest"):
            read_frequencies(save(tmp_path / "list", saved))
