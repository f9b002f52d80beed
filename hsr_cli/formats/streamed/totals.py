"""Know a spreadsheet's row of sums or averages by its values, since Total is also a word."""

import re
import threading

import numpy as np

from hsr_cli.errors import InputError, quoted
from hsr_cli.rows.block import Block, Vectors

_LAST_ROWS = 3  # A sum, an average and a count may stand below one another.
_TOLERANCE = 0.02  # for rounded cells, and for an average that lies among the rows summed
_SUM = re.compile(rb"(?i)\W*(grand )?(totals?|sum)\W*")
_AVERAGE = re.compile(rb"(?i)\W*(mean|average|avg)\W*")  # A row such as <unk> is often one too.


class Totals:
    """Threads add their chunks in any order. Whichever call completes the table checks it."""

    def __init__(self, name: str, dims: int) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._sums = np.zeros(dims)
        self._sizes: dict[int, int] = {}  # of the chunks summed, by first row
        self._outer: dict[int, tuple[bytes, Vectors]] = {}  # the first row and the last few
        self._rows: int | None = None

    def add(self, first_row: int, block: Block) -> None:
        size = len(block.keys)
        if not size or first_row in self._sizes:
            return
        with np.errstate(all="ignore"):
            sums = block.values.sum(axis=0)
        with self._lock:
            for row in {0, *range(size)[-_LAST_ROWS:]}:
                self._outer[first_row + row] = block.keys[row], block.values[row].copy()
            for row in sorted(self._outer)[1:-_LAST_ROWS]:
                del self._outer[row]
            self._sums += np.nan_to_num(sums)
            self._sizes[first_row] = size
            self._check()

    def end(self, rows: int) -> None:
        with self._lock:
            self._rows = rows
            self._check()

    def _check(self) -> None:
        if self._rows is None or self._rows < 3 or sum(self._sizes.values()) != self._rows:
            return
        # In a smaller table, a word's row can be the sum of the others by chance.
        is_large = self._rows > 8 and len(self._sums) > 3
        for _, (key, stored) in sorted(self._outer.items()):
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
