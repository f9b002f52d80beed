"""Find the rows that stand for each text's tokens."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.lexicon.scripts import UNSPACED
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.rows.types import Indices
from hsr_cli.texts.cutting import longest_keys
from hsr_cli.texts.texts import Bags, Texts

# For each piece of a token, the keys that would do, the best first.
KeysOfToken = list[list[str]]


@dataclass(frozen=True)
class TextRows:
    """Texts as rows of a table. `ends` marks the texts off."""

    rows: NDArray[np.int32]
    ends: Indices
    is_known: NDArray[np.bool_]  # for each text: whether one of its words has a row
    words: int  # running ones
    unknown: Counter[str]  # the words that have no row, and how often each occurs


@dataclass(frozen=True)
class CutTexts:
    """Texts as tokens, with the keys that each token may have in one table."""

    bags: Bags
    keys_of_tokens: list[KeysOfToken]

    @classmethod
    def by_tokenizer(cls, tokenized: Iterable[Sequence[str]]) -> "CutTexts":
        """Of the table's own tokenizer, whose tokens are its keys."""
        bags = Bags.of(tokenized)
        return cls(bags, [[[token]] for token in bags.tokens])

    @classmethod
    def by_spelling(
        cls, texts: Texts, spelling: Spelling, all_words: Callable[[], Container[str]]
    ) -> "CutTexts":
        """`all_words` of the table are asked for only to cut a script without spaces."""
        keys_of = spelling.keys_as_text

        def keys_of_token(token: str) -> KeysOfToken:
            if texts.style.is_exact:
                return [keys_of(token)]
            if token.isascii() or not UNSPACED.search(token):
                return [spelling.keys_in_any_case(token)]
            return list(map(keys_of, longest_keys(token, all_words())))

        return cls(texts.bags, list(map(keys_of_token, texts.bags.tokens)))

    def pieces(self) -> Iterator[list[str]]:
        return chain.from_iterable(self.keys_of_tokens)

    def look_up(self, row_of_key: Mapping[str, int]) -> TextRows:
        bags = self.bags
        rows, sizes = self._rows_of_tokens(row_of_key)
        is_word = np.array([any(map(str.isalnum, token)) for token in bags.tokens], np.bool_)
        known_words = _running_total((is_word & (sizes > 0))[bags.numbers])[np.r_[0, bags.ends]]
        # Each running token stands for `size` rows, which begin at its start in `rows`.
        size = sizes[bags.numbers]
        before = _running_total(size)
        places = np.repeat(_running_total(sizes)[bags.numbers] - before[:-1], size)
        places += np.arange(len(places), dtype=np.int32)
        counts = np.bincount(bags.numbers, minlength=len(sizes))
        unknown = (is_word & (sizes == 0)).nonzero()[0]
        return TextRows(
            rows=rows[places],
            ends=before[bags.ends].astype(np.int64),
            is_known=np.diff(known_words) > 0,
            words=int(counts[is_word].sum()),
            unknown=Counter({bags.tokens[n]: int(counts[n]) for n in unknown}),
        )

    def _rows_of_tokens(
        self, row_of_key: Mapping[str, int]
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """All distinct tokens' rows end to end, and how many each has."""
        rows: list[int] = []
        sizes = np.zeros(len(self.keys_of_tokens), np.int32)
        for number, token in enumerate(self.keys_of_tokens):
            for piece in token:
                for key in piece:
                    if key in row_of_key:
                        rows.append(row_of_key[key])
                        sizes[number] += 1
                        break
        return np.array(rows, np.int32), sizes


def _running_total(counts: NDArray[Any]) -> NDArray[np.int32]:
    """Before each count, and after the last."""
    totals = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=totals[1:])
    return totals
