import threading
import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, hsr, save

import hsr_cli


def test_one_thread_starts_no_other(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(threading.Thread, "start", lambda thread: started.append(thread))
    words = ["water", "money", "king", "music", "sea", "car"]
    rows = (f"{one} {other},{one}" for one in words for other in words)
    labels = save(tmp_path / "labels.csv", "\n".join(["text,label", *rows]))
    hsr("compare", SAMPLE, "--method", "hsr-plus", "--labels", labels, "--threads", 1)
    hsr("eval", SAMPLE, "--labels", labels, "--threads", 1)
    assert [thread for thread in started if "feed" not in thread.name] == []


def test_no_warning_of_numpys_reaches_the_user(small, monkeypatch):
    """Apple's Accelerate raises such flags in products that are sound."""
    matmul = np.matmul

    def flagging(*arguments, **options):
        np.divide(1, np.zeros(1))
        return matmul(*arguments, **options)

    monkeypatch.setattr(np, "matmul", flagging)
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", RuntimeWarning)
        hsr_cli.fit(*small, "hsr-plus", dims=5).apply(*small)
    assert not raised


@pytest.mark.parametrize(
    ("method", "name"), [("hsr", "out.txt"), ("hsr-plus", "out.vec"), ("zipf", "out.bin.gz")]
)
def test_same_bytes_for_any_threads(tmp_path, method, name):
    outputs = set()
    for threads in (1, 2, 7):
        hsr("denoise", SAMPLE, "-o", name, "--method", method, "--threads", threads)
        outputs.add((tmp_path / name).read_bytes())
    assert len(outputs) == 1


def test_a_run_goes_on_where_no_thread_can_start(small_file, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    expected = hsr("denoise", small_file, "-o", "-").stdout
    monkeypatch.setattr(threading.Thread, "start", refuse)
    hsr_cli.denoise_file(small_file, "out", threads=4)
    assert Path("out").read_bytes() == expected
