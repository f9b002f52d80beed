"""The advised command runs, and writes a file of the size that `compare` showed."""

import gzip
import os
import shlex
from pathlib import Path

import numpy as np
import pytest
import spacy
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.fasttext import save_facebook_model
from helpers import SAMPLE, binary, hsr, hsr_json, load, save, zipped
from spacy.vectors import Vectors

# With --dims some column always wins.
SHRINK = "--method", "none", "--dims", 40, "--suite", "quick"


def run_advice(source, *options, **piped):
    """The winner, and the summary of its command."""
    winner = hsr_json("compare", source, *SHRINK, *options, **piped)["winner"]
    words = [word.strip('"') for word in shlex.split(winner["command"], posix=os.name != "nt")]
    return winner, hsr_json(*words[1:], **piped)


def megabytes(paths):
    files = [file for path in map(Path, paths) for file in [path, *path.rglob("*")]]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def make_input(kind, sample):
    words = [key.decode() for key in sample[0]]
    settings = {"vector_size": 60, "min_count": 1, "workers": 1, "epochs": 1}
    if kind == "static":
        hsr("convert", SAMPLE, "-o", "in", "--to", "static")
    elif kind == "spacy":
        nlp = spacy.blank("en")
        nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=sample[1], keys=words)
        for word in words:
            nlp.vocab.strings.add(word)
        nlp.to_disk("in")
    elif kind == "Word2Vec":
        Word2Vec([words], hs=1, **settings).save("in")
    elif kind == "Doc2Vec":
        Doc2Vec([TaggedDocument(words, [0])], **settings).save("in")
    elif kind == "FastText":
        FastText([words], bucket=3000, **settings).save("in")
    elif kind == "fasttext":
        save_facebook_model(FastText([words], bucket=3000, **settings), "in")
    elif kind == "cased":
        keys = list(dict.fromkeys([*sample[0], *map(bytes.title, sample[0][:900])]))
        save(Path("in"), binary(keys, np.resize(sample[1], (len(keys), 300))))
    elif kind == "zip":
        save(Path("in"), zipped({"a/glove.txt": SAMPLE.read_bytes()}))
    else:
        return SAMPLE
    return "in"


@pytest.mark.parametrize(
    ("kind", "options", "format"),
    [
        ("text", "", "glove"),
        ("text", "--to csv --digits 3", "csv"),
        ("text", "--to binary", "binary"),
        ("text", "--to kv", "kv"),
        ("text", "--dtype float16", "kv"),
        ("text", "--to npy --dtype float16", "npy"),
        ("text", "--to static --dtype int8", "static"),
        ("cased", "--to static --dtype int8", "static"),
        ("zip", "", "glove"),
        ("static", "--dtype int8", "static"),
        ("static", "--limit 2000", "kv"),
        ("spacy", "", "spacy"),
        ("Word2Vec", "", "gensim"),
        ("FastText", "", "gensim"),
        ("fasttext", "", "fasttext"),
        ("Doc2Vec", "", "kv"),
    ],
)
def test_any_input_and_output(sample, kind, options, format):
    winner, summary = run_advice(make_input(kind, sample), *options.split())
    assert (summary["output_format"], summary["output_dimensions"]) == (format, 40)
    assert options in winner["command"]
    assert winner["megabytes"] == pytest.approx(megabytes(summary["files"]), rel=0.05)


def test_from_a_pipe_with_listed_words(sample, tmp_path):
    listed = save(tmp_path / "my words", b"\n".join(sample[0][500:900]))
    winner, summary = run_advice("-", "--vocab", listed, input=gzip.compress(SAMPLE.read_bytes()))
    assert load(summary["output"])[0] == sample[0][500:900]
    assert winner["megabytes"] == pytest.approx(megabytes(summary["files"]), rel=0.05)


def test_it_replaces_no_file_and_follows_the_suffix_of_an_output(tmp_path):
    taken = save(tmp_path / "glove.sample.none.kv", "mine")
    _, summary = run_advice(SAMPLE, "-o", "best.kv")
    best, advised = (KeyedVectors.load(name).vectors for name in ("best.kv", summary["output"]))
    assert np.array_equal(best, advised) and taken.read_text() == "mine"


def test_from_inside_the_input_folder(sample, monkeypatch):
    monkeypatch.chdir(make_input("static", sample))
    assert Path(run_advice(".")[1]["output"]) == Path.cwd().with_name("in.none")
