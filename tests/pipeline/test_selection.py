import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import SAMPLE, binary, hsr, hsr_json, load, refusal, save, worst_error

WORDS = ["water", "zzz", "the", "good", "qq q"]


@pytest.mark.parametrize(
    "saved", ["\n".join(WORDS), "\r\n".join(WORDS) + "\r\n\r\n", json.dumps(WORDS)]
)
def test_vocab_gives_the_whole_files_rows_in_the_lists_order(tmp_path, saved):
    hsr("denoise", SAMPLE, "-o", "whole.bin")
    whole, vocab = (
        dict(zip(*load("whole.bin", "binary"), strict=True)),
        save(tmp_path / "list", saved),
    )
    summary = hsr_json("denoise", SAMPLE, "-o", "out.npy", "--vocab", vocab)
    assert (summary["missing"], summary["output_rows"]) == (["zzz", "qq q"], 5)
    expected = np.array([whole.get(word.encode(), np.zeros(300)) for word in WORDS])
    assert worst_error(np.load("out.npy"), expected) < 1e-5
    assert Path("out.keys.txt").read_text().splitlines() == WORDS
    run = hsr("denoise", SAMPLE, "-o", "-", "--to", "word2vec", "--vocab", vocab)
    assert [line.split()[0] for line in run.stdout.splitlines()] == [
        b"3",
        b"water",
        b"the",
        b"good",
    ]
    assert "2 words missing ('zzz', 'qq q')" in run.stderr


@pytest.mark.parametrize("saved", ['{"good": 3, "the": 1}', "\nthe\n\ngood\n"])
def test_row_numbers_of_a_word_index_are_kept(small, small_file, tmp_path, saved):
    hsr("convert", small_file, "-o", "out.npy", "--vocab", save(tmp_path / "list", saved))
    found, rows = np.load("out.npy"), [small[0].index(key) for key in (b"the", b"good")]
    assert np.array_equal(found[[1, 3]], small[1][rows]) and not found[[0, 2]].any()


def test_vocab_carries_counts_and_takes_a_keys_first_row(small, tmp_path):
    keys, values = [*small[0], b"the"], np.vstack([small[1], np.ones(16)])
    hsr("convert", save(tmp_path / "in", binary(keys, values)), "-o", "in.kv")
    hsr("convert", "in.kv", "-o", "out.kv", "--vocab", save(tmp_path / "list", "good\nthe\ngood"))
    before, after = KeyedVectors.load("in.kv"), KeyedVectors.load("out.kv")
    assert after.index_to_key == ["good", "the"] and np.array_equal(after["the"], small[1][0])
    assert after.get_vecattr("good", "count") == before.get_vecattr("good", "count")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("zzz\n", "none of the words of --vocab, such as 'zzz'"),
        ("\n", "no words"),
        ('{"the": 1, "good": 1}', "same number"),
        ('{"the": -1}', "row number"),
        ('{"the": 99999999999}', "row number"),
        ('{"model": {"the": 1}}', "row number"),
    ],
)
def test_bad_vocabs_leave_nothing(small_file, tmp_path, saved, cause):
    assert cause in refusal(
        "convert", small_file, "-o", "out.npy", "--vocab", save(tmp_path / "list", saved)
    )
    assert sorted(os.listdir()) == ["list", small_file.name]


def test_a_long_keep_list_points_to_vocab(sample, tmp_path):
    keep = save(tmp_path / "keep", b"\n".join(sample[0][:1001]))
    assert "--vocab" in hsr("denoise", SAMPLE, "-o", "out", "--keep", keep).stderr


def test_vocab_reads_a_pipe_once_and_keeps_no_copy(tmp_path, monkeypatch):
    lines = SAMPLE.read_bytes().splitlines(keepends=True)
    data = b"".join(b"x" * n + line for n in (0, 1, 2, 2) for line in lines)
    options = "-o", "-", "--vocab", save(tmp_path / "list", "xxgood\nThe\nthe"), "--keep", "list"
    expected = hsr("denoise", save(tmp_path / "in", data), *options)
    monkeypatch.setattr("hsr_cli.io.recording._IN_MEMORY", 8 << 20)
    monkeypatch.setattr("tempfile.TemporaryFile", partial(open, "missing/folder", "wb"))
    assert "TMPDIR" in refusal("denoise", "-", "-o", "-", input=data)
    found = hsr("denoise", "-", *options, input=data)
    assert found.stdout == expected.stdout and f"{len(lines)} duplicate keys" in found.stderr


@pytest.mark.parametrize("mark", "▁Ġ")
def test_a_tokenizers_marked_words_find_their_rows(small, small_file, tmp_path, mark):
    tokens = [mark + "good", ";\r", mark, mark + "the"]
    saved = json.dumps({"model": {"vocab": {token: n for n, token in enumerate(tokens)}}})
    hsr("convert", small_file, "-o", "out.npy", "--vocab", save(tmp_path / "list", saved))
    found, rows = np.load("out.npy"), [small[0].index(key) for key in (b"good", b"the")]
    assert np.array_equal(found[[0, 3]], small[1][rows]) and not found[[1, 2]].any()
    assert Path("out.keys.txt").read_text("utf-8").split() == ["good", r";\x0d", mark, "the"]
