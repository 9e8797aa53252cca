"""Counter-based random numbers. A value depends only on a key and a counter, so it is the same on any thread."""

import hashlib
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from .._jit import inline_function
from .vectors import LANES, Vector, broadcast_scalar, define_intrinsic


def derive_key(*values: int) -> int:
    """Hash `values`, such as a seed and a sweep number, to the 63-bit key of an independent random stream."""
    return int.from_bytes(hashlib.blake2b(repr(values).encode(), digest_size=8).digest(), "little") >> 1


@inline_function
def draw_uniform(key: int, counter: int) -> float:
    """Return a uniform value in the open interval (0, 1), by SplitMix64."""
    bits = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (float((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) / 2.0**52


@define_intrinsic
def draw_uniform_vector(_: Any, key: Any, counter: Any) -> Any:
    """Return a vector of uniform values in (0, 1) for the LANES counters that start at `counter`.

    The generator is two rounds of MurmurHash3's finalizer, each keyed by 32 bits of `key`.
    """

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        int_vector, float_vector = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.FloatType(), LANES)

        def broadcast_low_bits(value: Any) -> Any:
            return broadcast_scalar(builder, builder.trunc(value, int_vector.element), LANES)

        def xor_shift(bits: Any, shift: int) -> Any:
            return builder.xor(bits, builder.lshr(bits, int_vector([shift] * LANES)))

        bits = builder.add(broadcast_low_bits(args[1]), int_vector(list(range(LANES))))
        for round_key in (args[0], builder.lshr(args[0], args[0].type(32))):
            bits = builder.xor(bits, broadcast_low_bits(round_key))
            bits = builder.mul(xor_shift(bits, 16), int_vector([0x85EBCA6B] * LANES))
            bits = xor_shift(builder.mul(xor_shift(bits, 13), int_vector([0xC2B2AE35] * LANES)), 16)
        odd_24_bits = builder.or_(builder.lshr(bits, int_vector([8] * LANES)), int_vector([1] * LANES))
        return builder.fmul(builder.sitofp(odd_24_bits, float_vector), float_vector([2.0**-24] * LANES))

    return Vector(1)(types.int64, types.int64), codegen
