import os
import shlex
import shutil
import threading
import warnings
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import SAMPLE, binary, hsr, hsr_json, load, refusal, save
from scipy import stats

import hsr_cli
from hsr_cli.methods import METHODS


def test_the_advised_command_gives_the_score_that_was_promised():
    options = "--alpha", 20, "--components", 1, "--limit", 2200, "--suite", "quick"
    found = hsr_json("compare", SAMPLE, *options)
    assert os.listdir() == []
    means = {mean["method"]: mean["score"] for mean in found["means"]}
    assert list(means) == ["original", *METHODS]
    (best,) = found["best"]
    assert best["method"] == max(means, key=means.get) == found["winner"]["method"]
    hsr(*shlex.split(best["command"], posix=os.name != "nt")[1:])
    (mean,) = hsr_json("eval", *os.listdir(), "--suite", "quick")["means"]
    assert mean["score"] == pytest.approx(means[best["method"]], abs=1e-4)
    for test in found["significance"]:
        ours, theirs = (
            [score["score"] for score in found["scores"] if score["method"] == method]
            for method in (test["method"], test["baseline"])
        )
        assert test["p"] == pytest.approx(
            stats.ttest_rel(ours, theirs, alternative="greater").pvalue
        )
    assert len(found["significance"]) == 2 * len(METHODS) - 1


def test_the_winner_is_written_with_its_model(tmp_path):
    methods = "--method", "sb", "--method", "hsr-plus", "--dims", 200, "--dims", 20
    piped = {"input": SAMPLE.read_bytes()}
    found = hsr_json("compare", "-", *methods, "-o", "best", "--save-model", "model", **piped)
    assert [mean["dimensions"] for mean in found["overall"]] == [300, 200, 20, 200, 20]
    assert found["written"]["method"] == "hsr-plus"
    expected = hsr("denoise", SAMPLE, "-o", "-", "--method", "hsr-plus", "--dims", 200).stdout
    assert (
        (tmp_path / "best").read_bytes()
        == expected
        == hsr("apply", "model", SAMPLE, "-o", "-").stdout
    )


def test_where_none_wins_the_rows_are_written_unchanged(sample, tmp_path):
    source = save(tmp_path / "in", binary(sample[0], sample[1] / 3))
    options = "--method", "abtt", "--components", 290, "-o", "out.vec", "--save-model", "model"
    assert b"Leave the file as it is" in hsr("compare", source, *options).stdout
    assert np.array_equal(load("out.vec", "word2vec")[1], sample[1] / 3)
    assert hsr("apply", "model", source, "-o", "-").stdout == source.read_bytes()


def test_a_gain_that_may_be_chance_is_not_recommended(tmp_path):
    lines = Path(datapath("simlex999.txt")).read_text().splitlines()
    few = save(tmp_path / "few", "\n".join(lines[2:32]))
    found = hsr_json("compare", SAMPLE, "--method", "hsr", "--task", few)
    assert found["overall"][1]["interval"][0] < 0 < found["overall"][1]["gain"]
    assert found["winner"] == found["winner"] | {"method": "original", "command": None}


def test_the_interval_agrees_with_scipys_paired_bootstrap():
    hsr("denoise", SAMPLE, "-o", "after")
    pairs = [line.split() for line in Path(datapath("simlex999.txt")).read_text().splitlines()[2:]]
    tables = (KeyedVectors.load_word2vec_format(name, no_header=True) for name in (SAMPLE, "after"))
    data = [[table.similarity(a, b) for a, b, _ in pairs] for table in tables]

    def gain(before, after, gold):
        return stats.spearmanr(after, gold)[0] - stats.spearmanr(before, gold)[0]

    data.append([float(pair[2]) for pair in pairs])
    theirs = stats.bootstrap(
        data, gain, paired=True, n_resamples=600, method="percentile", random_state=0
    )
    ours = hsr_json("eval", SAMPLE, "after", "--suite", "quick")["scores"][-1]
    assert ours["interval"] == pytest.approx(theirs.confidence_interval, abs=0.006)


def test_the_table_fits_a_terminal_and_starts_with_the_means(tmp_path):
    texts = shutil.copy(datapath("lee_background.cor"), tmp_path / ("long name" * 9))
    run = hsr("compare", SAMPLE, "--texts", texts, "--suite", "quick", "--dims", 100, "--dims", 50)
    lines = run.stdout.decode().splitlines()
    assert max(map(len, lines[:-1])) <= 100 and lines[0].startswith("means")
    assert "TF-IDF" in run.stdout.decode()


def test_a_method_that_the_file_rules_out_is_listed(sample, tmp_path):
    source = save(tmp_path / "in", binary(sample[0][::-1], sample[1][::-1]))
    few = save(tmp_path / "few", "good\ntime\n")
    found = hsr_json("compare", source, "--method", "zipf", "--method", "cn", "--frequencies", few)
    assert [mean["method"] for mean in found["overall"]] == ["original", "cn"]
    (ruled_out,) = found["ruled_out"]
    assert ruled_out["method"] == "zipf" and "--frequencies" in ruled_out["reason"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(dict(attributes))

    def handle_data(self, text):
        self.texts.append(text)


def test_the_report_is_self_contained_and_keys_stay_text(sample, tmp_path):
    hostile = "<script>alert(1)</script>&amp;"
    names = {b"great": hostile.encode(), b"nice": b"caf\xe9"}
    source = save(
        tmp_path / ("in" if os.name == "nt" else "<img>"),
        binary([names.get(k, k) for k in sample[0]], sample[1]),
    )
    lines = Path(datapath("lee_background.cor")).read_text().splitlines()
    texts = save(tmp_path / "texts", "\n".join("<script> " + line for line in lines))
    hsr(
        "compare",
        source,
        "--method",
        "hsr",
        "--method",
        "cn",
        "--texts",
        texts,
        "--report",
        "out.html",
    )
    page = Page(tmp_path / "out.html")
    assert {"table", "svg", "polyline"} <= page.tags
    assert not {"script", "img", "link"} & page.tags and not {"src", "href"} & page.attributes
    assert hostile in page.texts and any(text.startswith("<script> ") for text in page.texts)
    assert "at matching the halves of your texts" in "".join(page.texts)
    assert "is also an input" in refusal("compare", source, "--report", source)


def test_an_output_has_the_size_asked_for_though_the_original_is_best():
    hsr("compare", SAMPLE, "--method", "cn", "--dims", 3, "-o", "out", "--save-model", "model")
    assert load("out")[1].shape == (2237, 3)
    assert hsr_json("info", "model")["output_dimensions"] == 3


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
