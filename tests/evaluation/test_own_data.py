import csv
import io
import re
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from helpers import SAMPLE, hsr, hsr_json, refusal, save
from references import unit
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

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
    assert keywords["method"] == "BM25" and keywords["score"] > score["score"]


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


@pytest.mark.parametrize("separator", ",;\t")
def test_cells_of_several_lines_do_not_outvote_the_separator(tmp_path, separator):
    rows = [
        (f"{document}\n1.\ta | b, c; d\n2.\te | f, g; h", query) for query, document in PAIRS[:20]
    ]
    saved = table([("reply", "question"), *rows], delimiter=separator)
    search = read_search(save(tmp_path / "faq", saved), None)
    assert list(zip(search.documents, search.queries, strict=True)) == rows
