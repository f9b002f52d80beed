"""fastText's .bin, against the fasttext program and gensim's reader."""

import gzip
import random
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_model, load_facebook_vectors
from gensim.test.utils import datapath
from helpers import hsr, hsr_json, load, parse, refusal, save, worst_error
from references import unit, zipfian_whitening

import hsr_cli
from hsr_cli.methods import DENOISING_METHODS

UNSEEN = [
    "governmental",
    "australasia",
    "terrorise",
    "преступление",
    "naïveté",
    "fireworks",
    "日本",
]
UNSEEN += [
    f"{start}{end}"
    for start in ("rebuild", "overtalk", "stem", "cloud")
    for end in ("ery", "ingly", "ish", "ists")
]


def fasttext(*arguments, words=()):
    if not shutil.which("fasttext"):
        pytest.skip("needs the fasttext program")
    command = ["fasttext", *map(str, arguments)]
    return subprocess.run(
        command, input="\n".join(words).encode(), capture_output=True, check=True
    ).stdout


def vectors_of(path, words):
    """As the program prints them, to five digits."""
    return parse(fasttext("print-word-vectors", path, words=words).replace(b" \n", b"\n"), "glove")[
        1
    ]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fasttext")
    texts = (
        Path(datapath(name)).read_text("utf-8")
        for name in ("lee_background.cor", "crime-and-punishment.txt")
    )
    corpus = save(folder / "corpus", "\n".join(texts).lower())
    sizes = "-dim", 20, "-bucket", 20_000, "-minCount", 1, "-minn", 1, "-maxn", 5
    fasttext(
        "skipgram", "-input", corpus, "-output", folder / "model", *sizes, "-epoch", 3, "-thread", 1
    )
    return folder / "model.bin"


@pytest.fixture(scope="module")
def words(model):
    hsr("convert", model, "-o", model.with_name("words.bin"), "--to", "binary")
    keys, values = load(model.with_name("words.bin"), "binary")
    return [key.decode() for key in keys], values


def test_the_words_are_those_of_the_vec_file(model, words):
    keys, values = parse(model.with_suffix(".vec").read_bytes().replace(b" \n", b"\n"), "word2vec")
    assert [key.decode() for key in keys] == words[0] and not all(map(str.isascii, words[0]))
    assert worst_error(words[1], values) < 1e-4
    assert hsr("convert", model, "-o", "-").stdout == model.read_bytes()


@pytest.mark.parametrize(
    ("method", "dims"),
    [
        *((m, []) for m in DENOISING_METHODS),
        *((m, ["--dims", 12]) for m in ("hsr", "hsr-plus", "none")),
    ],
)
def test_every_word_gets_the_methods_vector(model, words, tmp_path, method, dims):
    options = "--method", method, *dims, "--keep", save(tmp_path / "keep", "police")
    hsr("denoise", model, "-o", "out.bin", *options, "--save-model", "fit.npz")
    fitted, (keys, values) = hsr_cli.load("fit.npz"), words
    expected = fitted.apply(keys, values)
    scale = np.maximum(np.abs(expected), np.abs(expected).mean())
    rows = [*range(300), *range(300, len(keys), 20), keys.index("police")]
    assert (
        worst_error(vectors_of("out.bin", [keys[row] for row in rows]), expected[rows], scale[rows])
        < 1e-3
    )
    exact, found = fitted.apply(UNSEEN, vectors_of(model, UNSEEN)), vectors_of("out.bin", UNSEEN)
    cosines = np.sum(unit(exact) * unit(found), axis=1)
    assert np.median(cosines) > 0.99 if method == "hsr-plus" else cosines.min() > 0.999
    assert 0.5 < np.median(np.linalg.norm(found, axis=1) / np.linalg.norm(exact, axis=1)) < 2


def test_packed_in_and_out_and_loaded_by_gensim(model, words, tmp_path):
    source = save(tmp_path / "cc.bin.gz", gzip.compress(model.read_bytes(), 1))
    hsr("fit", source, "-o", "fit.npz", "--dims", 8)
    hsr("apply", "fit.npz", "-", "-o", "out.bin.gz", input=source.read_bytes())
    save(tmp_path / "out.bin", gzip.decompress(Path("out.bin.gz").read_bytes()))
    loaded, keys = load_facebook_model("out.bin").wv, words[0][:5]
    assert np.allclose(loaded[keys], hsr_cli.load("fit.npz").apply(keys, words[1][:5]), atol=1e-4)


def test_its_own_counts_are_the_frequencies(model, words):
    counts = [line.split()[1] for line in fasttext("dump", model, "dict").splitlines()[1:]]
    hsr("denoise", model, "-o", "out.kv", "--method", "zipf")
    found = KeyedVectors.load("out.kv")
    assert (
        worst_error(found.vectors, zipfian_whitening(np.float64(words[1]), np.float64(counts)))
        < 1e-2
    )
    assert found.get_vecattr(words[0][0], "count") == int(counts[0])


def test_unseen_words_are_composed_for_vocab_and_for_scores(model, tmp_path):
    vocab = save(tmp_path / "vocab", "\n".join(listed := ["police", *UNSEEN]))
    assert hsr_json("convert", model, "-o", "out.npy", "--vocab", vocab)["missing"] == []
    assert worst_error(np.load("out.npy"), vectors_of(model, listed)) < 1e-4
    limited = hsr_json("convert", model, "-o", "out.npy", "--vocab", vocab, "--limit", 5)
    assert "police" in limited["missing"] and "naïveté" not in limited["missing"]
    assert "--to" in hsr("convert", model, "-o", "out.bin", "--vocab", vocab, status=2).stderr
    options = "--suite", "quick", "--method", "hsr-plus"
    compared = hsr_json("compare", model, *options)["scores"]
    hsr("denoise", model, "-o", "out.bin", *options[2:])
    written = hsr_json("eval", model, "out.bin", *options[:2])["scores"]
    assert [s["score"] for s in written] == pytest.approx([s["score"] for s in compared], abs=1e-3)
    assert {score["coverage"] for score in written} == {1}


@pytest.mark.parametrize(
    "name",
    ["crime-and-punishment", "toy-model", "lee_fasttext_new", "lee_fasttext", "cp852_fasttext"],
)
def test_the_files_that_gensim_installs(name):
    source = datapath(f"{name}.bin")
    hsr("denoise", source, "-o", "out.bin", "--method", "cn", "--save-model", "fit.npz")
    before, after = load_facebook_vectors(source), load_facebook_vectors("out.bin")
    # gensim gives </s> n-grams, and changes keys that are not UTF-8.
    keys = [key for key in before.index_to_key if key != "</s>" and "\\" not in key] + ["unseen"]
    assert worst_error(after[keys], hsr_cli.load("fit.npz").apply(keys, before[keys])) < 1e-3
    assert worst_error(vectors_of("out.bin", keys), after[keys]) < 1e-3


def test_supervised_and_quantised_models_are_refused(tmp_path):
    corpus = datapath("pang_lee_polarity.cor")
    fasttext("supervised", "-input", corpus, "-output", "model", "-dim", 4, "-thread", 1)
    fasttext("quantize", "-input", corpus, "-output", "model")
    for source in "model.bin", "model.ftz", datapath("pang_lee_polarity_fasttext.bin"):
        assert "predictions would change" in refusal("denoise", source, "-o", "out.bin")


def test_cut_or_inconsistent_models_are_refused(tmp_path):
    data = Path(datapath("crime-and-punishment.bin")).read_bytes()
    huge = struct.pack("<i", 2**31 - 1)
    damaged = [data[:size] for size in (20, 100, 3000, len(data) // 2, len(data) - 1)] + [
        data + b"x"
    ]
    damaged += [data[:at] + huge + data[at + 4 :] for at in (4, 8, 40, 48, 64, 68)]
    damaged += [data[:64] + 2 * huge + data[72:]]
    for each in damaged:
        assert "Error: in: " in refusal("info", save(tmp_path / "in", each).name)


def test_a_model_with_a_changed_byte_is_read_or_refused(tmp_path):
    data, chance, refused = (
        Path(datapath("crime-and-punishment.bin")).read_bytes(),
        random.Random(0),
        0,
    )
    for round in range(100):
        damaged = bytearray(data)
        damaged[chance.randrange(chance.choice([92, 6000]))] = chance.choice([0, 1, 127, 255])
        try:
            assert (
                hsr_cli.denoise_file(
                    save(tmp_path / f"in{round}", bytes(damaged)), "out", "cn"
                ).rows
                == 291
            )
        except hsr_cli.HsrError:
            refused += 1
    assert 10 < refused < 90


@pytest.mark.parametrize("command", ["convert", "denoise"])
def test_a_damaged_word_is_refused_though_vocab_leaves_it_out(model, tmp_path, command):
    vectors, data = load_facebook_vectors(model), model.read_bytes()
    row = vectors.vectors_vocab[-1].tobytes()
    damaged = save(tmp_path / "in.bin", data.replace(row, struct.pack("<f", np.nan) + row[4:]))
    message = refusal(command, damaged, "-o", "out.npy", "--vocab", save(tmp_path / "list", "the"))
    assert f"{vectors.index_to_key[-1]!r} has a value that is non-finite" in message


@pytest.mark.parametrize("kind", ["skipgram", "cbow"])
def test_a_stray_label_does_not_make_a_model_supervised(tmp_path, kind):
    text = Path(datapath("lee_background.cor")).read_text("utf-8").lower()
    corpus = save(tmp_path / "corpus", text + "the __label__ word __label__b\n")
    sizes = "-dim", 12, "-bucket", 500, "-epoch", 1, "-thread", 1
    fasttext(kind, "-input", corpus, "-output", "in", *sizes)
    assert fasttext("dump", "in.bin", "dict").count(b" label\n") == 2
    hsr("denoise", "in.bin", "-o", "out.bin", "--dims", 8, "--save-model", "fit.npz")
    assert fasttext("dump", "out.bin", "dict") == fasttext("dump", "in.bin", "dict")
    hsr("convert", "in.bin", "-o", "words.bin", "--to", "binary")
    keys, values = load("words.bin", "binary")
    assert keys == [line.split()[0] for line in Path("in.vec").read_bytes().splitlines()[1:]]
    found = vectors_of("out.bin", [key.decode() for key in keys])
    assert worst_error(found, hsr_cli.load("fit.npz").apply(keys, values)) < 1e-3
