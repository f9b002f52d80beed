"""Write pickles as gensim's `save` does when it is given an open file, but copying no array."""

import io
import pickle
from typing import Any

import numpy as np

from hsr_cli.rows.types import bytes_of

# gensim's own. gensim 4.3 with numpy 1 cannot load an array in the form that protocol 5 gives it.
_PROTOCOL = pickle.PROTO + b"\x04"


MATRIX: Any = object()  # among an instance's attributes, stands for the matrix that came first


def dump(saved: object, file: Any) -> None:
    file.write(_PROTOCOL)
    _pickler(file).dump(saved)
    file.write(pickle.STOP)


def start_instance(module: str, name: str, shape: tuple[int, int], dtype: str) -> bytes:
    """What comes before the bytes of an object's matrix. Its class need not be imported."""
    new = pickle.GLOBAL + f"{module}\n{name}\n".encode() + pickle.EMPTY_TUPLE + pickle.NEWOBJ
    empty = _opcodes(np.ndarray) + _opcodes((0,)) + pickle.REDUCE
    # In four bytes however small they are, so that the count of rows can be mended in place.
    sizes = b"".join(pickle.BININT + size.to_bytes(4, "little") for size in shape) + pickle.TUPLE2
    facts = _opcodes(1) + sizes + _opcodes(np.dtype(dtype)) + _opcodes(False)
    size = (shape[0] * shape[1] * np.dtype(dtype).itemsize).to_bytes(8, "little")
    return _PROTOCOL + new + empty + pickle.MARK + facts + pickle.BINBYTES8 + size


def finish_instance(state: dict[str, Any], file: Any) -> None:
    """The loader puts the matrix aside as its first memo, where the attributes refer to it."""
    file.write(pickle.TUPLE + pickle.BUILD + pickle.MEMOIZE + pickle.POP)
    pickler = _pickler(file)
    pickler.memo = {id(MATRIX): (0, MATRIX)}
    pickler.dump(state)
    file.write(pickle.BUILD + pickle.STOP)


def _opcodes(value: object) -> bytes:
    """With no frame and no memo."""
    pickler = pickle.Pickler(made := io.BytesIO(), protocol=3)
    pickler.fast = True
    pickler.dump(value)
    return made.getvalue()[len(_PROTOCOL) : -len(pickle.STOP)]


def _pickler(file: Any) -> Any:
    """Protocol 5 takes a read-only buffer without a copy, and writes it as protocol 4's bytes."""
    return _Pickler(_Trimmed(file), protocol=5)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.random.RandomState):  # numpy 1 cannot load numpy 2's form of it.
            return np.random.RandomState, (0,)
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
