"""Find a vocabulary's language. No answer is better than a wrong one.

Big vocabularies hold the stop words of many languages, so it is the first rows that tell.
"""

from collections.abc import Iterable, Sequence

from hsr_cli.lexicon import bundled

# A related language that has no list, as Ukrainian is to Russian, should stay below this.
_ENOUGH_HITS = 60
_LEAD = 3


def language_of_first_words(first_words: Sequence[str]) -> str | None:
    words = {word.lower() for word in first_words if _is_word(word)}
    language = _leader(words)
    if language is None:
        return None
    listed = bundled.stop_words(language)
    enough = max(2, min(_ENOUGH_HITS, len(listed) / 2, len(words) / 5))
    return language if len(words.intersection(listed)) >= enough else None


def is_english(parts_of_vocabulary: Iterable[list[str]]) -> bool:
    """For rows in any order: nearly all common English words, and no other language's."""
    common = set(filter(_is_word, bundled.ranked_english()))
    known = common.union(*map(bundled.stop_words, bundled.languages()))
    found: set[str] = set()
    size = in_ascii = 0
    for words in parts_of_vocabulary:
        found.update(known.intersection(map(str.lower, words)))
        size += len(words)
        in_ascii += sum(map(str.isascii, words))
    is_covered = len(found & common) >= 0.75 * len(common) and in_ascii >= 0.97 * size
    return is_covered and _leader(found, ignoring=common) == "english"


def _is_word(word: str) -> bool:
    return word[:1].isalpha() and not any(map(str.isdigit, word))


def _leader(words: set[str], ignoring: Iterable[str] = ()) -> str | None:
    """The language with most stop words among these, if it leads clearly where lists differ."""
    # Single Latin letters are in every vocabulary, and all of them are in some lists.
    words = {word for word in words if len(word) > 1 or not word.isascii()}
    hits = {name: words.intersection(bundled.stop_words(name)) for name in bundled.languages()}
    best = max(hits, key=lambda name: len(hits[name]))
    for name, rival in hits.items():
        only_rival = rival.difference(hits[best], ignoring)
        if name != best and len(hits[best] - rival) <= _LEAD * len(only_rival):
            return None
    return best
