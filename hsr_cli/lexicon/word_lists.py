"""The user's own lists: stop words, keys to keep, and frequencies."""

import ast
import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from hsr_cli import tables
from hsr_cli.errors import InputError
from hsr_cli.options import Words

_COLUMN_NAME = re.compile(r"(?i)stop[ _-]?words?|words?|tokens|terms|keys")
_COMMENT = re.compile(r"^\s*(#+\s+\S|\|\s*\S).*|\s+(\||#\s).*")
_SEPARATOR = re.compile(r"\s*[,;\t]\s*")
_LISTED = re.compile(r"""\t|([^\W\d]|["'>\]])\s*[,;]|[,;]\s*[^\W\d]{2}""")
_ROWS_ABOVE_LIST = 5


@dataclass(frozen=True)
class Frequencies:
    words: list[str]  # most frequent first
    counts: list[float] | None


def read_words(source: Words) -> list[str]:
    """One a line, or between commas, semicolons, tabs or spaces, or as a JSON or Python list."""
    if not isinstance(source, str | os.PathLike):
        return list(map(str, source))
    words = _words_of(tables.read_lines(source))
    if not words:
        raise InputError(f"{os.fspath(source)}: no words in it.")
    return words


def _words_of(lines: list[str]) -> list[str]:
    if re.match(r"\s*\[\s*['\"]", text := "\n".join(lines)):
        with suppress(ValueError, SyntaxError):
            return list(map(str, ast.literal_eval(text.strip())))
    lines = [line for line in (_COMMENT.sub("", line).strip() for line in lines) if line]
    # Where words stand one to a line, spaces make a title or a phrase, and ;) is a word.
    spaced = 2 * sum(" " in line and not _SEPARATOR.search(line) for line in lines) > len(lines)
    rows = [
        line.split() if spaced else _SEPARATOR.split(line) if _LISTED.search(line) else [line]
        for line in lines
    ]
    rows = [cells for row in rows if (cells := [_unquoted(cell) for cell in row if cell])]
    if len(rows) > 1:
        for place, row in enumerate(rows[:_ROWS_ABOVE_LIST]):
            if all(" " in above[0] for above in rows[:place]) and _COLUMN_NAME.fullmatch(row[0]):
                rows = rows[place + 1 :]
                break
    # A number beside a word is its count or rank.
    return [cell for row in rows for cell in row if len(row) == 1 or not tables.is_number(cell)]


def _unquoted(cell: str) -> str:
    if len(cell) > 2 and cell[0] == cell[-1] and cell[0] in "'\"":
        cell = cell[1:-1].replace('""', '"')
    return cell


def read_frequencies(source: Words | Mapping[str, float]) -> Frequencies:
    """Words with their counts in any order, or words alone with the most frequent first."""
    if isinstance(source, Mapping):
        return _by_count("frequencies", list(map(str, source)), list(source.values()))
    if not isinstance(source, str | os.PathLike):
        return Frequencies(read_words(source), None)
    name, lines = os.fspath(source), tables.read_lines(source)
    rows, layout = tables.read_table(lines, _is_word_and_count)
    if layout is None or 4 * sum(len(row.cells) > 1 for row in rows) < len(rows):
        if not (words := _words_of(lines)):
            raise InputError(f"{name}: no words in it.")
        return Frequencies(words, None)
    rows = tables.split_header(rows, layout)[1]
    for row in rows:
        if len(row.cells) <= max(layout.texts[0], *layout.numbers):
            raise InputError(f"{name}: line {row.line} should have a word and its count.")
    words = [row.cells[layout.texts[0]] for row in rows]
    for column in layout.numbers:
        counts = tables.read_numbers(name, rows, column, counts=True)
        if not tables.counts_rows(counts):
            return _by_count(name, words, counts)
    return Frequencies(words, None)


def _is_word_and_count(layout: tables.Layout) -> bool:
    return bool(layout.numbers) and 0 < len(layout.texts) < 5 and not layout.spaced


def _by_count(name: str, words: list[str], counts: list[float]) -> Frequencies:
    total: dict[str, float] = {}
    for word, count in zip(words, counts, strict=True):
        if not 0 <= count < math.inf:
            raise InputError(f"{name}: {word!r} has the count {count}. Counts start at 0.")
        total[word] = total.get(word, 0) + count
    ranked = sorted(total, key=total.__getitem__, reverse=True)
    return Frequencies(ranked, [total[word] for word in ranked])
