"""model2vec and sentence-transformers folders, against model2vec's own reader."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    SAMPLE,
    STOP,
    binary,
    hsr,
    hsr_json,
    load,
    posix_only,
    refusal,
    save,
    worst_error,
)
from model2vec import StaticModel
from references import paper_residual, unit
from safetensors.numpy import load_file, save_file
from scipy import stats
from sentences import pairs_task
from tokenizers import Tokenizer, models, pre_tokenizers

import hsr_cli

SPECIAL = ["[PAD]", "[UNK]"]
MARKS = {"WordPiece": "", "byte-level BPE": "Ġ", "SentencePiece": "▁", "Unigram": "▁"}


def tokenizer_of(kind, words):
    mark = MARKS[kind]
    tokens = [
        *SPECIAL,
        *(mark + word for word in words),
        *(["s", "in", ",", "."] if mark else ["##s"]),
    ]
    numbers = {token: n for n, token in enumerate(tokens)}
    if kind == "WordPiece":
        tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="[UNK]"))
    elif kind == "Unigram":
        tokenizer = Tokenizer(
            models.Unigram([(token, -1 - n / 1000) for token, n in numbers.items()], 1, False)
        )
    else:
        tokenizer = Tokenizer(models.BPE(numbers, [], unk_token="[UNK]", ignore_merges=True))
    cutting = {
        "": pre_tokenizers.BertPreTokenizer,
        "Ġ": pre_tokenizers.ByteLevel,
        "▁": pre_tokenizers.Metaspace,
    }
    tokenizer.pre_tokenizer = cutting[mark]()
    tokenizer.add_special_tokens(SPECIAL)
    return tokenizer


@pytest.fixture
def make(sample):
    def make(name="in", kind="WordPiece", special=0.5, dtype="float32", **extras):
        tokenizer = tokenizer_of(kind, [key.decode() for key in sample[0]])
        table = np.resize(sample[1][:, :64], (tokenizer.get_vocab_size() - 2, 64))
        table = np.vstack([np.full((2, 64), special), table]) * (30 if dtype == "int8" else 1)
        StaticModel(table.clip(-127, 127).astype(dtype), tokenizer, **extras).save_pretrained(name)
        return table

    return make


def json_in(*path):
    return json.loads(Path(*path).read_bytes())


def rows_of(path):
    model = StaticModel.from_pretrained(path)
    table = model.embedding if model.token_mapping is None else model.embedding[model.token_mapping]
    return list(model.tokens), np.float32(
        table * (1.0 if model.weights is None else model.weights[:, None])
    )


@pytest.mark.parametrize("kind", MARKS)
def test_whole_words_predict_and_the_settings_stay(make, sample, kind):
    table = make(kind=kind, normalize=True)
    summary = hsr_json("denoise", "in", "-o", "out", "--alpha", 9, "--method", "hsr")
    assert (summary["language"], summary["stop_words"]) == ("english", 157)
    tokens, found = rows_of("out")
    stop = table[2:2239][[key in STOP for key in sample[0]]]
    content = [
        row
        for row, token in enumerate(tokens)
        if token.endswith("water") or (MARKS[kind] and token == "in")
    ]
    assert worst_error(found[content], paper_residual(stop, table[content], 9)) < 1e-4
    assert np.linalg.norm(found[0]) < 0.2 * np.linalg.norm(table[0])
    for name in "tokenizer.json", "modules.json":
        assert json_in("out", name) == json_in("in", name)
    config = json_in("out", "config.json")
    (record,) = config.pop("hsr")
    assert (record["method"], record["settings"]["alpha"]) == ("hsr", 9)
    assert config == json_in("in", "config.json")


@pytest.mark.parametrize("method", ["hsr", "hsr-plus", "abtt", "zipf"])
def test_special_tokens_are_no_evidence(make, method):
    for name, special in ("a", 0.5), ("b", -900):
        make(name, special=special)
        hsr("denoise", name, "-o", f"{name}-out", "--method", method, "--dims", 9)
    assert np.array_equal(rows_of("a-out")[1][2:], rows_of("b-out")[1][2:])


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
@pytest.mark.parametrize("has_extras", [False, True])
def test_storage_weights_and_mapping(make, dtype, has_extras):
    chance = np.random.default_rng(0)
    extras = {
        "weights": chance.uniform(0.1, 1, 2240),
        "token_mapping": chance.integers(0, 2240, 2240),
    }
    make(dtype=dtype, config={"hidden_dim": 64}, **(extras if has_extras else {}))
    hsr("denoise", "in", "-o", "out", "--method", "hsr-plus", "--dims", 20, "--save-model", "fit")
    expected, found = hsr_cli.load("fit").apply(*rows_of("in")), rows_of("out")[1]
    assert np.median(np.sum(unit(expected) * unit(found), axis=1)) > (
        0.99 if dtype == "int8" else 0.99999
    )
    assert stats.pearsonr(*(np.linalg.norm(rows, axis=1) for rows in (expected, found)))[0] > 0.99
    config = json.loads(Path("out/config.json").read_text())
    assert (config["hidden_dim"], config["embedding_dtype"]) == (20, dtype)
    hsr("convert", "in", "-o", "half", "--dtype", "float16")
    assert StaticModel.from_pretrained("half").embedding.dtype == np.float16


@posix_only
def test_sentence_transformers_layout_behind_links(make, tmp_path):
    make("blobs")
    Path("in/0_StaticEmbedding").mkdir(parents=True)
    save_file({"embedding.weight": rows_of("blobs")[1]}, "blobs/other")
    for name, blob in ("model.safetensors", "other"), ("tokenizer.json", "tokenizer.json"):
        Path("in/0_StaticEmbedding", name).symlink_to(tmp_path / "blobs" / blob)
    save(Path("in/config_sentence_transformers.json"), "{}")
    save(Path("in/model.onnx"), "the old vectors")
    assert "left out: model.onnx" in hsr("denoise", "in", "-o", "out", "--method", "cn").stderr
    hsr_cli.denoise_file("blobs", "plain", "cn")
    assert "also an input" in refusal("convert", "in", "-o", "blobs/other", "--to", "glove")
    assert list(load_file("out/0_StaticEmbedding/model.safetensors")) == ["embedding.weight"]
    assert np.array_equal(rows_of("out")[1], rows_of("plain")[1])
    assert not any(path.is_symlink() or path.suffix == ".onnx" for path in Path("out").rglob("*"))


@pytest.mark.parametrize("kind", MARKS)
def test_scores_agree_with_encode(make, kind):
    make(kind=kind, max_length=4)
    path, expected = pairs_task(StaticModel.from_pretrained("in").encode)
    assert hsr_json("eval", "in", "--task", path)["scores"][0]["score"] == pytest.approx(
        expected, abs=1e-5
    )


def test_tokens_are_exported_in_order_with_blanks_escaped(sample):
    tokenizer = tokenizer_of("SentencePiece", ["a", "b\r", "c d"])
    StaticModel(sample[1][:9], tokenizer).save_pretrained("in")
    assert "blanks in 2 keys" in hsr("convert", "in", "-o", "out.bin").stderr
    keys, values = load("out.bin", "binary")
    assert keys[3:5] == ["▁b\\x0d".encode(), "▁c\\x20d".encode()] and np.array_equal(
        values, sample[1][:9]
    )


@pytest.mark.parametrize("case", [bytes, bytes.title])
def test_any_table_becomes_a_sentence_encoder(sample, tmp_path, case):
    keys = [
        case(key) if row % 5 == 0 and key not in STOP else key for row, key in enumerate(sample[0])
    ]
    source, options = (
        save(tmp_path / "in", binary(keys, sample[1])),
        ["--method", "hsr-plus", "--dims", 30],
    )
    hsr("denoise", source, "-o", "out/", "--to", "static", *options)
    hsr("denoise", source, "-o", "table", *options)
    table = {key.decode(): row for key, row in zip(*load("table", "binary"), strict=True)}
    word = keys[505].decode()
    expected = table["the"] + table[word] + table[","] + table["."]
    found = StaticModel.from_pretrained("out").encode(f"The {word}, qqq.")
    assert np.allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


def test_an_encoder_for_a_script_without_spaces(sample, tmp_path):
    keys = [key.encode() for key in ["我", "们", "我们", "喜欢", "a", "b", "ok"]]
    hsr(
        "convert", save(tmp_path / "in", binary(keys, sample[1][:7])), "-o", "out", "--to", "static"
    )
    found = StaticModel.from_pretrained("out").encode("我们很喜欢 ab OK")
    assert np.allclose(found, unit(sample[1][[2, 3, 6]].sum(axis=0)[None]), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", '{"num_hidden_layers": 6}', "full transformer"),
        ("modules.json", '[{"type": "sentence_transformers.models.Dense"}]', "trained head"),
        ("head.safetensors", "", "trained head"),
        ("model.safetensors", "cut", "damaged"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("tokenizer.json", "{}", "tokenizer cannot be read"),
        ("tokenizer.json", tokenizer_of("WordPiece", ["a"]).to_str(), "do not fit the 4 tokens"),
        ("config.json", "[", "not JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_other_models_are_refused(make, name, content, cause):
    make()
    save(Path("in", name), content)
    assert cause in refusal("denoise", "in", "-o", "out")
    assert os.listdir() == ["in"]


def test_without_the_extra_the_message_says_how_to_install_it(make, monkeypatch):
    make()
    monkeypatch.setattr("tokenizers.__version__", "1.0.1")
    assert "tokenizers below version 1" in refusal("info", "in")
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert "pip install '.[static]'" in refusal("info", "in")
    assert "hsr-cli[static]" in refusal("convert", SAMPLE, "-o", "out", "--to", "static")


def test_only_an_empty_folder_or_our_own_is_replaced(make):
    make("models/in")
    os.mkdir("out")
    for dims in 8, 4:
        hsr("denoise", "models/in", "-o", "out", "--method", "cn", "--dims", dims)
    assert StaticModel.from_pretrained("out").dim == 4
    make("out")
    assert "did not write" in refusal("convert", "models/in", "-o", "out")
    shutil.rmtree("out")
    hsr("convert", "models/in", "-o", "out")
    save(Path("out/notes.txt"), "mine")
    save(Path("file"), "mine")
    make("theirs")
    for output, cause in [
        ("out", "notes.txt"),
        ("file", "is a folder"),
        ("theirs", "did not write"),
        ("models/in", "is also an input"),
        ("models/in/better", "inside an input"),
        ("models/in/table.vec", "inside an input"),
        ("models", "would replace an input"),
    ]:
        assert cause in refusal("denoise", "models/in", "-o", output)
    assert sorted(os.listdir()) == ["file", "models", "out", "theirs"]
    assert Path("out/notes.txt").read_text() == "mine"


def test_only_what_the_model_needs_is_copied_and_the_card_names_the_method(make):
    make()
    Path("in/private").mkdir()
    for name in "keys.json", "private/config.json", "license_key.txt", "LICENSE":
        save(Path("in", name), "{}")
    save(Path("in/README.md"), "---\nlicense: mit\n---\n# Mine\n")
    assert "keys.json" in hsr("denoise", "in", "-o", "out", "--method", "cn").stderr
    needed = ".hsr.json LICENSE README.md config.json model.safetensors modules.json tokenizer.json"
    assert sorted(os.listdir("out")) == needed.split()
    card = Path("out/README.md").read_text()
    assert card.startswith("---\nlicense: mit\n---\n") and card.index("`cn`") < card.index("# Mine")


def test_a_file_managers_litter_stops_nothing_and_a_folder_is_not_compressed(make):
    make()
    os.mkdir("out")
    for _ in range(2):
        for name in ".DS_Store", "._config.json", "Thumbs.db":
            save(Path("out", name), "litter")
        hsr("convert", "in", "-o", "out")
    assert "cannot be compressed" in hsr("convert", "in", "-o", "v.gz", status=2).stderr
    assert sorted(os.listdir()) == ["in", "out"]


def test_bfloat16_is_read_as_float32(make):
    bits = np.float32(make()).view(np.uint32)
    halves = (bits >> 16).astype("<u2")
    entry = {"dtype": "BF16", "shape": halves.shape, "data_offsets": [0, halves.nbytes]}
    text = json.dumps({"embeddings": entry}).encode()
    save(Path("in/model.safetensors"), len(text).to_bytes(8, "little") + text + halves.tobytes())
    hsr("convert", "in", "-o", "out")
    assert np.array_equal(rows_of("out")[1].view(np.uint32), bits & 0xFFFF0000)


def test_word_embeddings_are_a_plain_table_and_by_default_become_a_static_model(small):
    (place := Path("in/0_WordEmbeddings")).mkdir(parents=True)
    words = [key.decode() for key in small[0]]
    save(place / "wordembedding_config.json", "{}")
    save(place / "whitespacetokenizer_config.json", json.dumps({"vocab": words}))
    save_file({"emb_layer.weight": np.ascontiguousarray(small[1])}, place / "model.safetensors")
    hsr("convert", "in", "-o", "out.bin")
    assert Path("out.bin").read_bytes() == binary(*small)
    assert "to static model" in hsr("convert", "in", "-o", "out").stderr
    assert np.array_equal(rows_of("out")[1][:-1], small[1])


def test_int8_without_scales_is_converted_exactly(make):
    make(dtype="int8")
    hsr("convert", "in", "-o", "out")
    assert np.array_equal(rows_of("out")[1], rows_of("in")[1])


@posix_only
def test_a_thread_cannot_remake_a_folder_that_a_signal_has_removed():
    """The pause before the end gives the thread time to write again."""
    script = """if True:
        import signal, threading, time
        from hsr_cli.cli import exits
        from hsr_cli.io.folder import OutputFolder
        def write():
            while True:
                folder.write("part", b"x")
        die_of = exits.die_of
        exits.die_of = lambda number: (time.sleep(0.2), die_of(number))
        exits.handle_signals()
        folder = OutputFolder("out")
        threading.Thread(target=write, daemon=True).start()
        signal.raise_signal(signal.SIGTERM)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGTERM
    assert os.listdir() == []


@pytest.mark.parametrize("layout", ["model2vec", "sentence-transformers", "words"])
def test_int8_keeps_short_rows_in_every_layout(make, sample, layout):
    table = np.float32(make())[: len(sample[0]) if layout == "words" else None]
    table *= np.float32(10) ** -(np.arange(len(table), dtype=np.float32)[:, None] % 7)
    source, options = "in", []
    if layout == "words":
        source, options = save(Path("words"), binary(sample[0], table)), ["--to", "static"]
    elif layout == "model2vec":
        save_file({"embeddings": table}, "in/model.safetensors")
    else:
        os.renames("in/tokenizer.json", "in/0_StaticEmbedding/tokenizer.json")
        for name in "model.safetensors", "config.json":
            Path("in", name).unlink()
        save_file({"embedding.weight": table}, "in/0_StaticEmbedding/model.safetensors")
    hsr("convert", source, "-o", "out", "--dtype", "int8", *options)
    assert load_file("out/model.safetensors")["embeddings"].dtype == np.int8
    assert worst_error(rows_of("out")[1][: len(table)], table) < 1 / 253
    refused = hsr("convert", source, "-o", "out.npy", "--dtype", "int8", status=2)
    assert "These can: static." in refused.stderr
