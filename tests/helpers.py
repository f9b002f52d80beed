"""Running hsr as a user does, and plain readers and writers that share no code with it."""

import io
import json
import os
import subprocess
import sys
import threading
import zipfile
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import pytest

from hsr_cli import cli
from hsr_cli.runtime.system import release_mapped_files

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "sample_data" / "glove.sample.txt"
LISTS = ROOT / "hsr_cli" / "lexicon" / "data" / "stopwords"
STOP = set((LISTS / "english").read_bytes().split())
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs what Windows lacks")
COMMAND = [sys.executable, "-m", "hsr_cli"]


def hsr(*arguments, status=0, input=b"", **process):
    """Runs in this process, which is far quicker, unless given options for `subprocess.run`."""
    arguments = list(map(str, arguments))
    if process:
        process = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **process}
        process |= {} if "stdin" in process else {"input": input}
        run = subprocess.run([*COMMAND, *arguments], timeout=300, **process)
    else:
        run = _in_process(arguments, input)
        release_mapped_files()  # as the end of a process would
    run.stderr = run.stderr.decode().replace("\r\n", "\n")
    assert "Traceback" not in run.stderr, run.stderr
    assert run.returncode == status, run.stderr
    return run


def _in_process(arguments, input):
    """The command reads and writes descriptors, so Click's own runner is not enough."""
    reading, writing = os.pipe()

    def feed():
        with suppress(OSError), open(writing, "wb") as pipe:
            pipe.write(input)

    threading.Thread(target=feed, daemon=True).start()
    with open(reading, "rb") as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        with ExitStack() as restoring, pytest.raises(SystemExit) as ending:
            for number, file in enumerate([stdin, stdout, stderr]):
                restoring.callback(os.close, saved := os.dup(number))
                restoring.callback(os.dup2, saved, number)
                os.dup2(file.fileno(), number)
            for number, redirect in (1, redirect_stdout), (2, redirect_stderr):
                text = open(number, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
                restoring.enter_context(redirect(restoring.enter_context(text)))
            cli.hsr.main(arguments, "hsr")
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(
            arguments, ending.value.code, stdout.read(), stderr.read()
        )


def hsr_json(*arguments, **options):
    return json.loads(hsr(*arguments, "--json", **options).stdout)


def refusal(*arguments, **options):
    """The one line of a run that must fail on its data."""
    message = hsr(*arguments, status=1, **options).stderr
    assert message.count("\n") == 1, message
    return message


def save(path, data):
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, data in members.items():
            writer.writestr(name, data)
    return archive.getvalue()


def glove(keys, values, number="%.9g", after_key=b" ", between=" ", end=b"\n"):
    row_format = between.join([number] * np.shape(values)[1])
    rows = zip(keys, np.asarray(values).tolist(), strict=True)
    return b"".join(key + after_key + (row_format % tuple(row)).encode() + end for key, row in rows)


def header(values, extra_rows=0):
    return b"%d %d\n" % (len(values) + extra_rows, values.shape[1])


def word2vec(keys, values, extra_rows=0, **style):
    return header(values, extra_rows) + glove(keys, values, **style)


def binary(keys, values, extra_rows=0, end=b"\n", dtype="<f4"):
    rows = zip(keys, values.astype(dtype), strict=True)
    return header(values, extra_rows) + b"".join(k + b" " + v.tobytes() + end for k, v in rows)


WRITERS = {"glove": glove, "word2vec": word2vec, "binary": binary}


def parse(data, format, dims=None):
    """Keys and float32 values. A header must be right."""
    rows, keys, values = None, [], []
    if format != "glove":
        first, data = data.split(b"\n", 1)
        rows, dims = map(int, first.split())
    if format == "binary":
        at = 0
        for _ in range(rows):
            space = data.index(b" ", at)
            keys.append(data[at:space].lstrip(b"\n"))
            at = space + 1 + 4 * dims
            values.append(np.frombuffer(data[space + 1 : at], "<f4"))
        assert data[at:] in (b"", b"\n")
    else:
        lines = data.split(b"\n")
        assert lines.pop() == b""
        dims = dims or lines[0].count(b" ")
        for line in lines:
            fields = line.replace(b"\t", b" ").split(b" ")[-dims:]
            keys.append(line[: -len(b" ".join(fields)) - 1])
            values.append(np.fromiter(map(float, fields), np.float64, dims))
    assert rows in (None, len(keys))
    return keys, np.array(values, np.float32)


def load(path, format="glove", dims=None):
    return parse(Path(path).read_bytes(), format, dims)


def worst_error(found, expected, scale=None):
    """The largest error, as a share of the largest value in the same row of `scale`."""
    largest = np.abs(expected if scale is None else scale).max(axis=1).astype(np.float64)
    errors = np.abs(found.astype(np.float64) - expected).max(axis=1)
    return (errors / np.where(largest, largest, 1e-300)).max()
