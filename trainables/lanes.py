"""Eight float32 numbers in one register, for Numba's kernels.

Numba vectorises a loop over a word's classes, but keeps the sums in memory and checks the arrays
for overlap each time. That costs more than the arithmetic when there are only a few classes. These
values stay in a register. Each lane rounds as a lone float32 does, so no result depends on them.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_LANES = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _element(array: Any) -> Any:
    return types.float32 if array.ndim == 2 else _LANES


def _pointer(context: Any, builder: Any, kind: Any, given: Any) -> Any:
    array, places = context.make_array(kind)(context, builder, given[0]), list(given[1:3])
    places += [context.get_constant(types.intp, 0)] * (kind.ndim - 2)
    check = context.enable_boundscheck
    first = cgutils.get_item_pointer(context, builder, kind, array, places, boundscheck=check)
    return builder.bitcast(first, context.get_value_type(_element(kind)).as_pointer())


@intrinsic
def load(typing: Any, array: Any, row: Any, block: Any) -> Any:
    """Give `array[row, block]`: the lanes of a third dimension, or one number if there is none."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_pointer(context, builder, array, given), align=4)

    return _element(array)(array, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, block: Any, value: Any) -> Any:
    """Set `array[row, block]`."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[3], _pointer(context, builder, array, given), align=4)

    return types.void(array, types.intp, types.intp, _element(array)), emit


@intrinsic
def prefetch(typing: Any, array: Any, row: Any, block: Any) -> Any:
    """Start to fetch `array[row, block]` from memory, and do not wait for it."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        address = builder.bitcast(_pointer(context, builder, array, given), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, and to keep; data

    return types.void(array, types.intp, types.intp), emit


@lower_builtin(operator.add, _LANES, _LANES)
def _sum(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.fadd(*given)


@lower_builtin(operator.mul, types.float32, _LANES)
def _scaled(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), given[0], _INT(0))
    in_each_lane = builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))
    return builder.fmul(in_each_lane, given[1])


for _operator in (operator.add, operator.mul):
    type_callable(_operator)(lambda _: lambda left, right: _LANES if right == _LANES else None)
