"""spaCy pipelines, against spaCy's own loader."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
from helpers import STOP, hsr, hsr_json, load, refusal, save, worst_error
from references import paper_hsr
from sentences import TEXTS, pairs_task
from spacy.vectors import Vectors


@pytest.fixture(scope="module")
def pipeline(sample, tmp_path_factory):
    """As in English md: rows in no order, each first under a rare word. Three have no word."""
    nlp, order = spacy.blank("en"), np.random.default_rng(0).permutation(2237)
    nlp.add_pipe("sentencizer")
    nlp.vocab.vectors = Vectors(
        strings=nlp.vocab.strings,
        data=np.insert(sample[1][order], [0, 900, 2237], 1, axis=0),
        name="test",
    )
    for spell in (lambda word: f"{word}qq"), str, str.title:
        for row, place in enumerate(order):
            if (
                key := nlp.vocab.strings.add(spell(sample[0][place].decode()))
            ) not in nlp.vocab.vectors:
                nlp.vocab.vectors.add(key, row=row + 1 + (row >= 900))
    nlp.vocab.vectors.add(nlp.vocab.strings.add("\n"), row=1)
    nlp.tokenizer.add_special_case("time", [{"ORTH": "ti"}, {"ORTH": "me"}])
    nlp.to_disk(folder := tmp_path_factory.mktemp("spacy") / "pipeline")
    return folder


def test_each_row_is_denoised_as_its_most_frequent_word(pipeline, sample):
    assert "sentencizer" in hsr("denoise", pipeline, "-o", "out").stderr
    nlp, words = spacy.load("out"), [key.decode() for key in sample[0]]
    rows = [
        row for row, key in enumerate(sample[0]) if key.isalpha() and (row < 900 or key in STOP)
    ]
    for spell in str, str.title:
        found = np.array([nlp.vocab[spell(words[row])].vector for row in rows])
        assert worst_error(found, paper_hsr(*sample)[rows], sample[1][rows]) < 1e-3
    assert nlp.pipe_names == [] and [token.text for token in nlp("time")] == ["ti", "me"]


def test_a_kept_word_keeps_the_row_that_it_shares(pipeline, sample, tmp_path):
    run = hsr("denoise", pipeline, "-o", "out", "--keep", save(tmp_path / "keep", "Water"))
    assert np.array_equal(
        spacy.load("out").vocab["Water"].vector, sample[1][sample[0].index(b"water")]
    )
    assert "Warning" not in run.stderr


def test_scores_agree_with_doc_vector_before_and_after(pipeline):
    options = "--method", "hsr-plus", "--dims", 40
    hsr("denoise", pipeline, "-o", "out", *options)
    expected = []
    for nlp in spacy.load(pipeline), spacy.load("out"):
        texts = [*TEXTS, "The Man and WATER"]
        path, score = pairs_task(
            lambda texts, nlp=nlp: np.array([nlp(t).vector for t in texts]), texts
        )
        expected.append(score)
    for found in (
        hsr_json("eval", pipeline, "out", "--task", path),
        hsr_json("compare", pipeline, "--task", path, *options),
    ):
        scores = [each["score"] for each in found["scores"] if each["method"] != "none"]
        assert scores == pytest.approx(expected, abs=1e-4)
    assert nlp.meta["vectors"]["width"] == 40


def test_a_plain_table_gets_every_word(pipeline, tmp_path):
    hsr("denoise", pipeline, "-o", "out", "--save-model", "fit")
    hsr("apply", "fit", pipeline, "-o", "out.bin")
    vocab, (keys, values) = spacy.load("out").vocab, load("out.bin", "binary")
    assert len(keys) == vocab.vectors.n_keys
    words = [key.decode().replace("\\x0a", "\n") for key in keys]
    assert worst_error(values, np.array([vocab[word].vector for word in words])) < 1e-4
    hsr("apply", "fit", pipeline, "-o", "out.npy", "--vocab", save(tmp_path / "list", "The\nzzz"))
    assert np.allclose(np.load("out.npy"), [vocab["the"].vector, np.zeros(300)], atol=1e-5)


def test_an_installed_pipeline_is_found_by_name_and_not_imported(pipeline, tmp_path, monkeypatch):
    package = tmp_path / "site" / "en_test_md"
    shutil.copytree(pipeline, package / "en_test_md-1.0.0")
    save(package / "meta.json", "{}")
    save(package / "__init__.py", "open('sprung', 'w')")
    monkeypatch.syspath_prepend(package.parent)
    assert hsr_json("info", "en_test_md")["rows"] == 2237
    assert not os.path.exists("sprung")
    assert "inside an input" in refusal("convert", "en_test_md", "-o", package / "out")


def test_floret_and_pipelines_without_vectors_are_refused():
    spacy.blank("en").to_disk("blank")
    assert "has no vectors" in refusal("denoise", "blank", "-o", "out")
    save(Path("blank/vocab/key2row"), "damaged")
    assert "damaged" in refusal("denoise", "blank", "-o", "out")
    save(Path("blank/config.cfg"), "no section")
    assert "cannot read its config.cfg" in refusal("denoise", "blank", "-o", "out")
    save(Path("blank/vocab/vectors.cfg"), '{"mode": "floret"}')
    assert "floret" in refusal("denoise", "blank", "-o", "out")
    assert os.listdir() == ["blank"]


def test_a_tokenizer_of_the_users_own_stops_only_scoring(pipeline):
    shutil.copytree(pipeline, "in")
    config = Path("in/config.cfg")
    config.write_text(config.read_text().replace("spacy.Tokenizer.v1", "my_tokenizer"))
    assert hsr_json("denoise", "in", "-o", "out")["check"]
    assert "my_tokenizer" in Path("out/config.cfg").read_text()
    assert "not spaCy's own" in refusal("eval", "in")
