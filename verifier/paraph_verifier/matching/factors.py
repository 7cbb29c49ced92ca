"""Points in the form in which this processor takes their dot products quickest.

That is float32 wherever one instruction multiplies and adds, as on Arm and with AVX2. An Atom has
such an instruction only for pairs of 16-bit integers. There each point is scaled to the length
`FULL_SCALE` and rounded, which moves each value by at most 0.002% of the point's length.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.compiled import brief_kernel
from paraph_verifier.matching.lanes import LANES, REGISTERS, VECTOR, lanewise

SIXTEEN_BITS = REGISTERS == "xmm"
FULL_SCALE = 32767
# The rows of `factors_of`: a point's squared length, the value of 1 in its words, and its words.
SQUARE, UNIT, WORDS = range(3)


def _as_floats(points: Floats, times: float) -> Floats:
    channels, count = points.shape
    factors = np.zeros((WORDS + channels, count), np.float32)
    for channel in range(channels):
        values, squares, words = points[channel], factors[SQUARE], factors[WORDS + channel]
        for i in range(count):
            squares[i] += values[i] * values[i]
            words[i] = np.float32(times) * values[i]
    return factors


def _as_pairs(points: Floats, times: float) -> Floats:
    channels, count = points.shape
    factors = np.zeros((WORDS + (channels + 1) // 2, count), np.float32)
    squares, units, scales = factors[SQUARE], factors[UNIT], np.zeros(count, np.float32)
    for channel in range(channels):
        for i in range(count):
            scales[i] += points[channel, i] * points[channel, i]
    for i in range(count):
        units[i] = math.sqrt(scales[i]) * np.float32(1 / FULL_SCALE) + np.float32(1e-30)
        scales[i] = np.float32(1) / units[i]
    for channel in range(channels):
        values, words = points[channel], factors[WORDS + channel // 2].view(np.int32)
        for i in range(count):
            rounded = np.rint(values[i] * scales[i])
            squares[i] += (rounded * units[i]) ** 2
            words[i] = words[i] << 16 | np.int32(rounded) & 0xFFFF
    for i in range(count):
        units[i] *= np.float32(times)
    return factors


def _add_float_products(builder: Any, sums: Any, a: Any, b: Any) -> Any:
    return builder.fadd(sums, builder.fmul(a, b, flags=["contract"]), flags=["contract"])


_HALVES, _WHOLES = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(ir.IntType(32), LANES)


def _add_pair_products(builder: Any, sums: Any, a: Any, b: Any) -> Any:
    kind = ir.FunctionType(_WHOLES, [_HALVES, _HALVES])
    multiply = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pmadd.wd")
    products = builder.call(multiply, [builder.bitcast(each, _HALVES) for each in (a, b)])
    return builder.bitcast(builder.add(builder.bitcast(sums, _WHOLES), products), VECTOR)


def _value_of_pairs(builder: Any, sums: Any, unit: Any, other_unit: Any) -> Any:
    counted = builder.sitofp(builder.bitcast(sums, _WHOLES), VECTOR)
    return builder.fmul(counted, builder.fmul(unit, other_unit))


# A dot product takes `add_products` for each word, and comes out multiplied by each `times`.
# One in 16 bits must start from zero, and end with `value_of` and both points' units.
factors_of = brief_kernel(_as_pairs if SIXTEEN_BITS else _as_floats)
add_products = lanewise(_add_pair_products if SIXTEEN_BITS else _add_float_products)
value_of = lanewise(_value_of_pairs)
