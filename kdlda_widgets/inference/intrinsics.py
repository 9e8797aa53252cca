"""Scalar LLVM operations that Numba lacks: atomics on int64 arrays, and bit manipulation."""

from typing import Any

from llvmlite import ir
from numba import types

from .vectors import define_intrinsic


def _get_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Emit the address of array[index], for `args` that start with (array, index)."""
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


@define_intrinsic
def atomic_load(_: Any, array: Any, index: Any) -> Any:
    """Return array[index], with acquire ordering."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_get_pointer(context, builder, signature, args), "acquire", 8)

    return types.int64(array, types.int64), codegen


@define_intrinsic
def atomic_increment(_: Any, array: Any, index: Any) -> Any:
    """Add 1 to array[index], with acquire-release ordering."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.atomic_rmw("add", _get_pointer(context, builder, signature, args), ir.IntType(64)(1), "acq_rel")

    return types.void(array, types.int64), codegen


@define_intrinsic
def compare_and_increment(_: Any, array: Any, index: Any, expected: Any) -> Any:
    """Atomically add 1 to array[index] if it equals `expected`; return whether it did."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, incremented = _get_pointer(context, builder, signature, args), builder.add(args[2], args[2].type(1))
        return builder.extract_value(builder.cmpxchg(pointer, args[2], incremented, "acq_rel", "acquire"), 1)

    return types.boolean(array, types.int64, types.int64), codegen


@define_intrinsic
def count_set_bits(_: Any, bits: Any) -> Any:
    return types.int64(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


@define_intrinsic
def find_lowest_bit(_: Any, bits: Any) -> Any:
    """Return the index of the lowest set bit."""
    return types.int64(bits), lambda context, builder, signature, args: builder.cttz(args[0], ir.IntType(1)(0))


@define_intrinsic
def shift_right_uint32(_: Any, value: Any, n_bits: Any) -> Any:
    """Return value >> n_bits in 32 bits. Numba's `>>` widens to 64, which halves the lanes of a vectorized loop."""
    return types.uint32(types.uint32, types.uint32), lambda context, builder, signature, args: builder.lshr(*args)


@define_intrinsic
def find_nonzero_bytes(_: Any, array: Any, start: Any) -> Any:
    """Return an int64 whose bit i is set if array[start + i] is nonzero, for a uint8 array."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector_type, pointer = ir.VectorType(ir.IntType(8), 64), _get_pointer(context, builder, signature, args)
        values = builder.load(builder.bitcast(pointer, vector_type.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", values, ir.Constant(vector_type, None)), ir.IntType(64))

    return types.int64(array, types.int64), codegen
