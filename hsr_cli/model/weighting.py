"""The stage of hsr-plus: a map gives each row's direction, and its key and emptiness its length."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hsr_cli.model.affine import AffineMap, MatrixAndOffset
from hsr_cli.model.entries import Arrays, Entries, key_arrays
from hsr_cli.model.stage import Room, Stage
from hsr_cli.model.stop_rows import Roles, StopRows
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import as_float32, row_lengths, scaled_rows
from hsr_cli.rows.keys import KeyIndex, Keys, key_bytes, key_text
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Doubles, Indices, Vectors

_RIDGE = 1e-9  # only keeps a singular system solvable
_ROUNDING = 1e-6  # A smaller loss is an artefact of float32.
_BLAS_COLUMNS = 16  # A product is quicker with a multiple of so many.


@dataclass(frozen=True)
class Weighting(Stage):
    """A row's length is its key's, times the root of the length that `survival` leaves its unit."""

    kind = "weighting"
    whitening: AffineMap  # of rows at length 1
    survival: AffineMap
    keys: list[bytes]
    lengths: Vectors  # of each key, then of all others
    stop_rows: StopRows | None  # Models of version 1 have none.

    def apply(self, block: Block, original: Vectors, room: Room) -> Vectors:
        rows, dims = block.values.shape
        centred, turned = scratch("directions", np.float32, 2, rows, dims)
        scaled_rows(block.values, centred, shift=self._centre)
        replace(self.whitening, shift=None).apply(centred, turned)
        lengths = self._lengths_of_keys(block) * self._survivals(centred)
        return scaled_rows(turned, room(dims), lengths)

    def _lengths_of_keys(self, block: Block) -> Doubles:
        """A key such as "The" gets the length of "the", if that is shorter than its own."""
        keys, listed, other = block.keys, self._length_of_key, float(self.lengths[-1])
        lengths = np.full(len(keys), other)
        rows = self._index.candidates(keys)
        lengths[rows] = [
            min(listed.get(key, other), listed.get(key.lower(), other))
            for key in keys.take(rows).to_list()
        ]
        roles = self.stop_rows.find(block) if self.stop_rows else Roles()
        for row in roles.stop.tolist():  # bytes.lower knows no Ü.
            lower = key_bytes(key_text(keys[row]).lower())
            lengths[row] = min(lengths[row], listed.get(lower, other))
        for row in roles.lookalikes.tolist():
            lengths[row] = listed.get(keys[row], other)
        return lengths

    def _survivals(self, centred: Vectors) -> Doubles:
        lost = scratch("lost", np.float32, len(centred), self._losses.shape[1])
        np.matmul(centred, self._losses, out=lost)
        lost += self._centre @ self._losses
        return np.maximum(1 - np.einsum("ij,ij->i", lost, lost), 0) ** 0.25

    @cached_property
    def _centre(self) -> Vectors:
        shift = self.whitening.shift
        return np.zeros(len(self.whitening.matrix), np.float32) if shift is None else shift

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
        is_lost = shares > _ROUNDING
        losses = as_float32(basis @ (directions[:, is_lost] * np.sqrt(shares[is_lost])))
        return np.pad(losses, [(0, 0), (0, -losses.shape[1] % _BLAS_COLUMNS)])

    def for_subwords(self, unseen: Vectors) -> MatrixAndOffset:
        """The map is meant for unit rows, so a row x needs |x| times the offset.

        Least squares finds |x| as a linear function of x, and one factor makes the lengths alike.
        """
        matrix, offset = self.whitening.multiplied_out()
        unseen = unseen[unseen.any(axis=1)]
        if not len(unseen):
            return matrix, offset
        lengths = row_lengths(unseen)
        usual = np.median(lengths)
        terms = np.column_stack([unseen, np.full(len(unseen), usual)]) / lengths[:, None]
        # An error turns a row the more, the shorter its exact result is.
        sizes = np.linalg.norm(terms[:, :-1] @ matrix + offset, axis=1)
        weighted = terms.T / (sizes**2 + np.median(sizes) ** 2 / 4 + 1e-30)
        gram = weighted @ terms
        gram += _RIDGE * np.trace(gram) * np.eye(len(gram))
        weights = np.linalg.solve(gram, weighted.sum(axis=1))
        matrix = matrix + np.outer(weights[:-1], offset)
        offset = weights[-1] * usual * offset

        unlisted = Block(Keys.of([b"\0"] * len(unseen)), unseen)
        wanted = row_lengths(self.apply(unlisted, unseen, lambda _: np.empty_like(unseen)))
        found = np.linalg.norm(unseen @ matrix + offset, axis=1)
        factor = np.median(wanted) / (np.median(found) or 1)
        return factor * matrix, factor * offset

    def exceptions(self, keys: Keys) -> Indices:
        return np.arange(len(keys))

    def arrays(self) -> Arrays:
        return {
            **self.whitening.arrays("main"),
            **self.survival.arrays("survival"),
            **key_arrays("length", self.keys),
            "lengths": self.lengths,
            **(self.stop_rows.arrays() if self.stop_rows else {}),
        }

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "Weighting":
        keys = entries.key_list("length")
        return cls(
            AffineMap.load(entries, "main", dims),
            AffineMap.load(entries, "survival", dims),
            keys,
            entries.floats("lengths", len(keys) + 1),
            StopRows.load(entries, dims) if "special_keys" in entries else None,
        )
