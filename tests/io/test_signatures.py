"""Sound files of other kinds are named, and never called damaged."""

import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import joblib
import numpy as np
import polars as pl
import pytest
import scipy.io
import scipy.sparse
from helpers import glove, hsr, load, refusal, save, zipped

ROWS = np.random.default_rng(0).normal(size=(20, 8))
MANY_WORDS = [f"word{n}" for n in range(20_000)]


def database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("create table magnitude (key)")


def holding(data):
    return lambda path: save(Path(path), data)


FLORET = struct.pack("<16id", 793712314, 12, 8, 5, 1, 1, 5, 1, 2, 1, 20, 4, 5, 2, 2, 100, 1e-4)
KINDS = [
    ("Parquet", pl.DataFrame(ROWS).write_parquet),
    ("Arrow", pl.DataFrame(ROWS).write_ipc),
    ("joblib", lambda path: joblib.dump({"rows": ROWS}, path)),
    ("joblib", lambda path: joblib.dump({"rows": ROWS}, path, compress=3)),
    ("joblib", lambda path: joblib.dump([MANY_WORDS, ROWS], path)),
    ("MATLAB", lambda path: scipy.io.savemat(path, {"rows": ROWS}, appendmat=False)),
    ("sparse", lambda path: scipy.sparse.save_npz(path, scipy.sparse.csr_matrix(ROWS))),
    ("SQLite", database),
    ("HDF5", holding(b"\x89HDF\r\n\x1a\n" + bytes(99))),
    ("PyTorch", holding(zipped({"a/data.pkl": b"\x80\2", "a/data/0": b"\0", "a/version": b"3\n"}))),
    ("PyTorch", holding(b"\x80\2\x8a\n" + (0x1950A86A20F9469CFC6C).to_bytes(10, "little") + b".")),
    ("Excel", holding(zipped({"xl/workbook.xml": b"<a/>", "[Content_Types].xml": b"<a/>"}))),
    ("floret model", holding(FLORET + bytes(99))),
    ("floret table", holding(b"20 8 4 5 2 2166136261 < >\n" + glove([b"0", b"1"], ROWS[:2]))),
]


@pytest.mark.parametrize(("kind", "write"), KINDS, ids=[kind for kind, _ in KINDS])
def test_other_kinds_are_named(kind, write):
    write("in.npz")
    message = refusal("convert", "in.npz", "-o", "out")
    assert kind in message and "damaged" not in message and "vectors.bin" not in message


def test_a_model_in_place_of_an_embedding(small_file):
    hsr("fit", small_file, "-o", "model")
    assert "hsr apply MODEL" in refusal("denoise", "model", "-o", "out")


@pytest.mark.parametrize("key", [b"PAR1", b"ARROW1", b"GGUF", b"x^", b"MATLAB", b"X"])
def test_a_first_word_is_no_signature(key):
    keys = [key, b"b"]
    hsr("convert", "-", "-o", "out", input=glove(keys, ROWS[:2]))
    assert load("out")[0] == keys
