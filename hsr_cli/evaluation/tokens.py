"""Sentences to tokens, as the paper cut them. Neither tokenizer needs a download."""

from functools import cache
from typing import Any


@cache
def _tokenizers() -> tuple[Any, Any]:
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    return PunktSentenceTokenizer(), NLTKWordTokenizer()


def tokenize(texts: list[str], *, cased: bool) -> list[tuple[str, ...]]:
    distinct = {text: _tokens(text, cased) for text in set(texts)}
    return [distinct[text] for text in texts]


def _tokens(text: str, cased: bool) -> tuple[str, ...]:
    sentences, words = _tokenizers()
    text = text.replace("’", "'").replace("‘", "'")
    parts = sentences.tokenize(text if cased else text.lower())
    tokens = (token for part in parts for token in words.tokenize(part))
    return tuple(tokens if cased else filter(str.islower, tokens))
