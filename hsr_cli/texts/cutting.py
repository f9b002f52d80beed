"""Ways to cut text into tokens, for embeddings that have no tokenizer of their own."""

import re
from collections.abc import Container
from functools import cache
from typing import Any

from hsr_cli.lexicon.scripts import TOKEN

_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+|\S")
_LATIN_TOKEN = re.compile(r"[^\W_]+|\S")
_PAST_LATIN = re.compile("[^\t-\r -\u02ff]")  # where marks begin, or `re` has other spaces
_LONGEST_KEY = 24


@cache
def _token() -> Any:
    import regex  # `re` knows no marks, and would cut Hindi and Thai inside their words.

    return regex.compile(TOKEN)


def words_and_signs(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    return (_token() if _PAST_LATIN.search(text) else _LATIN_TOKEN).findall(text)


def longest_keys(run: str, keys: Container[str]) -> list[str]:
    """Cut a run of an unspaced script from the left. A letter that starts no key stands alone."""
    found: list[str] = []
    start = 0
    while start < len(run):
        ends = range(min(len(run), start + _LONGEST_KEY), start + 1, -1)
        found.append(next((run[start:end] for end in ends if run[start:end] in keys), run[start]))
        start += len(found[-1])
    return found


@cache
def _tokenizers() -> tuple[Any, Any]:
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    return PunktSentenceTokenizer(), NLTKWordTokenizer()


def treebank(text: str) -> list[str]:
    """As the paper cut sentences. Neither tokenizer needs a download."""
    sentences, words = _tokenizers()
    parts = sentences.tokenize(text.replace("’", "'").replace("‘", "'"))
    return [token for part in parts for token in words.tokenize(part)]
