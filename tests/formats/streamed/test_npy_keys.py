import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import binary, hsr, refusal, save
from tokenizers import Tokenizer, models


def tokenizer_json(model, added):
    tokenizer = Tokenizer(model)
    tokenizer.add_tokens([added])
    return tokenizer.to_str(pretty=True)


def keras_json(words, num_words=None):
    index = {word: row for row, word in enumerate(words, 1)}
    config = {"num_words": num_words, "lower": True, "word_index": json.dumps(index)}
    return json.dumps({"class_name": "Tokenizer", "config": config})


def numbered(words):
    return {word: row for row, word in reversed(list(enumerate(words)))}


LISTS = {
    "list": json.dumps,
    "object": lambda w: json.dumps(numbered(w), indent=1),
    "UTF-16": lambda w: "\r\n".join(w).encode("utf-16"),
    "CR": "\r".join,
    "WordLevel": lambda w: tokenizer_json(models.WordLevel(numbered(w[:-1]), w[0]), w[-1]),
    "BPE": lambda w: tokenizer_json(models.BPE(numbered(w[:-1]), []), w[-1]),
    "Unigram": lambda w: tokenizer_json(models.Unigram([(t, -1.0) for t in w[:-1]]), w[-1]),
}


@pytest.fixture
def words(small):
    np.save("in.npy", small[1])
    return [key.decode() for key in small[0]]


@pytest.mark.parametrize("form", LISTS)
def test_keys_and_vocab_take_the_same_lists(small, small_file, words, tmp_path, form):
    listed = save(tmp_path / "list", LISTS[form](words))
    found = hsr("denoise", "in.npy", "--keys", listed, "-o", "-", "--to", "binary")
    assert found.stdout == hsr("denoise", "-", "-o", "-", input=binary(*small)).stdout
    listed = save(tmp_path / "list", LISTS[form](words[::-1]))
    hsr("convert", small_file, "--vocab", listed, "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), small[1][::-1])


@pytest.mark.parametrize("num_words", [None, 50])
def test_keras_counts_from_one_and_stops_at_num_words(small, small_file, words, num_words):
    listed = save(Path("list"), keras_json(words, num_words))
    hsr("convert", small_file, "--vocab", listed, "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), np.vstack([np.zeros(16), small[1]])[:num_words])
    hsr("convert", "out.npy", "--keys", listed, "-o", "out.kv")
    assert KeyedVectors.load("out.kv").index_to_key == ["", *words][:num_words]


@pytest.mark.parametrize(
    "saved", ['{"model": {"vocab": [1]}}', '{"config": {"word_index": "{"}}', keras_json("a", "b")]
)
def test_a_broken_tokenizer_is_refused(small_file, saved):
    listed = save(Path("list"), saved)
    assert "cannot be read" in refusal("convert", small_file, "--vocab", listed, "-o", "out")


@pytest.mark.parametrize(
    "line",
    [
        "{0} {1}",
        "{0}\t{1}",
        "{0},{1}",
        "{1:7} {0}",
        "{0}\t-{1}.5",
        "{0}:{1}",
        "{0} {1} NN",
        "('{0}', {1})",
    ],
)
def test_counts_are_not_taken_for_part_of_the_keys(words, line):
    lines = (line.format(word, 9000 // rank) for rank, word in enumerate(words, 1))
    assert "counts" in refusal("info", "in.npy", "--keys", save(Path("list"), "\n".join(lines)))


@pytest.mark.parametrize("key", ["item {}", "{}", "{},000"])
def test_numbered_keys_are_no_counts(words, key):
    saved = save(Path("in.keys.txt"), "".join(key.format(n) + "\n" for n in range(300)))
    hsr("convert", "in.npy", "-o", "out.npy")
    assert Path("out.keys.txt").read_bytes() == saved.read_bytes()


def test_words_that_are_not_text_are_refused(small, words):
    np.save("words.npy", words)
    np.savez("words.npz", words)
    np.savez("both.npz", words=words, vectors=small[1])
    pickled = [save(Path(f"{n}.pkl"), pickle.dumps(words, n)) for n in (0, 2, 5)]
    for listed in "words.npy", "words.npz", "both.npz", *pickled:
        assert "Save the words as text" in refusal("info", "in.npy", "--keys", listed)
    assert "Save the words as text" in refusal("info", "both.npz")
    listed = save(Path("list"), "\n".join(words))
    advised = "both.npz", "--member", "vectors.npy", "--keys", listed
    assert hsr("convert", *advised, "-o", "-", "--to", "binary").stdout == binary(*small)


@pytest.mark.parametrize("seed", range(4))
def test_a_file_of_keys_is_read_alike_in_pieces_of_any_size(tmp_path, monkeypatch, seed):
    chance = np.random.default_rng(seed)
    monkeypatch.setattr(
        "hsr_cli.formats.streamed.npy_keys._KEY_BYTES_AT_ONCE", int(chance.integers(1, 40))
    )
    keys = [b"\xc3\xa9 x"[: chance.integers(5)] * chance.integers(9) for _ in range(299)] + [b"z"]
    np.save("in.npy", chance.normal(size=(300, 5000)).astype(np.float32))
    end = [b"\n", b"\r\n"][seed % 2]
    save(tmp_path / "in.keys.txt", end.join(keys) + end * seed)
    hsr("convert", "in.npy", "-o", "out.npy")
    assert Path("out.keys.txt").read_bytes() == b"\n".join(keys) + b"\n"
    save(tmp_path / "in.keys.txt", end.join(keys) + end * 50 + b"late" + end * seed)
    assert "has 350 keys" in refusal("info", "in.npy")
