"""What a table's first keys show: how it spells words, and whether it is in frequency order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.rows.keys import key_bytes

COMMONEST = 100  # words, about as many as a language has stop words in daily use
_CLEAR_TREND = 3.9  # standard errors, which chance passes once in 20,000 tables
_LONGEST_TELLING = 12  # letters. A few addresses among the words would swamp the trend.


@dataclass(frozen=True)
class FirstWords:
    keys: list[str]
    spelling: Spelling
    words: list[str]  # the keys without their prefix and tags
    are_most_frequent: bool
    advice: str | None  # the option that its keys seem to need


def in_frequency_order(first_words: Sequence[str]) -> bool:
    """Frequent words are short in any language, and are stop words in those with a list."""
    words = [word.lower() for word in first_words]
    lengths = [len(word) for word in words]
    sizes = [len(key_bytes(word)) for word in first_words]
    by_length = lengths == sorted(lengths) or sizes == sorted(sizes)
    if len(words) < 2 or by_length or is_alphabetical(words[:COMMONEST]):
        return False
    listed = set().union(*map(bundled.stop_words, bundled.listed_languages()))
    is_content = [word not in listed for word in words]
    # A third is more than chance puts there, and less than a table that kept its stop words has.
    has_stop_words = 3 * is_content[:COMMONEST].count(False) >= len(words[:COMMONEST])
    return _trend(lengths) > _CLEAR_TREND or (has_stop_words and _trend(is_content) > _CLEAR_TREND)


def is_alphabetical(words: Sequence[str]) -> bool:
    """Loosely, since each locale sorts case and punctuation in its own way."""
    # Sorting whole lines can put a word on either side of a longer one that starts with it.
    steps = [
        word < after
        for word, after in pairwise(words)
        if not (word.startswith(after) or after.startswith(word))
    ]
    rising = sum(steps) / max(1, len(steps))
    # In any other order, about half of the words come before their neighbour.
    return not 0.2 < rising < 0.8


def _trend(values: Sequence[int]) -> float:
    """How surely the values grow with the logarithm of the rank."""
    if len(set(values)) == 1:
        return 0
    log_ranks = np.log1p(np.arange(len(values)))
    correlation = np.corrcoef(log_ranks, np.minimum(values, _LONGEST_TELLING))[0, 1]
    return float(np.nan_to_num(correlation) * np.sqrt(len(values)))
