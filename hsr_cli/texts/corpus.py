"""A user's documents as passages of numbered tokens, of which only the vocabulary is in memory."""

import hashlib
import math
import tempfile
import threading
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hsr_cli.rows.types import Indices
from hsr_cli.texts.texts import Numbering

Numbers = NDArray[np.int32]

# Tokens. A longer document is cut into equal parts, or it would seem to be about everything.
LONGEST_PASSAGE = 500
_IN_MEMORY = 32 << 20  # bytes. More goes to a temporary file.
_NUMBER_BYTES = 4
PASSAGES_AT_ONCE = 4096  # Their tokens take a few megabytes.


@dataclass(frozen=True)
class Passages:
    numbers: Numbers
    edges: Indices  # where each starts, and where the last ends

    def __len__(self) -> int:
        return len(self.edges) - 1


class Corpus:
    """Empty and repeated passages are left out."""

    def __init__(self, documents: Iterable[Sequence[str]]) -> None:
        """`documents` are cut into tokens already."""
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._reading = threading.Lock()
        number_of = Numbering()
        edges, digests = array("q", [0]), bytearray()
        for tokens in filter(None, documents):
            numbers = array("i", list(map(number_of.__getitem__, tokens)))
            size = math.ceil(len(numbers) / math.ceil(len(numbers) / LONGEST_PASSAGE))
            for start in range(0, len(numbers), size):
                passage = numbers[start : start + size]
                self._file.write(passage)
                edges.append(edges[-1] + len(passage))
                digests += hashlib.blake2b(passage, digest_size=8).digest()
        self.tokens = list(number_of)
        distinct = np.sort(np.unique(np.frombuffer(digests, np.uint64), return_index=True)[1])
        self._starts = np.array(edges)[distinct]
        self._sizes = np.diff(edges)[distinct]

    def __len__(self) -> int:
        return len(self._starts)

    def passages(self, chosen: Indices | slice) -> Passages:
        """From any thread."""
        sizes = self._sizes[chosen]
        parts = []
        with self._reading:
            for start, size in zip(self._starts[chosen].tolist(), sizes.tolist(), strict=True):
                self._file.seek(start * _NUMBER_BYTES)
                parts.append(self._file.read(size * _NUMBER_BYTES))
        return Passages(np.frombuffer(b"".join(parts), np.int32), np.append(0, sizes.cumsum()))

    def token_counts(self) -> Indices:
        counts = np.zeros(len(self.tokens), np.int64)
        for start in range(0, len(self), PASSAGES_AT_ONCE):
            numbers = self.passages(slice(start, start + PASSAGES_AT_ONCE)).numbers
            counts += np.bincount(numbers, minlength=len(counts))
        return counts

    def close(self) -> None:
        self._file.close()
