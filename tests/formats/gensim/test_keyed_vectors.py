import collections
import gzip
import os
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import common_texts, datapath
from helpers import binary, hsr, load, refusal, save, word2vec, worst_error
from references import paper_hsr

import hsr_cli


@pytest.fixture
def vectors(small):
    made = KeyedVectors(16)
    made.add_vectors([key.decode() for key in small[0]], small[1])
    for row in range(len(made)):
        made.set_vecattr(row, "count", 7 * (1000 - row))
    return made


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("in.kv", {}),
        ("in.kv", {"pickle_protocol": 2}),
        ("in.kv", {"pickle_protocol": 5}),
        ("in.kv", {"sep_limit": 1}),
        ("in.kv.gz", {"sep_limit": 1}),
    ],
)
def test_kv_to_kv_keeps_counts_and_is_one_file(vectors, small, name, options):
    vectors.save(name, **options)
    os.mkdir("made")
    hsr("denoise", name, "-o", "made/out.kv", "--alpha", 50)
    assert os.listdir("made") == ["out.kv"]
    found = KeyedVectors.load("made/out.kv")
    assert found.index_to_key == vectors.index_to_key
    assert found.get_vecattr("the", "count") == vectors.get_vecattr("the", "count")
    assert worst_error(found.vectors, paper_hsr(*small), small[1]) < 2e-5
    found.vectors[0] = 1  # Users may train on.
    assert len(found.most_similar("good")) == 10


def test_compressed_and_piped_kv(small_file, small, tmp_path):
    hsr("convert", small_file, "-o", "out.kv.gz")
    assert np.array_equal(KeyedVectors.load("out.kv.gz").vectors, small[1])
    hsr("convert", "-", "-o", "back.vec", input=(tmp_path / "out.kv.gz").read_bytes())
    assert np.array_equal(load("back.vec", "word2vec")[1], small[1])


@pytest.mark.parametrize("options", [{}, {"sep_limit": 1}])
@pytest.mark.parametrize("hs", [0, 1])
def test_a_trained_models_vectors(options, hs):
    model = Word2Vec(common_texts, vector_size=8, min_count=1, workers=1, hs=hs)
    model.save("model", **options)
    hsr("convert", "model", "-o", "out.bin")
    keys, values = load("out.bin", "binary")
    assert [key.decode() for key in keys] == model.wv.index_to_key
    assert np.array_equal(values, model.wv.vectors)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("model-from-gensim-3.8.0.w2v", Word2Vec), ("old_keyedvectors_320.dat", KeyedVectors)],
)
def test_files_of_older_gensim(name, kind):
    hsr("convert", datapath(name), "-o", "out.bin")
    expected = kind.load(datapath(name))
    assert np.array_equal(load("out.bin", "binary")[1], getattr(expected, "wv", expected).vectors)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize("reader", ["stream", "gensim"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pickle_that_names_anything_else_is_not_run(vectors, tmp_path, pack, reader):
    vectors.extra = Trap()
    source = save(tmp_path / "in.kv", pack(pickle.dumps(vectors)))
    assert "mkdir" in refusal("info", source, "--reader", reader)
    assert not os.path.exists("sprung")


def test_pickled_side_files_are_not_run(vectors, tmp_path):
    vars(vectors)["__scipys"] = ["extra"]
    save(tmp_path / "in.kv.extra.npy", pickle.dumps(Trap()))
    assert "__scipys" in refusal("info", save(tmp_path / "in.kv", pickle.dumps(vectors)))
    vars(vectors).update({"__scipys": [], "__numpys": ["vectors"]})
    np.save("in.kv.vectors.npy", np.array([Trap()]))
    assert "no word vectors" in refusal("info", save(tmp_path / "in.kv", pickle.dumps(vectors)))
    assert not os.path.exists("sprung")


def test_what_is_missing_is_named(vectors, tmp_path):
    vectors.save("in.kv", separately=["vectors"])
    assert "is also an input" in refusal(
        "convert", "in.kv", "-o", "in.kv.vectors.npy", "--to", "kv"
    )
    os.remove("in.kv.vectors.npy")
    assert "in.kv.vectors.npy" in refusal("info", "in.kv")
    assert "cut short" in refusal("info", save(tmp_path / "cut", pickle.dumps(vectors)[:999]))
    assert "not a saved gensim model" in refusal("info", save(tmp_path / "list", pickle.dumps([1])))
    vectors.add_vectors(["two\nlines"], vectors.vectors[:1])
    vectors.save("odd.kv")
    assert r"'two\nlines'" in refusal("convert", "odd.kv", "-o", "out.txt")


def test_the_output_has_gensims_own_protocol(small_file, vectors, tmp_path):
    hsr("convert", small_file, "-o", "out.kv")
    vectors.save("theirs.kv")
    assert (tmp_path / "out.kv").read_bytes()[:2] == (tmp_path / "theirs.kv").read_bytes()[:2]


@pytest.mark.parametrize("name", ["out.kv", "out.kv.gz"])
@pytest.mark.parametrize("promised", [0, -1, -200])
def test_the_output_has_every_row_whatever_the_header_promised(small, tmp_path, name, promised):
    hsr("convert", save(tmp_path / "in", word2vec(*small, promised)), "-o", name)
    found = KeyedVectors.load(name)
    assert [key.encode() for key in found.index_to_key] == small[0]
    assert np.array_equal(found.vectors, small[1]) and found.vectors.flags.writeable


def test_vectors_loaded_from_a_file_with_a_duplicate(small, tmp_path):
    keys, values = small
    source = save(
        tmp_path / "in", binary([*keys[:9], keys[0], *keys[9:]], values[np.r_[:9, 0, 9:300]])
    )
    loaded = KeyedVectors.load_word2vec_format(source, binary=True)
    assert loaded.index_to_key[-1] is None
    loaded.save("in.kv")
    hsr("convert", "in.kv", "-o", "out.bin")
    assert (tmp_path / "out.bin").read_bytes() == binary(keys, values)
    assert len(hsr_cli.denoise(loaded)) == len(keys)


def test_vectors_saved_again_after_mapping(vectors, small):
    vectors.save("first.kv", sep_limit=1)
    KeyedVectors.load("first.kv", mmap="r").save("second.kv")
    hsr("convert", "second.kv", "-o", "out.bin")
    assert np.array_equal(load("out.bin", "binary")[1], small[1])


def own_hash(word):
    return len(word)


def test_a_models_own_hash_and_callbacks_are_not_needed_or_run():
    model = Word2Vec(common_texts, vector_size=8, min_count=1, workers=1, hashfxn=own_hash)
    model.callbacks = [Trap(), collections.OrderedDict(a=collections.deque([1]))]
    model.save("model")
    hsr("convert", "model", "-o", "out.bin")
    assert np.array_equal(load("out.bin", "binary")[1], model.wv.vectors)
    assert not os.path.exists("sprung")
