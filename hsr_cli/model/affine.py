"""A linear map of rows with a shift, in whichever form is cheaper to apply."""

from dataclasses import dataclass, replace

import numpy as np

from hsr_cli.model.entries import Arrays, Entries
from hsr_cli.rows.geometry import as_float32, zero_rows
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Doubles, Vectors

# x ↦ x · matrix + offset, in float64
MatrixAndOffset = tuple[Doubles, Doubles]


@dataclass(frozen=True)
class AffineMap:
    """y = x − shift, then y · matrix; or, given `right`, y − y · matrix · right."""

    matrix: Vectors
    right: Vectors | None = None
    shift: Vectors | None = None

    @classmethod
    def dense(cls, matrix: Doubles, shift: Doubles | None = None) -> "AffineMap":
        return cls(as_float32(matrix), None, None if shift is None else as_float32(shift))

    @classmethod
    def removing(cls, left: Doubles, right: Doubles, shift: Doubles | None = None) -> "AffineMap":
        """The map I − left · right."""
        dims, rank = left.shape
        if 2 * rank >= dims:
            return cls.dense(np.eye(dims) - left @ right, shift)
        # A file's scale cancels between the two factors, but may not fit float32 on the way.
        scale = np.abs(left).max(initial=0) or 1
        return replace(cls.dense(left / scale, shift), right=as_float32(right * scale))

    def apply(self, values: Vectors, out: Vectors) -> Vectors:
        """A zero row stays zero."""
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

    def multiplied_out(self) -> MatrixAndOffset:
        matrix = self.matrix.astype(np.float64)
        if self.right is not None:
            matrix = np.eye(len(matrix)) - matrix @ self.right
        return matrix, np.zeros(len(matrix)) if self.shift is None else -self.shift @ matrix

    def arrays(self, name: str) -> Arrays:
        return {f"{name}_{part}": array for part, array in vars(self).items() if array is not None}

    @classmethod
    def load(cls, entries: Entries, name: str, dims: int) -> "AffineMap":
        right = entries.floats(f"{name}_right", None, dims) if f"{name}_right" in entries else None
        shift = entries.floats(f"{name}_shift", dims) if f"{name}_shift" in entries else None
        matrix = entries.floats(f"{name}_matrix", dims, dims if right is None else len(right))
        return cls(matrix, right, shift)
