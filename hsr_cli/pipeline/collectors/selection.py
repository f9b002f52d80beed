"""--vocab: hold the listed words' rows as they pass, then give them in the list's order."""

from collections.abc import Mapping

import numpy as np

from hsr_cli.errors import InputError, quoted
from hsr_cli.formats.embedding import Chunk, Embedding
from hsr_cli.rows.block import Block, Indices, KeyIndex, Keys

ABSENT = -1  # the origin of a row that the input does not have


class Selection:
    """A collector. It holds the rows as they were read, so it can join the pass that fits."""

    def __init__(self, source: Embedding, word_of_row: Mapping[int, bytes]) -> None:
        self._source, self._word_of_row = source, word_of_row
        self._index = KeyIndex(word_of_row.values())
        # One more row than there are words stays zero, for the list's gaps.
        self._words = np.array([*self._index.keys, b""], object)
        self._denoised_as = self._words.copy()
        self._values = np.zeros((len(self._words), source.shape.dims), np.float32)
        self._origins = np.full(len(self._words), ABSENT)
        self._is_found = np.zeros(len(self._words), np.bool_)

    def gather(self, chunk: Chunk) -> tuple[Indices, Indices, Block | None]:
        rows, places = self._index.find(chunk.keys)
        return places, chunk.first_row + rows, chunk.pick(rows) if len(rows) else None

    def add(self, gathered: tuple[Indices, Indices, Block | None]) -> None:
        """Of a repeated key, the first row counts."""
        listed, origins, block = gathered
        if block is not None:
            places, rows = np.unique(listed, return_index=True)
            places, rows = places[~self._is_found[places]], rows[~self._is_found[places]]
            self._values[places], self._origins[places] = block.values[rows], origins[rows]
            self._is_found[places] = True

    def finish(self) -> None:
        """Adds the words that have a vector but no row of their own."""
        for further in self._source.further_rows(self.missing()):
            places = [self._index.places[word] for word in further.words]
            self._values[places], self._is_found[places] = further.block.values, True
            self._denoised_as[places] = np.array(further.block.keys.to_list(), object)
        if not self._is_found.any():
            examples = ", ".join(map(quoted, self._index.keys[:3]))
            raise InputError(
                f"{self._source.name}: it has none of the words of --vocab, such as {examples}."
            )

    def missing(self) -> list[bytes]:
        return self._words[:-1][~self._is_found[:-1]].tolist()

    def order(self, *, by_position: bool) -> Indices:
        """`by_position` keeps each word at its row number, with zeros for what is missing."""
        if not by_position:
            return self._is_found.nonzero()[0]
        places = np.full(max(self._word_of_row) + 1, len(self._index.keys))
        places[list(self._word_of_row)] = [
            *map(self._index.places.__getitem__, self._word_of_row.values())
        ]
        return places

    def rows(self, places: Indices) -> tuple[Keys, Block]:
        """The words of a part of the `order`, and their rows as the steps must see them."""
        keys = Keys.of(self._denoised_as[places].tolist())
        block = Block(keys, self._values[places], self._origins[places])
        return Keys.of(self._words[places].tolist()), block
