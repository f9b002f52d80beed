import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    binary,
    glove,
    hsr,
    refusal,
    save,
    worst_error,
)

import hsr_cli


@pytest.mark.parametrize("names", [("p.npy", "p.npy.gz"), ("p.npy.gz", "p.npy")])
def test_another_matrix_keeps_its_keys(small, small_file, tmp_path, names):
    hsr("convert", small_file, "-o", names[0])
    for rows in slice(None, None, -1), slice(-1):
        other = save(tmp_path / "other", glove(small[0][rows], small[1][rows]))
        assert f"words of {names[0]}" in refusal("convert", other, "-o", names[1])
    hsr("convert", small_file, "-o", names[1])
    for name in names:
        assert hsr("convert", name, "-o", "-", "--to", "binary").stdout == binary(*small)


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
