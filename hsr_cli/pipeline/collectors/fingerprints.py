"""Refuse to apply a model to another embedding than its own, as the rows pass."""

from dataclasses import replace

from hsr_cli.errors import ModelError, quoted
from hsr_cli.formats.embedding import Chunk
from hsr_cli.model.fingerprint import Fingerprint
from hsr_cli.model.transform import Transform
from hsr_cli.pipeline.reader import Reader

# A shard may share only a few keys with the model, and those may be duplicates with other rows.
_ENOUGH_STRANGERS = 5


def guarded(reader: Reader, transform: Transform) -> Reader:
    """Models before version 3 have no fingerprint. A wrong width has a message of its own."""
    if transform.fingerprint is None or transform.dims != reader.source.shape.dims:
        return reader
    return replace(reader, guards=[Recognition(reader.source.name, transform.fingerprint)])


class Recognition:
    """A collector. Keys that the model has not seen say nothing, so new words pass."""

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
