"""Any embedding as a plain table of whole words, to which a corpus can add its own."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.formats.arrays import Matrix
from hsr_cli.formats.embedding import Embedding
from hsr_cli.formats.words import TextTokenizer, WordLookup, WordVectors
from hsr_cli.lexicon import bundled
from hsr_cli.lexicon.ranking import FIRST_ROWS, NO_RANK, KnownRanks
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys, key_bytes, key_text

_NUMBERS = 101  # Many tokenizers cut even these into pieces.


def table_of_pieces(matrix: Matrix, source: Embedding) -> Embedding:
    """The tokens that are whole words, then common words. Any other is composed of its pieces."""
    assert source.tokenizer and source.spelling
    spelling = source.spelling
    tokens = list(map(key_text, matrix.keys.to_list()))
    rows = np.setdiff1d(np.arange(len(tokens)), source.idle_rows).tolist()
    words = [spelling.word_of(tokens[row]) for row in rows]
    pieces = _Pieces(matrix, source.tokenizer, spelling)
    row_of_word = {
        word: row
        for word, row, cut in zip(words, rows, pieces.rows_of(words), strict=True)
        if cut == [row]
    }
    common = pieces.vectors_of(_common_words_besides(row_of_word))
    row_of_word |= {key_text(word): row for row, word in enumerate(common.words, len(tokens))}
    table = table_of_rows(matrix.name, np.vstack([matrix.values, common.block.values]), row_of_word)
    ranks = None
    if source.ranks:
        old_ranks = np.append(source.ranks.of_rows, np.full(len(common.words), NO_RANK))
        ranks = KnownRanks(np.argsort(old_ranks[table.rows], kind="stable"), table.keys)
    return table.embedding(dtype=source.dtype, ranks=ranks, lookup=pieces)


def _common_words_besides(whole: Container[str]) -> list[bytes]:
    """Queries use words that the documents lack, and the output has no pieces to spell them."""
    english = bundled.ranked_english()
    is_english = 2 * sum(word in whole for word in english[:FIRST_ROWS]) > FIRST_ROWS
    words = [*map(str, range(_NUMBERS)), *(english if is_english else [])]
    return [key_bytes(word) for word in words if word not in whole]


def table_of_rows(name: str, values: NDArray[Any], row_of_word: Mapping[str, int]) -> Matrix:
    """It shares the values. No text is cut into a word with a blank, so those are left out."""
    words = [word for word in row_of_word if word.split() == [word]]
    return Matrix(name, words, values, rows=np.array([row_of_word[word] for word in words]))


class _Pieces(WordLookup):
    def __init__(self, matrix: Matrix, tokenizer: TextTokenizer, spelling: Spelling) -> None:
        self._matrix = matrix
        self._tokenizer = tokenizer
        self._before_word = " " if spelling.is_byte_level else ""
        self._row_of_token = {key_text(key): row for row, key in enumerate(matrix.keys.to_list())}

    def rows_of(self, words: Sequence[str]) -> list[list[int]]:
        """Of each word's pieces, as they are in the middle of a text."""
        rows = self._row_of_token
        cuts = self._tokenizer.tokenize([self._before_word + word for word in words])
        return [[rows[token] for token in cut if token in rows] for cut in cuts]

    def vectors_of(self, words: Sequence[bytes]) -> WordVectors:
        """The pieces' sum over the root of their count is about as long as one piece."""
        cuts = zip(words, self.rows_of(list(map(key_text, words))), strict=True)
        found = {word: rows for word, rows in cuts if rows}
        values = np.empty((len(found), self._matrix.values.shape[1]), np.float32)
        for place, rows in enumerate(found.values()):
            values[place] = (
                self._matrix.values[rows].sum(axis=0, dtype=np.float32) / len(rows) ** 0.5
            )
        return WordVectors(list(found), Block(Keys.of(list(found)), values))
