import os
import shutil
from html.parser import HTMLParser
from pathlib import Path

from gensim.test.utils import datapath
from helpers import SAMPLE, binary, hsr, hsr_json, refusal, save


def test_the_table_fits_a_terminal_and_starts_with_the_means(tmp_path):
    texts = shutil.copy(datapath("lee_background.cor"), tmp_path / ("long name" * 9))
    run = hsr("compare", SAMPLE, "--texts", texts, "--suite", "quick", "--dims", 100, "--dims", 50)
    lines = run.stdout.decode().splitlines()
    assert max(map(len, lines[:-1])) <= 100 and lines[0].startswith("means")
    assert "BM25" in run.stdout.decode()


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
    names = {b"minister": hostile.encode(), b"nice": b"caf\xe9"}
    source = save(
        tmp_path / ("in" if os.name == "nt" else "<img>"),
        binary([names.get(k, k) for k in sample[0]], sample[1]),
    )
    lines = Path(datapath("lee_background.cor")).read_text().splitlines()
    texts = save(
        tmp_path / "texts",
        "\n".join("<script> " + line + " president" * 9 * (n < 90) for n, line in enumerate(lines)),
    )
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
    assert "table" in page.tags
    assert not {"script", "img", "link"} & page.tags and not {"src", "href"} & page.attributes
    assert hostile in page.texts and any(text.startswith("<script> ") for text in page.texts)
    assert "at matching the halves of your texts" in "".join(page.texts)
    assert "president" in page.texts and "king" not in page.texts
    assert "is also an input" in refusal("compare", source, "--report", source)


def test_table_is_aligned_and_shows_the_change():
    hsr("denoise", SAMPLE, "-o", "after.txt")
    before, after = (mean["score"] for mean in hsr_json("eval", SAMPLE, "after.txt")["overall"])
    lines = hsr("eval", SAMPLE, "after.txt").stdout.decode().splitlines()
    expected = [
        "tasks",
        f"{100 * before:.1f}",
        f"{100 * after:.1f}",
        f"{100 * (after - before):+.1f}",
    ]
    assert lines[1].split()[1:5] == expected and after > before + 0.04
    assert len(set(map(len, lines[1:4]))) == 1
