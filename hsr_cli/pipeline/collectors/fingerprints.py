"""Take a table's fingerprint, and refuse a table that has another."""

from typing import Any

import numpy as np

from hsr_cli.errors import ModelError, quoted
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.formats.embedding import Embedding
from hsr_cli.lexicon.language_signs import common_english
from hsr_cli.lexicon.ranking import RandomRanks
from hsr_cli.model.fingerprint import Fingerprint
from hsr_cli.model.fitted import FittedMethod
from hsr_cli.pipeline.collectors.rows import FrequentRows, ListedRows
from hsr_cli.rows.keys import key_bytes

_FIRST_ROWS = 500  # Other tables, even in other languages, share many of these keys.
_DRAWN_ROWS = 1500  # A shard of a hundredth of the table has about 15 of these.
# A shard may share only a few keys with the model, and those may be duplicates with other rows.
_ENOUGH_STRANGERS = 5


class Landmarks(Collector):
    def __init__(self, dims: int) -> None:
        self._common = ListedRows(dims, map(key_bytes, common_english()), _FIRST_ROWS)
        self._drawn = FrequentRows(RandomRanks(), _DRAWN_ROWS, dims)

    def gather(self, chunk: Chunk) -> Any:
        return self._common.gather(chunk), self._drawn.gather(chunk)

    def add(self, gathered: Any) -> None:
        self._common.add(gathered[0])
        self._drawn.add(gathered[1])

    def end_pass(self) -> None:
        self._drawn.end_pass()

    def fingerprint(self) -> Fingerprint:
        values = np.vstack([self._common.block().values, self._drawn.vectors()])
        return Fingerprint.of([*self._common.keys, *self._drawn.keys], values)


def guards_of(model: FittedMethod, source: Embedding) -> list[Collector]:
    """Models before version 3 have no fingerprint."""
    return [_Recognition(source.name, model.fingerprint)] if model.fingerprint else []


class _Recognition(Collector):
    """Keys that the model has not seen say nothing, so new words pass."""

    def __init__(self, name: str, fingerprint: Fingerprint) -> None:
        self._name = name
        self._fingerprint = fingerprint
        self._is_same: dict[bytes, bool] = {}

    def gather(self, chunk: Chunk) -> tuple[dict[bytes, bool], int]:
        """With the count of the file's rows so far."""
        rows = self._fingerprint.index.candidates(chunk.starts_of_rows)
        agreement = self._fingerprint.agreement(chunk.pick(rows)) if len(rows) else {}
        return agreement, chunk.first_row + len(chunk)

    def add(self, gathered: tuple[dict[bytes, bool], int]) -> None:
        agreement, rows = gathered
        for key, is_same in agreement.items():
            self._is_same.setdefault(key, is_same)
        if all(agreement.values()):
            return
        strangers = [key for key, is_same in self._is_same.items() if not is_same]
        are_enough = len(strangers) >= _ENOUGH_STRANGERS or len(strangers) > max(1, rows / 2)
        if are_enough and 2 * len(strangers) > len(self._is_same):
            raise ModelError(
                f"{self._name}: the model was fitted on another embedding, which has other vectors "
                f"for {quoted(strangers[0])} and {quoted(strangers[1])}. Run hsr denoise on this "
                "one, or add --any-embedding."
            )
