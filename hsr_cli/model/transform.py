"""A fitted method: what it does to each row, given only that row and its key."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hsr_cli.model.fingerprint import Fingerprint
from hsr_cli.model.stop_rows import Roles, StopRows
from hsr_cli.rows.block import Block, Doubles, Indices, KeyIndex, Keys, Vectors, key_bytes, key_text
from hsr_cli.rows.geometry import as_float32, scaled_rows, zero_rows
from hsr_cli.rows.scratch import scratch

Settings = dict[str, str | int | float | bool | None]

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Affine:
    """y = x − shift, then y · matrix; or, given `right`, y − y · matrix · right."""

    matrix: Vectors
    right: Vectors | None = None
    shift: Vectors | None = None

    @classmethod
    def dense(cls, matrix: Doubles, shift: Doubles | None = None) -> "Affine":
        return cls(as_float32(matrix), None, None if shift is None else as_float32(shift))

    @classmethod
    def removing(cls, left: Doubles, right: Doubles, shift: Doubles | None = None) -> "Affine":
        """The map I − left · right, in whichever form is cheaper to apply."""
        dims, rank = left.shape
        if 2 * rank >= dims:
            return cls.dense(np.eye(dims) - left @ right, shift)
        # A file's scale cancels between the two factors, but may not fit float32 on the way.
        scale = np.abs(left).max(initial=0) or 1
        return cls(
            as_float32(left / scale),
            as_float32(right * scale),
            shift if shift is None else as_float32(shift),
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
class Linear:
    """x · matrix + offset, so that a mean of rows maps to the mean of the mapped rows."""

    matrix: Vectors
    offset: Vectors | None
    # The rows for which the method gives something else. Without this, any may be one.
    exceptions: Callable[[Keys], Indices] | None

    def apply(self, values: Vectors, out: Vectors | None = None) -> Vectors:
        with np.errstate(over="ignore", invalid="ignore"):
            out = np.matmul(values, self.matrix, out=out)
            return out if self.offset is None else np.add(out, self.offset, out=out)


@dataclass(frozen=True)
class LengthRule:
    """A row's length: its key's, times the root of the length that `survival` leaves its unit."""

    survival: Affine
    keys: list[bytes]
    lengths: Vectors  # of each key, then of all others

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys, ignore_case=True)

    @cached_property
    def _length_of_key(self) -> dict[bytes, float]:
        return dict(zip(self.keys, self.lengths[:-1].tolist(), strict=True))

    @cached_property
    def _losses(self) -> Vectors:
        """L, where |survival(u)|² = 1 − |u · L|². It is only as wide as there are stop words."""
        matrix, right = self.survival.matrix.astype(np.float64), self.survival.right
        basis = np.eye(len(matrix)) if right is None else np.linalg.qr(matrix)[0]
        mapped = matrix if right is None else basis.T - basis.T @ matrix @ right
        shares, directions = np.linalg.eigh(np.eye(len(mapped)) - mapped @ mapped.T)
        is_lost = shares > 1e-6
        losses = as_float32(basis @ (directions[:, is_lost] * np.sqrt(shares[is_lost])))
        return np.pad(losses, [(0, 0), (0, -losses.shape[1] % 16)])  # BLAS is quicker so.

    def of(self, keys: Keys, centred: Vectors, centre: Vectors, roles: Roles) -> Doubles:
        """A key such as "The" gets the length of "the", if that is shorter than its own.

        `centred` are the rows at length 1, less `centre`.
        """
        listed, other = self._length_of_key, float(self.lengths[-1])
        lengths, rows = np.full(len(keys), other), self._index.candidates(keys)
        lengths[rows] = [
            min(listed.get(key, other), listed.get(key.lower(), other))
            for key in keys.take(rows).to_list()
        ]
        for row in roles.stop.tolist():  # bytes.lower knows no Ü.
            lower = key_bytes(key_text(keys[row]).lower())
            lengths[row] = min(lengths[row], listed.get(lower, other))
        for row in roles.lookalikes.tolist():
            lengths[row] = listed.get(keys[row], other)
        lost = np.matmul(
            centred, self._losses, out=scratch("lost", np.float32, len(keys), self._losses.shape[1])
        )
        lost += centre @ self._losses
        return lengths * np.maximum(1 - np.einsum("ij,ij->i", lost, lost), 0) ** 0.25


@dataclass(frozen=True)
class Transform:
    """`special` maps the rows of stop words and punctuation; `main` maps the rest.

    With a `length_rule`, `main` takes rows at length 1 and gives only the direction.
    """

    main: Affine
    special: Affine | None = None
    stop_rows: StopRows | None = None
    kept_keys: list[bytes] = field(default_factory=list)
    length_rule: LengthRule | None = None
    projection: Vectors | None = None  # to fewer dimensions, after all the rest
    fingerprint: Fingerprint | None = None
    method: str = ""
    settings: Settings = field(default_factory=dict)

    @property
    def dims(self) -> int:
        return len(self.main.matrix)

    @property
    def output_dims(self) -> int:
        return self.dims if self.projection is None else self.projection.shape[1]

    def narrowed(self, dims: int) -> "Transform":
        """With only the projection's first columns."""
        assert self.projection is not None
        return replace(self, projection=np.ascontiguousarray(self.projection[:, :dims]))

    def maps(self) -> dict[str, Affine]:
        survival = self.length_rule and self.length_rule.survival
        maps = {"main": self.main, "special": self.special, "survival": survival}
        return {name: part for name, part in maps.items() if part}

    def is_finite(self) -> bool:
        arrays = (array for part in self.maps().values() for array in part.arrays().values())
        return all(np.isfinite(array).all() for array in arrays)

    @cached_property
    def _kept_index(self) -> KeyIndex:
        return KeyIndex(self.kept_keys)

    def exceptions(self, keys: Keys) -> Indices:
        """The rows that may not take the main map, whatever their values."""
        kept = self._kept_index.find(keys)[0]
        return np.union1d(kept, self.stop_rows.candidates(keys)) if self.stop_rows else kept

    def apply(self, block: Block) -> Block:
        """Into a new array, a part at a time, so that the working space stays small."""
        values = np.empty((len(block.keys), self.output_dims), np.float32)
        for start in range(0, len(values), _ROWS_AT_ONCE):
            rows = np.arange(start, min(len(values), start + _ROWS_AT_ONCE))
            part = self.denoise(block.take(rows)).values
            values[rows] = part if self.projection is None else part @ self.projection
        return replace(block, values=values)

    def denoise(self, block: Block, out: Vectors | None = None) -> Block:
        """Values too large for float32 come out as infinite or NaN."""
        keys, values = block.keys, block.values
        roles = self.stop_rows.find(block) if self.stop_rows else Roles()
        with np.errstate(over="ignore", invalid="ignore"):
            out = np.empty_like(values) if out is None else out
            if self.length_rule:
                self._set_lengths(self.length_rule, block, roles, out)
            else:
                self.main.apply(values, out)
            if self.special is not None and len(rows := roles.stop):
                out[rows] = self.special.apply(values[rows], out[rows])
        if not self.kept_keys:
            return replace(block, values=out)
        rows = self._kept_index.find(keys)[0]
        out[rows] = block.values[rows]
        return replace(block, values=out, exact_rows=rows)

    def _set_lengths(self, rule: LengthRule, block: Block, roles: Roles, out: Vectors) -> None:
        centred, turned = scratch("directions", np.float32, 2, *out.shape)
        centre = np.zeros(self.dims, np.float32) if self.main.shift is None else self.main.shift
        scaled_rows(block.values, centred, shift=centre)
        replace(self.main, shift=None).apply(centred, turned)
        scaled_rows(turned, out, rule.of(block.keys, centred, centre, roles))
