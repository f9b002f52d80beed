"""The user's own lists of words, as people type them."""

import os
import re

from hsr_cli.lexicon.key_lists import json_list, texts
from hsr_cli.options import Words
from hsr_cli.sheets.lines import read_lines
from hsr_cli.sheets.numbers import number
from hsr_cli.sheets.table import Row, find_header, has_several, read_rows

_COLUMN_NAME = re.compile(r"(?i)stop[ _-]?words?|words?|tokens|terms|keys")
_COMMENT = re.compile(r"^\s*(#+\s+\S|\|\s*\S).*|\s+(\||#\s).*")


def read_words(source: Words) -> list[str]:
    if not isinstance(source, str | os.PathLike):
        return texts("stopwords", source)
    name, lines = os.fspath(source), read_lines(source)
    return json_list(name, lines) or words_of(name, lines)


def words_of(name: str, lines: list[str]) -> list[str]:
    """One a line, or between commas, semicolons, tabs or spaces, below any title and name."""
    lines = [line for line in (_COMMENT.sub("", line).strip() for line in lines) if line]
    rows = read_rows(name, lines, 2, "\t;,| ")
    if 2 * sum(has_several(row.cells) for row in rows) <= len(lines):  # Then , and ; are words.
        rows = read_rows(name, lines, 1, "\t")
    rows = [Row(row.line, [*filter(None, row.cells)]) for row in rows]
    names, below = find_header(rows, _is_word, _is_name)
    if names and below:  # With no name below it, a title cannot be told from a phrase.
        rows = below
    # A number beside a word is its count or rank.
    words = (c for _, cells in rows for c in cells if len(cells) == 1 or number(c) is None)
    return texts(name, words)


def _is_name(cells: list[str]) -> bool:
    return bool(_COLUMN_NAME.fullmatch(cells[0]))


def _is_word(cells: list[str]) -> bool:
    return " " not in cells[0] and not _is_name(cells)
