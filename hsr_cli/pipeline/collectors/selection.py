"""--vocab: hold the listed words' rows as they pass, then give them in the list's order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.formats.conversion import NO_ORIGIN
from hsr_cli.formats.embedding import Embedding
from hsr_cli.pipeline.reader import Reader
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import KeyIndex, Keys, hex_escaped
from hsr_cli.rows.types import Indices, Vectors


@dataclass(frozen=True)
class Selection:
    """The rows as they were read. One more than there are words stays zero, for the list's gaps."""

    place_of_row: dict[int, int]
    words: NDArray[np.object_]
    denoised_as: NDArray[np.object_]
    values: Vectors
    origins: Indices
    is_found: NDArray[np.bool_]

    def missing(self) -> list[bytes]:
        return self.words[:-1][~self.is_found[:-1]].tolist()

    def include(self, added: Iterable[bytes]) -> int:
        """Words that the model adds need no row of the input. Returns how many are listed."""
        wanted = set(added)
        is_added = np.array([word in wanted for word in self.words], np.bool_)
        self.is_found[is_added] = True
        return int(is_added.sum())

    def order(self, *, by_position: bool) -> Indices:
        """`by_position` keeps each word at its row number, with zeros for what is missing."""
        if not by_position:
            return self.is_found.nonzero()[0]
        places = np.full(max(self.place_of_row) + 1, len(self.words) - 1)
        places[list(self.place_of_row)] = list(self.place_of_row.values())
        return places

    def rows(self, places: Indices) -> tuple[Block, Indices, Keys]:
        """For a part of the `order`: the rows as a model must see them, their origins and words."""
        block = Block(Keys.of(self.denoised_as[places].tolist()), self.values[places])
        return block, self.origins[places], Keys.of(self.words[places].tolist())


class VocabRows(Collector):
    def __init__(self, source: Embedding, word_of_row: Mapping[int, bytes]) -> None:
        self._source = source
        self._index = KeyIndex(word_of_row.values())
        words = np.array([*self._index.keys, b""], object)
        self.selection = Selection(
            {row: self._index.places[word] for row, word in word_of_row.items()},
            words,
            denoised_as=words.copy(),
            values=np.zeros((len(words), source.dims), np.float32),
            origins=np.full(len(words), NO_ORIGIN),
            is_found=np.zeros(len(words), np.bool_),
        )

    def gather(self, chunk: Chunk) -> tuple[Indices, Indices, Block] | None:
        rows, places = self._index.find(chunk.decode_keys())
        return (places, chunk.first_row + rows, chunk.pick(rows)) if len(rows) else None

    def add(self, gathered: tuple[Indices, Indices, Block] | None) -> None:
        """Of a repeated key, the first row counts."""
        if gathered is None:
            return
        listed, origins, block = gathered
        places, rows = np.unique(listed, return_index=True)
        is_new = ~self.selection.is_found[places]
        places, rows = places[is_new], rows[is_new]
        self.selection.values[places] = block.values[rows]
        self.selection.origins[places] = origins[rows]
        self.selection.is_found[places] = True

    def end_pass(self) -> None:
        """Adds the words that have a vector but no row of their own."""
        source, selection = self._source, self.selection
        for part in source.lookup.vectors_in_parts(selection.missing(), source.dims):
            places = [self._index.places[word] for word in part.words]
            selection.values[places] = part.block.values
            selection.denoised_as[places] = np.array(part.block.keys.to_list(), object)
            selection.is_found[places] = True
        for place in (~selection.is_found).nonzero()[0]:  # A .npy lists these too, one a line.
            selection.words[place] = hex_escaped(selection.words[place], b"\r\n")


def select_words(
    reader: Reader, vocab: Mapping[int, bytes], guards: Sequence[Collector]
) -> Selection:
    """In a pass of its own, which is the input's last."""
    listed = VocabRows(reader.source, vocab)
    reader.scan("selecting", [*guards, listed])
    return listed.selection
