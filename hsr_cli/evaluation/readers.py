"""Read the published tasks, each in its own layout."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from hsr_cli.evaluation.tasks import Analogies, SentencePairs, Sentiment, WordPairs
from hsr_cli.evaluation.tokens import tokenize

_LONGEST_REVIEW = 1 << 20


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


def _lines(path: Path) -> list[str]:
    return [line for line in _text(path).split("\n") if line.strip()]


def sentence_pairs(rows: Iterable[tuple[str, str, float]], cased: bool) -> SentencePairs:
    first, second, gold = map(list, zip(*rows, strict=True))
    tokens = tokenize(first + second, cased=cased)
    return SentencePairs([*tokens[: len(gold)]], [*tokens[len(gold) :]], gold)


def word_pairs(paths: Sequence[Path], cased: bool) -> WordPairs:
    rows = (line.split() for line in _lines(paths[0]) if not line.startswith("#"))
    return WordPairs([(first, second, float(gold)) for first, second, gold in rows])


def sts(year: str, name: str, paths: Sequence[Path], cased: bool) -> SentencePairs:
    """The benchmark's files start with a column for the genre; its companions' do not."""
    rows = (line.split("\t") for path in paths for line in _lines(path) if name in line)
    aligned = (row[1:] if row[0].startswith("main-") else row for row in rows)
    wanted = (row for row in aligned if row[0] == name and row[1].startswith(year))
    return sentence_pairs(((row[4], row[5], float(row[3])) for row in wanted), cased)


def students(paths: Sequence[Path], cased: bool) -> SentencePairs:
    rows = (line.split("\t") for line in _lines(paths[0]))
    return sentence_pairs(((row[1], row[2], float(row[0])) for row in rows if row[0]), cased)


def sick(paths: Sequence[Path], cased: bool) -> SentencePairs:
    rows = (line.split("\t") for line in _lines(paths[0])[1:])
    return sentence_pairs(((row[1], row[2], float(row[3])) for row in rows), cased)


def analogies(section: str, paths: Sequence[Path], cased: bool) -> Analogies:
    questions = _text(paths[0]).split(f": {section}\n")[1].partition(":")[0]
    return Analogies([line.split() for line in questions.splitlines()])


def reviews_by_file(paths: Sequence[Path], cased: bool) -> Sentiment:
    """One review a line, in one file for each label."""
    return _sentiment([(path.suffix, line) for path in paths for line in _lines(path)], cased)


def labelled_reviews(header_rows: int, paths: Sequence[Path], cased: bool) -> Sentiment:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_REVIEW))
    rows = [row for row in csv.reader(io.StringIO(_text(paths[0]))) if row][header_rows:]
    return _sentiment([(row[0], row[1]) for row in rows], cased)


def _sentiment(rows: list[tuple[str, str]], cased: bool) -> Sentiment:
    labels, texts = map(list, zip(*rows, strict=True))
    return Sentiment([*tokenize(texts, cased=cased)], labels)
