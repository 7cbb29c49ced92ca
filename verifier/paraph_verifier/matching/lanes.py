"""As many float32 values as one of the processor's vectors holds, which a kernel handles as one.

numba vectorises simple loops, but not a recurrence. These operations become LLVM's generic vector
instructions, which it maps to whatever the processor has: NEON, SSE, AVX or plain scalars.
They work only inside a kernel, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import extending
from numba.core import registry, types

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.compiled import brief_kernel

CACHE_LINE = 16  # float32 values


def _registers() -> str:
    """Which registers does LLVM add in? A processor's name implies features that no list shows."""
    target: Any = registry.cpu_target.target_context
    triple, processor, features = target.codegen().magic_tuple()
    machine = binding.Target.from_triple(triple).create_target_machine(processor, features)
    doubling = "define <16 x float> @f(<16 x float> %a) {%b = fadd <16 x float> %a, %a "
    code = machine.emit_assembly(binding.parse_assembly(doubling + "ret <16 x float> %b}"))
    return next((name for name in ("zmm", "ymm", "xmm") if name in code), "other")


REGISTERS = _registers()
LANES = {"zmm": 16, "ymm": 8}.get(REGISTERS, 4)

_numba: Any = extending
_INDEX = ir.IntType(32)
VECTOR = ir.VectorType(ir.FloatType(), LANES)


@brief_kernel
def aligned_buffer(size: int) -> Floats:
    """It starts on a cache line, so that no vector straddles two."""
    spare = np.empty(size + CACHE_LINE, np.float32)
    start = -np.int64(spare.ctypes.data) // 4 % CACHE_LINE
    return spare[start : start + size]


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = LanesType()


def _model(manager: Any, lanes_type: LanesType) -> Any:
    return _numba.models.PrimitiveModel(manager, lanes_type, VECTOR)


_numba.register_model(LanesType)(_model)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), VECTOR.as_pointer())


def _is_flat(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _load(_: Any, array: Any, start: Any) -> Any:
    """The lanes from element `start` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_LANES(array, types.intp), emit) if _is_flat(array) else None


def _store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return (types.void(array, types.intp, _LANES), emit) if _is_flat(array) else None


def _splat(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(VECTOR(ir.Undefined), arguments[0], _INDEX(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _LANES(types.float32), emit


def _first(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], _INDEX(0))

    return types.float32(_LANES), emit


def _binary(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_: Any, a: Any, b: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _, builder, __, both: combine(builder, *both)

    return _numba.intrinsic(typed)


def lanewise(combine: Callable[[Any, Any, Any, Any], Any]) -> Any:
    """An operation on three `Lanes`, from a function that emits its instructions."""

    def typed(_: Any, a: Any, b: Any, c: Any) -> Any:
        return _LANES(*[_LANES] * 3), lambda _, builder, __, three: combine(builder, *three)

    return _numba.intrinsic(typed)


def _minimum(builder: Any, a: Any, b: Any) -> Any:
    # One instruction on x86 and on Arm, which differ in whether a NaN or the other value wins.
    flags = ["nnan", "nsz"]
    return builder.select(builder.fcmp_ordered("<", a, b, flags=flags), a, b, flags=flags)


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    _numba.type_callable(symbol)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    _numba.lower_builtin(symbol, LanesType, LanesType)(
        lambda _, builder, __, both: getattr(builder, instruction)(*both, flags=["contract"])
    )


load, store, splat, first = map(_numba.intrinsic, (_load, _store, _splat, _first))
minimum = _binary(_minimum)
# Each lane takes the value of the next, and the last takes the first of `b`.
shift = _binary(lambda builder, a, b: _shuffle(builder, a, b, list(range(1, LANES + 1))))
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
