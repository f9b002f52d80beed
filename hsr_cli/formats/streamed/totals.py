"""Know a spreadsheet's row of sums or averages by its values, since Total is also a word."""

import re

import numpy as np

from hsr_cli.errors import InputError, quoted
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.rows.block import Block
from hsr_cli.rows.types import Vectors

_LAST_ROWS = 3  # A sum, an average and a count may stand below one another.
# Large enough for rounded cells and for an average among the rows summed. Small enough that no
# word's row comes as near to the sum.
_TOLERANCE = 0.02
_FEWEST_ROWS = 3  # Of two, each is the other's sum as soon as they are alike.
# In a smaller table, a word's row can be the sum of the others by chance, so its key must say so.
_LARGE_ROWS = 9
_LARGE_DIMS = 4
_SUM = re.compile(rb"(?i)\W*(grand )?(totals?|sum)\W*")
_AVERAGE = re.compile(rb"(?i)\W*(mean|average|avg)\W*")  # A row such as <unk> is often one too.


class Totals(Collector):
    def __init__(self, name: str, dims: int) -> None:
        self._name = name
        self._sums = np.zeros(dims)
        self._rows = 0
        self._outer: list[tuple[bytes, Vectors]] = []  # the first row and the last few

    def gather(self, chunk: Chunk) -> tuple[Block, Vectors]:
        return chunk.block, np.nan_to_num(chunk.block.values.sum(axis=0))

    def add(self, gathered: tuple[Block, Vectors]) -> None:
        block, sums = gathered
        size = len(block.keys)
        for row in sorted({0, *range(size)[-_LAST_ROWS:]}):
            self._outer.append((block.keys[row], block.values[row].copy()))
        del self._outer[1:-_LAST_ROWS]
        self._sums += sums
        self._rows += size

    def end_pass(self) -> None:
        if self._rows < _FEWEST_ROWS:
            return
        is_large = self._rows >= _LARGE_ROWS and len(self._sums) >= _LARGE_DIMS
        for key, stored in self._outer:
            values = stored.astype(np.float64)
            others = self._sums - values
            kind = "sums"
            if _AVERAGE.fullmatch(key):
                others /= self._rows - 1
                kind = "averages"
            elif not (is_large or _SUM.fullmatch(key)):
                continue
            if np.linalg.norm(values - others) < _TOLERANCE * np.linalg.norm(values):
                raise InputError(
                    f"{self._name}: the row {quoted(key)} has the {kind} of the other rows, so it "
                    "is no word. Save the table with only the words and their vectors."
                )
