"""safetensors files: the length of a JSON header, the header, and then each tensor's values."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from hsr_cli.errors import InputError
from hsr_cli.formats.folders.files import check_readable

TENSORS = "model.safetensors"
SAVE_AGAIN = "If it has pytorch_model.bin, load it in sentence-transformers and save it again."
_NUMPY_TYPES = {
    "F16",
    "F32",
    "F64",
    *(f"{kind}{bits}" for kind in "IU" for bits in (8, 16, 32, 64)),
}


def tensor_types(path: Path) -> dict[str, str]:
    """By name. This checks the header against the file's size."""
    from safetensors import SafetensorError, safe_open

    check_readable(path)
    try:
        with safe_open(path, "numpy") as file:
            return {name: file.get_slice(name).get_dtype() for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path}: it is damaged ({error}). Download it again.") from error


def read_tensors(path: Path) -> dict[str, Any]:
    from safetensors import safe_open

    tensors = {}
    for name, code in tensor_types(path).items():
        if code == "BF16":
            tensors[name] = _widened(path, name)
        elif code in _NUMPY_TYPES:
            with safe_open(path, "numpy") as file:
                tensors[name] = file.get_tensor(name)
        else:
            raise InputError(f"{path}: hsr reads no {code} values. Save the model as float32.")
    return tensors


def _widened(path: Path, name: str) -> Any:
    """numpy has no bfloat16, which is the upper half of a float32."""
    from safetensors import deserialize

    tensor = dict(deserialize(path.read_bytes()))[name]  # type: ignore[no-untyped-call]
    bits = np.left_shift(np.frombuffer(tensor["data"], "<u2"), 16, dtype=np.uint32)
    return bits.view(np.float32).reshape(tensor["shape"])


def header(**tensors: tuple[str, tuple[int, ...]]) -> bytes:
    """For tensors of these types and shapes, whose values follow in the same order.

    The library would need them whole, and copy them twice.
    """
    entries = {}
    end = 0
    for name, (type_name, shape) in tensors.items():
        dtype = np.dtype(type_name)
        start, end = end, end + dtype.itemsize * math.prod(shape)
        code = f"{dtype.kind.upper()}{8 * dtype.itemsize}"
        entries[name] = {"dtype": code, "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(entries).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text
