"""Know a matrix whose download broke off in a file of full size: it turns to zeros in mid-row.

Whole rows of zeros are padding. Sparse and int8 rows end in zeros too, so the rows above tell how
many to expect.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import InputError

# Enough to show a share of zeros as small as `_DENSE`, and in wide rows their usual run of them.
_VALUES_COMPARED = 8192
_FEWEST_ROWS_COMPARED = 16
_NO_CHANCE = 1e-12  # as of six zeros in a row where one value in 100 is zero, as in int8
_DENSE = 1e-3  # With fewer zeros than this share, even one is no chance if zero rows follow it.


class ZeroTail:
    """Is given a matrix's rows in order, and keeps only the last few that have values."""

    def __init__(self, name: str, dims: int) -> None:
        self._name = name
        self._step = max(_FEWEST_ROWS_COMPARED, _VALUES_COMPARED // dims)
        self._is_zero = np.empty((0, dims), np.bool_)
        self._rows = 0
        self._rows_to_last_value = 0

    def add(self, values: NDArray[Any]) -> None:
        for end in range(len(values), 0, -self._step):
            start = max(0, end - self._step)
            if len(filled := np.flatnonzero(values[start:end].any(axis=1))):
                end = start + int(filled[-1]) + 1
                latest = values[max(0, end - self._step) : end] == 0
                self._is_zero = np.concatenate([self._is_zero, latest])[-self._step :]
                self._rows_to_last_value = self._rows + end
                break
        self._rows += len(values)

    def check(self) -> None:
        is_zero = self._is_zero[~self._is_zero.all(axis=1)]
        if len(is_zero) < 2:
            return
        runs = is_zero[:, ::-1].argmin(axis=1)  # of zeros, at the end of each row
        surplus = int(runs[-1] - runs[:-1].max())
        front = is_zero[-1, : is_zero.shape[1] - runs[-1]]
        above = is_zero[:-1]
        is_padded = self._rows > self._rows_to_last_value
        # A last row of one value is how a static model in float16 marks its unknown token.
        if surplus <= 0 or (len(front) == 1 and not is_padded):
            return
        share = max(front.mean(), (above.sum() + 1) / (above.size + 1))
        if float(share) ** surplus < _NO_CHANCE or (is_padded and share < _DENSE):
            raise InputError(
                f"{self._name}: its matrix turns to zeros in mid-row and stays so to its end, as "
                "a broken download does. Download it again."
            )


def refuse_zero_tail(name: str, matrix: NDArray[Any]) -> None:
    """For a whole matrix, as its file stores it."""
    if matrix.ndim == 2 and matrix.size:
        stored = matrix.T if np.isfortran(matrix) else matrix
        tail = ZeroTail(name, stored.shape[1])
        tail.add(stored)
        tail.check()
