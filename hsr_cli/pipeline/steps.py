"""What can be done to rows between reading and writing. Each step maps shapes and blocks."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hsr_cli.block import Block
from hsr_cli.errors import InputError, ModelError, quoted
from hsr_cli.formats.embedding import Shape
from hsr_cli.geometry import first_non_finite_row
from hsr_cli.scratch import scratch
from hsr_cli.transform import Transform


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
        out = scratch("denoised", np.float32, *block.values.shape)
        return _finite(self.name, self.transform.apply(block, out))


def steps_of(name: str, transform: Transform | None) -> list[Step]:
    return [Denoise(name, transform)] if transform else []


def _finite(name: str, result: Block) -> Block:
    if (row := first_non_finite_row(result.values)) is not None:
        raise InputError(
            f"{name}: the result for {quoted(result.keys[row])} is too large for float32."
        )
    return result
