"""Learn what can be known of a table's words before its rows are surveyed."""

from dataclasses import dataclass
from functools import cache, partial

from hsr_cli.errors import FitError
from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.first_words import FirstWords, in_frequency_order
from hsr_cli.lexicon.frequencies import read_frequencies
from hsr_cli.lexicon.key_lists import read_keys
from hsr_cli.lexicon.language import Language, confirm_language, find_language, spelled_in
from hsr_cli.lexicon.language_signs import WordCensus, common_english
from hsr_cli.lexicon.ranking import FIRST_ROWS
from hsr_cli.lexicon.spelling import Spelling, advice_on_keys, affixes_in_use
from hsr_cli.lexicon.stop_words import StopWords, choose_stop_words
from hsr_cli.lexicon.word_lists import read_words
from hsr_cli.lexicon.word_order import WordOrder, choose_order
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.collectors.keys import KeySample, WordSample
from hsr_cli.pipeline.reader import Reader
from hsr_cli.rows.keys import key_bytes, key_text


@dataclass(frozen=True)
class TableWords:
    first: FirstWords
    language: Language
    order: WordOrder
    stop: StopWords | None
    why_no_stop_words: str | None
    kept_keys: list[bytes]


def learn_words(reader: Reader, options: FitOptions, *, needs_stop_words: bool) -> TableWords:
    """The user's lists are read first, so that a bad one is found before any pass."""
    source = reader.source
    own_stop_words = None
    if options.stopwords is not None:
        listed = map(key_bytes, read_words(options.stopwords))
        own_stop_words = [key_text(source.lookup.key_of(word)) for word in listed]
    frequencies = None if options.frequencies is None else read_frequencies(options.frequencies)
    kept_keys = (
        [] if options.keep is None else [*map(source.lookup.key_of, read_keys(options.keep))]
    )

    first = read_first_words(reader, options)
    language = read_language(reader, first, options)
    order = choose_order(first, language, source.ranks, frequencies)
    sample_keys = partial(_sample_keys, reader) if needs_stop_words else lambda: first.keys
    stop = why_not = None
    try:
        stop = choose_stop_words(first, language, own_stop_words, frequencies, sample_keys)
    except FitError as error:
        why_not = str(error)
    return TableWords(first, language, order, stop, why_not, kept_keys)


def first_keys(reader: Reader) -> list[bytes]:
    ranks = reader.source.ranks
    return ranks.first_keys if ranks else reader.first_keys(FIRST_ROWS)


def read_first_words(
    reader: Reader, options: FitOptions, *, is_one_of_several: bool = False
) -> FirstWords:
    """Of several files, only some may have the prefix and the tags."""
    source, prefix, tags = reader.source, options.key_prefix, options.key_tags
    keys = list(map(key_text, first_keys(reader)))
    if is_one_of_several:
        prefix, tags = affixes_in_use(keys, prefix, tags)
    if source.spelling and not (prefix or tags):
        spelling = source.spelling
    else:
        spelling = Spelling.of(keys, prefix, tags)
    words = spelling.words(keys)
    spelling = spelled_in(options.language, spelling, words)
    are_most_frequent = source.ranks is not None or in_frequency_order(words)
    advice = None if spelling.prefix or tags else advice_on_keys(keys)
    return FirstWords(keys, spelling, words, are_most_frequent, advice)


def read_language(reader: Reader, first: FirstWords, options: FitOptions) -> Language:
    named = bundled.language_named(options.language)

    @cache
    def take_census() -> WordCensus:
        words = common_english()
        for name in bundled.listed_languages() if named else []:
            words += bundled.stop_words(name)
        sample = WordSample(first.spelling, words)
        reader.skim("finding the language", [sample])
        return sample.census

    if named is None:
        return find_language(first, take_census)
    if options.stopwords is not None:  # The name then picks no list.
        return Language(named)
    return confirm_language(named, first, take_census)


def warnings_on_keys(reader: Reader, first: FirstWords) -> list[str]:
    """A sorted file of many languages starts with a prefix that few of its keys have."""
    if not first.advice:
        return []
    return [f"its {advice_on_keys(_sample_keys(reader)) or first.advice}"]


def _sample_keys(reader: Reader) -> list[str]:
    sample = KeySample()
    reader.skim("reading the keys", [sample])
    return sample.keys
