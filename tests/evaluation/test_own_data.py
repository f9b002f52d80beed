import random
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from helpers import SAMPLE, hsr, hsr_json, refusal, save
from own_files import DISTINCT, NEWS, PAIRS, WORD_PAIRS, json_lines, ndcg, scores, table
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from hsr_cli.evaluation.datasets.own_data import read_labels, read_search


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
        (json_lines(["answer", "question"], (pair[::-1] for pair in PAIRS)), []),
        (table([("query", "document", "label"), *((q, d, "topic") for q, d in PAIRS)]), []),
    ],
    ids=["plain", "spreadsheet", "named", "columns", "JSON Lines", "topics"],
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
        ("--search", "query-id\tcorpus-id\tscore\nq\td\t1\n", "--columns QUERY,DOCUMENT"),
        ("--search", '{"_id": "q1", "text": "why"}', "'_id' has ids"),
        ("--search", '{"query": "why", "answers": ["so"]}', "line 1 has a list"),
        ("--search", "query,answer,relevance\na,b,1\nc,d,maybe\n", "line 3 has 'maybe'"),
        ("--search", "query,answer,gut\na,b,1\nc,d,0\ne,f,0\n", "'gut' may hold judgements"),
        ("--search", "query,answer,label\na,b,1\nc,d,0\ne,f,40\n", "'label' may hold judgements"),
        ("--labels", "__label__a one\n__label__a __label__b two\n", "line 2 has 2 labels"),
        ("--labels", 'label\ttext\na\t"one\nb\ttwo"\n', "quotation mark on line 2"),
        ("--labels", "a;one\nb;'two; three'\n", "double quotation marks"),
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


QUERIES = [query for query, _ in PAIRS[:20]]
DOCUMENTS = [document for _, document in PAIRS]
GRADES = np.random.default_rng(0).choice(4, (20, 80), p=[0.94, 0.02, 0.02, 0.02])
GRADES[range(20), range(20)] = 2


def graded_ndcg(encode, grades):
    return pytest.approx(ndcg_score(grades, encode(QUERIES) @ encode(DOCUMENTS).T, k=10), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "marks", "options"),
    [
        ("label", [0, 1, 1, 1], []),
        ("Relevance", [0, 1, 2, 3], []),
        ("is_correct", [False, True, True, True], ["--columns", "1,2"]),
        ("relevant", ["", "Yes", "y", "YES"], []),
        ("Note", ["no", 1, 2, 3], ["--columns", "query,answer,Note"]),
    ],
)
def test_judgements_are_honoured(encode, tmp_path, name, marks, options):
    names = "query", "answer", name
    rows = [(QUERIES[q], DOCUMENTS[d], marks[grade]) for (q, d), grade in np.ndenumerate(GRADES)]
    expected = graded_ndcg(encode, GRADES if 3 in marks else GRADES > 0)
    for saved in table([names, *rows]), json_lines(names, rows):
        found = scores(SAMPLE, "--search", save(tmp_path / "faq", saved), *options)
        assert found["faq"]["score"] == expected


def test_a_row_with_no_query_is_a_further_document(encode, tmp_path):
    rows = [("query", "document"), *PAIRS[:20], *(("", text) for text in DOCUMENTS[20:])]
    found = scores(SAMPLE, "--search", save(tmp_path / "faq", table(rows)))
    assert found["faq"]["score"] == graded_ndcg(encode, np.eye(20, 80))


@pytest.fixture
def beir(tmp_path):
    (folder := tmp_path / "beir").joinpath("qrels").mkdir(parents=True)
    corpus = ((n, *text.split(" ", 1), {}) for n, text in enumerate(DOCUMENTS))
    save(folder / "corpus.jsonl", json_lines(["_id", "title", "text", "metadata"], corpus))
    queries = ((f"q{n}", text) for n, text in enumerate([*QUERIES, "never judged"]))
    save(folder / "queries.jsonl", json_lines(["_id", "text"], queries))
    judged = [(f"q{q}", d, grade) for (q, d), grade in np.ndenumerate(GRADES) if grade or d < 3]
    rows = [("query-id", "corpus-id", "score"), *judged, ("q0", "absent", 1)]
    save(folder / "qrels" / "test.tsv", table(rows, delimiter="\t"))
    return folder


def test_a_beir_folder_ranks_its_whole_corpus(encode, beir):
    assert scores(SAMPLE, "--search", beir)["beir"]["score"] == graded_ndcg(encode, GRADES)
    assert b"1 judgement with an unknown id" in hsr("eval", SAMPLE, "--search", beir).stdout


def test_parts_of_a_beir_folder_are_refused(beir):
    qrels = beir / "qrels" / "test.tsv"
    assert f"--search {beir}\n" in refusal("eval", SAMPLE, "--search", qrels)
    assert "needs corpus.jsonl" in refusal("eval", SAMPLE, "--search", qrels.parent)
    qrels.rename(qrels.with_name("dev.tsv"))
    assert "only dev.tsv" in refusal("eval", SAMPLE, "--search", beir)


@pytest.mark.parametrize("option", ["--search", "--texts"])
def test_no_output_may_lie_in_a_folder_that_is_read(beir, option):
    message = refusal("compare", SAMPLE, option, beir, "-o", beir / "qrels" / "test.tsv")
    assert "inside an input" in message


LABELLED = [(f"{a} and {b}", f"kind{n % 2}") for n, (a, b, _) in enumerate(WORD_PAIRS)] + [
    (f"{b}, {a}", f"kind{n % 2}") for n, (a, b, _) in enumerate(WORD_PAIRS)
]


def labelled(path, saved):
    found = read_labels(str(save(path, saved)), None)
    return found.texts.texts, list(found.labels)


@pytest.mark.parametrize(
    "saved",
    [
        json_lines(["text", "label"], LABELLED),
        json_lines(["sentence", "label"], ((text, int(kind[-1])) for text, kind in LABELLED)),
        "".join(f"__label__{label} {text}\r\n\r\n" for text, label in LABELLED),
        "".join(f"{text}\t__label__{label}\n" for text, label in LABELLED),
        table(LABELLED),
    ],
)
def test_labels_as_people_keep_them(tmp_path, saved):
    expected = labelled(tmp_path / "clean", table([("text", "label"), *LABELLED]))
    assert labelled(tmp_path / "labels", saved) == expected


def test_stray_quotation_marks_in_a_tsv_swallow_no_rows(tmp_path):
    chance = random.Random(0)
    for _ in range(200):
        marks = (chance.choices(["", '"'], [6, 1], k=2) for _ in LABELLED)
        rows = [
            f"{a}{text}{b}\t{label}" for (a, b), (text, label) in zip(marks, LABELLED, strict=True)
        ]
        texts, _ = labelled(tmp_path / "labels", "\n".join(["text\tlabel", *rows]))
        assert [text.strip('"') for text in texts] == [text for text, _ in LABELLED]
