"""A table's stop words: the user's, its language's, or its most frequent keys in their place."""

import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from hsr_cli.errors import FitError
from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.first_words import FirstWords
from hsr_cli.lexicon.frequencies import Frequencies
from hsr_cli.lexicon.language import Language, wrong_language
from hsr_cli.lexicon.language_signs import fewest_stop_words, starts_with_content_words
from hsr_cli.lexicon.scripts import is_punctuation
from hsr_cli.lexicon.spelling import advice_on_keys
from hsr_cli.rows.keys import key_text

_STAND_INS = 100  # More would take in content words, and word similarity suffers.
_COMMON_MARKS = string.punctuation + "‘’“”„«»–—…¿¡、。，"

Origin = Literal["own list", "bundled list", "frequency list", "first rows"]


@dataclass(frozen=True)
class StopWords:
    words: list[str]
    origin: Origin
    first: FirstWords
    language: Language

    @property
    def are_stand_ins(self) -> bool:
        return self.origin in ("frequency list", "first rows")

    def predictor_keys(self) -> list[bytes]:
        """The keys whose vectors predict the others."""
        spelling = self.first.spelling
        return spelling.keys(self.words) if self.are_stand_ins else spelling.exact_keys(self.words)

    def any_case_keys(self) -> list[bytes]:
        return self.first.spelling.any_case_keys(self.words)

    def punctuation_keys(self) -> list[bytes]:
        """The common marks as this table would spell them, such as ▁, or ,_PUNCT."""
        marks = list(filter(is_punctuation, dict.fromkeys([*_COMMON_MARKS, *self.first.words])))
        spelling = self.first.spelling
        return [*spelling.dressed(marks), *replace(spelling, prefix="").dressed(marks)]

    def opening_keys(self) -> list[bytes]:
        """A byte-level tokenizer puts no mark before a text's first word, as in "The"."""
        if not self.first.spelling.is_byte_level:
            return []
        return replace(self.first.spelling, prefix="").dressed(map(str.capitalize, self.words))

    def were_left_out(self, found: list[bytes], rows: int) -> bool:
        """Whether the table was trained without them. Any other reason for too few is an error.

        `found` are those of the `predictor_keys` that its `rows` have.
        """
        if self.origin == "first rows":
            return starts_with_content_words(self.first.words)
        name, count = self.language.name, len(self.first.spelling.words(map(key_text, found)))
        if name and self.origin == "bundled list" and count < fewest_stop_words(name, rows):
            if self.language.is_found:
                return True
            if found:
                raise wrong_language(name, count, "it")
        if found:
            return False
        if self.first.advice:
            raise _dressed_keys(self.first.advice)
        if self.origin == "frequency list":
            raise FitError("it has none of the first words of the --frequencies list.")
        raise FitError("no stop words found. Check --language, or list some with --stopwords.")


def choose_stop_words(
    first: FirstWords,
    language: Language,
    own: list[str] | None,
    frequencies: Frequencies | None,
    sample_keys: Callable[[], list[str]],
) -> StopWords:
    """`sample_keys` gives some from all over the table, and is called only for a refusal."""
    if own is not None:
        return StopWords(own, "own list", first, language)
    if language.name and language.has_list:
        return StopWords(bundled.stop_words(language.name), "bundled list", first, language)
    if first.advice:
        # A sorted file of many languages starts with a prefix that few of its keys have.
        raise _dressed_keys(advice_on_keys(sample_keys()) or first.advice)
    count = min(_STAND_INS, max(1, len(first.keys) // 5))
    if frequencies:
        return StopWords(frequencies.words[:count], "frequency list", first, language)
    if first.are_most_frequent:
        return StopWords(first.words[:count], "first rows", first, language)
    raise FitError(
        "no list of stop words fits its keys, and its rows are not in order of frequency. "
        "Give --language, --stopwords or --frequencies."
    )


def _dressed_keys(advice: str) -> FitError:
    return FitError(f"no stop words found; {advice} (or list such keys in --stopwords).")
