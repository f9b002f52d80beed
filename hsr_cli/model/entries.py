"""The named arrays in which a part of a model saves itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from hsr_cli.rows.types import Vectors

Arrays = dict[str, Any]


def key_arrays(name: str, keys: list[bytes]) -> Arrays:
    return {
        f"{name}_keys": np.frombuffer(b"".join(keys), np.uint8),
        f"{name}_key_ends": np.cumsum([len(key) for key in keys], dtype=np.int64),
    }


@dataclass(frozen=True)
class Entries:
    """Saved arrays, checked as they are read. A fault raises ValueError or KeyError."""

    arrays: Mapping[str, Any]
    prefix: str = ""

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.arrays

    def floats(self, name: str, *shape: int | None) -> Vectors:
        """None stands for any size."""
        array = self.arrays[self.prefix + name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
        )
        if not fits or array.dtype != np.float32 or not np.isfinite(array).all():
            raise ValueError(f"{name} has the wrong shape or type, or a non-finite value")
        return array

    def count(self, name: str, most: int) -> int:
        number = int(self.arrays[self.prefix + name])
        if not 0 <= number <= most:
            raise ValueError(f"{name} is out of range")
        return number

    def key_list(self, name: str) -> list[bytes]:
        data = self.arrays[f"{self.prefix}{name}_keys"].tobytes()
        ends = self.arrays[f"{self.prefix}{name}_key_ends"].tolist()
        return [data[start:end] for start, end in pairwise([0, *ends])]
