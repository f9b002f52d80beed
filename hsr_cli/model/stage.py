"""What every stage of a fitted method does."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from hsr_cli.model.affine import MatrixAndOffset
from hsr_cli.model.entries import Arrays, Entries
from hsr_cli.rows.block import Block
from hsr_cli.rows.keys import Keys
from hsr_cli.rows.types import Indices, Vectors, no_rows

# Given a width, an unfilled array for the block's rows.
Room = Callable[[int], Vectors]


class Stage(ABC):
    kind: ClassVar[str]  # its name in a model file

    @abstractmethod
    def apply(self, block: Block, original: Vectors, room: Room) -> Vectors:
        """The next stage's values, in an array from `room` or in place. Runs in any thread.

        `original` are the values that the first stage got, which must not be changed.
        """

    @abstractmethod
    def arrays(self) -> Arrays:
        """All that `load` needs."""

    @classmethod
    @abstractmethod
    def load(cls, entries: Entries, dims: int) -> "Stage":
        """`dims` is the width of the rows that it will get."""

    def dims_after(self, dims: int) -> int:
        return dims

    def for_subwords(self, unseen: Vectors) -> MatrixAndOffset | None:
        """The linear map that is nearest to it, or None if most rows pass unchanged.

        `unseen` are original vectors like those of words that the table composes.
        """
        return None

    def exceptions(self, keys: Keys) -> Indices:
        """The rows that may get something else than `for_subwords` gives, whatever their values."""
        return no_rows()
