"""What the word lists, bundled or the user's, say about one embedding's keys."""

import string
from dataclasses import replace
from functools import cached_property

import numpy as np

from hsr_cli.errors import FitError, counted
from hsr_cli.formats.embedding import Chunk
from hsr_cli.lexicon import bundled, order
from hsr_cli.lexicon import language_signs as language
from hsr_cli.lexicon.frequencies import read_frequencies
from hsr_cli.lexicon.key_lists import read_keys
from hsr_cli.lexicon.order import Ranking
from hsr_cli.lexicon.spelling import Spelling, advice_on_keys
from hsr_cli.lexicon.word_lists import read_words
from hsr_cli.model.stop_rows import is_punctuation
from hsr_cli.options import FitOptions
from hsr_cli.pipeline.collectors.rows import KeySample, WordSample
from hsr_cli.pipeline.reader import Reader
from hsr_cli.rows.block import Doubles, key_bytes, key_text

# More would take in content words, and word similarity suffers.
_STAND_INS = 100
_COMMON_MARKS = string.punctuation + "‘’“”„«»–—…¿¡、。，"
_RANKS_FOR_CONTENT = 5000


class WordFacts:
    """A fact may take a pass of its own, so each must be asked for before the other passes."""

    def __init__(self, reader: Reader, options: FitOptions) -> None:
        self._reader, self._options = reader, options
        self._known = reader.source.vocabulary
        self._named = bundled.language_named(options.language)
        stopwords, frequencies = options.stopwords, options.frequencies
        self._own_stop_words = None if stopwords is None else read_words(stopwords)
        self._frequencies = None if frequencies is None else read_frequencies(frequencies)
        self.kept_keys = (
            [] if options.keep is None else [*map(self._known.key_of, read_keys(options.keep))]
        )
        if own := self._own_stop_words:
            self._own_stop_words = [key_text(self._known.key_of(key_bytes(word))) for word in own]
        self.special_keys = list(self._known.special_keys)
        self._first_keys = reader.first_keys()
        prefix, tags = options.key_prefix, options.key_tags
        known = None if prefix or tags else self._known.spelling
        self.spelling = known or Spelling.of(self._first_keys, prefix, tags)
        self._first_words = self.spelling.words(self._first_keys)
        self._is_language_found = False

    @cached_property
    def _found_language(self) -> str | None:
        found = language.language_of_first_words(self._first_words)
        if found or self._advice():
            return found
        if self.in_frequency_order and (
            language.is_multilingual(self._first_words) or not self._first_rows_suit("english")
        ):
            return None
        return "english" if self._signs.are_english() else None

    @cached_property
    def _signs(self) -> language.Signs:
        signs, words = language.Signs(), language.common_english()
        for name in bundled.listed_languages() if self._named else []:
            words += bundled.stop_words(name)
        sample = WordSample(signs, self.spelling, self.spelling.exact_keys(words))
        self._reader.scan("finding the language", [sample], will_reread=True)
        return signs

    @cached_property
    def language(self) -> str | None:
        """A wrong --language finds a few words by chance, and would denoise with those."""
        named = self._named
        if named is None:
            self._is_language_found = self._found_language is not None
            return self._found_language
        has_list = named in bundled.listed_languages()
        is_unchecked = self._advice() or self._own_stop_words is not None
        is_unchecked = is_unchecked or language.is_multilingual(self._first_words)
        if is_unchecked or (has_list and self._first_rows_suit(named)):
            return named
        found = self._found_language
        if not found and has_list and not self.in_frequency_order:
            found = self._signs.rival_of(named)
        if found not in (None, named):
            raise FitError(f"its keys are {found}, not {named}. Use --language {found}.")
        self._is_language_found = found is not None
        if not found and self.in_frequency_order and has_list:
            hits = language.stop_words_among(named, self._first_words)
            raise self._wrong_language(hits, "its first rows")
        return named

    def _first_rows_suit(self, name: str) -> bool:
        words = self._first_words
        return language.stop_words_among(name, words) > language.fewest_stop_words(name, len(words))

    def _wrong_language(self, hits: int, place: str) -> FitError:
        return FitError(
            f"{counted(hits, f'{self._named} stop word')} in {place}, so that is not its "
            "language. Drop --language, or list some with --stopwords."
        )

    @cached_property
    def in_frequency_order(self) -> bool:
        """Or as good as that, since the embedding knows its rows' ranks."""
        return self._known.ranks is not None or order.in_frequency_order(self._first_words)

    @property
    def has_frequencies(self) -> bool:
        return self._frequencies is not None

    @property
    def has_stand_ins(self) -> bool:
        """Whether the most frequent keys take the place of a list of stop words."""
        return self._own_stop_words is None and self.language not in bundled.listed_languages()

    @cached_property
    def _stop_words(self) -> list[str]:
        if self._own_stop_words is not None:
            return self._own_stop_words
        if self.language in bundled.listed_languages():
            return bundled.stop_words(self.language)
        if self._advice():
            # A sorted file of many languages starts with a prefix that few of its keys have.
            self._reader.scan("reading the keys", [sample := KeySample()], will_reread=True)
            raise self._no_stop_words(advice_on_keys(sample.keys))
        if self._frequencies is None and not self.in_frequency_order:
            raise FitError(
                "no list of stop words fits its keys, and its rows are not in order of frequency. "
                "Give --language, --stopwords or --frequencies."
            )
        ranked = self._frequencies.words if self._frequencies else self._first_words
        return ranked[: min(_STAND_INS, max(1, len(self._first_keys) // 5))]

    def stop_keys(self) -> list[bytes]:
        """The keys whose vectors predict the others."""
        if self.has_stand_ins:
            return self.spelling.keys(self._stop_words)
        return self.spelling.exact_keys(self._stop_words)

    def any_case_stop_keys(self) -> list[bytes]:
        return self.spelling.any_case_keys(self._stop_words)

    def punctuation_keys(self) -> list[bytes]:
        """The common marks as this table would spell them, such as ▁, or ,_PUNCT."""
        words = [*filter(is_punctuation, dict.fromkeys([*_COMMON_MARKS, *self._first_words]))]
        return [*self.spelling.dressed(words), *replace(self.spelling, prefix="").dressed(words)]

    def opening_stop_keys(self) -> list[bytes]:
        """A byte-level tokenizer puts no mark before a text's first word, as in "The"."""
        words = self._stop_words if self.spelling.is_byte_level else []
        return replace(self.spelling, prefix="").dressed(map(str.capitalize, words))

    def check_stop_words(self, found: list[bytes], *, are_needed: bool) -> None:
        """`found` are those of `stop_keys` that the whole file has."""
        count, name = len(self.spelling.words(map(key_text, found))), self.language
        is_bundled = self._own_stop_words is None and not self.has_stand_ins
        rows = self._reader.source.rows or 0
        are_few = name and is_bundled and count < language.fewest_stop_words(name, rows)
        are_left_out = are_few and self._is_language_found
        if self.has_stand_ins and not self._frequencies:
            are_left_out = language.starts_with_content_words(self._first_words)
        if are_left_out:
            if are_needed:
                raise FitError(
                    "it seems trained without stop words, and this method learns from those. "
                    "Use --method hsr-plus, or list its emptiest words with --stopwords."
                )
        elif not found:
            raise self._no_stop_words()
        elif are_few:
            raise self._wrong_language(count, "it")

    def _advice(self) -> str | None:
        is_spelled = self.spelling.prefix or self._options.key_tags
        return None if is_spelled else advice_on_keys(self._first_keys)

    def _no_stop_words(self, advice: str | None = None) -> FitError:
        if advice := advice or self._advice():
            return FitError(f"no stop words found; {advice} (or list such keys in --stopwords).")
        if self.has_stand_ins:
            return FitError("it has none of the first words of the --frequencies list.")
        return FitError("no stop words found. Check --language, or list some with --stopwords.")

    @cached_property
    def ranking(self) -> Ranking:
        """By the user's list, else by row, else by the bundled English list."""
        if self._frequencies is not None:
            return Ranking(self.spelling.keys(self._frequencies.words))
        if self._known.ranks is not None:
            return order.KnownRanks(self._known.ranks)
        if self.in_frequency_order:
            return Ranking([])
        if self.language == "english":
            return Ranking(self.spelling.keys(bundled.ranked_english()))
        raise FitError(
            "the rows are not in order of frequency, which this method needs. "
            "Give word counts with --frequencies."
        )

    @cached_property
    def any_ranking(self) -> Ranking:
        try:
            return self.ranking
        except FitError:
            return order.Lottery()

    def content_ranking(self) -> Ranking:
        """Without counts, English goes by the bundled list, so that its rows' order is nothing."""
        if self._frequencies is not None or self._known.counts is not None:
            return self.ranking
        ranked = bundled.ranked_english()[:_RANKS_FOR_CONTENT] if self.language == "english" else []
        return (
            self.ranking
            if self._known.ranks is not None and not ranked
            else Ranking(self.spelling.keys(ranked))
        )

    @property
    def unlisted_rows_have_ranks(self) -> bool:
        """Where only the bundled list gives ranks, another key's row says nothing."""
        return self.has_frequencies or self.in_frequency_order

    @cached_property
    def _count_of_place(self) -> Doubles | None:
        if self._frequencies is None or self._frequencies.counts is None:
            return None
        places = self.ranking.index.places
        keys = self.spelling.keys(self._frequencies.words)
        counts = np.repeat(self._frequencies.counts, len(self.spelling.tags))
        return np.bincount([places[key] for key in keys], counts).astype(np.float64)

    def frequencies(self, chunk: Chunk) -> Doubles:
        """Each row's frequency, up to a common factor. A key that a list lacks has 0."""
        if self._frequencies is None and self._known.counts is not None:
            return self._known.counts[chunk.row_numbers]
        ranks = self.ranking.ranks(chunk.block.keys, chunk.row_numbers)
        listed, counts = len(self.ranking.index.keys), self._count_of_place
        found = (
            order.frequency_of_rank(ranks)
            if counts is None
            else counts.take(ranks - 1, mode="clip")
        )
        return found * (ranks <= listed) if listed else found
