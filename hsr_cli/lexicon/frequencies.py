"""The user's word frequencies: counts, ranks, or words alone with the most frequent first."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from hsr_cli import tables
from hsr_cli.errors import InputError
from hsr_cli.lexicon import word_lists
from hsr_cli.lexicon.order import is_alphabetical
from hsr_cli.options import Words

_WORD_NAME = re.compile(r"(?i)^(word|token|term|key|lemma)s?$")
_COUNT_NAME = re.compile(r"(?i)^(?!.*rank).*(count|freq|occurrence)")
_RANK_NAME = re.compile(r"(?i)rank")
_FEWEST_TO_JUDGE_ORDER = 20


@dataclass(frozen=True)
class Frequencies:
    words: list[str]  # most frequent first
    counts: list[float] | None


def read_frequencies(source: Words | Mapping[str, float]) -> Frequencies:
    if not isinstance(source, str | os.PathLike):
        return _of_collection("frequencies", source)
    name, lines = os.fspath(source), tables.read_lines(source)
    if (literal := word_lists.literal(lines)) is not None:
        return _of_collection(name, literal)
    rows, layout = tables.read_table(lines, _is_word_and_count)
    if layout is None or 4 * sum(len(row.cells) > 1 for row in rows) < len(rows):
        return _of_collection(name, word_lists.words_of(name, lines))
    header, rows = tables.split_header(rows, layout)
    word = (tables.named(layout.texts, header, _WORD_NAME) or layout.texts)[0]
    for row in rows:
        if len(row.cells) <= max(word, *layout.numbers):
            raise InputError(f"{name}: line {row.line} should have a word and its count.")
    words = [row.cells[word] for row in rows]

    def column(place: int) -> list[float]:
        return tables.read_numbers(name, rows, place, counts=True)

    if named := tables.named(layout.numbers, header, _COUNT_NAME):
        return _by_count(name, words, column(named[0]))
    if named := tables.named(layout.numbers, header, _RANK_NAME):
        return _by_rank(words, column(named[0]))
    return _by_unnamed(name, words, list(map(column, layout.numbers)))


def _is_word_and_count(layout: tables.Layout) -> bool:
    return bool(layout.numbers) and 0 < len(layout.texts) < 5 and not layout.spaced


def _of_collection(name: str, source: Words | Mapping[str, float]) -> Frequencies:
    words = word_lists.texts(name, source)
    if isinstance(source, Mapping):
        return _by_count(name, words, list(source.values()))
    is_sorted = len(words) >= _FEWEST_TO_JUDGE_ORDER and is_alphabetical(words[:100])
    if is_sorted or isinstance(source, set | frozenset):
        raise InputError(f"{name}: it has no counts, and is not in order of frequency.")
    return Frequencies(words, None)


def _by_unnamed(name: str, words: list[str], columns: list[list[float]]) -> Frequencies:
    """Ranks read as counts would reverse the order, so a doubt is refused."""
    counts = [column for column in columns if not tables.looks_like_ranks(column)]
    if len(counts) == 1:
        return _by_count(name, words, counts[0])
    if not counts and columns[0] == sorted(columns[0]):
        return _by_rank(words, columns[0])
    if not counts and columns[0] == sorted(columns[0], reverse=True):
        return _by_count(name, words, columns[0])
    raise InputError(
        f"{name}: it is unclear which numbers are counts. Head their column 'count', or 'rank'."
    )


def _by_rank(words: list[str], ranks: list[float]) -> Frequencies:
    return Frequencies([words[n] for n in sorted(range(len(words)), key=ranks.__getitem__)], None)


def _by_count(name: str, words: list[str], counts: list[float]) -> Frequencies:
    total: dict[str, float] = {}
    for word, count in zip(words, counts, strict=True):
        if not (hasattr(count, "__float__") and 0 <= count < math.inf):
            raise InputError(f"{name}: {word!r} has the count {count!s:.40}. Counts start at 0.")
        total[word] = total.get(word, 0) + count
    ranked = sorted(total, key=total.__getitem__, reverse=True)
    return Frequencies(ranked, [total[word] for word in ranked])
