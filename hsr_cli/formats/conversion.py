"""What becomes of rows between reading and writing: the model, the stored type, and their keys."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import InputError, ModelError, OutputError, quoted
from hsr_cli.formats.embedding import Embedding
from hsr_cli.model.fitted import FittedMethod, SubwordMap
from hsr_cli.rows.block import Block
from hsr_cli.rows.geometry import first_non_finite_row
from hsr_cli.rows.keys import Keys, hex_escaped
from hsr_cli.rows.storage import as_float16, first_row_outside_float16
from hsr_cli.rows.types import Indices, Vectors, no_rows

NO_ORIGIN = -1  # of a word that has no row of its own in the input
_BLANKS = b" \t\r\n"


@dataclass(frozen=True)
class Outgoing:
    """Rows for a writer. They last until the thread that made them makes more."""

    keys: Keys
    values: NDArray[Any]  # float32, or the output's type of float
    origins: Indices  # the input's row numbers
    exact_rows: Indices  # to be written with every digit


class Conversion:
    def __init__(
        self,
        source: Embedding,
        model: FittedMethod | None,
        dtype: str = "float32",
        *,
        escapes_blanks: bool = False,
    ) -> None:
        """A tokenizer's vocabulary has keys such as a newline, which few formats can hold."""
        if model and model.dims != source.dims:
            raise ModelError(
                f"{source.name}: {source.dims} dimensions, but the model was fitted on "
                f"{model.dims}."
            )
        self.source = source
        self.model = model
        self.dims = model.output_dims if model else source.dims
        self.dtype = dtype
        self.keys_with_blanks: set[bytes] = set()
        self._escapes_blanks = escapes_blanks

    def apply(
        self, block: Block, origins: Indices, words: Keys | None = None, out: Vectors | None = None
    ) -> Outgoing:
        """Runs in any thread. The rows are denoised as their keys, and written as `words`."""
        values = block.values
        exact_rows = no_rows()
        if self.model:
            values = self.model.apply(block, out)
            exact_rows = self.model.kept_rows(block.keys)
            if (row := first_non_finite_row(values)) is not None:
                raise InputError(
                    f"{self.source.name}: the result for {quoted(block.keys[row])} is too large "
                    "for float32."
                )
        elif out is not None:
            out[:] = values
        keys = block.keys if words is None else words
        if self._escapes_blanks:
            keys = self._without_blanks(keys)
        return Outgoing(keys, self._cast(keys, values), origins, exact_rows)

    def subword_map(self) -> SubwordMap | None:
        """If the embedding has subwords, and they are to change."""
        if self.model is None or (unseen := self.source.lookup.unseen_sample()) is None:
            return None
        return self.model.for_subwords(unseen)

    def _cast(self, keys: Keys, values: Vectors) -> NDArray[Any]:
        """Whole numbers come with a scale for each row, so their writer makes them."""
        if self.dtype != "float16":
            return values.astype(np.float64) if self.dtype == "float64" else values
        if (row := first_row_outside_float16(values)) is not None:
            limits = np.finfo(np.float16)
            raise OutputError(
                f"{self.source.name}: the vector of {quoted(keys[row])} does not fit float16: its "
                f"largest value is {np.abs(values[row]).max():.4g}, outside "
                f"{limits.smallest_subnormal:.0e} to {limits.max:.0f}. Use --dtype float32."
            )
        return as_float16(values)

    def _without_blanks(self, keys: Keys) -> Keys:
        escaped = {}
        for row in keys.rows_holding(_BLANKS):
            self.keys_with_blanks.add(keys[row])
            escaped[row] = hex_escaped(keys[row], _BLANKS)
        return keys.replacing(escaped)
