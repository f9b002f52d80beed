"""BM25, TF-IDF and unknown words, against their definitions."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import Stemmer
from gensim.test.utils import datapath
from helpers import SAMPLE, STOP, hsr, hsr_json, refusal, save
from references import unit
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score

from hsr_cli.evaluation.tasks.keywords import tf_idf_rows
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.texts.texts import PROSE, Texts

STORIES = Path(datapath("lee_background.cor")).read_text().lower().splitlines()
WORDS = list({story[:60]: re.findall("[a-z]+", story) for story in STORIES}.values())[:80]
QUERIES = [" ".join(words[:15]) for words in WORDS]
DOCUMENTS = [" ".join(words[15:70]) for words in WORDS]


def search_file(folder, queries, documents):
    rows = "".join(map("{},{}\n".format, queries, documents))
    return save(folder / "faq.csv", "query,document\n" + rows)


def bm25(queries, documents):
    def stems(text):
        words = [word for word in text.split() if word.encode() not in STOP]
        return Stemmer.Stemmer("english").stemWords(words)

    counts = [Counter(stems(document)) for document in documents]
    lengths = np.array([each.total() for each in counts])
    scores = np.zeros((len(queries), len(documents)))
    for row, query in zip(scores, queries, strict=True):
        for stem in stems(query):
            tf = np.array([each[stem] for each in counts])
            idf = np.log((len(documents) + 1) / (np.count_nonzero(tf) + 0.5))
            row += idf * tf / (tf + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
    return scores


def ndcg(scores):
    """Equal matches go in the documents' order, and an answer that does not match comes last."""
    answers = np.eye(len(scores))
    delays = np.where(scores == 0, answers, np.arange(len(scores)))
    return ndcg_score(answers, scores - 1e-9 * delays, k=10)


def test_bm25_alone_and_fused_and_the_unknown_words(sample, tmp_path):
    vectors = dict(zip(map(bytes.decode, sample[0]), sample[1], strict=True))
    queries, documents = (
        unit(np.array([sum(vectors.get(word, 0) for word in text.split()) for text in texts]))
        for texts in (QUERIES, DOCUMENTS)
    )
    matches = bm25(QUERIES, DOCUMENTS)
    fused = stats.zscore(matches, axis=1) + stats.zscore(queries @ documents.T, axis=1)
    path = search_file(tmp_path, QUERIES, DOCUMENTS)
    found = hsr_json("eval", SAMPLE, "--search", path)
    assert found["baselines"][0]["score"] == pytest.approx(ndcg(matches), abs=1e-6)
    assert found["fused"][0]["score"] == pytest.approx(ndcg(fused), abs=1e-6)

    running = " ".join(QUERIES + DOCUMENTS).split()
    unknown = Counter(word for word in running if word not in vectors)
    commonest = unknown.most_common(1)[0][0]
    share = unknown.total() / len(running)
    (score,) = found["scores"]
    assert (score["coverage"], score["documents"]) == (1, 80)
    assert (score["unknown_share"], score["unknown_words"][0]) == (share, commonest)
    text = " ".join(hsr("eval", SAMPLE, "--search", path).stdout.decode().split())
    assert f"faq.csv {1 - share:.0%}" in text and f"in faq.csv: {commonest}," in text
    assert "80 documents ranked" in text and "--method hsr-search --corpus" in text


@pytest.mark.parametrize(
    ("language", "queries", "documents"),
    [
        ("german", ["Häuser", "Katzen"], ["das Haus", "die Katze"]),
        ("turkish", ["IŞIK", "İPEK"], ["ışık", "ipek"]),
        ("chinese", ["猫", "北京天气", "iphone"], ["我的猫很好", "今天北京的天气", "买iPhone手机"]),
        ("thai", ["แมว", "อากาศ"], ["ฉันรักแมวมาก", "วันนี้อากาศดี"]),
    ],
)
def test_bm25_speaks_the_language(language, queries, documents):
    search = Search.of([(q, {d: 1}) for q, d in zip(queries, documents, strict=True)], documents)
    assert search.score_keywords(search.keyword_index(language)).score == 1


def test_texts_with_no_keyword_tie(tmp_path):
    texts = [" ".join(["the", "of", "and"] * n) for n in range(1, 13)]
    found = hsr_json("eval", SAMPLE, "--search", search_file(tmp_path, texts, texts))
    assert found["baselines"][0]["score"] == 0


def test_tf_idf_is_scikit_learns():
    ours = tf_idf_rows(Texts(DOCUMENTS, PROSE).bags)
    theirs = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+").fit_transform(DOCUMENTS)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)


def test_with_many_labels_the_regression_learns_and_is_left_out_for_keywords(sample, tmp_path):
    """Only one word of a text is known, so the embedding has an easy task."""
    words = [key.decode() for key in sample[0] if key.isalpha()][200:700]
    rows = (
        f"{word} {' '.join(f'q{label}q{copy}q{n}' for n in range(8))},L{label}\n"
        for label, word in enumerate(words)
        for copy in range(2)
    )
    path = save(tmp_path / "labels.csv", "text,label\n" + "".join(rows))
    found = hsr_json("eval", SAMPLE, "--labels", path)
    assert [score["score"] for score in found["scores"]] == pytest.approx([1, 1], abs=0.02)
    nearest, logistic = found["baselines"]
    assert nearest["score"] == 1 and logistic["score"] is None and "too many" in logistic["note"]


def test_labels_of_texts_without_keywords(tmp_path):
    rows = "".join(f"{'!' * n}?,{n % 2}x\n" for n in range(20))
    path = save(tmp_path / "labels.csv", "text,label\n" + rows)
    assert "too few covered" in refusal("eval", SAMPLE, "--labels", path)


def test_equal_matches_go_in_the_documents_order():
    documents = ["red fox", "red hen"]
    search = Search.of([("red", {text: 1}) for text in documents], documents)
    assert search.score_keywords(search.keyword_index("english")).extras["recall@1"] == 0.5
