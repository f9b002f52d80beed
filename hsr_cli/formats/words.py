"""How an embedding gets from words and texts to vectors, where it has more than a key a row."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hsr_cli.formats.chunk import chunk_rows
from hsr_cli.rows.block import Block
from hsr_cli.rows.types import Vectors


@dataclass(frozen=True)
class WordVectors:
    words: list[bytes]
    block: Block  # Its keys are those that each word is denoised as.


class WordLookup:
    """For words that have no row of their own. By default there are none."""

    def vectors_of(self, words: Sequence[bytes]) -> WordVectors | None:
        """For those of these words, none of them a key, that it has a vector for."""
        return None

    def key_of(self, word: bytes) -> bytes:
        """The key of the row that a word shares, or else the word."""
        return word

    def aliases(self) -> list[bytes]:
        """All the words that share the row of a key."""
        return []

    def unseen_sample(self) -> Vectors | None:
        """Vectors like those of unseen words, if it composes any."""
        return None

    def vectors_in_parts(self, words: Sequence[bytes], dims: int) -> Iterator[WordVectors]:
        step = chunk_rows(dims)
        for start in range(0, len(words), step):
            found = self.vectors_of(words[start : start + step])
            if found and found.words:
                yield found


class TextTokenizer(ABC):
    has_whole_words = False  # so that texts can be looked up without it too

    @abstractmethod
    def tokenize(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """The keys of each text's tokens, and any unknown words as they are written."""
