import os

import pytest
from helpers import glove, posix_only

import hsr_cli
from hsr_cli.jobs.denoise import denoise_file
from hsr_cli.options import FitOptions, ReadOptions, WriteOptions


@pytest.mark.parametrize("times_put_back", [False, pytest.param(True, marks=posix_only)])
def test_an_input_rewritten_at_the_same_size_is_refused(small, small_file, times_put_back):
    before = small_file.stat()

    def rewrite(name, *_):
        if name == "surveying":
            while small_file.stat().st_mtime_ns == before.st_mtime_ns:  # The clock is coarse.
                small_file.write_bytes(glove(small[0], small[1][::-1]))
            if times_put_back:
                os.utime(small_file, ns=(before.st_atime_ns, before.st_mtime_ns))

    with pytest.raises(hsr_cli.InputError, match="changed while"):
        denoise_file(
            str(small_file),
            "out",
            "hsr",
            FitOptions(),
            ReadOptions(),
            WriteOptions(),
            None,
            rewrite,
        )
    assert not os.path.exists("out")


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs extended attributes")
def test_an_extended_attribute_set_during_a_run_stops_nothing(small_file):
    def tag(*_):
        os.setxattr(small_file, "user.tag", b"red")

    options = FitOptions(), ReadOptions(), WriteOptions()
    assert denoise_file(str(small_file), "out", "hsr", *options, None, tag).rows == 300
