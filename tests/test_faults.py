"""Whatever goes wrong, the earlier output stays and nothing is left behind."""

import os
import shutil
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from helpers import COMMAND, SAMPLE, binary, glove, hsr, posix_only, refusal, save

import hsr_cli
from hsr_cli.jobs.denoise import denoise_file
from hsr_cli.options import FitOptions, ReadOptions, WriteOptions

if os.name != "nt":
    import resource


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@posix_only
def test_a_signal_in_mid_write(tmp_path, name):
    number = signal.Signals[name]
    earlier = save(tmp_path / "out", b"earlier")
    with subprocess.Popen(
        [*COMMAND, "convert", "-", "-o", "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        run.stdin.write(SAMPLE.read_bytes() * 4)  # Far more than a pipe and the threads hold.
        run.stdin.flush()
        run.send_signal(number)
        assert run.wait(60) == -number
        message = run.stderr.read().decode()
    assert earlier.read_bytes() == b"earlier"
    if number != signal.SIGKILL:
        assert message == f"Stopped by {number.name}.\n"
    if number != signal.SIGKILL or sys.platform == "linux":
        assert list(tmp_path.iterdir()) == [earlier]


@pytest.mark.parametrize("megabytes", [150, 440, 600])
@posix_only
def test_a_limit_on_address_space_gives_the_result_or_one_line(small_file, tmp_path, megabytes):
    expected = hsr("denoise", small_file, "-o", "-").stdout
    run = subprocess.run(
        [*COMMAND, "denoise", small_file, "-o", "out", "--threads", "8"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
    )
    assert run.stderr.count(b"\n") == 1
    if run.returncode:
        assert (run.returncode, os.listdir()) == (1, [small_file.name])
        assert b"out of memory" in run.stderr and megabytes < 600
    else:
        assert (tmp_path / "out").read_bytes() == expected


def test_a_run_goes_on_where_no_thread_can_start(small_file, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    expected = hsr("denoise", small_file, "-o", "-").stdout
    monkeypatch.setattr(threading.Thread, "start", refuse)
    hsr_cli.denoise_file(small_file, "out", threads=4)
    assert Path("out").read_bytes() == expected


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


def test_a_result_too_large_for_float32(small, tmp_path):
    hsr("fit", save(tmp_path / "in", glove(*small)), "-o", "model.npz", "--method", "zipf")
    huge = save(tmp_path / "huge", "big" + " 3e38" * 16 + "\n")
    assert "'big' is too large" in refusal("apply", "model.npz", huge, "-o", "out")


def test_kernels_need_no_writable_cache_and_survive_a_damaged_one(small, tmp_path):
    source = save(tmp_path / "in", data := binary(*small))

    def convert(cache):
        return hsr("convert", source, "-o", "-", env=os.environ | {"XDG_CACHE_HOME": str(cache)})

    assert convert(source / "not a folder").stdout == data
    hsr("convert", source, "-o", "-")
    shutil.copytree(os.environ["XDG_CACHE_HOME"], tmp_path / "cache")
    for entry in (tmp_path / "cache").glob("hsr/kernels/*/records.*"):
        entry.write_bytes(entry.read_bytes()[:-99])
    assert convert(tmp_path / "cache").stdout == data


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], {"numpy"}),
        (["denoise", SAMPLE, "-o", "out"], {"numba", "gensim", "nltk", "scipy"}),
        (["denoise", SAMPLE, "-o", "out.npy", "--method", "hsr-plus"], {"numba", "scipy"}),
    ],
)
def test_slow_imports_are_spared(arguments, spared):
    hsr(*arguments)
    imports = hsr(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "click" in imports
    assert not spared.intersection(imports)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory_grows_by_at_most_16_bytes_a_row(small, tmp_path):
    report = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))"
    script = f"{report}; from hsr_cli import __main__"

    def peak(rows):
        rest = b"".join(b"w%d 0.5 0.25 1.5 -2\n" % n for n in range(rows))
        source = save(tmp_path / "in", glove(small[0], small[1][:, :4]) + rest)
        command = [sys.executable, "-c", script, "denoise", source, "-o", "out", "--threads", "1"]
        status = subprocess.run(command, capture_output=True, check=True, text=True).stdout
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    peak(10)  # compiles
    few, many = peak(300_000), peak(3_000_000)
    assert many - few <= 16 * 2_700_000
    assert many < 300e6


def test_kernels_run_through_numba_where_their_code_cannot_be_loaded(small):
    script = (
        "import llvmlite.binding as b; b.ObjectFileRef.from_data = None; import hsr_cli.__main__"
    )
    command = [sys.executable, "-c", script, "convert", "-", "-o", "-"]
    assert subprocess.check_output(command, input=binary(*small)) == binary(*small)


def test_a_console_that_cannot_print_the_summarys_signs(small_file):
    run = hsr("denoise", small_file, "-o", "я", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert " -> \\u044f: " in run.stderr and "alpha 16" in run.stderr


def test_real_pipes_carry_every_byte(small):
    """Windows would change line ends, and stop at a Ctrl-Z."""
    data = binary([b"a\x1a\r", *small[0][1:]], small[1])
    assert hsr("convert", "-", "-o", "-", input=data, cwd=".").stdout == data


def test_an_interrupted_run_leaves_nothing(tmp_path):
    """The signal comes from inside, as it must where none can be sent."""
    script = (
        "import signal, hsr_cli.cli.display as d, contextlib as c; "
        "d.progress_bar = lambda _: c.nullcontext(lambda *_: signal.raise_signal(signal.SIGINT)); "
        "signal.signal(signal.SIGINT, signal.default_int_handler); import hsr_cli.__main__"
    )
    command = [sys.executable, "-c", script, "convert", SAMPLE, "-o", "out.npy", "--threads", "1"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode in (-signal.SIGINT, 128 + signal.SIGINT)
    assert (run.stderr, os.listdir()) == ("Stopped by SIGINT.\n", [])


@pytest.mark.parametrize("names", [("p.npy", "p.npy.gz"), ("p.npy.gz", "p.npy")])
def test_another_matrix_keeps_its_keys(small, small_file, tmp_path, names):
    hsr("convert", small_file, "-o", names[0])
    for rows in slice(None, None, -1), slice(-1):
        other = save(tmp_path / "other", glove(small[0][rows], small[1][rows]))
        assert f"words of {names[0]}" in refusal("convert", other, "-o", names[1])
    hsr("convert", small_file, "-o", names[1])
    for name in names:
        assert hsr("convert", name, "-o", "-", "--to", "binary").stdout == binary(*small)


def test_the_summary_names_every_file(small_file):
    run = hsr("denoise", small_file, "-o", "p.npy", "--save-model", "m.npz")
    assert "p.npy + m.npz + p.keys.txt: " in run.stderr
    assert hsr_cli.denoise_file(small_file, "p.npy").files == ["p.npy", "p.keys.txt"]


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


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs extended attributes")
def test_an_extended_attribute_set_during_a_run_stops_nothing(small_file):
    def tag(*_):
        os.setxattr(small_file, "user.tag", b"red")

    options = FitOptions(), ReadOptions(), WriteOptions()
    assert denoise_file(str(small_file), "out", "hsr", *options, None, tag).rows == 300


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@posix_only
def test_control_codes_in_names_are_shown_as_text(small_file, encoding):
    name = small_file.rename("a\x1b]0;b\x07\x9b\rc")
    env = os.environ | {"PYTHONIOENCODING": encoding}
    shown = r"a\x1b]0;b\x07\x9b\rc"
    assert shown in hsr("info", name, env=env).stdout.decode()
    assert shown in hsr("convert", name, "-o", "out", env=env).stderr
    assert shown in refusal("info", f"{name}.absent", env=env)
