"""--dims, --vocab, float16 and .npy."""

import gzip
import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import SAMPLE, binary, glove, hsr, hsr_json, load, refusal, save, worst_error

import hsr_cli
from hsr_cli.methods import METHODS


def projection(denoised, dims):
    """As docs/methods.md gives it, up to each column's sign."""
    weights = (np.arange(1, len(denoised) + 1) + 2.7) ** -0.25
    _, singular, right = np.linalg.svd(np.sqrt(weights)[:, None] * denoised, full_matrices=False)
    return (right.T * (singular**2 / np.mean(singular**2)) ** -0.25)[:, :dims]


@pytest.mark.parametrize("method", METHODS)
def test_dims_projects_after_any_method(sample, tmp_path, method):
    keys, values = [*sample[0], b"<pad>"], np.vstack([sample[1][:, :40], np.zeros(40)])
    source, kept = save(tmp_path / "in", binary(keys, values)), keys.index(b"good")
    hsr("denoise", source, "-o", "whole", "--method", method)
    options = "--method", method, "--dims", 6, "--keep", save(tmp_path / "keep", "good")
    hsr("denoise", source, "-o", "out", *options, "--save-model", "model")
    whole, found = load("whole", "binary")[1].astype(np.float64), load("out", "binary")[1]
    matrix = projection(whole, 6)
    whole[kept] = values[kept]
    assert np.allclose(np.abs(found), np.abs(whole @ matrix), atol=2e-3)
    assert not found[-1].any()
    assert hsr("apply", "model", source, "-o", "-").stdout == Path("out").read_bytes()


def test_dims_in_the_api_and_without_any_order(sample):
    keys, values = [b"%d" % n for n in range(2237)], sample[1]
    first = hsr_cli.fit(keys, values, "abtt", dims=20)
    assert (first.dimensions, first.output_dimensions) == (300, 20)
    second = hsr_cli.fit(keys[::-1], values[::-1], "abtt", dims=5)
    assert worst_error(first.apply(keys, values)[:, :5], second.apply(keys, values)) < 1e-3


def test_more_dims_than_there_are(small_file):
    assert (
        "more than the 16" in hsr("denoise", small_file, "-o", "out", "--dims", 17, status=2).stderr
    )


WORDS = ["water", "zzz", "the", "good", "qq q"]


@pytest.mark.parametrize(
    "saved", ["\n".join(WORDS), "\r\n".join(WORDS) + "\r\n\r\n", json.dumps(WORDS)]
)
def test_vocab_gives_the_whole_files_rows_in_the_lists_order(tmp_path, saved):
    hsr("denoise", SAMPLE, "-o", "whole.bin")
    whole, vocab = (
        dict(zip(*load("whole.bin", "binary"), strict=True)),
        save(tmp_path / "list", saved),
    )
    summary = hsr_json("denoise", SAMPLE, "-o", "out.npy", "--vocab", vocab)
    assert (summary["missing"], summary["output_rows"]) == (["zzz", "qq q"], 5)
    expected = np.array([whole.get(word.encode(), np.zeros(300)) for word in WORDS])
    assert worst_error(np.load("out.npy"), expected) < 1e-5
    assert Path("out.keys.txt").read_text().splitlines() == WORDS
    run = hsr("denoise", SAMPLE, "-o", "-", "--to", "word2vec", "--vocab", vocab)
    assert [line.split()[0] for line in run.stdout.splitlines()] == [
        b"3",
        b"water",
        b"the",
        b"good",
    ]
    assert "2 words missing ('zzz', 'qq q')" in run.stderr


@pytest.mark.parametrize("saved", ['{"good": 3, "the": 1}', "\nthe\n\ngood\n"])
def test_row_numbers_of_a_word_index_are_kept(small, small_file, tmp_path, saved):
    hsr("convert", small_file, "-o", "out.npy", "--vocab", save(tmp_path / "list", saved))
    found, rows = np.load("out.npy"), [small[0].index(key) for key in (b"the", b"good")]
    assert np.array_equal(found[[1, 3]], small[1][rows]) and not found[[0, 2]].any()


def test_vocab_carries_counts_and_takes_a_keys_first_row(small, tmp_path):
    keys, values = [*small[0], b"the"], np.vstack([small[1], np.ones(16)])
    hsr("convert", save(tmp_path / "in", binary(keys, values)), "-o", "in.kv")
    hsr("convert", "in.kv", "-o", "out.kv", "--vocab", save(tmp_path / "list", "good\nthe\ngood"))
    before, after = KeyedVectors.load("in.kv"), KeyedVectors.load("out.kv")
    assert after.index_to_key == ["good", "the"] and np.array_equal(after["the"], small[1][0])
    assert after.get_vecattr("good", "count") == before.get_vecattr("good", "count")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("zzz\n", "none of the words of --vocab, such as 'zzz'"),
        ("\n", "no words"),
        ('{"the": 1, "good": 1}', "same number"),
        ('{"the": -1}', "row number"),
        ('{"the": 99999999999}', "row number"),
        ('{"model": {"the": 1}}', "row number"),
    ],
)
def test_bad_vocabs_leave_nothing(small_file, tmp_path, saved, cause):
    assert cause in refusal(
        "convert", small_file, "-o", "out.npy", "--vocab", save(tmp_path / "list", saved)
    )
    assert sorted(os.listdir()) == ["list", small_file.name]


def test_a_long_keep_list_points_to_vocab(sample, tmp_path):
    keep = save(tmp_path / "keep", b"\n".join(sample[0][:1001]))
    assert "--vocab" in hsr("denoise", SAMPLE, "-o", "out", "--keep", keep).stderr


@pytest.mark.parametrize("form", ["<f4", ">f4", "<f8", "<f2", "by columns"])
def test_numpys_files_are_read(sample, tmp_path, form):
    keys, values = sample[0], sample[1].astype(np.float16).astype(np.float32)
    np.save("in.npy", np.asfortranarray(values) if form == "by columns" else values.astype(form))
    save(tmp_path / "in.keys.txt", b"\xef\xbb\xbf" + b"\r\n".join(keys) + b"\r\n\r\n")
    assert hsr("convert", "in.npy", "-o", "-", "--to", "binary").stdout == binary(keys, values)
    hsr("denoise", "in.npy", "-o", "out.npy")
    assert np.load("out.npy").dtype == (np.float16 if form == "<f2" else np.float32)
    assert worst_error(np.load("out.npy"), hsr_cli.fit(keys, values).apply(keys, values)) < 1e-3


def test_a_packed_matrix_and_keys_elsewhere(small, small_file, tmp_path):
    hsr("convert", small_file, "-o", "out.npy.gz")
    with gzip.open("out.npy.gz") as file:
        assert np.array_equal(np.load(file), small[1])
    piped = {"input": Path("out.npy.gz").read_bytes()}
    assert "--keys" in refusal("info", "-", **piped)
    found = hsr("denoise", "-", "--keys", "out.keys.txt", "-o", "-", "--to", "glove", **piped)
    assert found.stdout == hsr("denoise", small_file, "-o", "-").stdout
    assert "has its own" in hsr("info", small_file, "--keys", "out.keys.txt", status=2).stderr
    assert hsr_cli.denoise_file("out.npy.gz", "out.npy").files == ["out.npy"]
    assert Path("out.keys.txt").read_bytes().splitlines() == small[0]


@pytest.mark.parametrize("count", [299, 301])
def test_unequal_counts_of_keys_and_rows(small, tmp_path, count):
    np.save("in.npy", small[1])
    save(tmp_path / "in.keys.txt", b"\n".join([*small[0], b"more"][:count]))
    assert f"300 rows, but in.keys.txt has {count} keys" in refusal("info", "in.npy")


def test_damaged_matrices(small, small_file, tmp_path):
    hsr("convert", small_file, "-o", "in.npy")
    data = Path("in.npy").read_bytes()
    for damaged in data[:-3], data[:-64], data + bytes(64), data[:40]:
        assert "in.npy: " in refusal("info", save(tmp_path / "in.npy", damaged).name)
    np.save("in.npy", np.array([print], object))
    assert "expected a matrix of numbers" in refusal("info", "in.npy")


def test_the_matrix_and_its_keys_appear_together(small_file, tmp_path, monkeypatch):
    earlier, rename = (
        [save(tmp_path / name, "earlier") for name in ("out.npy", "out.keys.txt")],
        os.replace,
    )

    def fail_on_the_matrix(source, target):
        if target.endswith(".npy"):
            raise PermissionError(13, "Permission denied")
        rename(source, target)

    monkeypatch.setattr(os, "replace", fail_on_the_matrix)
    assert "cannot write out.npy" in refusal("convert", small_file, "-o", "out.npy")
    assert [path.read_text() for path in earlier] == ["earlier"] * 2 and len(os.listdir()) == 3


def test_float16(small, small_file, tmp_path):
    hsr("convert", small_file, "-o", "out.npy", "--dtype", "float16")
    hsr("convert", small_file, "-o", "out.kv", "--dtype", "float16")
    for found in np.load("out.npy"), KeyedVectors.load("out.kv").vectors:
        assert found.tobytes() == small[1].astype(np.float16).tobytes()
    for name in "out.txt", "out.bin", "out.csv":
        assert (
            "npy" in hsr("convert", small_file, "-o", name, "--dtype", "float16", status=2).stderr
        )
    for value in 7e4, -7e4, 1e-9:
        source = save(tmp_path / "in", glove([b"a", b"odd"], [[0.5, 0.5], [0, value]]))
        assert "'odd' does not fit" in refusal(
            "convert", source, "-o", "x.npy", "--dtype", "float16"
        )


def test_float16_rounds_as_numpy_does(tmp_path):
    """Every float16, the ties between them, and the float32 on each side of a tie."""
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves[:-1] + halves[1:]) / 2
    values = np.r_[halves, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), 1e-30, 65519]
    values = np.c_[values, -values, np.ones(len(values))].astype(np.float32)
    np.save("in.npy", values)
    save(tmp_path / "in.keys.txt", "\n".join(map(str, range(len(values)))))
    hsr("convert", "in.npy", "-o", "out.npy", "--dtype", "float16")
    assert np.load("out.npy").tobytes() == values.astype(np.float16).tobytes()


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


def test_vocab_reads_a_pipe_once_and_keeps_no_copy(tmp_path, monkeypatch):
    lines = SAMPLE.read_bytes().splitlines(keepends=True)
    data = b"".join(b"x" * n + line for n in (0, 1, 2, 2) for line in lines)
    options = "-o", "-", "--vocab", save(tmp_path / "list", "xxgood\nThe\nthe"), "--keep", "list"
    expected = hsr("denoise", save(tmp_path / "in", data), *options)
    monkeypatch.setattr("hsr_cli.io.recording._IN_MEMORY", 8 << 20)
    monkeypatch.setattr("tempfile.TemporaryFile", partial(open, "missing/folder", "wb"))
    assert "TMPDIR" in refusal("denoise", "-", "-o", "-", input=data)
    found = hsr("denoise", "-", *options, input=data)
    assert found.stdout == expected.stdout and f"{len(lines)} duplicate keys" in found.stderr
