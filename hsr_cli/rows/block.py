"""Some rows of a table."""

from dataclasses import dataclass

from hsr_cli.rows.keys import Keys
from hsr_cli.rows.types import Indices, Vectors


@dataclass(frozen=True)
class Block:
    keys: Keys
    values: Vectors

    def take(self, rows: Indices | slice) -> "Block":
        return Block(self.keys.take(rows), self.values[rows])
