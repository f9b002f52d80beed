"""Which ranking a table's words get, by what is known of them."""

from dataclasses import dataclass

import numpy as np

from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.first_words import FirstWords
from hsr_cli.lexicon.frequencies import Frequencies
from hsr_cli.lexicon.language import Language
from hsr_cli.lexicon.ranking import KnownRanks, RandomRanks, Ranking

_RANKS_FOR_CONTENT = 5000  # The regressions take 2,000 content words, and a table may lack some.


@dataclass(frozen=True)
class WordOrder:
    ranking: Ranking
    of_content_words: Ranking
    is_own: bool  # from --frequencies
    ranks_every_row: (
        bool  # Where only the bundled list gives ranks, another key's row says nothing.
    )

    @property
    def is_known(self) -> bool:
        return not isinstance(self.ranking, RandomRanks)


def choose_order(
    first: FirstWords, language: Language, known: KnownRanks | None, own: Frequencies | None
) -> WordOrder:
    """By the user's list, the embedding's ranks, its rows' order, or the bundled English list."""
    spelling = first.spelling
    if own is not None:
        counts = None if own.counts is None else np.repeat(own.counts, len(spelling.tags))
        listed = Ranking(spelling.keys(own.words), counts)
        return WordOrder(listed, listed, is_own=True, ranks_every_row=True)

    english = bundled.ranked_english() if language.name == "english" else []
    ranking: Ranking
    if first.are_most_frequent:
        ranking = known or Ranking()
    else:
        ranking = Ranking(spelling.keys(english)) if english else RandomRanks()
    # Without counts, English goes by the bundled list, so that the order of its rows plays no part.
    if known and (known.counts is not None or not english):
        of_content_words: Ranking = known
    else:
        of_content_words = Ranking(spelling.keys(english[:_RANKS_FOR_CONTENT]))
    return WordOrder(ranking, of_content_words, False, ranks_every_row=first.are_most_frequent)
