"""Write pickles as gensim's `save` does when it is given an open file, but copying no array."""

import pickle
from typing import Any

import numpy as np

from hsr_cli.block import bytes_of

# gensim's own. gensim 4.3 with numpy 1 cannot load an array in the form that protocol 5 gives it.
_PROTOCOL = pickle.PROTO + b"\x04"


def dump(saved: object, file: Any) -> None:
    _dump(saved, file, b"", b"")


def dump_instance(module: str, name: str, state: dict[str, Any], file: Any) -> None:
    """An object of that class with these attributes, so that its module need not be imported."""
    new = pickle.GLOBAL + f"{module}\n{name}\n".encode() + pickle.EMPTY_TUPLE + pickle.NEWOBJ
    _dump(state, file, new, pickle.BUILD)


def _dump(value: object, file: Any, before: bytes, after: bytes) -> None:
    """Protocol 5 takes a read-only buffer without a copy, and writes it as protocol 4's bytes."""
    file.write(_PROTOCOL + before)
    _Pickler(_Trimmed(file), protocol=5).dump(value)
    file.write(after + pickle.STOP)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray) or value.dtype.kind == "O":
            return NotImplemented
        data = bytes_of(value).toreadonly()
        return np.ndarray, (0,), (1, value.shape, value.dtype, False, pickle.PickleBuffer(data))


class _Trimmed:
    """Passes a pickle on without its first two bytes, which name the protocol, and its last."""

    def __init__(self, file: Any) -> None:
        self._file, self._to_skip, self._held = file, len(_PROTOCOL), b""

    def write(self, data: Any) -> None:
        view, self._to_skip = memoryview(data).cast("B")[self._to_skip :], 0
        if view:
            self._file.write(self._held)
            self._file.write(view[:-1])
            self._held = bytes(view[-1:])
