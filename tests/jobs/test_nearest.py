"""`hsr nearest`, against gensim's most_similar and model2vec's encode."""

import gzip
import os
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from gensim.test.utils import datapath
from helpers import SAMPLE, binary, glove, hsr, hsr_json, posix_only, refusal, save
from model2vec import StaticModel
from references import unit
from tokenizers import Tokenizer, models, pre_tokenizers

NEWS = list(map(str.strip, Path(datapath("lee_background.cor")).read_text().splitlines()))


@pytest.fixture(scope="module")
def vectors():
    return KeyedVectors.load_word2vec_format(SAMPLE, no_header=True)


def answers(*arguments, **options):
    return hsr_json("nearest", *arguments, **options)["results"]


def texts_of(answer):
    return [near["text"] for near in answer["nearest"]]


def assert_same(answer, expected):
    texts, cosines = zip(*expected, strict=True)
    assert texts_of(answer) == list(texts)
    assert [near["cosine"] for near in answer["nearest"]] == pytest.approx(cosines, abs=1e-5)


def table(name, words):
    values = np.random.default_rng(0).normal(size=(len(words), 8))
    return save(Path(name), glove([word.encode() for word in words], values))


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.npy", "v.csv", "v.kv", "static"])
def test_words_are_gensims_in_every_format(vectors, name):
    hsr("convert", SAMPLE, "-o", name, *(["--to", "static"] if name == "static" else []))
    word, phrase = answers(name, "--query", "Money", "--query", "not good qqq", "--top", 15)
    assert_same(word, vectors.most_similar("money", topn=15))
    found = vectors.similar_by_vector(vectors["not"] + vectors["good"], topn=17)
    assert_same(phrase, [pair for pair in found if pair[0] not in ("not", "good")])
    assert (phrase["embedding"], phrase["query"]) == (name, "not good qqq")
    assert (phrase["tokens"], phrase["unknown_words"]) == (["not", "good", "qqq"], ["qqq"])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pipe(vectors, sample, pack):
    for data in SAMPLE.read_bytes(), binary(*sample):
        (answer,) = answers("-", "--query", "water", input=pack(data))
        assert_same(answer, vectors.most_similar("water"))


def test_fasttext_composes_an_unseen_word():
    model = FastText(
        [text.split() for text in NEWS], vector_size=24, bucket=2000, epochs=1, workers=1
    )
    save_facebook_model(model, "model.bin")
    (answer,) = answers("model.bin", "--query", "governmentish", "--top", 3)
    assert_same(answer, model.wv.most_similar("governmentish", topn=3))


def test_spacy_leaves_out_the_row_that_a_word_shares(sample, vectors):
    spacy = pytest.importorskip("spacy", exc_type=ImportError)
    nlp = spacy.blank("en")
    keys = [nlp.vocab.strings.add(key.decode()) for key in sample[0]]
    nlp.vocab.vectors = spacy.vectors.Vectors(strings=nlp.vocab.strings, data=sample[1], keys=keys)
    nlp.vocab.vectors.add(nlp.vocab.strings.add("aqua"), row=sample[0].index(b"water"))
    nlp.to_disk("pipeline")
    assert_same(*answers("pipeline", "--query", "aqua"), vectors.most_similar("water"))


@pytest.mark.parametrize("is_piped", [False, True])
def test_zero_rows_and_later_rows_of_a_key_are_near_to_nothing(is_piped):
    keys = [b"pad", b"east", b"west", b"north", b"west", b"east", b"north"]
    data = glove(keys, [[0, 0], [1, 0], [-1, 0], [1, 1], [1, 0.1], [0, 1], [1, 1]])
    source = "-" if is_piped else save(Path("in"), data)
    (answer,) = answers(source, "--query", "east", input=data)
    assert_same(answer, [("north", 0.5**0.5), ("west", -1)])
    assert (
        "no word of the query"
        in hsr("nearest", source, "--query", "pad", input=data, status=1).stderr
    )


def test_many_chunks_in_flat_memory():
    peaks = []
    for rows in 10_000, 40_000:
        values = np.random.default_rng(0).normal(size=(rows, 256)).astype(np.float32)
        save(Path("in"), binary([b"w%d" % row for row in range(rows)], values))
        tracemalloc.start()
        (answer,) = answers("in", "--query", "w9999", "--top", 30, "--threads", 1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        cosines = unit(values) @ unit(values)[9999]
        assert_same(answer, [(f"w{row}", cosines[row]) for row in np.argsort(-cosines)[1:31]])
    assert peaks[1] - peaks[0] < values.nbytes / 10


@pytest.fixture
def pieces(sample):
    tokens = ["[PAD]", "[UNK]", "met", "##form", "##in", *(key.decode() for key in sample[0])]
    numbers = {token: n for n, token in enumerate(dict.fromkeys(tokens))}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(tokens[:2])
    values = np.resize(sample[1][::-1], (len(numbers), 300))
    values[:2] = values[2:5].sum(axis=0)
    StaticModel(values, tokenizer, normalize=True).save_pretrained("pieces")
    return StaticModel.from_pretrained("pieces")


def test_pieces_are_shown_and_special_tokens_are_not(pieces):
    (answer,) = answers("pieces", "--query", "metformin ☃x")
    assert answer["tokens"] == ["met", "##form", "##in", "☃x"]
    assert answer["unknown_words"] == ["☃x"]
    cosines = unit(pieces.embedding[5:]) @ pieces.encode("metformin ☃x")
    assert_same(answer, [(pieces.tokens[5 + n], cosines[n]) for n in np.argsort(-cosines)[:10]])
    assert "no word" in refusal("nearest", "pieces", "--query", "[PAD] ☃x .")


def test_documents_are_ranked_as_model2vec_encodes_them(pieces, monkeypatch):
    monkeypatch.setattr("hsr_cli.jobs.nearest._DOCUMENTS_AT_ONCE", 70)
    save(Path("news"), "\n".join([*NEWS, "☃x", "", *NEWS]))
    hsr("convert", SAMPLE, "-o", "words", "--to", "static")
    query, documents = "fire near the city", list(dict.fromkeys(NEWS))
    found = answers("pieces", SAMPLE, "--corpus", "news", "--query", query, "--top", 12)
    for answer, model in zip(found, [pieces, StaticModel.from_pretrained("words")], strict=True):
        cosines = model.encode(documents) @ model.encode(query)
        assert_same(answer, [(documents[n], cosines[n]) for n in np.argsort(-cosines)[:12]])


@posix_only
def test_piped_documents_in_a_column_serve_every_file():
    table("a", ["cat", "dog", "bird"])
    options = "--corpus", "/dev/stdin", "--columns", "said", "--query", "cat"
    found = answers("a", "a", *options, input=b"id,said\n1,dog\n2,a cat\n3,zebra\n")
    assert list(map(texts_of, found)) == [["a cat", "dog"]] * 2


@pytest.mark.parametrize("corpus", [[], ["--corpus", "documents"]])
def test_a_query_is_an_error_only_if_no_file_knows_it(corpus):
    table("old", ["cat", "dog", "?"])
    table("new", ["cat", "metformin", "?"])
    save(Path("documents"), "cat\n")
    options = *corpus, "--query", "metformin", "--query", "cat"
    old, new, *others = answers("old", "new", *options)
    assert (old["nearest"], old["unknown_words"]) == ([], ["metformin"])
    assert "cat" in texts_of(new) and all(map(texts_of, others))
    assert b"no known word" in hsr("nearest", "old", "new", *options).stdout
    for query in "zebra ?", "", "? ?":
        assert repr(query) in refusal("nearest", "old", "new", *corpus, "--query", query)


@pytest.mark.parametrize(
    ("query", "options", "tokens"),
    [
        ("New_York", [], ["New_York"]),
        ("new-york", [], ["New", "-", "york"]),
        ("我们很好", [], ["我们", "很", "好"]),
        ("%", [], ["%"]),
        ("scho\u0308n", [], ["schön"]),
        ("cat", ["--key-prefix", "/c/en/"], ["/c/en/cat"]),
    ],
)
def test_how_a_query_is_read(query, options, tokens):
    table("in", ["New_York", "New", "york", "我们", "好", "/c/en/cat", "%", "schön"])
    (answer,) = answers("in", "--query", query, *options)
    assert answer["tokens"] == tokens and not set(tokens) & set(texts_of(answer))


@pytest.mark.parametrize("files", [1, 2, 3, 5, 9])
@pytest.mark.parametrize("corpus", [[], ["--corpus", "documents"]])
def test_any_texts_fit_side_by_side(files, corpus):
    words = ["cat", "猫" * 80, "x" * 300, "e\u0301" * 5, "\x1b[2J", "猫"]
    os.mkdir(folder := "长" * 60)
    paths = [table(f"{folder}/{number}.txt", words) for number in range(files)]
    save(Path("documents"), "\n".join(f"cat {word} " * 40 for word in words))
    shown = hsr("nearest", *paths, *corpus, "--query", "cat " + "猫 zebra " * 30).stdout.decode()
    cells = re.sub("[猫长]", "..", shown.replace("\u0301", "")).splitlines()
    assert max(map(len, cells)) <= 100 and "\x1b" not in shown
    assert all(f"{number}.txt" in shown for number in range(files))
    starts = [[m.start() for m in re.finditer(r"\d\.\d\d ", line)] for line in cells]
    ranked = [tuple(each) for each in starts if each]
    assert len(ranked[0]) == min(files, 3)
    assert all(each == ranked[0][: len(each)] for each in ranked)


def test_a_folders_documents_come_with_their_files():
    table("in", ["cat", "dog"])
    Path("notes").mkdir()
    for name, text in ("a.txt", "dog\n"), ("b.md", "cat\ncat\n"):
        save(Path("notes", name), text)
    options = "in", "--corpus", "notes", "--query", "cat"
    (answer,) = answers(*options)
    assert [Path(each["file"]).name for each in answer["nearest"]] == ["b.md", "a.txt"]
    assert b"b.md: cat cat" in hsr("nearest", *options).stdout
