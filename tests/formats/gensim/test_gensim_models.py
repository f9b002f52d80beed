"""What goes in comes out, as the same class."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.test.utils import datapath
from helpers import hsr, refusal, worst_error
from references import unit

import hsr_cli

TEXTS = [
    [*line.lower().split(), "naïve"]
    for line in Path(datapath("lee_background.cor")).read_text().splitlines()
]
SMALL = {"vector_size": 12, "workers": 1, "epochs": 2, "min_count": 10}
UNSEEN = ["governmental", "naïveté", "terrorise"]


@pytest.fixture(scope="module")
def trained():
    subwords = FastText(TEXTS, bucket=5000, sg=1, **SMALL)
    return {"Word2Vec": Word2Vec(TEXTS, hs=1, **SMALL), "FastText": subwords, "its wv": subwords.wv}


def words_of(model):
    return getattr(model, "wv", model)


@pytest.mark.parametrize(
    ("method", "dims", "saving"),
    [("hsr", 12, {}), ("hsr-plus", 5, {"sep_limit": 1}), ("abtt", 5, {})],
)
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "its wv"])
def test_the_same_class_from_the_command_and_the_api(trained, kind, method, dims, saving):
    given = trained[kind]
    given.save("in.model", **saving)
    untouched, before = pickle.dumps(vars(words_of(given))), words_of(given)
    os.mkdir("made")
    hsr(
        "denoise",
        "in.model",
        "-o",
        "made/out.model",
        "--method",
        method,
        "--dims",
        dims,
        "--save-model",
        "fit",
    )
    assert os.listdir("made") == ["out.model"]
    fitted = hsr_cli.load("fit")
    expected = fitted.apply(before.index_to_key, before.vectors)
    for found in type(given).load("made/out.model"), hsr_cli.denoise(given, method, dims=dims):
        assert type(found) is type(given) and found.vector_size == dims
        found.save("again")
        for after in words_of(found), words_of(type(given).load("again")):
            assert after.index_to_key == before.index_to_key and after.most_similar("the")
            assert np.allclose(after.vectors, expected, atol=2e-3 * np.abs(expected).max())
            if kind != "Word2Vec":
                cosines = np.sum(
                    unit(after[UNSEEN]) * unit(fitted.apply(UNSEEN, before[UNSEEN])), axis=1
                )
                assert np.median(cosines) > (0.99 if method == "hsr-plus" else 0.9999)
        words_of(found).set_vecattr("the", "count", 1)
    assert pickle.dumps(vars(before)) == untouched


def test_kv_gives_the_vectors_alone(trained):
    trained["Word2Vec"].save("words.kv")
    trained["FastText"].save("model")
    trained["its wv"].save("subwords.kv")
    trained["its wv"].save("wv")
    for arguments, kind in [
        (["words.kv"], KeyedVectors),
        (["model"], KeyedVectors),
        (["wv"], KeyedVectors),
        (["subwords.kv"], FastTextKeyedVectors),
        (["subwords.kv", "--to", "kv"], KeyedVectors),
    ]:
        hsr("convert", *arguments, "-o", "out.kv")
        assert type(found := KeyedVectors.load("out.kv")) is kind
    assert worst_error(found.vectors, trained["its wv"].vectors) < 1e-5


def test_a_model_of_gensim_3():
    source = datapath("model-from-gensim-3.8.0.w2v")
    hsr("denoise", source, "-o", "out.model", "--method", "cn", "--dims", 3, "--save-model", "fit")
    before, after = Word2Vec.load(source).wv, Word2Vec.load("out.model").wv
    assert (
        worst_error(after.vectors, hsr_cli.load("fit").apply(before.index_to_key, before.vectors))
        < 1e-4
    )


@pytest.mark.parametrize(
    "name", ["word2vec_pre_kv_sep_py2", "ft_kv_3.6.0.model.gz", "compatible-hash-true.model"]
)
def test_older_models_give_their_vectors_alone(name):
    assert "--to kv" in hsr("convert", datapath(name), "-o", "out", status=2).stderr
    hsr("convert", datapath(name), "-o", "out", "--to", "kv")
    assert len(KeyedVectors.load("out")) > 5


def test_doc2vec():
    documents = [TaggedDocument(text, [n]) for n, text in enumerate(TEXTS[:50])]
    (model := Doc2Vec(documents, **SMALL)).save("model")
    assert "cannot follow" in hsr("convert", "model", "-o", "out", status=2).stderr
    hsr("convert", "model", "-o", "out", "--to", "kv")
    assert np.array_equal(KeyedVectors.load("out").vectors, model.wv.vectors)
    with pytest.raises(hsr_cli.InputError, match="cannot follow"):
        hsr_cli.denoise(model)
    Doc2Vec(documents, dm=0, **SMALL).save("untrained")
    assert "never trained" in refusal("convert", "untrained", "-o", "out", "--to", "kv")


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_nothing_of_the_users_own_is_run_or_passed_on():
    model = Word2Vec(TEXTS[:20], **SMALL)
    model.callbacks = [Trap()]
    model.save("in")
    hsr("convert", "in", "-o", "out")
    assert np.array_equal(Word2Vec.load("out").wv.vectors, model.wv.vectors)
    assert b"mkdir" not in Path("out").read_bytes() and not os.path.exists("sprung")


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_an_output_names_nothing_random_that_numpy_1_lacks(trained, kind):
    trained[kind].save("in")
    hsr("convert", "in", "-o", "once")
    hsr("convert", "once", "-o", "twice")
    named = set()

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    with open("twice", "rb") as file:
        assert Unpickler(file).load().random.randint(1) == 0
    assert {name for name in named if "random" in name} == {"numpy.random.mtrand.RandomState"}
