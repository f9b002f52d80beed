"""A query as one table reads it."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from hsr_cli.lexicon.scripts import WORD_MARKS, is_punctuation
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import mean_rows, unit_rows
from hsr_cli.rows.keys import key_bytes
from hsr_cli.rows.types import Vectors
from hsr_cli.texts.lookup import CutTexts


@dataclass(frozen=True)
class Query:
    tokens: list[str]  # each as the key that was found, or else as it is written
    unknown_words: list[str]
    own_keys: set[bytes]
    unit: Vectors | None  # None if no word of it is known

    @classmethod
    def of(
        cls,
        cut: CutTexts,
        block: Block,
        row_of_key: Mapping[str, int],
        special_keys: Container[bytes],
    ) -> "Query":
        """Of one text. Tokens such as [UNK], and punctuation among others, are no words."""
        tokens = list(_tokens(cut, row_of_key))
        words = [token for token in tokens if key_bytes(token) not in special_keys]
        if len(tokens) > 1:
            words = list(filterfalse(is_punctuation, words))
        unknown = [word for word in words if word not in row_of_key and word.strip()]
        lookup = cut.look_up(row_of_key)
        unit = unit_rows(mean_rows(block.values, lookup.rows, lookup.ends))[0]
        is_known = any(word in row_of_key and word.strip(WORD_MARKS) for word in words)
        return cls(
            tokens,
            list(dict.fromkeys(unknown)),
            {block.keys[row] for row in lookup.rows.tolist()},
            unit if is_known and np.any(unit) else None,
        )


def _tokens(cut: CutTexts, known: Container[str]) -> Iterator[str]:
    for number in cut.bags.numbers.tolist():
        pieces = cut.keys_of_tokens[number]
        for keys in pieces:
            written = cut.bags.tokens[number] if len(pieces) == 1 else keys[0]
            yield next((key for key in keys if key in known), written)
