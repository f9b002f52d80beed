"""Decide a table's language from its signs, or confirm the one that the user named."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hsr_cli.errors import FitError, counted
from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.first_words import FirstWords
from hsr_cli.lexicon.language_signs import (
    WordCensus,
    fewest_stop_words,
    is_multilingual,
    language_of_first_words,
    stop_words_among,
)
from hsr_cli.lexicon.ranking import FIRST_ROWS
from hsr_cli.lexicon.spelling import DOTLESS_I_LANGUAGES, Spelling

# Takes a pass over the table, so it is called only where the first words leave a doubt.
TakeCensus = Callable[[], WordCensus]


@dataclass(frozen=True)
class Language:
    name: str | None
    is_found: bool = False  # from the keys, and not only named

    @property
    def has_list(self) -> bool:
        return self.name in bundled.listed_languages()


def find_language(first: FirstWords, take_census: TakeCensus) -> Language:
    """No answer is better than a wrong one."""
    name = language_of_first_words(first.words)
    if name == "english" and not first.are_most_frequent and len(first.keys) == FIRST_ROWS:
        name = None  # Most large tables have English words, and sorting can bring those first.
    if name is None and not first.advice:
        is_another = is_multilingual(first.words) or not _suit(first, "english")
        if not (first.are_most_frequent and is_another) and take_census().is_english():
            name = "english"
    return Language(name, is_found=name is not None)


def confirm_language(name: str, first: FirstWords, take_census: TakeCensus) -> Language:
    """A wrong --language finds a few words by chance, and would denoise with those."""
    named = Language(name)
    if first.advice or is_multilingual(first.words) or (named.has_list and _suit(first, name)):
        return named
    found = find_language(first, take_census).name
    if found is None and named.has_list:
        if first.are_most_frequent:
            raise wrong_language(name, stop_words_among(name, first.words), "its first rows")
        found = take_census().rival_of(name)
    if found not in (None, name):
        raise FitError(f"its keys are {found}, not {name}. Use --language {found}.")
    return Language(name, is_found=found == name)


def spelled_in(named: str | None, spelling: Spelling, first_words: Sequence[str]) -> Spelling:
    """With the letter case of the language that is named, or else that the first words show."""
    language = bundled.language_named(named)
    if language is None and any("ı" in word or "İ" in word for word in first_words):
        language = language_of_first_words(first_words)
    return replace(spelling, has_dotless_i=True) if language in DOTLESS_I_LANGUAGES else spelling


def wrong_language(name: str, stop_words: int, place: str) -> FitError:
    return FitError(
        f"{counted(stop_words, f'{name} stop word')} in {place}, so that is not its language. "
        "Drop --language, or list some with --stopwords."
    )


def _suit(first: FirstWords, name: str) -> bool:
    return stop_words_among(name, first.words) > fewest_stop_words(name, len(first.words))
