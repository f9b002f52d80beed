"""Match the word lists, bundled or the user's, to one embedding's keys."""

from functools import cached_property

import numpy as np

from hsr_cli.block import Reals, key_bytes
from hsr_cli.errors import FitError
from hsr_cli.formats.source import Chunk
from hsr_cli.lexicon import bundled, language, order
from hsr_cli.lexicon.frequencies import read_frequencies
from hsr_cli.lexicon.order import Ranking
from hsr_cli.lexicon.spelling import Spelling, advice_on_keys
from hsr_cli.lexicon.word_lists import read_words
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
        self.kept_keys = (
            []
            if options.keep is None
            else [*map(key_bytes, read_words(options.keep, phrases=True))]
        )
        self._first_keys = reader.first_keys()
        self._spelling = Spelling.of(self._first_keys, options.key_prefix, options.key_tags)
        # By the user's list if there is one, else by row.
        self.ranking = Ranking(
            self._spelling.keys(self._frequencies.words) if self._frequencies else []
        )

    @cached_property
    def language(self) -> str | None:
        """May take a pass of its own, so it must be asked before the others start."""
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

    def content_ranking(self) -> Ranking:
        """English has a bundled list, so that its rows may be in any order."""
        if self._frequencies is None and self.language == "english":
            return Ranking(self._spelling.keys(bundled.ranked_english()))
        return self.ranking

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
    def _count_of_place(self) -> Reals | None:
        if self._frequencies is None or self._frequencies.counts is None:
            return None
        places = self.ranking.index.places
        keys = self._spelling.keys(self._frequencies.words)
        counts = np.repeat(self._frequencies.counts, len(self._spelling.tags))
        return np.bincount([places[key] for key in keys], counts).astype(np.float64)

    def frequencies(self, chunk: Chunk) -> Reals:
        """Each row's frequency, up to a common factor. A key that a given list lacks has 0."""
        ranks = self.ranking.ranks(chunk.block.keys, chunk.first_row)
        if self._frequencies is None:
            return order.frequency_of_rank(ranks)
        is_listed, counts = ranks <= len(self.ranking.index.keys), self._count_of_place
        found = (
            order.frequency_of_rank(ranks)
            if counts is None
            else counts.take(ranks - 1, mode="clip")
        )
        return found * is_listed
