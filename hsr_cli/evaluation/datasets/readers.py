"""Read the published tasks, each in its own layout."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hsr_cli.evaluation.tasks.analogies import Analogies
from hsr_cli.evaluation.tasks.classification import Classification
from hsr_cli.evaluation.tasks.pairs import Pairs
from hsr_cli.evaluation.tasks.search import Search
from hsr_cli.texts.texts import PROSE, WORDS, Texts, paper_style

_LONGEST_REVIEW = 1 << 20
_EXAMPLES_OF_INTENT = 10


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


def _lines(path: Path) -> list[str]:
    return [line for line in _text(path).split("\n") if line.strip()]


def _csv(path: Path) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_REVIEW))
    return [row for row in csv.reader(io.StringIO(_text(path))) if row]


def sentence_pairs(rows: Iterable[tuple[str, str, float]], cased: bool) -> Pairs:
    return Pairs.of(list(rows), paper_style(cased), "pearson")


def word_pairs(paths: Sequence[Path], cased: bool) -> Pairs:
    rows = (line.split() for line in _lines(paths[0]) if not line.startswith("#"))
    return Pairs.of([(one, other, float(gold)) for one, other, gold in rows], WORDS, "spearman")


def sts(year: str, name: str, paths: Sequence[Path], cased: bool) -> Pairs:
    """The benchmark's files start with a column for the genre; its companions' do not."""
    rows = (line.split("\t") for path in paths for line in _lines(path) if name in line)
    aligned = (row[1:] if row[0].startswith("main-") else row for row in rows)
    wanted = (row for row in aligned if row[0] == name and row[1].startswith(year))
    return sentence_pairs(((row[4], row[5], float(row[3])) for row in wanted), cased)


def students(paths: Sequence[Path], cased: bool) -> Pairs:
    rows = (line.split("\t") for line in _lines(paths[0]))
    return sentence_pairs(((row[1], row[2], float(row[0])) for row in rows if row[0]), cased)


def sick(paths: Sequence[Path], cased: bool) -> Pairs:
    rows = (line.split("\t") for line in _lines(paths[0])[1:])
    return sentence_pairs(((row[1], row[2], float(row[3])) for row in rows), cased)


def analogies(section: str, paths: Sequence[Path], cased: bool) -> Analogies:
    questions = _text(paths[0]).split(f": {section}\n")[1].partition(":")[0]
    return Analogies([line.split() for line in questions.splitlines()])


def reviews_by_file(paths: Sequence[Path], cased: bool) -> Classification:
    """One review a line, in one file for each label."""
    return _sentiment([(path.suffix, line) for path in paths for line in _lines(path)], cased)


def labelled_reviews(header_rows: int, paths: Sequence[Path], cased: bool) -> Classification:
    return _sentiment([(row[0], row[1]) for row in _csv(paths[0])[header_rows:]], cased)


def _sentiment(rows: list[tuple[str, str]], cased: bool) -> Classification:
    return Classification.as_in_the_paper(
        [(text, label) for label, text in rows], paper_style(cased)
    )


def sts_benchmark(paths: Sequence[Path], cased: bool) -> Pairs:
    rows = [(one, other, float(gold)) for one, other, gold in _csv(paths[0])]
    return Pairs.of(rows, PROSE, "spearman")


def xquad(paths: Sequence[Path], cased: bool) -> Search:
    passages = [
        each for article in json.loads(_text(paths[0]))["data"] for each in article["paragraphs"]
    ]
    queries = [
        (asked["question"], {each["context"]: 1.0}) for each in passages for asked in each["qas"]
    ]
    return Search.of(queries, (each["context"] for each in passages))


def banking(paths: Sequence[Path], cased: bool) -> Classification:
    train, test = ([(text, label) for text, label in _csv(path)[1:]] for path in paths)
    seen: Counter[str] = Counter()
    examples = []
    for text, label in train:
        seen[label] += 1
        if seen[label] <= _EXAMPLES_OF_INTENT:
            examples.append((text, label))
    return Classification.of_split(examples, test)


def lee(paths: Sequence[Path], cased: bool) -> Pairs:
    """Fifty documents, and a matrix whose upper half scores each pair."""
    documents = paths[0].read_text("latin1").splitlines()
    gold = np.array([line.split() for line in _lines(paths[1])], np.float64)
    first, second = np.triu_indices(len(documents), 1)
    return Pairs(
        Texts(documents, PROSE), first, second, gold[first, second], "pearson", are_all_pairs=True
    )


def halves(paths: Sequence[Path], cased: bool) -> Search:
    if (search := Search.of_halves(_lines(paths[0]))) is None:
        raise ValueError("it is empty")
    return replace(search, has_keyword_baseline=False)
