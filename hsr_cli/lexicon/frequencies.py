"""The user's word frequencies: counts, ranks, or words alone with the most frequent first."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass

from hsr_cli.errors import InputError
from hsr_cli.lexicon.first_words import in_frequency_order, is_alphabetical
from hsr_cli.lexicon.key_lists import as_mapping, parse_json, texts
from hsr_cli.lexicon.word_lists import words_of
from hsr_cli.options import Words
from hsr_cli.sheets.columns import column_named
from hsr_cli.sheets.lines import read_lines
from hsr_cli.sheets.numbers import (
    header_above_numbers,
    kinds_of_columns,
    looks_like_ranks,
    numbers_of,
)
from hsr_cli.sheets.table import read_rows

_FEWEST_TO_JUDGE_ORDER = 20


@dataclass(frozen=True)
class Frequencies:
    words: list[str]  # most frequent first
    counts: list[float] | None


def read_frequencies(source: Words | Mapping[str, float]) -> Frequencies:
    if isinstance(source, str | os.PathLike):
        found = _of_file(name := os.fspath(source), read_lines(source))
    else:
        found = _of_collection(name := "frequencies", as_mapping(source))
    if not in_frequency_order(found.words[:1000]) and in_frequency_order(found.words[:-1001:-1]):
        raise InputError(
            f"{name}: it makes {found.words[-1]!r} the rarest word. List the most frequent first, "
            "and head ranks 'rank' and counts 'count'."
        )
    return found


def _of_file(name: str, lines: list[str]) -> Frequencies:
    if (parsed := parse_json(name, lines)) is not None:
        return _of_collection(name, parsed)
    rows = read_rows(name, lines, 2, "\t;,| :")
    worded, numeric = kinds_of_columns(rows)
    if not (worded and numeric) or 2 * sum(len(row.cells) > 1 for row in rows) < len(rows):
        return _of_collection(name, words_of(name, lines))
    names, rows = header_above_numbers(rows, numeric[-1])
    word = column_named(names, "word", "token", "term", "key", "lemma")
    words = texts(name, (row.cell(worded[0] if word is None else word) for row in rows))
    for headings, read in (("count", "frequency", "freq"), _by_count), (("rank",), _by_rank):
        if (column := column_named(names, *headings)) is not None:
            return read(name, words, numbers_of(name, rows, column, counts=True))
    return _by_unnamed(name, words, [numbers_of(name, rows, n, counts=True) for n in numeric])


def _of_collection(name: str, source: Words | Mapping[str, float]) -> Frequencies:
    words = texts(name, source)
    if isinstance(source, Mapping):
        for word, count in source.items():
            if not hasattr(count, "__float__"):
                raise InputError(f"{name}: {word!r} has {count!r:.40} where a count should be.")
        return _by_unnamed(name, words, [list(map(float, source.values()))])
    is_sorted = len(words) >= _FEWEST_TO_JUDGE_ORDER and is_alphabetical(words[:100])
    if is_sorted or isinstance(source, set | frozenset):
        raise InputError(f"{name}: it has no counts, and is not in order of frequency.")
    return Frequencies(words, None)


def _by_unnamed(name: str, words: list[str], columns: list[list[float]]) -> Frequencies:
    """Ranks read as counts would reverse the order, so the words decide, and a doubt is refused."""
    numbers, *others = [c for c in columns if not looks_like_ranks(c)] or columns[:1]
    as_counts, as_ranks = _by_count(name, words, numbers), _by_rank(name, words, numbers)
    likely = [found for found in (as_counts, as_ranks) if in_frequency_order(found.words[:1000])]
    rise, fall = numbers == sorted(numbers), numbers == sorted(numbers, reverse=True)
    is_dense, is_short = looks_like_ranks(numbers), len(words) < _FEWEST_TO_JUDGE_ORDER
    # Rare words tie. Among counts those are the low numbers, and among ranks the high ones.
    low, high = (len(set(sorted(numbers)[::way][: len(numbers) // 2])) for way in (1, -1))
    has_ties, has_fractions = len(set(numbers)) < 0.9 * len(numbers), any(n % 1 for n in numbers)
    is_unlike_ranks = low < 1.1 * high and (has_ties or has_fractions)
    if not others:
        if len(likely) == 1:
            return likely[0]
        if fall or (not rise and not is_dense and (is_unlike_ranks or is_short)):
            return as_counts
        if rise and is_dense:
            return as_ranks
    raise InputError(
        f"{name}: it is unclear whether its numbers are counts or ranks. Head their column "
        "'count', or 'rank', or list the words alone with the most frequent first."
    )


def _by_rank(name: str, words: list[str], ranks: list[float]) -> Frequencies:
    return Frequencies([words[n] for n in sorted(range(len(words)), key=ranks.__getitem__)], None)


def _by_count(name: str, words: list[str], counts: list[float]) -> Frequencies:
    total: dict[str, float] = {}
    for word, count in zip(words, counts, strict=True):
        if not 0 <= count < math.inf:
            raise InputError(f"{name}: {word!r} has the count {count:g}. Counts start at 0.")
        total[word] = total.get(word, 0) + count
    ranked = sorted(total, key=total.__getitem__, reverse=True)
    return Frequencies(ranked, [total[word] for word in ranked])
