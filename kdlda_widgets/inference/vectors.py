"""Float32 SIMD vectors for Numba, as generic LLVM vectors that compile to AVX2, SSE or NEON.

A vector consists of one or more segments of LANES lanes. Memory operations take `starts`, an index or a tuple of
indices, and access one segment at each start + `offset`. With a tuple, code written for one token processes several.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_INT, _FLOAT = ir.IntType(32), ir.FloatType()

# `intrinsic` removes the first parameter (the typing context), which type checkers cannot infer.
define_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class Vector(types.Type):
    """The Numba type of a vector of `n_segments` * LANES floats."""

    def __init__(self, n_segments: int) -> None:
        self.n_segments = n_segments
        super().__init__(name=f"float32x{LANES * n_segments}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: Vector) -> None:
        super().__init__(manager, vector_type, ir.VectorType(_FLOAT, LANES * vector_type.n_segments))


def _select_lanes(builder: Any, left: Any, right: Any, lanes: Sequence[int]) -> Any:
    """Emit a vector of the given `lanes` of the concatenation of `left` and `right`."""
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT, len(lanes)), list(lanes)))


def _shuffle_segments(builder: Any, vector: Any, pattern: Sequence[int | None]) -> Any:
    """Rearrange the lanes within each segment by `pattern`, in which None selects zero."""
    size = vector.type.count
    lanes = [size if lane is None else start + lane for start in range(0, size, LANES) for lane in pattern]
    return _select_lanes(builder, vector, ir.Constant(vector.type, None), lanes)


def _join_segments(builder: Any, segments: list[Any]) -> Any:
    while len(segments) > 1:
        pairs = zip(segments[::2], segments[1::2], strict=True)
        segments = [_select_lanes(builder, left, right, range(2 * left.type.count)) for left, right in pairs]
    return segments[0]


def broadcast_scalar(builder: Any, scalar: Any, n_lanes: int) -> Any:
    vector = builder.insert_element(ir.Constant(ir.VectorType(scalar.type, 1), None), scalar, _INT(0))
    return _select_lanes(builder, vector, vector, [0] * n_lanes)


def _get_pointers(context: Any, builder: Any, signature: Any, args: Any, n_lanes: int) -> list[Any]:
    """Emit a pointer to `n_lanes` items at each array[start + offset]. `args` begins with (array, starts, offset)."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    starts = cgutils.unpack_tuple(builder, args[1]) if isinstance(signature.args[1], types.BaseTuple) else [args[1]]
    pointer_type = ir.VectorType(context.get_data_type(signature.args[0].dtype), n_lanes).as_pointer()
    if context.enable_boundscheck:
        for start in starts:
            for lane in (0, n_lanes - 1):
                index = builder.add(builder.add(start, args[2]), start.type(lane))
                cgutils.do_boundscheck(context, builder, index, array.nitems)
    return [builder.bitcast(builder.gep(builder.gep(array.data, [start]), [args[2]]), pointer_type) for start in starts]


def _resolve_types(starts: Any) -> tuple[Any, Vector]:
    """Return the int64 type to which `starts` is cast, and the vector type with one segment per start."""
    if isinstance(starts, types.BaseTuple):
        return types.UniTuple(types.int64, len(starts)), Vector(len(starts))
    return types.int64, Vector(1)


@define_intrinsic
def load(_: Any, array: Any, starts: Any, offset: Any) -> Any:
    """Load LANES items from each start + `offset`. Integers are converted to floats."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _get_pointers(context, builder, signature, args, LANES)
        segments = [builder.load(pointer, align=2) for pointer in pointers]
        if isinstance(array.dtype, types.Integer):
            segments = [builder.sitofp(segment, ir.VectorType(_FLOAT, LANES)) for segment in segments]
        return _join_segments(builder, segments)

    starts_type, vector_type = _resolve_types(starts)
    return vector_type(array, starts_type, types.int64), codegen


@define_intrinsic
def load_broadcast(_: Any, array: Any, starts: Any, offset: Any) -> Any:
    """Load one float from each start + `offset` into all lanes of the corresponding segment."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        items = [builder.load(pointer, align=4) for pointer in _get_pointers(context, builder, signature, args, 1)]
        return _join_segments(builder, [_select_lanes(builder, item, item, [0] * LANES) for item in items])

    starts_type, vector_type = _resolve_types(starts)
    return vector_type(array, starts_type, types.int64), codegen


@define_intrinsic
def store(_: Any, array: Any, starts: Any, offset: Any, vector: Any) -> Any:
    """Store each segment of `vector` at its start + `offset` in a float32 array."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for segment, pointer in enumerate(_get_pointers(context, builder, signature, args, LANES)):
            lanes = range(segment * LANES, (segment + 1) * LANES)
            builder.store(_select_lanes(builder, args[3], args[3], lanes), pointer, align=4)

    return types.void(array, _resolve_types(starts)[0], types.int64, vector), codegen


@define_intrinsic
def prefetch(_: Any, array: Any, starts: Any, offset: Any) -> Any:
    """Prefetch, for writing, the cache line at each start + `offset`."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        for pointer in _get_pointers(context, builder, signature, args, 1):
            builder.call(function, [builder.bitcast(pointer, cgutils.voidptr_t), _INT(1), _INT(3), _INT(1)])

    return types.void(array, _resolve_types(starts)[0], types.int64), codegen


@define_intrinsic
def zeros_like(_: Any, vector: Any) -> Any:
    return vector(vector), lambda context, builder, signature, args: ir.Constant(args[0].type, None)


@define_intrinsic
def sum_lanes(_: Any, vector: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        while half := sums.type.count // 2:
            sums = builder.fadd(*(_select_lanes(builder, sums, sums, range(i, i + half)) for i in (0, half)))
        return builder.extract_element(sums, _INT(0))

    return types.float32(vector), codegen


@define_intrinsic
def compute_thresholds(_: Any, totals: Any, uniforms: Any) -> Any:
    """Return, per lane, `uniforms` × the sum of its segment of `totals`, minus the sum of the preceding lanes."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        prefix_sums, o = args[0], None
        for pattern in ([o, 0, 1, 2, o, 4, 5, 6], [o, o, 0, 1, o, o, 4, 5], [o, o, o, o, 3, 3, 3, 3]):
            prefix_sums = builder.fadd(prefix_sums, _shuffle_segments(builder, prefix_sums, pattern))
        target = builder.fmul(_shuffle_segments(builder, prefix_sums, [7] * LANES), args[1])
        return builder.fadd(builder.fsub(target, prefix_sums), args[0])

    return totals(totals, uniforms), codegen


@define_intrinsic
def count_below(_: Any, lane_counts: Any, values: Any, thresholds: Any) -> Any:
    """Return `lane_counts` + (`values` < `thresholds`). `lane_counts` holds int32 values bitcast to float32."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integer_type = ir.VectorType(_INT, args[0].type.count)
        mask = builder.sext(builder.fcmp_ordered("<", args[1], args[2]), integer_type)  # -1 where true
        return builder.bitcast(builder.sub(builder.bitcast(args[0], integer_type), mask), args[0].type)

    return lane_counts(lane_counts, values, thresholds), codegen


@define_intrinsic
def store_segment_sums(_: Any, array: Any, start: Any, offset: Any, lane_counts: Any) -> Any:
    """Store the sum of each segment of `lane_counts` (see `count_below`) in consecutive items of an int32 array."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> None:
        sums = builder.bitcast(args[3], ir.VectorType(_INT, args[3].type.count))
        while (size := sums.type.count) > lane_counts.n_segments:
            sums = builder.add(*(_select_lanes(builder, sums, sums, range(parity, size, 2)) for parity in (0, 1)))
        builder.store(sums, _get_pointers(context, builder, signature, args, size)[0], align=4)

    return types.void(array, types.int64, types.int64, lane_counts), codegen


def _register_operator(operation: Callable[..., Any], instruction: str) -> None:
    """Overload `operation` with the LLVM `instruction` for (vector, vector) and (vector, scalar) operands."""

    @define_intrinsic
    def apply_instruction(_: Any, left: Any, right: Any) -> Any:
        def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operand = args[1] if isinstance(right, Vector) else broadcast_scalar(builder, args[1], args[0].type.count)
            return getattr(builder, instruction)(args[0], operand, flags=["contract"])

        return left(left, left if isinstance(right, Vector) else types.float32), codegen

    @overload(operation, jit_options={"forceinline": True})
    def select_implementation(left: Any, right: Any) -> Any:
        def apply_operator(left: Any, right: Any) -> Any:
            return apply_instruction(left, right)

        return apply_operator if isinstance(left, Vector) else None


_register_operator(operator.add, "fadd")
_register_operator(operator.sub, "fsub")
_register_operator(operator.mul, "fmul")
_register_operator(operator.truediv, "fdiv")
