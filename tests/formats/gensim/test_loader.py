import pytest
from helpers import (
    WRITERS,
    hsr,
    refusal,
    save,
)

BOM = b"\xef\xbb\xbf"


@pytest.mark.parametrize("format", WRITERS)
def test_gensim_as_the_reader(small, tmp_path, format):
    source = save(tmp_path / "in", WRITERS[format](*small))
    streamed = hsr("denoise", source, "-o", "-").stdout
    assert hsr("denoise", source, "-o", "-", "--reader", "gensim").stdout == streamed


@pytest.mark.parametrize(
    "data", [b"2 2\na 0.5 0.25\nb 0.3\n", b"1 1\na 0.5\nb 0.25\n", BOM + b"a 0.5\n"]
)
def test_gensim_is_not_left_to_misread(tmp_path, data):
    assert "in: " in refusal("info", save(tmp_path / "in", data), "--reader", "gensim")
