"""Each section of docs/recipes.md, run on the sample in the form that it asks for."""

import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from gensim.test.utils import datapath
from helpers import ROOT, SAMPLE, hsr, save, worst_error

import hsr_cli

SECTIONS = (ROOT / "docs" / "recipes.md").read_text("utf-8").split("\n## ")[1:]


def run(title, first_row=b""):
    (section,), names = (section for section in SECTIONS if section.startswith(title)), {}
    save(Path("glove.txt"), first_row + SAMPLE.read_bytes())
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                hsr(*shlex.split(line)[1:])
    return names


@pytest.fixture
def _download():
    with zipfile.ZipFile("glove.840B.300d.zip", "w") as archive:
        archive.write(SAMPLE, "glove.840B.300d.txt")


@pytest.mark.usefixtures("_download")
def test_search():
    pytest.importorskip("model2vec", exc_type=ImportError)
    Path("articles").mkdir()
    for number, text in enumerate(Path(datapath("lee_background.cor")).read_text().splitlines()):
        save(Path("articles", f"{number}.txt"), text)
    found = run("From a download")["best"].read_text()
    assert "fire" in found and "Sydney" in found


@pytest.mark.usefixtures("_download")
def test_pytorch(sample):
    save(Path("words.txt"), "<pad>\nwater\n")
    run("A PyTorch")
    weights = np.load("weights.npy")
    expected = hsr_cli.fit(*sample).apply(["water"], sample[1][[sample[0].index(b"water")]])
    assert not weights[0].any() and np.allclose(weights[1:], expected, atol=1e-5)


def test_smaller(sample):
    run("A smaller")
    assert 6 * np.load("small.npy").nbytes == sample[1].nbytes


def test_fasttext():
    texts = [line.split() for line in Path(datapath("lee_background.cor")).read_text().splitlines()]
    save_facebook_model(FastText(texts, vector_size=8, bucket=999, epochs=1), "cc.es.300.bin")
    hsr("convert", "cc.es.300.bin", "-o", "cc.es.300.bin.gz")
    assert np.linalg.norm(run("fastText")["unseen"]) > 0.1


def test_spacy(sample):
    spacy = pytest.importorskip("spacy", exc_type=ImportError)
    nlp = spacy.blank("en")
    keys = [nlp.vocab.strings.add(key.decode()) for key in sample[0]]
    nlp.vocab.vectors = spacy.vectors.Vectors(strings=nlp.vocab.strings, data=sample[1], keys=keys)
    nlp.to_disk("en_core_web_md")
    found, text = run("spaCy"), nlp("The children are at school")
    before = [text.similarity(nlp(other)) for other in ("Students in a class", "The price of oil")]
    assert found["related"] - found["unrelated"] > before[0] - before[1] > 0
    assert 0 < found["related"] < before[0]


def test_static():
    pytest.importorskip("model2vec", exc_type=ImportError)
    hsr("convert", SAMPLE, "-o", "minilm-static", "--to", "static")
    assert [vectors.shape for vectors in run("model2vec")["encoded"]] == [(2, 300), (2, 100)]


def test_phone():
    model2vec = pytest.importorskip("model2vec", exc_type=ImportError)
    hsr("convert", SAMPLE, "-o", "wordllama-static", "--to", "static")
    run("A model under 10 MB")
    names = "wordllama-static", "int8", "phone"
    sizes = [sum(file.stat().st_size for file in Path(name).iterdir()) for name in names]
    assert sizes[0] > 3.5 * sizes[1] and sizes[1] > 2 * sizes[2]
    texts = ["The king has money", "A rich queen", "Cold water"]
    query, near, far = model2vec.StaticModel.from_pretrained("phone").encode(texts)
    assert len(query) == 128 and query @ near > query @ far


def test_dask(sample):
    found = run("A saved model", b". . ." + b" 0.0" * 300 + b"\n")["denoised"]
    assert not found.pop(". . .").any()
    assert [key.encode() for key in found] == sample[0]
    assert worst_error(np.array([*found.values()]), hsr_cli.load("glove.npz").apply(*sample)) < 1e-4
