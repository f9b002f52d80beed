"""What every format's rows are checked for."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import binary, glove, refusal, save


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("in.txt", "the key on line 200 is longer than the limit of 65536 bytes"),
        ("in.csv", "the key on line 200 is longer than the limit of 65536 bytes"),
        ("in.bin", "the key in record 200 is longer than the limit of 65536 bytes"),
        ("in.npy", "the key in record 200 is longer than the limit of 65536 bytes"),
        ("in.kv", "the key in record 200 is longer than the limit of 65536 bytes"),
    ],
)
def test_a_long_key_is_refused_with_its_place(small, tmp_path, name, cause):
    keys = list(small[0])
    keys[199] = b"k" * 65_537
    values = small[1]
    save(tmp_path / "in.txt", glove(keys, values))
    save(tmp_path / "in.csv", glove(keys, values, after_key=b",", between=","))
    save(tmp_path / "in.bin", binary(keys, values))
    save(tmp_path / "in.keys.txt", b"\n".join(keys))
    np.save("in.npy", values)
    vectors = KeyedVectors(values.shape[1])
    vectors.add_vectors([key.decode() for key in keys], values)
    vectors.save("in.kv")
    assert cause in refusal("convert", name, "-o", "out.vec")


def test_a_record_that_never_ends_is_refused_before_the_file_does(small):
    data = binary(*small) + bytes(12 << 20)
    message = refusal("convert", "-", "-o", "out", input=data)
    assert "record 301 is longer than the limit of 4 MiB" in message
