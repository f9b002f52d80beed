import numpy as np
import pytest
from helpers import (
    WRITERS,
    binary,
    glove,
    hsr,
    load,
    refusal,
    save,
    worst_error,
)
from references import paper_hsr

TOLERANCE = 2e-5


def test_limit_ignores_the_rest_of_the_file(small, tmp_path):
    keys, values = small
    source = save(tmp_path / "in", binary(keys, values, extra_rows=5)[:-20])
    hsr("denoise", source, "-o", "out", "--limit", 200, "--alpha", 50)
    found_keys, found = load("out", "binary")
    assert found_keys == keys[:200]
    assert worst_error(found, paper_hsr(keys[:200], values[:200]), values[:200]) < TOLERANCE


@pytest.mark.parametrize(
    ("format", "source", "output", "options", "expected"),
    [
        ("glove", "a.txt", "b.bin", [], "binary"),
        ("glove", "a.txt", "b.VEC", [], "word2vec"),
        ("glove", "a.vec", "b.vec", [], "glove"),
        ("glove", "a.vec", "b.txt", [], "glove"),
        ("glove", "a.txt", "b.bin", ["--to", "word2vec"], "word2vec"),
        ("binary", "a.bin", "b.txt", [], "word2vec"),
        ("binary", "a.bin", "b.out", [], "binary"),
        ("binary", "a.bin", "b.txt", ["--to", "glove"], "glove"),
        ("word2vec", "a.bin", "b.bin", [], "word2vec"),
    ],
)
def test_choice_of_output_format(small, tmp_path, format, source, output, options, expected):
    hsr("convert", save(tmp_path / source, WRITERS[format](*small)), "-o", output, *options)
    keys, values = load(output, expected)
    assert keys == small[0]
    assert np.array_equal(values, small[1])


def test_no_stop_words(small, tmp_path):
    source = save(tmp_path / "in", glove([b"w%d" % n for n in range(300)], small[1]))
    assert "--stopwords" in refusal("denoise", source, "-o", "out")
    assert "no stop words found" in refusal("denoise", source, "-o", "out", "--language", "german")
