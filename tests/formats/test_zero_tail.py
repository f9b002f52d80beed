from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import hsr, refusal, save


@pytest.fixture
def words(small):
    np.save("in.npy", small[1])
    return [key.decode() for key in small[0]]


def zeroed(path, count):
    """Its last bytes."""
    save(Path(path), Path(path).read_bytes()[:-count] + bytes(count))


@pytest.mark.parametrize("count", [7, 16 * 3 + 1, 16 * 200 + 15])
@pytest.mark.parametrize("form", ["<f4", "<f2", "by columns"])
def test_a_matrix_that_turns_to_zeros_is_refused(small, words, monkeypatch, count, form):
    monkeypatch.setattr("hsr_cli.formats.streamed.cutting.chunk_bytes", lambda _: 997)
    values = np.asfortranarray(small[1]) if form == "by columns" else small[1].astype(form)
    np.save("in.npy", values)
    save(Path("in.keys.txt"), "\n".join(words))
    zeroed("in.npy", count * values.itemsize)
    assert "turns to zeros" in refusal("convert", "in.npy", "-o", "out")
    if count > 16:
        assert "turns to zeros" in refusal("info", "in.npy", "--limit", len(words) - 1)


def test_so_are_folders_and_side_files(small, small_file, words):
    spacy = pytest.importorskip("spacy", exc_type=ImportError)
    hsr("convert", small_file, "-o", "static", "--to", "static")
    nlp = spacy.blank("en")
    nlp.vocab.vectors = spacy.vectors.Vectors(strings=nlp.vocab.strings, data=small[1], keys=words)
    nlp.to_disk("spacy")
    vectors = KeyedVectors(16)
    vectors.add_vectors(words, small[1])
    vectors.save("in.kv", sep_limit=1)
    for source, part in [
        ("static", "static/model.safetensors"),
        ("spacy", "spacy/vocab/vectors"),
        ("in.kv", "in.kv.vectors.npy"),
    ]:
        zeroed(part, 4 * 16 * 20)
        hsr("info", source)
        zeroed(part, 4 * (16 * 20 + 5))
        assert "turns to zeros" in refusal("info", source)


@pytest.mark.parametrize("padding", [0, 9])
@pytest.mark.parametrize("kind", ["dense", "sparse", "int8", "narrower"])
def test_honest_zeros_pass(small, words, kind, padding):
    values = small[1].copy()
    if kind == "sparse":
        values[values < 0.2] = 0
        values[-1] = [0.5, 0, 0.5] + [0] * 13
    elif kind == "int8":
        values = np.rint(values * 127 / np.abs(values).max()).astype(np.int8)
        values[-1, -4:] = 0
    elif kind == "narrower":
        values[:, 6:] = 0
    values = np.vstack([values, np.zeros((padding, 16), values.dtype)])
    save(Path("in.keys.txt"), "\n".join(words + ["<pad>"] * padding))
    for stored in values, np.asfortranarray(values):
        np.save("in.npy", stored)
        hsr("convert", "in.npy", "-o", "out.npy")
        assert np.array_equal(np.load("out.npy"), values)
