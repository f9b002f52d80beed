"""The words that a model adds. They follow the table's last row, and so its last shard."""

from collections.abc import Iterator, Sequence

import numpy as np

from hsr_cli.formats.chunk import Chunk, Collector, chunk_rows
from hsr_cli.formats.words import WordVectors
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import KeyIndex, Keys
from hsr_cli.rows.types import Indices, no_rows


class AddedWords(Collector):
    """Sees which of them an input has already, and whether it has that last row."""

    def __init__(self, model: FittedMethod | None) -> None:
        fitted = model.fitted_words if model else None
        self.words = fitted.added if fitted else []
        self._table_rows = fitted.table_rows if fitted else 0
        self._index = KeyIndex([*self.words, fitted.last_key if fitted else b""])
        self._is_seen = np.zeros(len(self._index.keys), np.bool_)

    def expected_after(self, rows: int) -> int:
        return len(self.words) if rows == self._table_rows else 0

    def gather(self, chunk: Chunk) -> Indices:
        return self._index.find(chunk.decode_keys())[1] if self.words else no_rows()

    def add(self, gathered: Indices) -> None:
        self._is_seen[gathered] = True

    def due(self) -> list[bytes]:
        has_last_row = self._is_seen[-1]
        absent = (~self._is_seen[:-1]).nonzero()[0].tolist() if has_last_row else []
        return [self.words[place] for place in absent]

    def notes(self) -> list[str]:
        if not self.words or self._is_seen[-1]:
            return []
        return [f"the model's {len(self.words):,} added words go with the table's last shard"]


def in_parts(words: list[bytes], dims: int) -> Iterator[WordVectors]:
    step = chunk_rows(dims)
    for start in range(0, len(words), step):
        part = words[start : start + step]
        yield WordVectors(part, placeholders(part, dims))


def placeholders(words: Sequence[bytes], dims: int) -> Block:
    """Zero rows, which take no memory. The model gives added words their rows by their keys."""
    return Block(Keys.of(words), np.zeros((len(words), dims), np.float32))
