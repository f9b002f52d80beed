"""What the kernels are built from: loads, stores and comparisons of many bytes at once.

A word is eight bytes as a little-endian uint64, so the first byte of the text is the lowest.
Every access here obeys NUMBA_BOUNDSCHECK, as numba's own indexing does.

numba compiles min, max, int, ord and view as functions of their own, each of which the first run
waits for. So the kernels use `least`, `most`, `i64`, constants and `reinterpreted` in their place.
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

i64: Any = np.int64
u64: Any = np.uint64
TAB, NEWLINE, RETURN, SPACE = b"\t\n\r "
PLUS, COMMA, MINUS, POINT, ZERO, SMALL_E = b"+,-.0e"
ZEROS = u64(0x3030303030303030)
DIGITS_AT_ONCE = 32
# FIRST_BYTES[n] keeps a word's first n bytes.
FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
# POWERS[ONE + n] is ten to the n.
ONE = 99
POWERS = np.array([float(f"1e{n}") for n in range(-ONE, ONE + 1)])

_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)
_intrinsic: Callable[[Any], Any] = intrinsic


def compiled(function: Function) -> Function:
    """With no allocation and no exceptions, the code needs nothing of numba's when it runs."""
    jit = numba.njit(
        _nrt=False,
        error_model="numpy",
        forceinline=True,
        no_rewrites=True,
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

        return _intrinsic(typed)

    return define


def _load(builder: Any, place: Any, at: Any, kind: Any, size: int) -> Any:
    return builder.load(builder.bitcast(place(at, _WORD(size)), kind.as_pointer()), align=1)


def _repeated(builder: Any, byte: Any, count: int) -> Any:
    empty = ir.VectorType(_BYTE, count)(None)
    first = builder.insert_element(empty, builder.trunc(byte, _BYTE), _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


@_intrinsic
def array_at(_context: Any, address: Any, length: Any, dtype: Any) -> Any:
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(arguments[0], array.data.type)
        size = kind.dtype.bitwidth // 8
        context.populate_array(
            array,
            data=data,
            shape=[arguments[1]],
            strides=[_WORD(size)],
            itemsize=size,
            meminfo=None,
        )
        return array._getvalue()

    return kind(address, length, dtype), generate


@_intrinsic
def reinterpreted(_context: Any, value: Any, dtype: Any) -> Any:
    """The same bits as a number of another type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return dtype.instance_type(value, dtype), generate


@_intrinsic
def add_loosely(_context: Any, total: Any, term: Any) -> Any:
    """The compiler may add such terms in any order, and so many at once."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=("reassoc",))

    return total(total, total), generate


@_intrinsic
def square_root(_context: Any, number: Any) -> Any:
    """numba's own calls a library, which cached code cannot reach."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        root = builder.module.declare_intrinsic("llvm.sqrt", [kind], ir.FunctionType(kind, [kind]))
        return builder.call(root, arguments)

    return number(number), generate


@_primitive(types.int64)
def least(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.icmp_signed("<", one, other), one, other)


@_primitive(types.int64)
def most(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.icmp_signed(">", one, other), one, other)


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


def _matches(builder: Any, place: Any, at: Any, wanted: Any) -> Any:
    """Bit n is set where the nth of the next 64 bytes is the wanted one."""
    repeated = _repeated(builder, wanted, 64)
    equal = builder.icmp_unsigned("==", _load(builder, place, at, repeated.type, 64), repeated)
    return builder.bitcast(equal, _WORD)


matches = _primitive(types.uint64)(_matches)


@_primitive(types.uint64)
def blanks(builder: Any, place: Any, at: Any) -> Any:
    return builder.or_(*(_matches(builder, place, at, _WORD(blank)) for blank in (SPACE, TAB)))


@_primitive(types.boolean)
def is_blank(builder: Any, byte: Any) -> Any:
    return builder.or_(*(builder.icmp_signed("==", byte, _WORD(blank)) for blank in (SPACE, TAB)))


@_primitive(types.boolean)
def is_digit(builder: Any, byte: Any) -> Any:
    return builder.icmp_unsigned("<=", builder.sub(byte, _WORD(ZERO)), _WORD(9))


def _digits(builder: Any, place: Any, at: Any) -> Any:
    vector = ir.VectorType(_BYTE, DIGITS_AT_ONCE)
    return builder.sub(_load(builder, place, at, vector, DIGITS_AT_ONCE), vector(ZERO))


@_primitive(types.int64)
def count_digits(builder: Any, place: Any, at: Any) -> Any:
    """How many digits start here, up to DIGITS_AT_ONCE."""
    digits = _digits(builder, place, at)
    others = builder.icmp_unsigned(">", digits, digits.type(9))
    bits = builder.bitcast(others, ir.IntType(DIGITS_AT_ONCE))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), _WORD)


@_primitive(types.float64)
def fraction_at(builder: Any, place: Any, at: Any, count: Any) -> Any:
    """The value of `count` digits after a point."""
    lanes = _digits(builder, place, at)
    places = lanes.type(list(range(DIGITS_AT_ONCE)))
    wanted = builder.icmp_signed("<", places, _repeated(builder, count, DIGITS_AT_ONCE))
    lanes = builder.select(wanted, lanes, lanes.type(0))
    for bits, weight in (8, 10), (16, 100), (32, 10_000):  # Join neighbours, as _eight_digits does.
        wider = ir.VectorType(ir.IntType(2 * bits), lanes.type.count // 2)
        joined = builder.mul(builder.bitcast(lanes, wider), wider(weight << bits | 1))
        lanes = builder.lshr(joined, wider(bits))
    reals = ir.VectorType(ir.DoubleType(), 4)
    eights = builder.sitofp(builder.trunc(lanes, ir.VectorType(ir.IntType(32), 4)), reals)
    terms = builder.fmul(eights, reals([1e-8, 1e-16, 1e-24, 1e-32]))
    a, b, c, d = (builder.extract_element(terms, _WORD(lane)) for lane in range(4))
    return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))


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
            return least(at + trailing_zeros(found), end)
        at += 64
    return end
