import os
import shlex
from html.parser import HTMLParser

import pytest
from helpers import SAMPLE, binary, hsr, hsr_json, refusal, save
from scipy import stats

from hsr_cli.methods import METHODS


def test_the_advised_command_gives_the_score_that_was_promised():
    found = hsr_json("compare", SAMPLE, "--alpha", 20, "--components", 1, "--limit", 2200)
    assert os.listdir() == []
    means = {mean["method"]: mean["score"] for mean in found["means"]}
    assert list(means) == ["original", *METHODS]
    (best,) = found["best"]
    assert best["method"] == max(means, key=means.get)
    hsr(*shlex.split(best["command"])[1:])
    (mean,) = hsr_json("eval", *os.listdir())["means"]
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


def test_the_original_can_win():
    last = hsr("compare", SAMPLE, "--method", "abtt", "--components", 290).stdout.splitlines()[-1]
    assert last.startswith(b"Best for quick: the original")


def test_a_method_that_the_file_rules_out_is_listed(sample, tmp_path):
    source = save(tmp_path / "in", binary(sample[0][::-1], sample[1][::-1]))
    few = save(tmp_path / "few", "good\ntime\n")
    found = hsr_json("compare", source, "--method", "zipf", "--method", "cn", "--frequencies", few)
    assert [mean["method"] for mean in found["means"]] == ["original", "cn"]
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
    source = save(tmp_path / "<img>", binary([names.get(k, k) for k in sample[0]], sample[1]))
    hsr("compare", source, "--method", "hsr", "--method", "cn", "--report", "out.html")
    page = Page(tmp_path / "out.html")
    assert {"table", "svg", "circle", "polyline"} <= page.tags
    assert not {"script", "img", "link"} & page.tags and not {"src", "href"} & page.attributes
    assert hostile in page.texts
    assert "is also an input" in refusal("compare", source, "--report", source)
