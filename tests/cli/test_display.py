import os
import subprocess

import pytest
from helpers import (
    COMMAND,
    SAMPLE,
    hsr,
    posix_only,
    refusal,
)

import hsr_cli


def test_summary_is_one_line_and_can_be_silenced():
    run = hsr("denoise", SAMPLE, "-o", "out")
    assert run.stdout == b""
    assert run.stderr.count("\n") == 1 and "\r" not in run.stderr
    for fact in "GloVe text", "2,237 rows", "300 dimensions", "english", "157 stop words", "α 50":
        assert fact in run.stderr
    assert hsr("denoise", SAMPLE, "-o", "out", "-q").stderr == ""


@posix_only
def test_a_terminal_gets_a_bar():
    ours, theirs = os.openpty()
    size = {"TQDM_NCOLS": "80", "TQDM_NROWS": "20"}
    command = [*COMMAND, "denoise", SAMPLE, "-o", "out"]
    subprocess.run(command, stderr=theirs, check=True, env=os.environ | size)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 4096)
    assert b"\rwriting: " in shown and b"%|" in shown


def test_a_console_that_cannot_print_the_summarys_signs(small_file):
    run = hsr("denoise", small_file, "-o", "я", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert " -> \\u044f: " in run.stderr and "alpha 16" in run.stderr


def test_the_summary_names_every_file(small_file):
    run = hsr("denoise", small_file, "-o", "p.npy", "--save-model", "m.npz")
    assert "p.npy + m.npz + p.keys.txt: " in run.stderr
    assert hsr_cli.denoise_file(small_file, "p.npy").files == ["p.npy", "p.keys.txt"]


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@posix_only
def test_control_codes_in_names_are_shown_as_text(small_file, encoding):
    name = small_file.rename("a\x1b]0;b\x07\x9b\rc")
    env = os.environ | {"PYTHONIOENCODING": encoding}
    shown = r"a\x1b]0;b\x07\x9b\rc"
    assert shown in hsr("info", name, env=env).stdout.decode()
    assert shown in hsr("convert", name, "-o", "out", env=env).stderr
    assert shown in refusal("info", f"{name}.absent", env=env)
