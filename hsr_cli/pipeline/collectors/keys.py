"""Collectors that look only at keys."""

from array import array

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import counted
from hsr_cli.formats.chunk import Chunk, Collector
from hsr_cli.lexicon.language_signs import WordCensus
from hsr_cli.lexicon.spelling import Spelling
from hsr_cli.pipeline.collectors.rows import decoded
from hsr_cli.rows.keys import KeyIndex, key_text
from hsr_cli.rows.types import Indices, no_rows

_STRIDE = 32  # Of a million keys this still samples 30,000.
_ROWS_TAKEN_WHOLE = 20_000  # so that a small table is not sampled


class Duplicates(Collector):
    """Finds repeated keys by a 64-bit hash of each: the one thing kept for every row."""

    def __init__(self) -> None:
        self._hashes = array("Q")
        self.rows = no_rows()  # whose key an earlier row has

    def gather(self, chunk: Chunk) -> NDArray[np.uint64]:
        return chunk.decode_keys().hashes()

    def add(self, gathered: NDArray[np.uint64]) -> None:
        self._hashes.frombytes(gathered.tobytes())

    def end_pass(self) -> None:
        hashes = np.frombuffer(self._hashes, np.uint64)
        # An eighth at a time, since a sorted copy of them all would double the memory.
        eighths = hashes.view(np.uint8)[::8] & 7
        repeats = [no_rows()]
        for eighth in range(8):
            part = hashes[eighths == eighth]
            part.sort()
            if (is_repeat := part[1:] == part[:-1]).any():
                rows = (eighths == eighth).nonzero()[0]
                repeats.append(rows[hashes[rows].argsort(kind="stable")[1:][is_repeat]])
        self.rows = np.concatenate(repeats)
        self.rows.sort()
        self._hashes = array("Q")

    def warnings(self) -> list[str]:
        if not len(self.rows):
            return []
        return [
            f"{counted(len(self.rows), 'duplicate key')}, the first in row {self.rows[0] + 1}; "
            "every row is kept, and a fit uses a key's first"
        ]


class KeySample(Collector):
    """Keys from all over the file, evenly spread."""

    def __init__(self) -> None:
        self.keys: list[str] = []

    def gather(self, chunk: Chunk) -> list[bytes]:
        return decoded(chunk, (chunk.row_numbers % _STRIDE == 0).nonzero()[0])[0]

    def add(self, gathered: list[bytes]) -> None:
        self.keys += map(key_text, gathered)


class WordSample(Collector):
    """Takes a census of the listed words, the first rows' words, and a sample of the others."""

    def __init__(self, spelling: Spelling, listed: list[str]) -> None:
        self._spelling = spelling
        self._listed = KeyIndex(spelling.exact_keys(listed))
        self.census = WordCensus()

    def gather(self, chunk: Chunk) -> tuple[list[str], list[str], int]:
        stride = 1 if chunk.first_row < _ROWS_TAKEN_WHOLE else _STRIDE
        listed = self._words(chunk, self._listed.candidates(chunk.starts_of_rows))
        return listed, self._words(chunk, np.arange(0, len(chunk), stride)), stride

    def _words(self, chunk: Chunk, rows: Indices) -> list[str]:
        return self._spelling.words(map(key_text, decoded(chunk, rows)[0]))

    def add(self, gathered: tuple[list[str], list[str], int]) -> None:
        listed, sample, stride = gathered
        self.census.listed.update(listed)
        self.census.count(sample, stride)


class AllWords(Collector):
    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self.found: set[str] = set()

    def gather(self, chunk: Chunk) -> list[str]:
        return self._spelling.words(map(key_text, chunk.decode_keys().to_list()))

    def add(self, gathered: list[str]) -> None:
        self.found.update(gathered)
