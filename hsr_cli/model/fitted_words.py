"""The stage of hsr-search: the words of the documents have rows of their own."""

from dataclasses import dataclass
from functools import cached_property

from hsr_cli.model.entries import Arrays, Entries, key_arrays
from hsr_cli.model.stage import Room, Stage
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import KeyIndex
from hsr_cli.rows.types import Vectors
from hsr_cli.runtime.limits import MAX_ROWS


@dataclass(frozen=True)
class FittedWords(Stage):
    """The last keys are those that the table lacked. They are written after its last row."""

    kind = "words"
    keys: list[bytes]
    rows: Vectors
    added_count: int
    table_rows: int
    last_key: bytes  # of the table

    @property
    def added(self) -> list[bytes]:
        return self.keys[len(self.keys) - self.added_count :]

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def apply(self, block: Block, original: Vectors, room: Room) -> Vectors:
        rows, places = self._index.find(block.keys)
        block.values[rows] = self.rows[places]
        return block.values

    def arrays(self) -> Arrays:
        return {
            **key_arrays("fitted", self.keys),
            **key_arrays("last", [self.last_key]),
            "rows": self.rows,
            "added_count": self.added_count,
            "table_rows": self.table_rows,
        }

    @classmethod
    def load(cls, entries: Entries, dims: int) -> "FittedWords":
        keys = entries.key_list("fitted")
        return cls(
            keys,
            entries.floats("rows", len(keys), dims),
            entries.count("added_count", len(keys)),
            entries.count("table_rows", MAX_ROWS),
            entries.key_list("last")[0],
        )
