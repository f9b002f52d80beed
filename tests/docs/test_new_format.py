"""The format that docs/development.md shows, run as if it were one of ours."""

import gzip
import re
import sys
from types import ModuleType

import numpy as np
import pytest
from helpers import ROOT, glove, hsr, parse, refusal, save

from hsr_cli.formats import FILE_FORMATS, FOLDER_FORMATS, WRITABLE
from hsr_cli.formats.format import format_named


@pytest.fixture(autouse=True)
def kfv(monkeypatch):
    page = (ROOT / "docs" / "development.md").read_text("utf-8")
    module = ModuleType("hsr_cli.formats.kfv")
    exec(re.search(r"## A new format.*?```python\n(.*?)```", page, re.DOTALL)[1], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr("hsr_cli.formats.format.FILE_FORMATS", {"kfv": "kfv"} | FILE_FORMATS)
    return module


def stored(keys, values):
    rows = (bytes([len(key)]) + key + row.tobytes() for key, row in zip(keys, values, strict=True))
    return b"KFV1" + values.shape[1].to_bytes(4, "little") + b"".join(rows)


def test_it_is_written_plain_and_packed(small, small_file, tmp_path):
    hsr("convert", small_file, "-o", "out.kfv")
    hsr("convert", small_file, "-o", "out.kfv.gz")
    assert (tmp_path / "out.kfv").read_bytes() == stored(*small)
    assert gzip.decompress((tmp_path / "out.kfv.gz").read_bytes()) == stored(*small)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_it_is_read_from_a_file_and_a_pipe_over_several_chunks(pack, tmp_path):
    keys = [b"w%d" % row for row in range(2000)]
    data = stored(keys, np.random.default_rng(0).random((2000, 300), np.float32))
    assert hsr("convert", save(tmp_path / "in", pack(data)), "-o", "-").stdout == data
    assert hsr("convert", "-", "-o", "-", input=pack(data)).stdout == data


def test_it_takes_a_limit(small):
    run = hsr("convert", "-", "-o", "-", "--to", "glove", "--limit", 7, input=stored(*small))
    keys, values = parse(run.stdout, "glove")
    assert keys == small[0][:7]
    assert np.array_equal(values, small[1][:7])


@pytest.mark.parametrize(
    ("end", "cause"), [(-1, "ends inside a record (number 300)"), (6, "header is cut short")]
)
def test_a_cut_file_is_refused(small, end, cause, tmp_path):
    assert cause in refusal("convert", "-", "-o", "out", input=stored(*small)[:end])
    assert not (tmp_path / "out").exists()


def test_an_ending_that_never_makes_a_row_is_refused(kfv, small):
    kfv.Reading.ending = lambda *_: b"\n"
    message = refusal("convert", "-", "-o", "out", input=stored(*small)[:-9])
    assert "ends inside a record (number 300)" in message


def test_nan_is_refused(small):
    values = small[1].copy()
    values[9, 3] = np.nan
    message = refusal("convert", "-", "-o", "out", input=stored(small[0], values))
    assert "non-finite or too large for float32, in record 10." in message


def test_a_key_that_it_cannot_hold_is_refused(small):
    text = glove([b"k" * 256, *small[0][1:]], small[1])
    assert "is too long" in refusal("convert", "-", "-o", "out.kfv", input=text)


def test_to_offers_the_formats_that_have_a_writer():
    assert [name for name in FOLDER_FORMATS | FILE_FORMATS if format_named(name).writer] == WRITABLE
