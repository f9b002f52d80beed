"""What the kernels are built from: loads, stores and comparisons of many bytes at once.

A word is eight bytes as a little-endian uint64, so the first byte of the text is the lowest.
Every access here obeys NUMBA_BOUNDSCHECK, as numba's own indexing does.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
Array = Any  # flat, inside compiled code
Word = Any

u64: Any = np.uint64
TAB, NEWLINE, RETURN, SPACE = b"\t\n\r "
PLUS, MINUS, POINT, ZERO = b"+-.0"
ZEROS = u64(0x3030303030303030)
# FIRST_BYTES[n] keeps a word's first n bytes.
FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
# POWERS[ONE + n] is ten to the n.
ONE = 99
POWERS = np.array([float(f"1e{n}") for n in range(-ONE, ONE + 1)])

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def compiled(function: Function) -> Function:
    """With no allocation and no exceptions, the code needs nothing of numba's when it runs."""
    jit = numba.njit(
        _nrt=False,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
    return cast(Function, jit(function))


def _primitive(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function of integers and arrays from `emit(builder, *arguments)`.

    An array arrives as `place(at, size)`, which gives the address of those bytes.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            def unwrap(value: Any, kind: Any) -> Any:
                if not isinstance(kind, types.Array):
                    return context.cast(builder, value, kind, types.int64)
                array = context.make_array(kind)(context, builder, value)

                def place(at: Any, size: Any) -> Any:
                    if context.enable_boundscheck:
                        limit = builder.add(builder.mul(array.nitems, array.itemsize), _WORD(1))
                        for edge in (at, builder.add(at, size)):
                            cgutils.do_boundscheck(context, builder, edge, limit)
                    return builder.gep(builder.bitcast(array.data, _BYTE.as_pointer()), [at])

                return place

            values = cgutils.unpack_tuple(builder, packed[0])
            made = emit(builder, *map(unwrap, values, signature.args[0]))
            return context.get_dummy_value() if result is types.none else made

        def typed(_context: Any, *arguments: Any) -> Any:
            return result(types.StarArgTuple.from_types(arguments)), generate

        return intrinsic(typed)

    return define


def _load(builder: Any, place: Any, at: Any, kind: Any, size: int) -> Any:
    return builder.load(builder.bitcast(place(at, _WORD(size)), kind.as_pointer()), align=1)


@_primitive(types.voidptr)
def pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _BYTE.as_pointer())


@_primitive(types.int64)
def byte_at(builder: Any, place: Any, at: Any) -> Any:
    return builder.zext(_load(builder, place, at, _BYTE, 1), _WORD)


@_primitive(types.uint64)
def word_at(builder: Any, place: Any, at: Any) -> Any:
    return _load(builder, place, at, _WORD, 8)


@_primitive(types.none)
def put_word(builder: Any, place: Any, at: Any, word: Any) -> None:
    builder.store(word, builder.bitcast(place(at, _WORD(8)), _WORD.as_pointer()), align=1)


@_primitive(types.none)
def copy_bytes(builder: Any, target: Any, to: Any, source: Any, at: Any, size: Any) -> None:
    cgutils.raw_memcpy(builder, target(to, size), source(at, size), size, 1)


@_primitive(types.uint64)
def matches(builder: Any, place: Any, at: Any, wanted: Any) -> Any:
    """Bit n is set where the nth of the next 64 bytes is the wanted one."""
    vector = ir.VectorType(_BYTE, 64)
    first = builder.insert_element(vector(None), builder.trunc(wanted, _BYTE), _WORD(0))
    repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
    equal = builder.icmp_unsigned("==", _load(builder, place, at, vector, 64), repeated)
    return builder.bitcast(equal, _WORD)


@_primitive(types.int64)
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(0))


@_primitive(types.int64)
def leading_zeros(builder: Any, word: Any) -> Any:
    return builder.ctlz(word, ir.IntType(1)(0))


@_primitive(types.int64)
def count_ones(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@compiled
def find(text: Array, at: int, end: int, wanted: int) -> int:
    """The place of the first such byte, or `end`."""
    while at < end:
        found = matches(text, at, wanted)
        if found:
            return min(at + trailing_zeros(found), end)
        at += 64
    return end


@compiled
def blanks(text: Array, at: int) -> Word:
    return matches(text, at, SPACE) | matches(text, at, TAB)


@compiled
def is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB)
