"""A fitted method: its stages in order, and what is known of the fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce

import numpy as np

from hsr_cli.model.fingerprint import Fingerprint
from hsr_cli.model.fitted_words import FittedWords
from hsr_cli.model.stage import Stage
from hsr_cli.model.stages import KeptRows, Projection
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import as_float32
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.scratch import scratch
from hsr_cli.rows.types import Indices, Vectors, no_rows

Settings = dict[str, str | int | float | bool | None]

_ROWS_AT_ONCE = 1000  # keep the working space near a megabyte


@dataclass(frozen=True)
class SubwordMap:
    """x · matrix + offset, so that a mean of rows maps to the mean of the mapped rows."""

    matrix: Vectors
    offset: Vectors | None
    exceptions: Callable[[Keys], Indices]  # the words for which the method gives something else

    def apply(self, values: Vectors, out: Vectors | None = None) -> Vectors:
        out = np.matmul(values, self.matrix, out=out)
        return out if self.offset is None else np.add(out, self.offset, out=out)


@dataclass(frozen=True)
class FittedMethod:
    dims: int  # of the rows that it takes
    stages: Sequence[Stage]
    settings: Settings = field(default_factory=dict)
    method: str = ""
    fingerprint: Fingerprint | None = None

    @cached_property
    def output_dims(self) -> int:
        return reduce(lambda dims, stage: stage.dims_after(dims), self.stages, self.dims)

    @property
    def is_projected(self) -> bool:
        return any(isinstance(stage, Projection) for stage in self.stages)

    @property
    def fitted_words(self) -> FittedWords | None:
        """If it was fitted to documents. It then takes and gives a plain table of whole words."""
        return next((stage for stage in self.stages if isinstance(stage, FittedWords)), None)

    def with_stage(self, stage: Stage) -> "FittedMethod":
        """At the end, except that a projection stays last."""
        stages = sorted([*self.stages, stage], key=lambda each: isinstance(each, Projection))
        return replace(self, stages=stages)

    def without(self, *kinds: type[Stage]) -> "FittedMethod":
        return replace(self, stages=[each for each in self.stages if not isinstance(each, kinds)])

    def narrowed(self, dims: int) -> "FittedMethod":
        stages = [s.narrowed(dims) if isinstance(s, Projection) else s for s in self.stages]
        return replace(self, stages=stages)

    def apply(self, block: Block, out: Vectors | None = None) -> Vectors:
        """Without `out`, the result lasts until this thread's next block.

        Values too large for float32 come out as infinite or NaN.
        """
        values = block.values

        def room(place: int, dims: int) -> Vectors:
            """A result that is made in its final place saves a copy."""
            if out is not None and out.shape[1] == dims and out is not values:
                return out
            return scratch(f"stage {place}", np.float32, len(values), dims)

        for place, stage in enumerate(self.stages):
            values = stage.apply(Block(block.keys, values), block.values, partial(room, place))
        if out is None or out is values:
            return values
        out[:] = values
        return out

    def apply_in_parts(self, block: Block) -> Vectors:
        """In a new array, for a block of any size."""
        values = np.empty((len(block.keys), self.output_dims), np.float32)
        for start in range(0, len(values), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            self.apply(block.take(part), values[part])
        return values

    def kept_rows(self, keys: Keys) -> Indices:
        kept = (stage for stage in self.stages if isinstance(stage, KeptRows))
        return next((stage.exceptions(keys) for stage in kept), no_rows())

    def for_subwords(self, unseen: Vectors) -> SubwordMap:
        """One linear map, for rows that belong to no one word. `unseen` are of composed words."""
        matrix, offset = np.eye(self.dims), np.zeros(self.dims)
        for stage in self.stages:
            if step := stage.for_subwords(unseen):
                matrix = matrix @ step[0]
                offset = offset @ step[0] + step[1]
        stored_offset = as_float32(offset) if offset.any() else None
        return SubwordMap(as_float32(matrix), stored_offset, self._exceptions)

    def _exceptions(self, keys: Keys) -> Indices:
        return reduce(np.union1d, (stage.exceptions(keys) for stage in self.stages), no_rows())
