import bz2
import gzip
import lzma
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
from backports import zstd
from helpers import COMMAND, SAMPLE, binary, glove, hsr, posix_only, refusal, save, zipped

CODECS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}


@pytest.fixture(scope="module")
def plain():
    """Two blocks' worth."""
    return b"".join(SAMPLE.read_bytes().splitlines(keepends=True)[:900])


@pytest.fixture(scope="module")
def denoised(plain):
    return hsr("denoise", "-", "-o", "-", input=plain).stdout


@pytest.mark.parametrize("suffix", CODECS)
def test_read_by_content_and_written_by_suffix(plain, denoised, tmp_path, suffix):
    codec = CODECS[suffix]
    quickly = {"gz": {"compresslevel": 1}, "xz": {"preset": 0}}.get(suffix, {})
    packed = codec.compress(plain[:1000]) + codec.compress(plain[1000:], **quickly)
    hsr("denoise", save(tmp_path / "misnamed.txt", packed), "-o", f"out.{suffix}")
    with codec.open(f"out.{suffix}") as written:
        assert written.read() == denoised
    assert hsr("denoise", "-", "-o", "-", input=packed).stdout == denoised


@pytest.mark.parametrize("suffix", CODECS)
def test_cut_or_damaged_streams_are_refused(small, tmp_path, suffix):
    first = CODECS[suffix].compress(glove(*small))
    assert "truncated" in refusal("info", save(tmp_path / "in", first[:-9]))
    assert "damaged" in refusal("info", save(tmp_path / "in", first + b"??" + first[2:]))


@pytest.mark.parametrize("suffix", CODECS)
def test_zeros_in_place_of_a_stream_are_refused(small, tmp_path, suffix):
    stream = CODECS[suffix].compress(glove(*small))
    for data in stream + bytes(len(stream)), stream + bytes(64) + stream:
        assert "damaged" in refusal("info", save(tmp_path / "in", data))


def test_xz_may_be_padded(small, tmp_path):
    padded = lzma.compress(data := glove(*small)) + bytes(8)
    assert (
        hsr("convert", "-", "-o", "-", input=padded).stdout
        == hsr("convert", "-", "-o", "-", input=data).stdout
    )


def test_a_zip_from_macos_shows_the_real_error(small, tmp_path):
    members = {"a.txt": b"x 0.5 nan\n" + glove(*small), "__MACOSX/._a.txt": b"\0\5\x16\7"}
    assert "(a.txt): line 1" in refusal("info", save(tmp_path / "in.zip", zipped(members)))


def test_deflate64_is_left_to_unzip(small, tmp_path):
    data = bytearray(zipped({"a.txt": glove(*small)}))
    data[8] = data[data.index(b"PK\1\2") + 10] = 9
    assert "unzip -p" in refusal("info", save(tmp_path / "in.zip", bytes(data)))


def test_zip_members(plain, denoised, tmp_path):
    extras = {"README": b"Version 1.0\nSize 300\n", "meta.json": b'{"a": 1}', "folder/": b""}
    one = zipped({**extras, "folder/a.txt.gz": gzip.compress(plain, 1)})
    assert hsr("denoise", save(tmp_path / "one.zip", one), "-o", "-").stdout == denoised
    assert hsr("denoise", "-", "-o", "-", input=one).stdout == denoised
    two = save(tmp_path / "two.zip", zipped({**extras, "a.txt": plain, "b.txt": plain}))
    assert "archive: a.txt, b.txt. Pick one with --member" in refusal("info", two)
    assert hsr("denoise", two, "--member", "b.txt", "-o", "-").stdout == denoised
    assert "no member c.txt" in refusal("info", two, "--member", "c.txt")
    assert "no embedding file" in refusal("info", save(tmp_path / "none.zip", zipped(extras)))
    assert "damaged or cut short" in refusal("info", save(tmp_path / "cut.zip", one[:-99]))


@posix_only
def test_a_pipe_gives_the_bytes_of_a_file_however_it_is_fed(tmp_path, monkeypatch):
    monkeypatch.setattr("hsr_cli.io.recording._SHORTEST_PART", 1)
    monkeypatch.setattr("hsr_cli.io.recording._IN_MEMORY", 1 << 20)
    data = SAMPLE.read_bytes()
    os.mkfifo("pipe")

    def feed():
        with open("pipe", "wb", buffering=0) as pipe:
            for start in range(0, len(data), 4093):
                pipe.write(data[start : start + 4093])

    threading.Thread(target=feed, daemon=True).start()
    piped = hsr("denoise", "pipe", "-o", "/dev/stdout").stdout
    assert piped == hsr("denoise", save(tmp_path / "in", data), "-o", "-").stdout


@posix_only
def test_standard_streams_that_are_files(plain, denoised, tmp_path):
    source, log = save(tmp_path / "in", b"skipped" + plain), save(tmp_path / "log", b"before\n")
    with open(source, "rb", buffering=0) as stdin, open(log, "ab") as stdout:
        stdin.seek(len(b"skipped"))
        hsr("denoise", "-", "-o", "/dev/stdout", stdin=stdin, stdout=stdout)
    assert log.read_bytes() == b"before\n" + denoised


def test_a_closed_pipe_ends_quietly():
    command = [*COMMAND, "denoise", SAMPLE, "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == (141 if os.name == "nt" else -signal.SIGPIPE)


def test_an_error_does_not_wait_for_a_stalled_pipe():
    command = [*COMMAND, "convert", "-", "-o", "out", "--threads", "3"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        data = SAMPLE.read_bytes()[: 5 << 19].replace(b"\nand ", b"\nstray\nand ", 1)
        with suppress(OSError):  # It may find the fault and end before it has read all this.
            run.stdin.raw.write(data)
        assert run.wait(120) == 1
        assert b"has no values" in run.stderr.read()


def test_endless_input_with_no_newline_is_refused():
    endless = [sys.executable, "-c", "import os\nwhile True: os.write(1, b'a' * 65536)"]
    with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as feeder:
        message = refusal("denoise", "-", "-o", "out", stdin=feeder.stdout)
        feeder.kill()
    assert "line 1 is longer than the limit" in message


@pytest.mark.parametrize("form", ["glove", "word2vec", "csv", "binary"])
@pytest.mark.parametrize("method", ["hsr-plus", "abtt"])
def test_a_pipe_is_replayed_for_any_number_of_passes(sample, tmp_path, form, method):
    """Unordered rows take a pass to find their language, and a duplicate one more for abtt."""
    keys = [b"", b"route 66", b"=1", b'a,"b', b"=1", *sample[0][::-1][5:]]
    keys[:2] = keys[:2] if form != "binary" else [b"x", b"y"]
    hsr("convert", "-", "-o", "in", "--to", form, input=glove(keys, sample[1][::-1, :40]))
    options = "-o", "-", "--method", method, "--limit", 2200
    piped = hsr("denoise", "-", *options, input=(tmp_path / "in").read_bytes())
    assert piped.stdout == hsr("denoise", "in", *options).stdout


@pytest.mark.parametrize("name", ["out.kv", "out.npy", "out.kv.gz", "out.npy.gz"])
def test_a_matrix_needs_no_count_of_a_pipes_rows(sample, tmp_path, monkeypatch, name):
    monkeypatch.setattr("hsr_cli.pipeline.reader.Replay", None)
    hsr("convert", "-", "-o", name, input=SAMPLE.read_bytes())
    assert hsr("convert", name, "-o", "-", "--to", "binary").stdout == binary(*sample)


def test_kv_goes_down_a_pipe(sample):
    piped = hsr("convert", "-", "-o", "-", "--to", "kv", input=SAMPLE.read_bytes()).stdout
    assert pickle.loads(piped).vectors.tobytes() == sample[1].tobytes()


def test_own_lists_need_no_pass_after_a_pipes_last(tmp_path):
    lists = save(tmp_path / "stop", "the\nof\n"), save(tmp_path / "ranked", "good\ntime\n")
    options = "--stopwords", lists[0], "--frequencies", lists[1]
    unordered = b"".join(reversed(SAMPLE.read_bytes().splitlines(keepends=True)))
    piped = hsr("fit", "-", "-o", "-", *options, input=unordered).stdout
    assert piped == hsr("fit", save(tmp_path / "in", unordered), "-o", "-", *options).stdout
