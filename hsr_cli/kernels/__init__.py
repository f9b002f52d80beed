"""The loops that touch every byte, written in Python and compiled by numba.

Importing numba takes as long as denoising half a gigabyte. So a kernel's machine code is
cached, and later runs load it with llvmlite alone. Calls go through ctypes, without the GIL.
Where that code cannot be made or loaded, the kernel runs through numba itself.
"""

import ctypes
import functools
import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from hsr_cli.runtime.address_space import COMPILER, require_room
from hsr_cli.runtime.system import cache_folder

# Kernels load and store whole words, so a byte buffer must be this much longer than its content.
# It is twice their widest load.
SLACK = 128

_DIGEST_BYTES = hashlib.sha256().digest_size
_loading = threading.Lock()
# For a kernel that another process is compiling: how to wait for that.
awaited: dict[str, Callable[[], object]] = {}


def run(kernel: str, *arguments: NDArray[Any] | int) -> int:
    """Call "module.function" of this package. Arrays arrive there flattened."""
    kinds = []
    words = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if not argument.flags.c_contiguous:
                raise ValueError(f"{kernel} takes contiguous arrays")
            kinds.append(_name_of(argument.dtype))
            words += [argument.ctypes.data, argument.size]
        else:
            kinds.append("int")
            words.append(argument)
    with _loading:
        function, _owner = _load(kernel, tuple(kinds), len(words))
    return function(*words)


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """numpy works it out in Python each time."""
    return dtype.name


@functools.cache
def _load(kernel: str, kinds: tuple[str, ...], words: int) -> tuple[Callable[..., int], object]:
    """Return the callable, and the object that keeps its code in memory."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * words)
    try:
        path = _cache_folder() / "-".join([kernel, *kinds])
        if kernel in awaited:
            awaited.pop(kernel)()
        if (code := _read_cached(path)) is None:
            code = _compiler().standalone_code(kernel, kinds, _host())
            _write_cached(path, code)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _host())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        if address := engine.get_function_address("kernel"):
            return prototype(address), engine
    except MemoryError:
        raise
    except Exception:  # Another LLVM or system may lack any part of this.
        pass
    compiled = _compiler().compile_kernel(kernel, kinds)
    return prototype(compiled.address), compiled


def start_cache() -> bool:
    """Make the cache's folder, and say whether it is new."""
    try:
        _cache_folder().mkdir(mode=0o700, parents=True)
    except Exception:  # It is there, or this system can keep no machine code.
        return False
    return True


def _compiler() -> Any:
    require_room(COMPILER)
    from hsr_cli.kernels import compiler

    return compiler


def _host() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu, features, opt=3, codemodel="jitdefault", jit=True)


@functools.cache
def _processor() -> tuple[str, str]:
    """numba's own settings can name another than this one."""
    name = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    return name, os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())


@functools.cache
def _cache_folder() -> Path:
    """One folder for each source, compiler and processor: a cluster may share a home folder."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    digest = hashlib.sha256(repr((llvmlite.__version__, _processor(), settings)).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return cache_folder() / "kernels" / digest.hexdigest()[:24]


def _read_cached(path: Path) -> bytes | None:
    """The checksum turns a damaged or half-written entry into a missing one."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    code = stored[_DIGEST_BYTES:]
    return code if stored[:_DIGEST_BYTES] == hashlib.sha256(code).digest() else None


def _write_cached(path: Path, code: bytes) -> None:
    with suppress(OSError):  # With no writable cache, every run compiles.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(code).digest() + code)
