import os
import stat
from pathlib import Path

import pytest
from helpers import SAMPLE, binary, hsr, posix_only, refusal, save

if os.name != "nt":
    import resource


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))


@pytest.mark.parametrize("name", ["out.txt", "out.kv"])
@posix_only
def test_a_full_disk(tmp_path, name):
    earlier = save(tmp_path / name, b"earlier")
    assert f"cannot write {name}" in refusal("denoise", SAMPLE, "-o", name, preexec_fn=no_room)
    assert earlier.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [earlier]


@posix_only
def test_no_room_to_copy_a_pipe_and_no_copy_where_none_is_needed():
    piped = {"input": SAMPLE.read_bytes() * 7, "preexec_fn": no_room}
    assert "TMPDIR" in refusal("denoise", "-", "-o", "-", **piped)
    hsr("fit", SAMPLE, "-o", "model.npz")
    assert hsr("apply", "model.npz", "-", "-o", "-", **piped).stdout.count(b"\n") == 7 * 2237


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_device_is_written_through(small_file):
    assert "No space left" in refusal("denoise", small_file, "-o", "/dev/full")
    assert stat.S_ISCHR(os.stat("/dev/full").st_mode)
    with open("/dev/full", "wb") as full:
        assert "No space left" in refusal("info", small_file, stdout=full)


@pytest.mark.parametrize("output", ["absent/out", ".", "absent/"])
def test_an_unwritable_output_is_found_before_the_input_is_read(output):
    assert "cannot write" in refusal("denoise", "no-such-input", "-o", output)


@posix_only
def test_an_output_that_is_an_input_is_refused(small_file, tmp_path):
    before, stop = small_file.read_bytes(), save(tmp_path / "stop", "the\n")
    os.symlink(small_file, "soft")
    os.link(small_file, "hard")
    for output in small_file.name, "soft", "hard", "stop":
        assert "is also an input" in refusal(
            "denoise", small_file, "-o", output, "--stopwords", stop
        )
    with open(small_file, "rb") as stdin:
        assert "is also an input" in refusal("convert", "-", "-o", small_file, stdin=stdin)
    assert "another output" in refusal("denoise", small_file, "-o", "a", "--save-model", "./a")
    assert small_file.read_bytes() == before


@posix_only
def test_modes_and_links(small_file):
    hsr("convert", small_file, "-o", "new", umask=0o027)
    assert stat.S_IMODE(os.stat("new").st_mode) == 0o640
    os.chmod("new", 0o600)
    os.symlink("new", "link")
    denoised = hsr("denoise", small_file, "-o", "-").stdout
    hsr("denoise", small_file, "-o", "link")
    assert os.path.islink("link") and Path("new").read_bytes() == denoised
    assert stat.S_IMODE(os.stat("new").st_mode) == 0o600


def test_real_pipes_carry_every_byte(small):
    """Windows would change line ends, and stop at a Ctrl-Z."""
    data = binary([b"a\x1a\r", *small[0][1:]], small[1])
    assert hsr("convert", "-", "-o", "-", input=data, cwd=".").stdout == data


@posix_only
def test_two_outputs_never_share_a_stream(small_file):
    os.symlink("/dev/stdout", "link")
    for options, status in [
        (["-o", "-", "--save-model", "-"], 1),
        (["-o", "link", "--save-model", "/dev/fd/1"], 1),
        (["-o", "link", "--json"], 2),
        (["-o", "/dev/stderr"], 2),
        (["-o", os.devnull, "--save-model", os.devnull], 0),
    ]:
        assert hsr("denoise", small_file, *options, status=status, cwd=".").stdout == b""
