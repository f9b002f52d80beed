"""Snowball's stems, which make one family of a word's forms."""

from collections.abc import Sequence


def stems_of(words: Sequence[str], language: str | None) -> list[str]:
    """Of words in lower case. In a language that has no stemmer, each is its own stem."""
    import Stemmer

    if language not in Stemmer.algorithms():
        return list(words)
    return Stemmer.Stemmer(language, maxCacheSize=0).stemWords(words)
