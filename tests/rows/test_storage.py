import numpy as np
from gensim.models import KeyedVectors
from helpers import glove, hsr, refusal, save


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
