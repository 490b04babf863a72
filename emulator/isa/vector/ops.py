"""The element-wise operations. Masks, strides, checks and timing are written once, for the whole table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, bfloat16, float16, float32, int8, int16, int32, uint8, uint16, uint32
from emulator.isa.layout import Array
from emulator.isa.vector.rounding import convert, dequantize

Pairs = tuple[tuple[DataType, DataType], ...]  # Of the sources' type and the target's.


@dataclass(frozen=True)
class VectorOp:
    compute: Callable[..., Any]  # Takes the target if it `updates`, then the sources, then the scalar.
    dtypes: Pairs
    sources: tuple[str, ...] = ("src",)
    scalar: bool = False
    updates: bool = False
    passes: tuple[str, ...] = ()  # The basic ops that it is made of, if it is not one itself.
    exactly: str = ""  # If the chip only approximates it: how to get the precise value.


def same(*dtypes: DataType) -> Pairs:
    return tuple((dtype, dtype) for dtype in dtypes)


def relu(x: Array) -> Array:
    return np.where(x <= 0, x.dtype.type(0), x)


def shift_left(x: Array, bits: int) -> Array:
    """A signed number keeps its sign, and loses the bits below that."""
    limits = np.iinfo(x.dtype)
    shifted: Array = (x.astype(np.int64) << bits & limits.max | x & limits.min).astype(x.dtype)
    return shifted


FLOATS = (float16, float32)
NUMBERS = (*FLOATS, int16, int32)
WORDS = (*FLOATS, bfloat16, int16, uint16, int32, uint32)  # What can be moved without being looked at.
BITS = same(int16, uint16)
SHIFTS = same(int16, uint16, int32, uint32)
ACCUMULATED = (*same(*FLOATS), (float16, float32))
NARROWED = ((float32, float16), (float16, int8), (int16, int8))
TWO = ("src0", "src1")


def relu_cast(combine: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    def compute(a: Array, b: Array) -> Array:
        exact = relu(combine(a.astype(np.int32), b) if a.dtype == np.int16 else combine(a, b))
        return convert(exact, np.dtype(np.float16 if a.dtype == np.float32 else np.int8))

    return compute


VECTOR_OPS = {
    "add": VectorOp(np.add, same(*NUMBERS), TWO),
    "sub": VectorOp(np.subtract, same(*NUMBERS), TWO),
    "mul": VectorOp(np.multiply, same(*NUMBERS), TWO),
    "div": VectorOp(np.divide, same(*FLOATS), TWO),
    "max": VectorOp(np.maximum, same(*NUMBERS), TWO),
    "min": VectorOp(np.minimum, same(*NUMBERS), TWO),
    "bitwise_and": VectorOp(np.bitwise_and, BITS, TWO),
    "bitwise_or": VectorOp(np.bitwise_or, BITS, TWO),
    "add_relu": VectorOp(lambda a, b: relu(a + b), same(*FLOATS, int16), TWO),
    "sub_relu": VectorOp(lambda a, b: relu(a - b), same(*FLOATS, int16), TWO),
    "add_relu_cast": VectorOp(relu_cast(np.add), NARROWED, TWO),
    "sub_relu_cast": VectorOp(relu_cast(np.subtract), NARROWED, TWO),
    "mul_cast": VectorOp(lambda a, b: np.rint(a * b), ((float16, int8), (float16, uint8)), TWO),
    # The chip rounds the product before it adds.
    "mul_add_dst": VectorOp(lambda d, a, b: a.astype(d.dtype) * b + d, ACCUMULATED, TWO, updates=True),
    "fused_mul_add": VectorOp(lambda d, a, b: a * d + b, same(*FLOATS), TWO, updates=True),
    "fused_mul_add_relu": VectorOp(lambda d, a, b: relu(a * d + b), same(*FLOATS), TWO, updates=True),
    "abs": VectorOp(np.abs, same(*FLOATS)),
    "exp": VectorOp(np.exp, same(*FLOATS)),
    "ln": VectorOp(np.log, same(*FLOATS)),
    "sqrt": VectorOp(np.sqrt, same(*FLOATS)),
    "rsqrt": VectorOp(lambda x: 1 / np.sqrt(x), same(*FLOATS), exactly="divide ones by api::sqrt with api::div"),
    "reciprocal": VectorOp(np.reciprocal, same(*FLOATS), exactly="divide a tensor of ones with api::div"),
    "relu": VectorOp(relu, same(*FLOATS, int32)),
    "bitwise_not": VectorOp(np.invert, BITS),
    "adds": VectorOp(np.add, same(*NUMBERS), scalar=True),
    "muls": VectorOp(np.multiply, same(*NUMBERS), scalar=True),
    "maxs": VectorOp(np.maximum, same(*NUMBERS), scalar=True),
    "mins": VectorOp(np.minimum, same(*NUMBERS), scalar=True),
    "leaky_relu": VectorOp(lambda x, slope: np.where(x < 0, x * slope, x), same(*FLOATS), scalar=True),
    "shift_left": VectorOp(shift_left, SHIFTS, scalar=True),
    "shift_right": VectorOp(lambda x, bits: (x.astype(np.int64) >> bits).astype(x.dtype), SHIFTS, scalar=True),
    "axpy": VectorOp(lambda d, x, a: x.astype(d.dtype) * a + d, ACCUMULATED, scalar=True, updates=True),
    "duplicate": VectorOp(lambda value: value, same(*WORDS), (), scalar=True),
    # Its scalar is the one that set_deq_scale has set.
    "add_deq_relu": VectorOp(
        lambda a, b, scale: relu(dequantize(a + b, scale)),
        ((int32, float16),),
        TWO,
        scalar=True,
        passes=("add", "cast", "muls", "muls", "muls", "cast", "relu"),
    ),
}
