import csv
import functools
import hashlib
import http.server
import shutil
import threading
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLE, hsr, hsr_json, save

from hsr_cli.evaluation.datasets import downloads
from hsr_cli.evaluation.datasets.catalogue import CATALOGUE


@pytest.fixture
def server(tmp_path, monkeypatch):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            served.requests.append(self.path)

        def do_GET(self):
            return self.send_error(served.failures.pop()) if served.failures else super().do_GET()

    (tmp_path / "site").mkdir()
    handler = functools.partial(Handler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as served:
        served.requests, served.failures = [], []
        threading.Thread(target=served.serve_forever, daemon=True).start()
        monkeypatch.setenv("HSR_DATA_URL", f"http://127.0.0.1:{served.server_port}")
        yield served
        served.shutdown()


@pytest.mark.parametrize("kind", ["sha256", "git-blob"])
def test_a_download_is_checked_cached_and_credited(server, tmp_path, monkeypatch, kind):
    sums = {"sha256": hashlib.sha256(b"hello\n").hexdigest()}
    sums["git-blob"] = "ce013625030ba8dba906f756967f9e9ca394464a"  # git hash-object
    monkeypatch.setattr(downloads, "CHECKSUMS", save(tmp_path / "sums", f"set {kind}:{sums[kind]}"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    said = []

    def find():
        return downloads.DataFolder(announce=said.append).find("set", "Someone 2020")

    save(tmp_path / "site" / "set", "tampered\n")
    with pytest.raises(downloads.Unavailable, match="checksum"):
        find()
    save(tmp_path / "site" / "set", "hello\n")
    assert find().read_text() == "hello\n" and "Someone 2020" in said[-1]
    save(find(), "rotten")
    assert find().read_text() == "hello\n"
    assert len(server.requests) == 3


def test_a_download_is_tried_again_and_a_failure_skips_no_other(server, tmp_path, monkeypatch):
    digest, waits = hashlib.sha256(b"hello").hexdigest(), []
    monkeypatch.setattr(downloads, "CHECKSUMS", save(tmp_path / "sums", f"b sha256:{digest}"))
    monkeypatch.setattr(downloads.time, "sleep", waits.append)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    save(tmp_path / "site" / "b", "hello")
    folder = downloads.DataFolder()
    with pytest.raises(downloads.Unavailable, match="404"):
        folder.find("a", "")
    server.failures += [503, 429]
    assert folder.find("b", "").read_text() == "hello"
    assert server.requests == ["/a", "/b", "/b", "/b"] and waits[-1] > waits[-2] > 0


def test_with_no_network_the_message_says_what_to_put_where(monkeypatch):
    monkeypatch.setattr(downloads.time, "sleep", lambda _: None)
    message = hsr("eval", SAMPLE, "--suite", "similarity", status=1).stderr
    assert "/wordSimData/EN-RG-65.txt as " in message and "--data-dir" in message
    assert message.count("refused") == 7


def test_the_published_tasks_pass_their_checksums_and_load_whole(
    shared, server, tmp_path, monkeypatch
):
    shutil.copytree(
        shared / "eval", tmp_path / "site", dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    folder = downloads.DataFolder()
    for entry in CATALOGUE:
        if entry.suite in ("stsb", "search", "intent"):
            assert entry.read([folder.find(file, "") for file in entry.files], False).texts.texts
    # Cutting 40,000 sentences as the paper did takes seconds, and has a test of its own.
    monkeypatch.setattr("hsr_cli.texts.texts.treebank", str.split)
    found = hsr_json("eval", SAMPLE, "--suite", "paper", "--suite", "sts-later")
    missing = [score["task"] for score in found["scores"] if score["coverage"] is None]
    assert missing == ["AR", "IMDB"]
    with open(Path(ROOT, "benchmarks", "paper_scores.csv")) as file:
        names = [row["task"] for row in csv.DictReader(file)]
    assert [score["task"] for score in found["scores"]][:-6] == names
