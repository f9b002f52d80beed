"""Lists that are taken exactly: one key a line, or JSON."""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from hsr_cli.errors import InputError
from hsr_cli.options import Words
from hsr_cli.rows.keys import key_bytes, key_text
from hsr_cli.sheets.lines import read_lines

_MOST_UNUSED_ROWS = 1_000_000
# A quoted word and then more, since [ and " are keys in many vocabularies.
_JSON_START = re.compile(r"""\s*[\[{]\s*(["'])(\\.|(?!\1).)*\1\s*[,:\]]""")


def read_keys(source: Words) -> list[bytes]:
    """One a line, exactly as written, or a JSON list."""
    if isinstance(source, str | os.PathLike):
        name, lines = os.fspath(source), read_lines(source)
        source = json_list(name, lines) or texts(name, filter(None, lines))
    return list(map(key_bytes, source))


def read_vocab(source: Words | Mapping[str, int]) -> dict[int, bytes]:
    """The word of each row number. Blank lines and unused indices leave numbers out."""
    if isinstance(source, str | os.PathLike):
        return vocab_of_lines(os.fspath(source), read_lines(source))
    return _numbered("vocab", as_mapping(source))


def vocab_of_lines(name: str, lines: list[str]) -> dict[int, bytes]:
    if (found := parse_json(name, lines)) is None:
        texts(name, filter(None, lines))
        return {row: key_bytes(line) for row, line in enumerate(lines) if line}
    try:
        return _numbered(name, _words_of_tokenizer(found))
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name}: this tokenizer's words cannot be read ({error!r}).") from error


def _words_of_tokenizer(saved: Any) -> Any:
    """Of a tokenizer.json or Keras's to_json(). Other JSON is returned as it is."""
    match saved:
        case {"model": {"vocab": dict() | list() as vocab}}:
            if isinstance(vocab, list):  # Unigram's, with scores
                vocab = {token: row for row, (token, _) in enumerate(vocab)}
            added = saved.get("added_tokens") or []
            return vocab | {token["content"]: token["id"] for token in added}
        case {"config": {"word_index": str(index)} as config}:
            # Keras numbers every word, but never gives out a number of `num_words` or more.
            end = config.get("num_words") or math.inf
            return {word: row for word, row in dict(json.loads(index)).items() if row < end}
    return saved


def _numbered(name: str, found: Any) -> dict[int, bytes]:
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


def as_mapping(given: Any) -> Any:
    """A pandas Series of numbers has its words as the index, and is no Mapping."""
    is_series = hasattr(given, "items") and hasattr(given, "dtype") and given.dtype.kind in "iuf"
    return dict(given.items()) if is_series else given


def starts_like_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def parse_json(name: str, lines: list[str]) -> Any:
    """The list or object that the file holds, or None if it does not start like one."""
    if not starts_like_json(text := "\n".join(lines)):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: it starts like JSON, but is not ({error}).") from error


def json_list(name: str, lines: list[str]) -> list[str] | None:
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
