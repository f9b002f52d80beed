"""--corpus, with the sample and the news texts that gensim installs."""

import csv
import json
import os
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from gensim.test.utils import datapath
from helpers import SAMPLE, binary, glove, hsr, hsr_json, load, refusal, save, worst_error
from references import unit

import hsr_cli

NEWS = Path(datapath("lee_background.cor")).read_text().splitlines()
WORDS = [text.split() for text in dict.fromkeys(NEWS)]
QUERIES = [" ".join(words[:12]) for words in WORDS]
DOCUMENTS = [" ".join(words[12:]) for words in WORDS]


@pytest.fixture(scope="module")
def folder(sample, tmp_path_factory):
    """With a narrow table, the documents, and one fit of the two."""
    made = tmp_path_factory.mktemp("search")
    save(made / "in.txt", glove(sample[0], sample[1][:, :100]))
    save(made / "docs.txt", "\n".join(DOCUMENTS))
    with open(made / "pairs.csv", "w", newline="") as file:
        csv.writer(file).writerows([("query", "document"), *zip(QUERIES, DOCUMENTS, strict=True)])
    files = "-o", made / "out.txt", "--save-model", made / "model.npz"
    summary = hsr_json("denoise", made / "in.txt", "--corpus", made / "docs.txt", *files)
    save(made / "summary.json", json.dumps(summary))
    return made


def fit(folder, *options, source="in.txt", corpus="docs.txt"):
    return hsr_json("denoise", folder / source, "--corpus", folder / corpus, *options)


def search_score(folder, path):
    return hsr_json("eval", path, "--search", folder / "pairs.csv")["scores"][0]["score"]


def test_it_finds_the_documents_far_better_than_hsr_plus(folder):
    hsr("denoise", folder / "in.txt", "-o", "plus.txt", "--method", "hsr-plus")
    assert search_score(folder, folder / "out.txt") > search_score(folder, "plus.txt") + 0.25


def test_the_documents_words_follow_the_tables_rows(folder, sample):
    keys, values = load(folder / "out.txt")
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["method"], summary["warnings"]) == ("hsr-search", [])
    assert keys[:2237] == sample[0] and len(set(keys)) == len(keys)
    assert summary["added_words"] == len(keys) - 2237 == summary["output_rows"] - 2237
    row = {key.decode(): row for key, row in zip(keys, unit(values), strict=True)}
    assert "Kandahar" not in row and row["attack"] @ row["attacks"] > 0.9
    assert row["kandahar"] @ row["airport"] > 0.2 + row["kandahar"] @ row["cricket"]


def test_threads_repeats_and_the_api_give_the_same_bytes(folder):
    expected = (folder / "out.txt").read_bytes()
    save(folder / "repeated.txt", "\n\n".join(DOCUMENTS + DOCUMENTS[:20] * 10))
    fit(folder, "-o", "repeated.txt", "--threads", 1, corpus="repeated.txt")
    hsr_cli.denoise_file(folder / "in.txt", "api.txt", corpus=iter(DOCUMENTS))
    assert Path("repeated.txt").read_bytes() == Path("api.txt").read_bytes() == expected


def test_apply_needs_no_corpus_and_the_last_shard_gets_the_added_words(folder):
    model, whole = folder / "model.npz", load(folder / "out.txt")
    assert (
        hsr("apply", model, folder / "in.txt", "-o", "-").stdout
        == (folder / "out.txt").read_bytes()
    )
    lines = (folder / "in.txt").read_bytes().splitlines(keepends=True)
    first, last = (
        hsr("apply", model, "-", "-o", "-", input=b"".join(part))
        for part in (lines[:900], lines[900:])
    )
    assert "last shard" in first.stderr and first.stdout.count(b"\n") == 900
    joined = load(save(Path("joined"), first.stdout + last.stdout))
    assert joined[0] == whole[0] and worst_error(joined[1], whole[1]) < 3e-5
    piped = hsr("apply", model, folder / "in.txt", "-o", "-", "--to", "binary").stdout
    assert load(save(Path("piped"), piped), "binary")[0] == whole[0]


def test_arrays_and_keyed_vectors(folder, sample):
    keys, expected = load(folder / "out.txt")
    model, values = hsr_cli.load(folder / "model.npz"), sample[1][:, :100]
    assert [word.encode() for word in model.added_words] == keys[2237:]
    found = np.vstack([model.apply(sample[0], values), model.added_vectors()])
    assert worst_error(found, expected) < 1e-5
    given = KeyedVectors.load_word2vec_format(folder / "in.txt", no_header=True)
    fitted = hsr_cli.denoise(given, corpus=folder / "docs.txt")
    assert worst_error(fitted[[key.decode() for key in keys]], expected) < 1e-5
    assert len(given) == 2237


def test_dims_dtype_vocab_and_keep(folder, sample):
    vocab = save(Path("vocab"), "kandahar\nqqq\nwater\n")
    summary = fit(folder, "-o", "out.npy", "--dims", 60, "--dtype", "float16", "--vocab", vocab)
    assert (summary["missing"], summary["added_words"]) == (["qqq"], 1)
    rows = np.load("out.npy")
    assert (rows.shape, rows.dtype, rows.any(axis=1).tolist()) == (
        (3, 60),
        "f2",
        [True, False, True],
    )
    fit(folder, "-o", "kept.txt", "--keep", vocab)
    row = dict(zip(*load("kept.txt"), strict=True))
    assert np.array_equal(row[b"water"], sample[1][sample[0].index(b"water"), :100])
    assert row[b"kandahar"].any()


def test_one_very_long_document_does_no_harm(folder):
    save(folder / "long.txt", "\n".join([*DOCUMENTS, " ".join(DOCUMENTS[:100] * 3)]))
    fit(folder, "-o", "out.txt", corpus="long.txt")
    assert search_score(folder, "out.txt") > search_score(folder, folder / "out.txt") - 0.03


def test_a_static_model_of_pieces_becomes_one_of_words(folder, sample):
    model2vec = pytest.importorskip("model2vec", exc_type=ImportError)
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    letters = [*"abcdefghijklmnopqrstuvwxyz"]
    tokens = [*dict.fromkeys([*map(bytes.decode, sample[0]), *letters, "[UNK]"])]
    tokens += ["##" + letter for letter in letters]
    tokenizer = Tokenizer(models.WordPiece({token: n for n, token in enumerate(tokens)}))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    table = np.resize(sample[1][:, :100], (len(tokens), 100))
    model2vec.StaticModel(table, tokenizer).save_pretrained(folder / "pieces")
    fit(folder, "-o", "out", "--save-model", "model", source="pieces")
    encoder = model2vec.StaticModel.from_pretrained("out")
    assert {"kandahar", "refund"} <= set(encoder.tokens) and "##a" not in encoder.tokens
    found = (encoder.encode(QUERIES) @ encoder.encode(DOCUMENTS).T).argmax(axis=1)
    assert np.mean(found == np.arange(len(QUERIES))) > 0.35
    hsr("apply", "model", folder / "pieces", "-o", "again")
    for name in "model.safetensors", "tokenizer.json":
        assert Path("again", name).read_bytes() == Path("out", name).read_bytes()


def test_a_spacy_pipeline_gives_all_its_words(folder, sample):
    spacy = pytest.importorskip("spacy", exc_type=ImportError)
    nlp = spacy.blank("en")
    keys = [nlp.vocab.strings.add(key.decode()) for key in sample[0]]
    values = sample[1][:, :32].copy()
    nlp.vocab.vectors = spacy.vectors.Vectors(strings=nlp.vocab.strings, data=values, keys=keys)
    nlp.vocab.vectors.add(nlp.vocab.strings.add("Water"), row=sample[0].index(b"water"))
    nlp.to_disk("nlp")
    options = "denoise", "nlp", "--corpus", folder / "docs.txt", "-o"
    assert "Add --to" in hsr(*options, "out", status=2).stderr
    hsr(*options, "out.vec")
    row = dict(zip(*load("out.vec", "word2vec"), strict=True))
    assert np.array_equal(row[b"Water"], row[b"water"]) and b"kandahar" in row


def test_a_fasttext_model_needs_another_format(folder):
    texts = [text.lower().split() for text in NEWS]
    save_facebook_model(FastText(texts, vector_size=16, bucket=999, epochs=1), "in.bin")
    options = "denoise", "in.bin", "--corpus", folder / "docs.txt", "-o"
    assert (
        "cannot hold the words that --corpus adds. Add --to"
        in hsr(*options, "o.bin", status=2).stderr
    )
    assert hsr_json(*options, "out.vec")["added_words"] > 1000


def test_a_script_without_spaces_gets_its_unknown_letters(sample):
    chance = np.random.default_rng(0)
    letters = [chr(0x4E00 + n) for n in chance.permutation(700)]
    keys = letters[:500] + [a + b for a, b in pairwise(letters[:501])]
    save(Path("in"), binary([key.encode() for key in keys], sample[1][:1000, :32]))
    shares = 1 / np.arange(3, 703)
    texts = ["".join(chance.choice(letters, 60, p=shares / shares.sum())) for _ in range(100)]
    corpus = save(Path("docs"), "\n".join(texts))
    counts = save(Path("counts"), "\n".join(f"{key},{9999 // n}" for n, key in enumerate(keys, 1)))
    hsr("denoise", "in", "-o", "out", "--corpus", corpus, "--frequencies", counts)
    added = {key.decode() for key in load("out", "binary")[0][1000:]}
    assert set(letters[501:]).intersection("".join(texts)) <= added <= set(letters[500:])


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([], "no documents"),
        (DOCUMENTS[:1] * 50, "1 different document,"),
        ([" ".join(word[::-1] + "q" for word in words) for words in WORDS], "another language"),
        ([f"{n} {n * n}" for n in range(99)], "only 0%"),
    ],
)
def test_a_corpus_that_cannot_serve_is_refused(documents, cause):
    corpus = save(Path("docs"), "\n".join(documents))
    assert cause in refusal("denoise", SAMPLE, "-o", "out", "--corpus", corpus)
    assert os.listdir() == ["docs"]


def test_documents_are_not_dropped_without_a_word(folder):
    command = "denoise", SAMPLE, "-o", "out", "--corpus"
    assert "give it once" in hsr(*command, "one", "--corpus", "two", status=2).stderr
    assert "/dev/stdin" in hsr(*command, "-", status=2).stderr
    Path("mixed").mkdir()
    for name in "a.txt", "b.pdf", "c.docx":
        save(Path("mixed", name), DOCUMENTS[0])
    assert "Save each as .txt" in refusal(*command, "mixed")


def test_the_api_takes_documents_as_users_have_them(folder, sample):
    keys, values = sample[0], sample[1][:, :16]
    with pytest.raises(hsr_cli.OptionError, match="list of the documents"):
        hsr_cli.fit(keys, values, corpus=dict(zip(QUERIES, DOCUMENTS, strict=True)))
    added = hsr_cli.fit(keys, values, corpus=[*DOCUMENTS, "cut \ud83d"]).added_words
    for columns in "document", [2]:
        model = hsr_cli.fit(keys, values, corpus=folder / "pairs.csv", columns=columns)
        assert set(added) ^ set(model.added_words) <= {"?", "cut"}


def test_accents_that_stand_apart_are_the_same_word(sample):
    keys, values = ["café".encode(), *sample[0][1:]], sample[1][:, :16]
    model = hsr_cli.fit(
        keys, values, corpus=[text + " cafe\u0301 cre\u0300me" for text in DOCUMENTS[:20]]
    )
    assert [word for word in model.added_words if not word.isascii()] == ["crème"]


def test_the_method_and_the_corpus_need_each_other(folder):
    command = "denoise", SAMPLE, "-o", "out", "--method"
    assert "Add --corpus" in hsr(*command, "hsr-search", status=2).stderr
    assert "only to hsr-search" in hsr(*command, "hsr", "--corpus", "docs", status=2).stderr
    corpus = folder / "docs.txt"
    assert "also an input" in refusal("denoise", SAMPLE, "-o", corpus, "--corpus", corpus)
