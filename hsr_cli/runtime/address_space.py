"""Stay under a limit on address space, such as `ulimit -v` or a cluster's.

BLAS and LLVM end the process when they run out, so room is tested before they need it.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hsr_cli.runtime.system import has_address_space

_MB = 1 << 20
# What each reserves, as measured, with some margin. Little of it is ever touched.
COMPILER = 100 * _MB
# numpy comes with LLVM here, and scipy with a BLAS of its own.
_IMPORTS = {"numpy": 320 * _MB, "scipy.linalg": 200 * _MB, "scipy.special": 200 * _MB}
_THREAD = 180 * _MB  # a stack, an arena of malloc's, and a buffer of BLAS's
_BLAS_BUFFER = 40 * _MB


class NoRoom(MemoryError, ImportError):
    """Also an ImportError, so that numba does without scipy."""


def require_room(size: int) -> None:
    if not has_address_space(size):
        raise NoRoom(f"{size // _MB} MB more are needed; see ulimit -v")


def threads_that_fit(wanted: int, buffers: int) -> int:
    """`buffers` are the bytes that each will take. A single one is the caller's own."""
    while wanted > 1 and not has_address_space(wanted * (_THREAD + buffers)):
        wanted //= 2
    if wanted == 1:
        require_room(_BLAS_BUFFER + buffers // 2)
    return wanted


class _ImportGuard:
    """OpenBLAS ends the process while it is imported, so there would be no error to catch."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name in _IMPORTS:
            require_room(_IMPORTS[name])


@contextmanager
def guarded_imports() -> Iterator[None]:
    """Turns an import that would crash, or that failed for want of room, into a MemoryError."""
    sys.meta_path.insert(0, _ImportGuard)  # type: ignore[arg-type]
    try:
        yield
    except NoRoom:
        raise
    except (ImportError, OSError, SystemError):
        require_room(COMPILER)
        raise
    finally:
        sys.meta_path.remove(_ImportGuard)  # type: ignore[arg-type]
