"""Search, classification and halves, on users' files and in the published layouts."""

import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import SAMPLE, STOP, binary, hsr, hsr_json, refusal, save
from references import unit
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import hsr_cli
from hsr_cli.evaluation.datasets.own_data import read_search

NEWS = list(
    dict.fromkeys(map(str.strip, Path(datapath("lee_background.cor")).read_text().splitlines()))
)
DISTINCT = list({text[:60]: text for text in NEWS}.values())  # Some stories come in two versions.
PAIRS = [(" ".join(text.split()[:15]), " ".join(text.split()[15:80])) for text in DISTINCT[:80]]


def table(rows, **style):
    csv.writer(text := io.StringIO(), **style).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def encode(sample):
    vectors = dict(zip(map(bytes.decode, sample[0]), sample[1].astype(np.float64), strict=True))

    def mean(text):
        tokens = (
            token if token in vectors else token.lower()
            for token in re.findall(r"[^\W_]+|\S", text)
        )
        return np.mean([vectors[token] for token in tokens if token in vectors], axis=0)

    return lambda texts: unit(np.array(list(map(mean, texts))))


def ndcg(encode, pairs):
    queries, documents = zip(*pairs, strict=True)
    return ndcg_score(np.eye(len(pairs)), encode(queries) @ encode(documents).T, k=10)


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        (table([("query", "document"), *PAIRS]), []),
        (
            "\ufeffMy FAQ;\r\n;\r\n"
            + table([("Frage", "Antwort"), *PAIRS, *PAIRS[:5]], delimiter=";"),
            [],
        ),
        (table([("ID", "Answer", "Question"), *((7, d, q) for q, d in PAIRS)], delimiter="\t"), []),
        (
            table([("a", "b", "c"), *((d.replace(" ", "\n"), 1, q) for q, d in PAIRS)]),
            ["--columns", "c,1"],
        ),
    ],
    ids=["plain", "spreadsheet", "named", "columns"],
)
def test_search_agrees_with_scikit_learn(encode, tmp_path, saved, options):
    found = hsr_json("eval", SAMPLE, "--search", save(tmp_path / "faq", saved), *options)
    (score,), (keywords,) = found["scores"], found["baselines"]
    assert score["score"] == pytest.approx(ndcg(encode, PAIRS), abs=1e-4)
    assert score["recall@1"] < score["score"] < score["recall@10"]
    assert keywords["method"] == "TF-IDF" and keywords["score"] > score["score"]


def test_a_query_may_have_several_answers_and_ties_count_against(encode, tmp_path):
    rows = [(PAIRS[n // 2][0], document) for n, (_, document) in enumerate(PAIRS)]
    queries, documents = [query for query, _ in PAIRS[:40]], [document for _, document in PAIRS]
    expected = ndcg_score(np.eye(40).repeat(2, axis=1), encode(queries) @ encode(documents).T, k=10)
    path = save(tmp_path / "faq", table([("q", "d"), *rows, ("zzz", documents[0])]))
    assert hsr_json("eval", SAMPLE, "--search", path)["scores"][0]["score"] == pytest.approx(
        expected * 40 / 41
    )


def test_halves_and_the_lee_pairs(encode, tmp_path):
    words = [text.split() for text in NEWS]
    expected = ndcg(
        encode, [(" ".join(w[: len(w) // 2]), " ".join(w[len(w) // 2 :])) for w in words]
    )
    path = save(tmp_path / "texts", "\r\n\r\n".join(NEWS + NEWS[:9]))
    lee, halves, own = hsr_json("eval", SAMPLE, "--suite", "quick-sentences", "--texts", path)[
        "scores"
    ]
    assert halves["score"] == own["score"] == pytest.approx(expected, abs=1e-4)
    units, above = (
        encode(Path(datapath("lee.cor")).read_text("latin1").splitlines()),
        np.triu_indices(50, 1),
    )
    gold = np.loadtxt(datapath("similarities0-1.txt"))[above]
    assert lee["score"] == pytest.approx(
        stats.pearsonr((units @ units.T)[above], gold)[0], abs=1e-4
    )


def test_many_queries_are_sampled_and_that_is_said(sample, tmp_path):
    words = [key.decode() for key in sample[0] if key.isalpha()]
    path = save(tmp_path / "texts", "\n".join(f"{word} {word}" for word in words))
    assert (
        f"a sample of 2,000 of the {len(words):,}"
        in hsr("eval", SAMPLE, "--texts", path).stdout.decode()
    )


@pytest.mark.parametrize("order", [1, -1])
def test_labels_agree_with_scikit_learn(encode, tmp_path, order):
    rows = [(text[:300].strip(), "war" if "kill" in text else "Peace") for text in DISTINCT[:150]]
    units, labels = encode([text for text, _ in rows]), [label for _, label in rows]
    expected = [
        cross_val_score(
            model, units, labels, cv=StratifiedKFold(5, shuffle=True, random_state=0)
        ).mean()
        for model in (KNeighborsClassifier(1), LogisticRegression(C=10))
    ]
    path = save(tmp_path / "labels", table(row[::order] for row in [("a", "b"), *rows]))
    found = hsr_json("eval", SAMPLE, "--labels", path)
    assert [score["score"] for score in found["scores"]] == pytest.approx(expected, abs=0.01)
    assert len(found["baselines"]) == 2


@pytest.mark.parametrize(
    ("option", "saved", "cause"),
    [
        ("--search", "a,b,c\n1,2,3\n", "--columns QUERY,DOCUMENT"),
        ("--search", "query,document\nwhy,this, and that\n", "line 2 has more cells"),
        ("--search", "query,document\n", "no row has both"),
        (
            "--search",
            "query,document\n" + "".join(f"ქა{n},ბა{n}\n" for n in range(9)),
            "such as 'ქა0'",
        ),
        (
            "--labels",
            "text,label\n" + "".join(f"good {n},same\n" for n in range(9)),
            "1 label for 9",
        ),
        ("--labels", "", "needs a header"),
        ("--texts", "one\nword\n", "two words"),
    ],
)
def test_bad_data(tmp_path, option, saved, cause):
    assert cause in refusal("eval", SAMPLE, option, save(tmp_path / "data", saved))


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
    hsr("denoise", SAMPLE, "-o", "tiny", "--dims", 3)  # Smaller and worse is what was asked for.


@pytest.mark.parametrize("separator", ",;\t")
def test_cells_of_several_lines_do_not_outvote_the_separator(tmp_path, separator):
    rows = [
        (f"{document}\n1.\ta | b, c; d\n2.\te | f, g; h", query) for query, document in PAIRS[:20]
    ]
    saved = table([("reply", "question"), *rows], delimiter=separator)
    search = read_search(save(tmp_path / "faq", saved), None)
    assert list(zip(search.documents, search.queries, strict=True)) == rows
