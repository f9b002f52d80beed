import os
import subprocess
import sys

import pytest
from helpers import COMMAND, SAMPLE, glove, hsr, posix_only, save

if os.name != "nt":
    import resource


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
