"""--vocab: hold the listed words' rows as they pass, then write them in the list's order."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from hsr_cli.block import Block, KeyIndex, Keys
from hsr_cli.errors import InputError, quoted
from hsr_cli.formats.embedding import Shape, chunk_rows
from hsr_cli.formats.writing import Writer

ABSENT = -1  # the origin of a row that the input does not have


class Selection:
    """A writer that passes its rows on to another when it finishes."""

    def __init__(self, name: str, word_of_row: Mapping[int, bytes], shape: Shape) -> None:
        self._name, self._word_of_row, self._shape = name, word_of_row, shape
        self.index = KeyIndex(word_of_row.values())
        # One more row than there are words stays zero, for the list's gaps.
        size = len(self.index.keys) + 1
        self._values = np.zeros((size, shape.dims), shape.dtype)
        self._origins = np.full(size, ABSENT)
        self._is_found, self._is_exact = np.zeros((2, size), np.bool_)

    def prepare(self, block: Block) -> Block:
        return block

    def add(self, prepared: Block) -> None:
        """Of a repeated key, the first row counts."""
        listed = np.array([self.index.places[key] for key in prepared.keys.to_list()], np.int64)
        places, rows = np.unique(listed, return_index=True)
        places, rows = places[~self._is_found[places]], rows[~self._is_found[places]]
        self._values[places], self._origins[places] = prepared.values[rows], prepared.origins[rows]
        self._is_found[places], self._is_exact[places] = True, np.isin(rows, prepared.exact_rows)

    def finish(self, rows: int) -> None:
        if not self._is_found.any():
            examples = ", ".join(map(quoted, self.index.keys[:3]))
            raise InputError(
                f"{self._name}: it has none of the words of --vocab, such as {examples}."
            )

    def missing(self) -> list[bytes]:
        return [self.index.keys[place] for place in (~self._is_found[:-1]).nonzero()[0].tolist()]

    def write(self, open_writer: Callable[[Shape], Writer], *, by_position: bool) -> int:
        """`by_position` keeps each word at its row number, with zeros for what is missing."""
        places, keys = self._is_found.nonzero()[0], [*self.index.keys, b""]
        if by_position:
            places = np.full(max(self._word_of_row) + 1, len(self.index.keys))
            places[list(self._word_of_row)] = [
                *map(self.index.places.__getitem__, self._word_of_row.values())
            ]
        writer = open_writer(replace(self._shape, rows=len(places)))
        step = chunk_rows(self._shape.dims)
        for part in np.split(places, range(step, len(places), step)):
            part_keys = Keys.of([keys[place] for place in part.tolist()])
            exact_rows = self._is_exact[part].nonzero()[0]
            writer.add(
                writer.prepare(
                    Block(part_keys, self._values[part], self._origins[part], exact_rows)
                )
            )
        writer.finish(len(places))
        return len(places)
