"""A fitted method: what it does to each row, given only that row and its key."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hsr_cli.block import Block, KeyIndex, Reals, Vectors
from hsr_cli.scratch import scratch

Settings = dict[str, str | int | float | bool | None]


@dataclass(frozen=True)
class Affine:
    """y = x − shift, then y · matrix; or, given `right`, y − y · matrix · right."""

    matrix: Vectors
    right: Vectors | None = None
    shift: Vectors | None = None

    @classmethod
    def dense(cls, matrix: Reals, shift: Reals | None = None) -> "Affine":
        return cls(_single(matrix), None, None if shift is None else _single(shift))

    @classmethod
    def removing(cls, left: Reals, right: Reals, shift: Reals | None = None) -> "Affine":
        """The map I − left · right, in whichever form is cheaper to apply."""
        dims, rank = left.shape
        if 2 * rank >= dims:
            return cls.dense(np.eye(dims) - left @ right, shift)
        # A file's scale cancels between the two factors, but may not fit float32 on the way.
        scale = np.abs(left).max(initial=0) or 1
        return cls(
            _single(left / scale),
            _single(right * scale),
            shift if shift is None else _single(shift),
        )

    def arrays(self) -> dict[str, Vectors]:
        return {name: array for name, array in vars(self).items() if array is not None}

    def apply(self, values: Vectors, out: Vectors) -> Vectors:
        rows = values
        if self.shift is not None:
            rows = np.subtract(values, self.shift, out=scratch("shifted", np.float32, *out.shape))
        if self.right is None:
            np.matmul(rows, self.matrix, out=out)
        else:
            np.matmul(rows @ self.matrix, self.right, out=out)
            np.subtract(rows, out, out=out)
        if self.shift is not None:
            out[zero_rows(values)] = 0
        return out


@dataclass(frozen=True)
class Transform:
    """`special` maps the rows of `special_keys`, in any ASCII case; `main` maps the rest."""

    main: Affine
    special: Affine | None = None
    special_keys: list[bytes] = field(default_factory=list)
    kept_keys: list[bytes] = field(default_factory=list)
    method: str = ""
    settings: Settings = field(default_factory=dict)

    @property
    def dims(self) -> int:
        return len(self.main.matrix)

    def maps(self) -> dict[str, Affine]:
        return {name: part for name, part in vars(self).items() if isinstance(part, Affine)}

    def is_finite(self) -> bool:
        arrays = (array for part in self.maps().values() for array in part.arrays().values())
        return all(np.isfinite(array).all() for array in arrays)

    @cached_property
    def _special_index(self) -> KeyIndex:
        return KeyIndex(self.special_keys, ignore_case=True)

    @cached_property
    def _kept_index(self) -> KeyIndex:
        return KeyIndex(self.kept_keys)

    def apply(self, block: Block, out: Vectors | None = None) -> Block:
        """Values too large for float32 come out as infinite or NaN."""
        keys, values = block.keys, block.values
        with np.errstate(over="ignore", invalid="ignore"):
            out = self.main.apply(values, np.empty_like(values) if out is None else out)
            if self.special is not None and len(rows := self._special_index.find(keys)[0]):
                out[rows] = self.special.apply(values[rows], out[rows])
        if self.kept_keys:
            rows = self._kept_index.find(keys)[0]
            out[rows] = values[rows]
        return Block(keys, out)


def zero_rows(values: Vectors) -> NDArray[np.intp]:
    """Padding rows. The first value rules out nearly every row."""
    rows = (values[:, 0] == 0).nonzero()[0]
    return rows[~values[rows].any(axis=1)]


def row_lengths(values: Vectors) -> Reals:
    with np.errstate(over="ignore"):
        squares = np.einsum("ij,ij->i", values, values).astype(np.float64)
    extreme = ~((squares > 1e-25) & (squares < np.inf))  # past what float32 can square
    squares[extreme] = np.square(values[extreme], dtype=np.float64).sum(axis=1)
    return np.sqrt(squares)


def _single(array: Reals) -> Vectors:
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(array, np.float32)
