"""A row of 80 floats that compiled code treats as one number.

It is five plain LLVM vectors, which become as many SIMD registers as the processor needs, so the
whole tract moves one step in a few dozen instructions. Rows and scalars mix under + - * /.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

# One vector of 80 would be simpler, but LLVM takes odd sizes apart into scalars inside loops.
_SIZE, _COUNT = 16, 5
WIDTH = _SIZE * _COUNT
DOT_SIZE = _SIZE

Lanes = Any  # how a row is annotated: it exists only in compiled code

intrinsic: Any = extending.intrinsic  # its stub would have callers pass the typing context too

_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), _SIZE)
_ROW = ir.ArrayType(_VECTOR, _COUNT)
_ZERO = ir.Constant(_VECTOR, None)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _ROW)


def _split(builder: Any, row: Any) -> list[Any]:
    return [builder.extract_value(row, i) for i in range(_COUNT)]


def _join(builder: Any, vectors: list[Any]) -> Any:
    row = ir.Constant(_ROW, None)
    for i, vector in enumerate(vectors):
        row = builder.insert_value(row, vector, i)
    return row


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, _SIZE), order))


def _sum(builder: Any, vector: Any) -> Any:
    for half in (8, 4, 2, 1):
        upper = _shuffle(builder, vector, vector, [i + half for i in range(_SIZE)])
        vector = builder.fadd(vector, upper)
    return builder.extract_element(vector, _INDEX(0))


def _vectors(context: Any, builder: Any, value: Any, value_type: Any) -> list[Any]:
    if value_type == _lanes:
        return _split(builder, value)
    scalar = context.cast(builder, value, value_type, types.float32)
    first = builder.insert_element(_ZERO, scalar, _INDEX(0))
    return [_shuffle(builder, first, _ZERO, [0] * _SIZE)] * _COUNT


def _address(context: Any, builder: Any, array: Any, array_type: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _addresses(context: Any, builder: Any, array: Any, array_type: Any) -> list[Any]:
    starts = map(_INDEX, range(0, WIDTH, _SIZE))
    return [_address(context, builder, array, array_type, start) for start in starts]


def _define_arithmetic(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @type_callable(operation)
    def result_type(_: Any) -> Any:
        return lambda left, right: _lanes if _lanes in (left, right) else None

    @lower_builtin(operation, _LanesType, _LanesType)
    @lower_builtin(operation, _LanesType, types.Number)
    @lower_builtin(operation, types.Number, _LanesType)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sides = (_vectors(context, builder, *arg) for arg in zip(args, signature.args, strict=True))
        return _join(builder, list(map(getattr(builder, instruction), *sides, strict=True)))


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
_define_arithmetic(operator.truediv, "fdiv")


@intrinsic
def load(_: Any, array: Any) -> Any:
    """The first WIDTH values of a contiguous float32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _addresses(context, builder, args[0], array)
        return _join(builder, [builder.load(place, align=4) for place in places])

    return _lanes(array), emit


@intrinsic
def store(_: Any, array: Any, row: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        places = _addresses(context, builder, args[0], array)
        for vector, place in zip(_split(builder, args[1]), places, strict=True):
            builder.store(vector, place, align=4)

    return types.none(array, row), emit


@intrinsic(prefer_literal=True)
def lane(_: Any, row: Any, index: Any) -> Any:
    """The value in one lane, whose index is a constant."""
    vector, place = divmod(index.literal_value, _SIZE)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(builder.extract_value(args[0], vector), _INDEX(place))

    return types.float32(row, index), emit


@intrinsic(prefer_literal=True)
def only(_: Any, index: Any, value: Any) -> Any:
    """A row that is zero but for one lane, whose index is a constant."""
    vector, place = divmod(index.literal_value, _SIZE)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        filled = builder.insert_element(_ZERO, args[1], _INDEX(place))
        return builder.insert_value(ir.Constant(_ROW, None), filled, vector)

    return _lanes(index, types.float32), emit


@intrinsic
def total(_: Any, row: Any) -> Any:
    """The sum of a row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _sum(builder, reduce(builder.fadd, _split(builder, args[0])))

    return types.float32(row), emit


@intrinsic
def dot(_: Any, weights: Any, signal: Any, start: Any) -> Any:
    """The dot product of DOT_SIZE weights with a signal from `start`. Both are float32 arrays."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = _address(context, builder, args[0], weights, _INDEX(0))
        second = _address(context, builder, args[1], signal, args[2])
        return _sum(builder, builder.fmul(*(builder.load(at, align=4) for at in (first, second))))

    return types.float32(weights, signal, start), emit


def rearrangement(sources: dict[int, int]) -> Callable[[Lanes], Lanes]:
    """A function whose result has lane sources[i] of its argument in lane i, and zero elsewhere."""

    def gather(builder: Any, vectors: list[Any], start: int) -> Any:
        wanted = [divmod(sources.get(start + i, -1), _SIZE) for i in range(_SIZE)]
        result = _ZERO
        for source in sorted({vector for vector, _ in wanted} - {-1}):
            order = [_SIZE + at if vector == source else i for i, (vector, at) in enumerate(wanted)]
            result = _shuffle(builder, result, vectors[source], order)
        return result

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = _split(builder, args[0])
        return _join(builder, [gather(builder, vectors, at) for at in range(0, WIDTH, _SIZE)])

    @intrinsic
    def rearrange(_: Any, row: Any) -> Any:
        return _lanes(row), emit

    return rearrange


shift_up = rearrangement({i + 1: i for i in range(WIDTH - 1)})
shift_down = rearrangement({i: i + 1 for i in range(WIDTH - 1)})
