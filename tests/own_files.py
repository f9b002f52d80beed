"""Small tasks of a user's own, and ways to save and score them."""

import csv
import io
import json
from pathlib import Path

import numpy as np
from gensim.test.utils import datapath
from helpers import hsr_json
from sklearn.metrics import ndcg_score

WORD_PAIRS = [
    ("good", "bad", 2.5), ("man", "woman", 7.25), ("car", "money", 1.0), ("big", "small", 4.5),
    ("day", "night", 6.0), ("love", "water", 1.0), ("good", "zzz", 3.0),
]  # fmt: skip
ROWS = "".join(f"{a}\t{b}\t{gold}\n" for a, b, gold in WORD_PAIRS)
NEWS = list(
    dict.fromkeys(map(str.strip, Path(datapath("lee_background.cor")).read_text().splitlines()))
)
DISTINCT = list({text[:60]: text for text in NEWS}.values())  # Some stories come in two versions.
PAIRS = [(" ".join(text.split()[:15]), " ".join(text.split()[15:80])) for text in DISTINCT[:80]]


def table(rows, **style):
    csv.writer(text := io.StringIO(), **style).writerows(rows)
    return text.getvalue()


def json_lines(names, rows):
    return "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)


def scores(*arguments):
    return {score["task"]: score for score in hsr_json("eval", *arguments)["scores"]}


def ndcg(encode, pairs):
    queries, documents = zip(*pairs, strict=True)
    return ndcg_score(np.eye(len(pairs)), encode(queries) @ encode(documents).T, k=10)
