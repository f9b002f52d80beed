"""The user's own lists of words: stop words, and keys to keep."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from hsr_cli.block import key_bytes, key_text
from hsr_cli.errors import InputError
from hsr_cli.lexicon import sheets
from hsr_cli.options import Words

_COLUMN_NAME = re.compile(r"(?i)stop[ _-]?words?|words?|tokens|terms|keys")
_COMMENT = re.compile(r"^\s*(#+\s+\S|\|\s*\S).*|\s+(\||#\s).*")
_SEPARATOR = re.compile(r"\s*[,;\t]\s*")
_LISTED = re.compile(r"""\t|([^\W\d]|["'>\]])\s*[,;]|[,;]\s*[^\W\d]{2}""")
_ROWS_ABOVE_LIST = 5
_MOST_UNUSED_ROWS = 1_000_000
# A quoted word and then more, since [ and " are keys in many vocabularies.
_JSON_START = re.compile(r"""\s*[\[{]\s*(["'])(\\.|(?!\1).)*\1\s*[,:\]]""")


def read_words(source: Words) -> list[str]:
    if not isinstance(source, str | os.PathLike):
        return list(map(_as_text, source))
    name, lines = os.fspath(source), sheets.read_lines(source)
    found = _json_list(name, lines)
    return words_of(name, lines) if found is None else found


def read_keys(source: Words) -> list[bytes]:
    """One a line, exactly as written, or a JSON list."""
    if isinstance(source, str | os.PathLike):
        name, lines = os.fspath(source), sheets.read_lines(source)
        source = _json_list(name, lines) or texts(name, filter(None, lines))
    return list(map(key_bytes, source))


def read_vocab(source: Words | Mapping[str, int]) -> dict[int, bytes]:
    """The word of each row number. Blank lines and unused indices leave numbers out."""
    name, found = "vocab", source
    if isinstance(source, str | os.PathLike):
        name, lines = os.fspath(source), sheets.read_lines(source)
        if (found := parse_json(name, lines)) is None:
            texts(name, filter(None, lines))
            return {row: key_bytes(line) for row, line in enumerate(lines) if line}
    if isinstance(found, set | frozenset):
        raise InputError(f"{name}: a set has no order. Pass a list.")
    keys = list(map(key_bytes, texts(name, found)))
    if not isinstance(found, Mapping):
        return dict(enumerate(keys))
    highest = _MOST_UNUSED_ROWS + len(keys)
    for word, row in found.items():
        if isinstance(row, bool) or not hasattr(row, "__index__") or not 0 <= row <= highest:
            raise InputError(
                f"{name}: {word!r} has {row!r:.40} where a row number up to {highest} should be."
            )
    if len(set(found.values())) < len(keys):
        raise InputError(f"{name}: two words have the same number. It must give each word's row.")
    return dict(sorted(zip(map(int, found.values()), keys, strict=True)))


def parse_json(name: str, lines: list[str]) -> Any:
    """The list or object that the file holds, or None if it does not start like one."""
    if not _JSON_START.match(text := "\n".join(lines)):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: it starts like JSON, but is not ({error}).") from error


def _json_list(name: str, lines: list[str]) -> list[str] | None:
    found = parse_json(name, lines)
    if isinstance(found, Mapping):
        raise InputError(f"{name}: this is a JSON object. Save only the list of words.")
    return None if found is None else texts(name, found)


def texts(name: str, words: Iterable[object] | Words) -> list[str]:
    try:
        found = list(map(_as_text, words))  # type: ignore[arg-type]
    except UnicodeEncodeError as error:
        raise InputError(f"{name}: the word {error.object!r} is not Unicode.") from error
    if not found:
        raise InputError(f"{name}: no words in it.")
    return found


def _as_text(word: object) -> str:
    return key_text(key_bytes(word))


def words_of(name: str, lines: list[str]) -> list[str]:
    """One a line, or between commas, semicolons, tabs or spaces."""
    lines = [line for line in (_COMMENT.sub("", line).strip() for line in lines) if line]
    # Where words stand one to a line, spaces make a title or a phrase, and ;) is a word.
    spaced = 2 * sum(" " in line and not _SEPARATOR.search(line) for line in lines) > len(lines)
    rows = [line.split() if spaced else _entries(line) for line in lines]
    rows = [cells for row in rows if (cells := [_unquoted(cell) for cell in row if cell])]
    if len(rows) > 1:
        for place, row in enumerate(rows[:_ROWS_ABOVE_LIST]):
            if all(" " in above[0] for above in rows[:place]) and _COLUMN_NAME.fullmatch(row[0]):
                rows = rows[place + 1 :]
                break
    # A number beside a word is its count or rank.
    return texts(name, (c for row in rows for c in row if len(row) == 1 or not sheets.is_number(c)))


def _entries(line: str) -> list[str]:
    return _SEPARATOR.split(line) if _LISTED.search(line) else [line]


def _unquoted(cell: str) -> str:
    if len(cell) > 2 and cell[0] == cell[-1] and cell[0] in "'\"":
        cell = cell[1:-1].replace('""', '"')
    return cell
