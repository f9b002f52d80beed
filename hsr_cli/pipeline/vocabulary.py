"""Match the word lists, bundled or the user's, to one embedding's keys."""

from functools import cached_property

import numpy as np

from hsr_cli.block import KeyIndex, Reals, key_bytes
from hsr_cli.errors import FitError
from hsr_cli.formats.source import Chunk
from hsr_cli.lexicon import bundled, language, order
from hsr_cli.lexicon.spelling import Spelling, advice_on_keys
from hsr_cli.lexicon.word_lists import read_frequencies, read_words
from hsr_cli.options import FitOptions, check_choice
from hsr_cli.pipeline.passes import FIRST_ROWS, Reader


class Vocabulary:
    def __init__(self, reader: Reader, options: FitOptions) -> None:
        self._reader, self._options = reader, options
        self._named = None if options.language is None else options.language.lower()
        check_choice("language", self._named, ["auto", *bundled.languages()])
        stopwords, frequencies = options.stopwords, options.frequencies
        self._own_stop_words = None if stopwords is None else read_words(stopwords)
        self._frequencies = None if frequencies is None else read_frequencies(frequencies)
        self.kept_keys = [] if options.keep is None else [*map(key_bytes, read_words(options.keep))]

    @cached_property
    def _first_keys(self) -> list[str]:
        return self._reader.first_keys()

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling.of(self._first_keys, self._options.key_prefix, self._options.key_tags)

    @cached_property
    def language(self) -> str | None:
        if self._named not in (None, "auto"):
            return self._named
        found = language.language_of_first_words(self._spelling.words(self._first_keys))
        if found or len(self._first_keys) < FIRST_ROWS or self._advice():
            return found
        is_english = language.is_english(map(self._spelling.words, self._reader.keys()))
        return "english" if is_english else None

    @cached_property
    def in_frequency_order(self) -> bool:
        return order.in_frequency_order(self._spelling.words(self._first_keys))

    @property
    def has_frequencies(self) -> bool:
        return self._frequencies is not None

    @property
    def _stop_words(self) -> list[str]:
        if self._own_stop_words is not None:
            return self._own_stop_words
        if self.language is not None:
            return bundled.stop_words(self.language)
        if self._advice():
            raise self.no_stop_words()
        raise FitError(
            "too few stop words found in the first rows to tell the language. "
            "Name it with --language, or list its stop words with --stopwords."
        )

    def stop_keys(self) -> list[bytes]:
        """The keys whose vectors predict the others."""
        return self._spelling.exact_keys(self._stop_words)

    def any_case_stop_keys(self) -> list[bytes]:
        return self._spelling.any_case_keys(self._stop_words)

    def ranked_keys(self) -> list[bytes]:
        if self._frequencies is not None:
            return self._spelling.keys(self._frequencies.words)
        return self._spelling.keys(bundled.ranked_english()) if self.language == "english" else []

    def _advice(self) -> str | None:
        is_spelled = self._options.key_prefix or self._options.key_tags
        return None if is_spelled else advice_on_keys(self._first_keys)

    def no_stop_words(self) -> FitError:
        if advice := self._advice():
            return FitError(f"no stop words found; {advice} (or list such keys in --stopwords).")
        return FitError("no stop words found. Check --language, or list some with --stopwords.")

    def require_frequencies(self) -> None:
        if self._frequencies is None and not self.in_frequency_order:
            raise FitError(
                "the rows are not in order of frequency, which this method needs. "
                "Give word counts with --frequencies."
            )

    @cached_property
    def _listed_frequencies(self) -> tuple[KeyIndex, Reals]:
        assert self._frequencies is not None
        words, counts = self._frequencies.words, self._frequencies.counts
        of_words = order.frequency_of_rank(np.arange(len(words)) + 1) if counts is None else counts
        of_keys: dict[bytes, float] = {}
        repeated = np.repeat(of_words, len(self._spelling.tags)).tolist()
        for key, frequency in zip(self.ranked_keys(), repeated, strict=True):
            of_keys.setdefault(key, frequency)
        return KeyIndex(of_keys), np.array(list(of_keys.values()))

    def frequencies(self, chunk: Chunk) -> Reals:
        """Each row's frequency, up to a common factor. A key that a given list lacks has 0."""
        if self._frequencies is None:
            return order.frequency_of_rank(chunk.first_row + 1 + np.arange(len(chunk)))
        index, listed = self._listed_frequencies
        frequencies = np.zeros(len(chunk))
        rows, places = index.find(chunk.block.keys)
        frequencies[rows] = listed[places]
        return frequencies
