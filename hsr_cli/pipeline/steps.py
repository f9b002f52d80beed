"""What can be done to rows between reading and writing. Each step maps shapes and blocks."""

import re
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from hsr_cli.errors import InputError, ModelError, OutputError, quoted
from hsr_cli.formats.embedding import Shape
from hsr_cli.model.transform import Transform
from hsr_cli.rows.block import Block, Vectors
from hsr_cli.rows.geometry import as_float16, first_non_finite_row, row_lengths
from hsr_cli.rows.scratch import scratch


class Step(Protocol):
    def shape(self, before: Shape) -> Shape: ...

    def apply(self, block: Block) -> Block:
        """Runs in any thread. The result lasts until that thread's next block."""


@dataclass(frozen=True)
class Denoise:
    name: str
    transform: Transform

    def shape(self, before: Shape) -> Shape:
        if self.transform.dims != before.dims:
            raise ModelError(
                f"{self.name}: {before.dims} dimensions, but the model was fitted on "
                f"{self.transform.dims}."
            )
        return before

    def apply(self, block: Block) -> Block:
        out = _room("denoised", block, self.transform.dims)
        return _finite(self.name, self.transform.denoise(block, out))


@dataclass(frozen=True)
class Project:
    name: str
    matrix: Vectors

    def shape(self, before: Shape) -> Shape:
        return replace(before, dims=self.matrix.shape[1])

    def apply(self, block: Block) -> Block:
        out = _room("projected", block, self.matrix.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):
            np.matmul(block.values, self.matrix, out=out)
        return _finite(self.name, replace(block, values=out))


@dataclass(frozen=True)
class Cast:
    name: str
    dtype: str

    def shape(self, before: Shape) -> Shape:
        return replace(before, dtype=self.dtype)

    def apply(self, block: Block) -> Block:
        # Whole numbers come with a scale for each row, so their writer makes them.
        if self.dtype == block.values.dtype or np.dtype(self.dtype).kind != "f":
            return block
        limits, lengths = np.finfo(self.dtype), row_lengths(block.values)
        # A row's length bounds its largest value, and is quicker to find.
        is_safe = (lengths < limits.max) & (lengths > limits.tiny * block.values.shape[1])
        largest = np.ones(len(lengths))
        largest[~is_safe] = np.abs(block.values[~is_safe]).max(axis=1)
        with np.errstate(over="ignore"):
            stored = largest.astype(self.dtype)
        for row in (np.isinf(stored) | ((stored == 0) & (largest > 0))).nonzero()[0]:
            raise OutputError(
                f"{self.name}: the vector of {quoted(block.keys[row])} does not fit {self.dtype}: "
                f"its largest value is {largest[row]:.4g}, outside {limits.smallest_subnormal:.0e} "
                f"to {limits.max:.0f}. Use --dtype float32."
            )
        cast: Any = as_float16 if self.dtype == "float16" else np.dtype(self.dtype).type
        return replace(block, values=cast(block.values))


@dataclass(frozen=True)
class EscapeBlanks:
    """A tokenizer's vocabulary has keys such as a newline, which few formats can hold."""

    escaped: set[bytes]

    def shape(self, before: Shape) -> Shape:
        return before

    def apply(self, block: Block) -> Block:
        keys = {row: block.keys[row] for row in block.keys.rows_holding(b" \t\r\n")}
        self.escaped.update(keys.values())
        for row, key in keys.items():
            keys[row] = re.sub(rb"[ \t\r\n]", lambda blank: b"\\x%02x" % ord(blank[0]), key)
        return replace(block, keys=block.keys.replacing(keys))


def steps_of(name: str, transform: Transform | None) -> list[Step]:
    if transform is None:
        return []
    projecting = [] if transform.projection is None else [Project(name, transform.projection)]
    return [Denoise(name, transform), *projecting]


def _room(purpose: str, block: Block, dims: int) -> Vectors:
    """A result that is made in its final place saves the writer a copy."""
    if block.destination is not None and block.destination.shape == (len(block.keys), dims):
        return block.destination
    return scratch(purpose, np.float32, len(block.keys), dims)


def _finite(name: str, result: Block) -> Block:
    if (row := first_non_finite_row(result.values)) is not None:
        raise InputError(
            f"{name}: the result for {quoted(result.keys[row])} is too large for float32."
        )
    return result
