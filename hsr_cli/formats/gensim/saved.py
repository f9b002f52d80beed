"""The parts of an object that gensim saved: its pickle, and arrays in side files."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsr_cli.errors import HsrError, InputError
from hsr_cli.formats.gensim import stand_ins
from hsr_cli.formats.sample import Sample
from hsr_cli.formats.zero_tail import refuse_zero_tail
from hsr_cli.io.stamps import Stamp

PICKLE = re.compile(rb"\x80[\x02-\x05]")
# Each attribute's names, from gensim 4 back.
KEYS = "index_to_key", "index2word", "index2entity"
VECTORS = "vectors", "syn0"


@dataclass
class SavedObject:
    sample: Sample
    root: Any  # a stand-in
    side_files: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, sample: Sample) -> "SavedObject":
        file = io.BufferedReader(sample.content.stream.rewind(keeps_copy=False))
        saved = cls(sample, stand_ins.load(sample.name, file))
        file.detach()
        for stamp in sample.content.stamps:
            stamp.check()
        with saved.faults():
            saved._add_side_files(saved.root, sample.content.path)
        return saved

    def _add_side_files(self, holder: Any, stem: str) -> None:
        """Only their names: each is opened when it is asked for."""
        state = vars(holder)
        is_packed = self.sample.content.path.endswith((".gz", ".bz2"))
        for name in state.pop("__numpys", ()):
            state[name] = _SideFile(f"{stem}.{name}.{'npz' if is_packed else 'npy'}")
            self.side_files.append(state[name].path)
        for name in state.get("__recursive_saveloads", ()):
            self._add_side_files(state[name], f"{stem}.{name}")

    def value(self, state: dict[str, Any], *names: str, **rebuilding: Any) -> Any:
        """The first of these attributes that it has, or None."""
        found = next((state[name] for name in names if state.get(name) is not None), None)
        return (
            found.load() if isinstance(found, _SideFile) else stand_ins.rebuilt(found, **rebuilding)
        )

    def words(self, state: dict[str, Any]) -> tuple[list[Any], dict[str, NDArray[Any]]]:
        """The keys, and gensim's numbers for each, such as its count."""
        keys = self.value(state, *KEYS)
        columns = self.value(state, "expandos") or {}
        if vocab := state.get("vocab"):  # gensim 3 and earlier
            columns = {"count": np.array([stand_ins.rebuilt(vocab[key].count) for key in keys])}
        if not set(map(type, keys)) <= {str, bytes, int, type(None)}:
            raise TypeError("a key is neither text nor a number")
        return keys, {k: c for k, c in columns.items() if c is not None and c.dtype.kind != "O"}

    def files(self) -> dict[str, Any]:
        """The fields of an embedding that say where it lies."""
        present = filter(os.path.exists, self.side_files)
        stamps = [Stamp.of_path(path, self.sample.closing) for path in present]
        return {"side_files": self.side_files, "stamps": stamps}

    @contextmanager
    def faults(self) -> Iterator[None]:
        name = self.sample.name
        try:
            yield
        except FileNotFoundError as error:
            raise InputError(
                f"{name}: its vectors are in a side file, {os.path.basename(error.filename)}, "
                "which must lie beside it, outside any archive."
            ) from error
        except (HsrError, MemoryError):
            raise
        except Exception as error:  # A pickle can hold anything in place of what gensim expects.
            raise InputError(f"{name}: no word vectors can be read from it ({error}).") from error


@dataclass(frozen=True)
class _SideFile:
    path: str

    def load(self) -> Any:
        if self.path.endswith(".npy"):
            matrix = np.asarray(np.load(self.path, mmap_mode="r"))
            refuse_zero_tail(self.path, matrix)
            return matrix
        with np.load(self.path) as archive:
            return archive["val"]
