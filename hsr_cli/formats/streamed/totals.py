"""Know a spreadsheet's row of sums or averages by its values, since Total is also a word."""

import re

import numpy as np

from hsr_cli.errors import InputError, quoted
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.rows.block import Block
from hsr_cli.rows.types import Doubles, Vectors

_LAST_ROWS = 3  # A sum, an average and a count may stand below one another.
# Large enough for rounded cells and for an average among the rows summed. Small enough that no
# word's row comes as near to the sum.
_TOLERANCE = 0.02
_FEWEST_SUMMED = 2  # Of two rows, each is the other's sum as soon as they are alike.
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
        first, *last = self._outer
        self._refuse_total(*first, self._sums - first[1], self._rows - 1)
        # Each of the last rows may sum all above it, or all above the first such row.
        above = self._sums
        for count in range(1, len(last) + 1):
            above = above - last[-count][1]
            for key, values in last[-count:]:
                self._refuse_total(key, values, above, self._rows - count)

    def _refuse_total(self, key: bytes, stored: Vectors, sums: Doubles, rows: int) -> None:
        """`sums` are of so many other `rows`."""
        is_average = bool(_AVERAGE.fullmatch(key))
        is_large = self._rows >= _LARGE_ROWS and len(sums) >= _LARGE_DIMS
        if rows < _FEWEST_SUMMED or not (is_large or is_average or _SUM.fullmatch(key)):
            return
        values = stored.astype(np.float64)
        expected = sums / rows if is_average else sums
        if np.linalg.norm(values - expected) < _TOLERANCE * np.linalg.norm(values):
            raise InputError(
                f"{self._name}: the row {quoted(key)} has the "
                f"{'averages' if is_average else 'sums'} of the other rows, so it is no word. "
                "Save the table with only the words and their vectors."
            )
