import csv
import json
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import SAMPLE, binary, hsr, hsr_json, refusal, save
from own_files import ndcg, scores, table
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

SENTENCES = [
    ("The man’s car is BIG.", "the man 's car is big", "A woman, 2 dogs.", "a woman dogs", 1.0),
    ("I don't know. It's good!", "i do n't know it 's good", "Water", "water", 2.0),
    ("Good day", "good day", "Good night", "good night", 4.0),
    ("He has money", "he has money", "She has money", "she has money", 4.5),
    ("A small house", "a small house", "a small house", "a small house", 5.0),
    ("Zzz qqq.", "", "The day", "the day", 0.5),
]


@pytest.fixture(scope="module")
def vectors():
    return KeyedVectors.load_word2vec_format(SAMPLE, no_header=True)


def test_quick_suite_agrees_with_gensim(vectors):
    found = scores(SAMPLE)
    for task, file in ("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt"):
        _, spearman, unknown = vectors.evaluate_word_pairs(datapath(file), case_insensitive=False)
        assert found[task] == found[task] | {
            "embedding": str(SAMPLE),
            "method": "original",
            "suite": "quick",
            "task": task,
            "metric": "spearman",
            "score": pytest.approx(spearman.statistic, abs=1e-4),
            "coverage": pytest.approx(1 - unknown / 100),
        }


def test_analogies_agree_with_gensim(sample, tmp_path):
    keys, values = sample
    other_case = [keys.index(key) for key in (b"woman", b"better", b"she")]
    keys = [*keys, *(keys[row].title() for row in other_case)]
    source = save(tmp_path / "in", binary(keys, np.vstack([values, values[other_case] + 0.01])))
    loaded = KeyedVectors.load_word2vec_format(source, binary=True)
    sections = loaded.evaluate_word_analogies(datapath("questions-words.txt"), 50_000)[1][:-1]
    found, compared = scores(source, "--suite", "analogy"), 0
    for section in sections:
        right, wrong = len(section["correct"]), len(section["incorrect"])
        if (score := found[section["section"]]["score"]) is not None:
            assert score == pytest.approx(right / (right + wrong))
            compared += 1
    assert compared >= 2


def test_sentences_follow_the_protocol(vectors, tmp_path):
    def mean(tokens):
        return vectors.get_mean_vector(tokens.split() or ["zzz"], pre_normalize=False)

    means = [(mean(a), mean(b)) for _, a, _, b, _ in SENTENCES]
    cosines = [a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1) for a, b in means]
    expected = stats.pearsonr(cosines, [row[4] for row in SENTENCES]).statistic
    with open("own.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("a", "b", "score"), *(row[::2] for row in SENTENCES)])
    found = scores(SAMPLE, "--task", "own.csv")["own.csv"]
    assert (found["score"], found["coverage"]) == pytest.approx((expected, 5 / 6), abs=1e-5)
    assert scores(SAMPLE, "--task", "own.csv", "--cased")["own.csv"]["score"] != found["score"]


def test_sentiment_readers_and_a_missing_set(vectors, tmp_path):
    chance = np.random.default_rng(0)
    words = [word for word in vectors.index_to_key[50:400] if word.isalpha()]
    labels = [0, 1] * 30
    texts = [[["bad", "good"][label], *chance.choice(words, 4)] for label in labels]
    means = [vectors.get_mean_vector(text, pre_normalize=False) for text in texts]
    expected = cross_val_score(LogisticRegression(), np.float64(means), labels, cv=5).mean()
    rows = [
        (label, '"{}, {}\n{} {} {}"'.format(*text))
        for label, text in zip(labels, texts, strict=True)
    ]
    (folder := tmp_path / "data" / "SentimentAnalysis").mkdir(parents=True)
    save(folder / "train_amazon_10000.csv", "label,text\n" + "".join(f"{n},{t}\n" for n, t in rows))
    save(
        folder / "imdb_train_10000_new.csv", "".join(f"{['neg', 'pos'][n]},{t}\n" for n, t in rows)
    )
    save(folder / "custrev.neg", "\n".join(map(" ".join, texts[::2])))
    save(folder / "custrev.pos", "\n".join(map(" ".join, texts[1::2])))
    found = scores(SAMPLE, "--suite", "sentiment", "--data-dir", "data")
    assert [found[task]["score"] for task in ("AR", "IMDB", "CR")] == pytest.approx([expected] * 3)
    assert (found["SST-B"]["score"], found["SST-B"]["note"]) == (None, "data missing")


def han(text):
    """A Han letter for each ASCII one."""
    return "".join(chr(0x4E00 + ord(letter)) for letter in text)


def test_published_layouts_in_a_script_without_spaces(sample, encode, tmp_path):
    words = [key.decode() for key in sample[0]]
    chance, plain = np.random.default_rng(0), [word for word in words[:900] if word.isalpha()]
    texts = [list(chance.choice(plain, 5)) for _ in range(60)]
    english, unspaced = (
        [" ".join(t) for t in texts],
        ["".join(han(w + ".") for w in t) for t in texts],
    )
    keys = [*(han(word + ".") for word in words), *map(han, "abcdefgh")]
    source = save(
        tmp_path / "in",
        binary([key.encode() for key in keys], np.resize(sample[1], (len(keys), 300))),
    )
    gold, units = chance.random(30), encode(english)
    for folder in "stsb-multi", "xquad":
        Path("data", folder).mkdir(parents=True)
    save(
        Path("data/stsb-multi/stsb-zh-test.csv"),
        table(zip(unspaced[:30], unspaced[30:], gold, strict=True)),
    )
    passages = [
        {"context": d, "qas": [{"question": q}]}
        for q, d in zip(unspaced[:30], unspaced[30:], strict=True)
    ]
    save(Path("data/xquad/xquad.zh.json"), json.dumps({"data": [{"paragraphs": passages}]}))
    suites = "--suite", "stsb", "--suite", "search", "--suite", "intent"
    run = hsr("eval", source, *suites, "--language", "ZH", "--data-dir", "data", "--json")
    assert [score["score"] for score in json.loads(run.stdout)["scores"]] == pytest.approx(
        [
            stats.spearmanr((units[:30] * units[30:]).sum(axis=1), gold)[0],
            ndcg(encode, list(zip(english[:30], english[30:], strict=True))),
        ]
    )
    assert "intent has nothing in chinese" in run.stderr
    assert "--suite stsb --suite search" in refusal("eval", source, "--language", "chinese")


def test_intent_takes_each_labels_first_ten_texts(tmp_path):
    Path("data/banking77").mkdir(parents=True)
    train = [
        ("text", "category"),
        *[("water", "a"), ("money", "b")] * 10,
        ("king", "a"),
        ("queen", "b"),
    ]
    save(Path("data/banking77/train.csv"), table(train))
    save(
        Path("data/banking77/test.csv"),
        table([train[0], *[("sea", "a"), ("queen", "b"), ("king", "a")] * 2]),
    )
    found = hsr_json("eval", SAMPLE, "--suite", "intent", "--data-dir", "data")
    assert found["scores"][0]["score"] == pytest.approx(2 / 3)
