"""How an embedding gets from words and texts to its rows, and what it knows of its words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hsr_cli.lexicon.order import NO_RANK
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.rows.block import Block, Doubles, Indices, Keys, Vectors, no_rows

FIRST_ROWS = 1000  # tell the language


@dataclass(frozen=True)
class Further:
    """Vectors for words that have no row of their own."""

    words: list[bytes]
    block: Block  # its keys are those that each is denoised as


class Vocabulary:
    """As it stands, that of a plain table: a key for each row, and nothing else."""

    # Texts to the keys of their tokens, where the embedding has a tokenizer of its own.
    tokenize: Callable[[Sequence[str]], Iterable[Sequence[str]]] | None = None
    has_whole_words = False  # so that texts can be looked up without that tokenizer too
    # Of each row, where the embedding knows better than its rows' order. Ranks count from 1.
    ranks: Indices | None = None
    counts: Doubles | None = None
    most_frequent: list[bytes] | None = None  # the first keys by those ranks
    spelling: Spelling | None = None  # where it is known, and need not be found from the keys
    special_keys: Sequence[
        bytes
    ] = ()  # of tokens such as [PAD], which are shortened as stop words are
    idle_rows: Indices = no_rows()  # those and others that no fit may learn from, in order

    def rank_by(self, counts: Doubles, keys: Keys) -> None:
        """Equal counts were made up, and say nothing."""
        if counts.min() < counts.max():
            self.counts = counts
            self.put_in_order(np.argsort(-counts, kind="stable"), keys)

    def put_in_order(self, rows: Indices, keys: Keys) -> None:
        """`rows` are the most frequent first. Any others get no rank."""
        self.ranks = np.full(len(keys), NO_RANK)
        self.ranks[rows] = np.arange(1, len(rows) + 1)
        self.most_frequent = keys.take(rows[:FIRST_ROWS]).to_list()

    def further(self, words: Sequence[bytes]) -> Further | None:
        """For those of these words, none of them a key, that it has a vector for."""
        return None

    def key_of(self, word: bytes) -> bytes:
        """The key of the row that a word shares, or else the word."""
        return word

    def other_words(self) -> list[bytes]:
        """All that share the row of a key."""
        return []

    def composed_sample(self) -> Vectors | None:
        """Vectors like those of unseen words, if it composes any."""
        return None
