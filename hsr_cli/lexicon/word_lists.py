"""The user's own lists of words, as people type them."""

import os
import re

from hsr_cli.lexicon import sheets
from hsr_cli.lexicon.key_lists import json_list, texts
from hsr_cli.options import Words

_COLUMN_NAME = re.compile(r"(?i)stop[ _-]?words?|words?|tokens|terms|keys")
_COMMENT = re.compile(r"^\s*(#+\s+\S|\|\s*\S).*|\s+(\||#\s).*")


def read_words(source: Words) -> list[str]:
    if not isinstance(source, str | os.PathLike):
        return texts("stopwords", source)
    name, lines = os.fspath(source), sheets.read_lines(source)
    return json_list(name, lines) or words_of(name, lines)


def words_of(name: str, lines: list[str]) -> list[str]:
    """One a line, or between commas, semicolons, tabs or spaces, below any title and name."""
    lines = [line for line in (_COMMENT.sub("", line).strip() for line in lines) if line]
    rows = [[*filter(None, row.cells)] for row in sheets.read_rows(lines, 2)]
    if 2 * sum(len(row) > 1 for row in rows) <= len(lines):  # Then , and ;) are words.
        rows = [row.cells for row in sheets.read_rows(lines, 1, "\t")]
    for place, row in enumerate(rows[:-1][:5]):
        if all(" " in above[0] for above in rows[:place]) and _COLUMN_NAME.fullmatch(row[0]):
            rows = rows[place + 1 :]
            break
    # A number beside a word is its count or rank.
    return texts(
        name, (c for row in rows for c in row if len(row) == 1 or sheets.number(c) is None)
    )
