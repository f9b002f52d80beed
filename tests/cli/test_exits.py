import os
import signal
import subprocess
import sys

import pytest
from helpers import COMMAND, SAMPLE, posix_only, save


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
