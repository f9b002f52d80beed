"""Collections of documents, as --texts and --corpus take them."""

import csv
import gzip
import json
import os
import random
import threading
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
from gensim.test.utils import datapath
from helpers import SAMPLE, hsr_json, posix_only, refusal, save

from hsr_cli.sheets.documents import read_documents

TEXTS = [
    "the day is good, and the night is bad",
    '"Water" is what the man said',
    "a woman has 1,000 cars; für money",
    "love is big",
    "a small house, a car, and time",
    "she has money",
]
FRAME = pd.DataFrame({"id": range(len(TEXTS)), "text": TEXTS, "note": "we have it"})
UNNAMED = FRAME.rename(columns={"text": "Inhalt"})


def documents(path, saved, columns=None):
    return list(read_documents(save(path, saved), columns))


def as_lines(frame):
    return frame.to_json(orient="records", lines=True)


SAVED = {
    "lines": "\n".join(TEXTS),
    "Windows lines": ("\r\n\r\n".join(TEXTS) + "\r\n").encode("utf-16"),
    "old Mac lines": "\ufeff" + "\r".join(TEXTS),
    "CSV": FRAME.to_csv(index=False),
    "with an index": FRAME.to_csv(),
    "TSV": FRAME.to_csv(sep="\t"),
    "TSV with no quoting": "id\ttext\n" + "".join(f"d\t{text}\n" for text in TEXTS),
    "spreadsheet": "\ufeffMy texts;;\r\n;;\r\n"
    + FRAME.rename(columns=str.upper).to_csv(sep=";", index=False),
    "one column": FRAME["text"].to_csv(index=False),
    "JSON Lines": as_lines(FRAME),
    "one key": as_lines(UNNAMED[["Inhalt"]]),
    "nested keys beside": as_lines(FRAME.assign(meta=[{"tags": [1]}] * len(TEXTS))),
}


@pytest.mark.parametrize("name", ["docs", "docs.csv"])
@pytest.mark.parametrize("style", SAVED)
def test_documents_as_people_keep_them(tmp_path, name, style):
    assert documents(tmp_path / name, SAVED[style]) == TEXTS


def test_a_table_scores_as_its_texts_do(tmp_path):
    def score(style):
        path = save(tmp_path / "docs", SAVED[style])
        return hsr_json("eval", SAMPLE, "--texts", path)["scores"]

    assert score("CSV") == score("JSON Lines") == score("lines")


@pytest.mark.parametrize(
    ("saved", "columns"),
    [
        (UNNAMED.to_csv(index=False), "inhalt"),
        (UNNAMED.to_csv(index=False), "2"),
        (UNNAMED.to_csv(index=False, header=False), "2"),
        (UNNAMED.to_csv(index=False, header=False, sep="\t"), "2"),
        (UNNAMED[["Inhalt", "note"]].to_csv(index=False, header=False), "1"),
        (UNNAMED[["Inhalt", "note"]].to_csv(index=False, sep="\t"), "Inhalt"),
        (as_lines(UNNAMED), "2"),
        (as_lines(UNNAMED), "Inhalt"),
    ],
)
def test_other_tables_need_columns_and_lose_no_first_row(tmp_path, saved, columns):
    assert documents(tmp_path / "docs", saved, [columns]) == TEXTS
    assert "--columns TEXT" in refusal("eval", SAMPLE, "--texts", tmp_path / "docs")


def test_titles_come_first_and_a_beir_folder_is_its_corpus(tmp_path):
    frame = FRAME.assign(title=["One", "", None, "", "", ""])
    expected = ["One " + TEXTS[0], *TEXTS[1:]]
    assert documents(tmp_path / "docs", frame.to_csv()) == expected
    assert documents(tmp_path / "corpus.jsonl", as_lines(frame)) == expected
    assert list(read_documents(tmp_path)) == expected
    assert list(read_documents(tmp_path / "docs", ["text"])) == TEXTS
    assert list(read_documents(tmp_path / "docs", ["title", "text"])) == expected


def test_a_folder_has_a_document_in_each_text_file(tmp_path):
    for name in "b.txt", "a.MD", "c/d.txt", ".e.txt", ".git/f.txt", "g.png":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        save(tmp_path / name, f"{name}\r\nmore\r\n")
    assert list(read_documents(tmp_path)) == ["a.MD\nmore", "b.txt\nmore", "c/d.txt\nmore"]


@pytest.mark.parametrize(
    "line",
    [
        "Well, that is {}",
        '"Go," she said to {}',
        '"an open quote {}',
        "it cost 1,000 in year {}",
        "the first part\tand the second {}",
        "\tan indented line {}",
        "one thing; another {}",
        "[{}] A. Writer, A Book",
        "{{braces}} and {}",
    ],
)
def test_prose_is_no_table(tmp_path, line):
    lines = [line.format(n) for n in range(20)]
    assert documents(tmp_path / "docs.txt", "\n".join(lines)) == [*map(str.strip, lines)]


@pytest.mark.parametrize("kinds", [["review", "news", "review"], ["news", "review", "news"]])
def test_a_label_is_no_columns_name(tmp_path, kinds):
    saved = "".join(
        f"good day,{kind}\n" if n else f"bad day,{kind}\n" for n, kind in enumerate(kinds)
    )
    assert documents(tmp_path / "docs", saved, ["1"]) == ["bad day", "good day", "good day"]
    assert "--columns TEXT" in refusal("eval", SAMPLE, "--texts", tmp_path / "docs")


@pytest.mark.parametrize("first", ["Text, images, sound", "Abstract"])
def test_a_first_line_of_prose_is_no_header(tmp_path, first):
    lines = [first, *TEXTS]
    assert documents(tmp_path / "docs.txt", "\n".join(lines)) == lines


def test_no_handful_of_real_sentences_is_a_table(tmp_path):
    chance = random.Random(0)
    news = Path(datapath("lee_background.cor")).read_text()
    sentences = [line.strip() for line in news.replace(". ", ".\n").split("\n") if line.strip()]
    for _ in range(300):
        lines = chance.sample(sentences, chance.randint(1, 8))
        assert documents(tmp_path / "docs", "\n".join(lines)) == lines


@pytest.mark.parametrize("separator", ",;\t|")
def test_any_texts_that_pandas_writes_come_back(tmp_path, separator):
    chance = random.Random(0)
    for _ in range(40):
        texts = [
            "a" + "".join(chance.choices([*'ab  ,;|"é{', "a\nb"], k=chance.randrange(30))) + "z"
            for _ in range(chance.randint(1, 20))
        ]
        frame = pd.DataFrame({"id": range(len(texts)), "text": texts, "by": "me"})
        frame = frame[chance.sample(list(frame), 3)]
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        saved = frame.to_csv(sep=separator, index=False, quoting=quoting)
        assert documents(tmp_path / "docs", saved) == texts
        assert documents(tmp_path / "docs", as_lines(frame)) == texts


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("\n \n", "no documents"),
        (json.dumps(TEXTS), "only as JSON Lines"),
        (FRAME.to_json(orient="records"), "only as JSON Lines"),
        (FRAME.to_json(orient="records", indent=2), "only as JSON Lines"),
        (FRAME.to_json(), "a list or an object"),
        (as_lines(FRAME) + '{"text": "cut', "line 7 is not"),
        ("id,text\n" + "".join(f"1,{text}\n" for text in TEXTS), "line 2 has more cells"),
        ("a b\nfür c".encode("cp1252"), "line 2 is not UTF-8"),
        (gzip.compress(b"a b", mtime=0), "not plain text"),
        ("a b\n" + "long " * 30, "line 2 has over 100 letters"),
    ],
)
def test_bad_documents(tmp_path, monkeypatch, saved, cause):
    if "letters" in cause:
        monkeypatch.setattr("hsr_cli.sheets.lines.MAX_DOCUMENT_LETTERS", 100)
    assert cause in refusal("eval", SAMPLE, "--texts", save(tmp_path / "docs", saved))


@posix_only
@pytest.mark.parametrize(
    ("head", "line"), [("", "{}\n"), ("id,text\n", '1,"{}"\n'), ("", '{{"text": "{}"}}\n')]
)
def test_a_pipe_is_read_in_flat_memory(tmp_path, head, line):
    text = "some words, " * 200 + "end"

    def feed():
        with open(tmp_path / "pipe", "w") as pipe:
            pipe.write(head)
            pipe.writelines(line.format(text) for _ in range(8000))

    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=feed, daemon=True).start()
    tracemalloc.start()
    count = sum(document == text for document in read_documents(tmp_path / "pipe"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 8000 and peak < 8000 * len(text) / 3
