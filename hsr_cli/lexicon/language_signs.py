"""What a vocabulary's words show of its language.

Big vocabularies hold the stop words of many languages, so it is the first rows that tell.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from numpy import mean

from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.first_words import COMMONEST

# A related language that has no list, as Ukrainian is to Russian, should stay below this.
_ENOUGH_HITS = 60
# Related languages share stop words. Of the others, the right one must have this many times more.
_LEAD = 3
# Common words of the languages that have tasks but no list: enough to name them, not to denoise.
_MARKERS = {
    "chinese": "的 是 在 了 和 不 有 我 也 就 都 而",
    "hindi": "के है में की और से का को पर हैं नहीं लिए",
    "japanese": "の に は を が と で も から こと ない です",
    "polish": "się nie jest że oraz dla przez tym są już może które",
    "thai": "ที่ และ ของ ใน การ เป็น ได้ มี จะ ไม่ ให้ กับ",
    "vietnamese": "và của là có các được trong không những một cho với",
}
_ENOUGH_MARKERS = 10  # of twelve: nearly all, since another language may have a few
# Of an English table's first words, nine in ten are in the bundled list, with or without its stop
# words. Of a German, Spanish or Polish table's, 11% to 42% are.
_SHARE_OF_ENGLISH = 2 / 3
_COMMON_ENGLISH = 300  # several times `_ENOUGH_HITS`, so that a table may lack most of them
_STRAY_WORDS = 10  # in another script, as names and symbols are in a table of one language
# The first 100 words' length as a share of later words': 0.51 to 0.55 in German, Spanish and Polish
# tables, and 0.79 to 0.89 in the same tables without their stop words.
_LONGEST_STOP_WORDS = 0.75
_SHORTEST_IN_LETTERS = 5  # Chinese, Korean and Vietnamese keys are all shorter on average.
# Each is a half or less of its share in English tables, and no other language has all three.
_ENGLISH_ENDINGS = {"ed": 0.012, "ing": 0.02, "ly": 0.003}


def _plain(words: Iterable[str]) -> set[str]:
    return {
        word.lower() if word.isascii() else unicodedata.normalize("NFC", word.lower())
        for word in words
        if word[:1].isalpha() and not any(map(str.isdigit, word))
    }


def language_of_first_words(first_words: Sequence[str]) -> str | None:
    words = _plain(first_words)
    if (language := _leader(words)) is not None:
        listed = bundled.stop_words(language)
        # A short list or a small table cannot give as many hits, so a share of either will do.
        enough = max(2, min(_ENOUGH_HITS, len(listed) / 2, len(words) / 5))
        if len(words.intersection(listed)) >= enough:
            return language
    for language, markers in _MARKERS.items():
        has_markers = len(words.intersection(markers.split())) >= _ENOUGH_MARKERS
        if has_markers and not is_multilingual(first_words):
            return language
    english = words.intersection(bundled.ranked_english())
    if len(english) >= max(_ENOUGH_HITS, _SHARE_OF_ENGLISH * len(words)):
        return "english"
    return None


def common_english() -> list[str]:
    """With content words, since many tables are trained without their stop words."""
    return [*bundled.stop_words("english"), *bundled.ranked_english()[:_COMMON_ENGLISH]]


def is_multilingual(first_words: Sequence[str]) -> bool:
    """Three scripts among the first words, where Japanese's own count as one."""
    letters = [word[0] for word in first_words if word[:1].isalpha()]
    names = (unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    scripts = Counter("CJK" if name.endswith(("GANA", "KANA")) else name for name in names)
    return sum(count > _STRAY_WORDS for count in scripts.values()) > 2


def starts_with_content_words(first_words: Sequence[str]) -> bool:
    """In any language that is written in letters, stop words are far shorter than later words."""
    lengths = [len(word) for word in first_words if word.isalpha()]
    first = lengths[:COMMONEST]
    later = lengths[max(COMMONEST, len(lengths) // 2) :]
    if not later or mean(later) < _SHORTEST_IN_LETTERS or is_multilingual(first_words):
        return False
    return bool(mean(first) > _LONGEST_STOP_WORDS * mean(later))


def stop_words_among(language: str, words: Iterable[str]) -> int:
    return len(_plain(words).intersection(bundled.stop_words(language)))


def fewest_stop_words(language: str, words: int) -> float:
    """With fewer than this among so many words, the list is not the vocabulary's."""
    # Each bar is a half to a quarter of that for naming a language, so a doubtful table passes.
    return min(_ENOUGH_HITS / 2, len(bundled.stop_words(language)) / 6, words / 20)


class WordCensus:
    """For rows in any order: the common words that they have, and how their words end."""

    def __init__(self) -> None:
        self._endings: Counter[str] = Counter()
        self._words = 0
        self.listed: set[str] = set()

    def count(self, words: Iterable[str], weight: int) -> None:
        """Each word stands for `weight` of the vocabulary's."""
        words = [word.lower() for word in words if word.isalpha()]
        self._words += weight * len(words)
        for ending in _ENGLISH_ENDINGS:
            self._endings[ending] += weight * sum(word.endswith(ending) for word in words)

    def rival_of(self, named: str) -> str | None:
        """A language whose stop words it has far more of."""
        hits = {name: stop_words_among(name, self.listed) for name in bundled.listed_languages()}
        shares = {name: hits[name] / len(bundled.stop_words(name)) for name in hits}
        best = max(hits, key=lambda name: hits[name] * shares[name])
        # It must be far ahead in both, since a long list wins hits and a short one wins shares.
        has_more_hits = hits[best] > max(_ENOUGH_HITS, 2 * hits[named])
        return best if has_more_hits and shares[best] > 1.5 * shares[named] else None

    def is_english(self) -> bool:
        common = _plain(self.listed).intersection(common_english())
        has_endings = all(
            self._endings[ending] > share * self._words
            for ending, share in _ENGLISH_ENDINGS.items()
        )
        return len(common) >= _ENOUGH_HITS and has_endings


def _leader(words: set[str]) -> str | None:
    """The language with most stop words among these, if it leads clearly where lists differ."""
    # Single Latin letters are in every vocabulary, and all of them are in some lists.
    words = {word for word in words if len(word) > 1 or not word.isascii()}
    hits = {
        name: words.intersection(bundled.stop_words(name)) for name in bundled.listed_languages()
    }
    best = max(hits, key=lambda name: len(hits[name]))
    for name, rival in hits.items():
        if name != best and len(hits[best] - rival) <= _LEAD * len(rival - hits[best]):
            return None
    return best
