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
class TokenRows:
    """Distinct tokens as rows of a table, end to end. `sizes` says how many each has."""

    tokens: list[str]
    rows: NDArray[np.int32]
    sizes: NDArray[np.int32]
    is_word: NDArray[np.bool_]

    def of_texts(self, numbers: NDArray[np.int32], ends: Indices) -> TextRows:
        """`numbers` are their tokens', and `ends` marks the texts off."""
        sizes = self.sizes
        known_words = _running_total((self.is_word & (sizes > 0))[numbers])[np.r_[0, ends]]
        # Each running token stands for `size` rows, which begin at its start in `rows`.
        size = sizes[numbers]
        before = _running_total(size)
        places = np.repeat(_running_total(sizes)[numbers] - before[:-1], size)
        places += np.arange(len(places), dtype=np.int32)
        counts = np.bincount(numbers, minlength=len(sizes)) * self.is_word
        unknown = ((counts > 0) & (sizes == 0)).nonzero()[0].tolist()
        return TextRows(
            rows=self.rows[places],
            ends=before[ends].astype(np.int64),
            is_known=np.diff(known_words) > 0,
            words=int(counts.sum()),
            unknown=Counter({self.tokens[n]: int(counts[n]) for n in unknown}),
        )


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
        return self.token_rows(row_of_key).of_texts(self.bags.numbers, self.bags.ends)

    def token_rows(self, row_of_key: Mapping[str, int]) -> TokenRows:
        rows: list[int] = []
        sizes = []
        for token in self.keys_of_tokens:
            start = len(rows)
            for piece in token:
                for key in piece:
                    if key in row_of_key:
                        rows.append(row_of_key[key])
                        break
            sizes.append(len(rows) - start)
        tokens = self.bags.tokens
        is_word = [token.isalnum() or any(map(str.isalnum, token)) for token in tokens]
        return TokenRows(
            tokens, np.array(rows, np.int32), np.array(sizes, np.int32), np.array(is_word, np.bool_)
        )


def _running_total(counts: NDArray[Any]) -> NDArray[np.int32]:
    """Before each count, and after the last."""
    totals = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=totals[1:])
    return totals
