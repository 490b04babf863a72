"""The element-wise high-level calls. The chip's library uses polynomials; these give the function's own value."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, bfloat16, int8, int16, int32, uint16
from emulator.isa.instruction import Access, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import Iteration, dense, lanes_of, nothing
from emulator.isa.vector.kinds import Routine, scratch
from emulator.isa.vector.ops import FLOATS, TWO, Pairs, same
from emulator.isa.vector.rounding import convert

FLOAT_PAIRS = same(*FLOATS)


@dataclass(frozen=True)
class Function:
    compute: Callable[..., Any]  # Takes the sources, floats as float64, and then the scalars.
    passes: dict[str, int]  # Roughly the basic ops that the library makes it of; `muls` stands for all with a scalar.
    dtypes: Pairs = FLOAT_PAIRS
    sources: tuple[str, ...] = ("src",)
    work: tuple[int, int] = (0, 0)  # The work buffer, in multiples of the source: for 16-bit and for 32-bit types.
    in_place: bool = False  # Whether the target may be a source, by the documentation or Huawei's own examples.


def lgamma(x: float) -> float:
    return math.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


def digamma(x: Array) -> Array:
    """Reflected to positive arguments, raised by the recurrence, and then by the asymptotic series."""
    positive = np.where(x < 0, 1 - x, x)
    y = positive + 8
    series = np.log(y) - 0.5 / y - np.polyval([-1 / 240, 1 / 252, -1 / 120, 1 / 12, 0], 1 / y**2)
    value = series - sum(1 / (positive + step) for step in range(8))
    return np.where(x < 0, np.where(x == np.floor(x), np.nan, value - np.pi / np.tan(np.pi * x)), value)


def power(base: Array, exponent: Array) -> Array:
    if base.dtype.kind == "f":
        return np.asarray(base**exponent)
    return np.where(exponent >= 0, base ** np.maximum(exponent, 0), (np.abs(base) == 1) * base ** (exponent & 1))


def gelu(x: Array) -> Array:
    """The form with tanh."""
    return np.asarray(x / (1 + np.exp(-math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))))


def faster_gelu_v2(x: Array) -> Array:
    bend = 0.5 - 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2
    return np.asarray(x * (np.copysign(bend, x) + 0.5))


def swish(x: Array, beta: float = 1.0) -> Array:
    return np.asarray(x / (1 + np.exp(-beta * x)))


def quantize(x: Array, scale: Any, offset: Any) -> Array:
    """The A2 does this in float16, whatever the source's type."""
    return convert(x.astype(np.float16) * np.float16(scale) + np.float16(offset), int8.numpy)


def each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return np.vectorize(function, [np.float64])


ARCSINE = {"muls": 20, "mul": 12, "sqrt": 1, "cast": 3}
SINE = {"muls": 15, "mul": 11, "cast": 2}
WHOLE = {"cast": 1}
SWISH = {"muls": 2, "exp": 1, "div": 1}
CLAMP = {"compare": 1, "select": 1}
IN_HALF = {
    "log",
    "log10",
    "clamp_max",
    "clamp_min",
    "gelu",
    "faster_gelu",
    "faster_gelu_v2",
    "sigmoid",
    "silu",
    "swish",
}
FUNCTIONS = {
    "acos": Function(np.arccos, ARCSINE, work=(6, 2)),
    "acosh": Function(np.arccosh, {"muls": 1, "mul": 3, "sqrt": 1, "div": 1, "ln": 1}, work=(2, 1)),
    "asin": Function(np.arcsin, ARCSINE, work=(6, 2)),
    "asinh": Function(np.arcsinh, {"muls": 4, "mul": 3, "sqrt": 1, "div": 1, "ln": 1}, work=(3, 3)),
    "atan": Function(np.arctan, {"muls": 20, "mul": 12, "div": 3}, work=(12, 5)),
    "atanh": Function(np.arctanh, {"muls": 4, "div": 1, "ln": 1}, work=(4, 1)),
    "ceil": Function(np.ceil, WHOLE, work=(2, 0)),
    "cos": Function(np.cos, SINE, work=(8, 3)),
    "cosh": Function(np.cosh, {"muls": 2, "exp": 1, "div": 1, "add": 1}, work=(6, 2)),
    "digamma": Function(digamma, {"muls": 34, "mul": 32, "div": 9, "ln": 2, "cast": 4}, work=(16, 7)),
    "erf": Function(each(math.erf), {"muls": 13, "mul": 10, "div": 1}, work=(8, 3)),
    "erfc": Function(each(math.erfc), {"muls": 22, "mul": 15, "div": 2, "exp": 1}, work=(16, 7)),
    "exp": Function(np.exp, {"muls": 8, "mul": 12, "exp": 1, "cast": 1}, work=(8, 3)),
    "floor": Function(np.floor, WHOLE, work=(2, 0)),
    "frac": Function(lambda x: x - np.trunc(x), {"cast": 1, "sub": 1}, work=(4, 0)),
    "lgamma": Function(each(lgamma), {"muls": 32, "mul": 17, "div": 3, "ln": 7, "cast": 2}, work=(13, 8)),
    "log": Function(np.log, {"ln": 1}),
    "round": Function(np.rint, WHOLE, in_place=True, work=(2, 0)),
    "sign": Function(
        lambda x: np.sign(np.nan_to_num(x)), {"muls": 3, "compare": 2, "select": 2, "add": 1}, work=(3, 3)
    ),
    "sin": Function(np.sin, SINE, work=(8, 3)),
    "sinh": Function(np.sinh, {"muls": 3, "exp": 2, "sub": 1}, work=(4, 1)),
    "tan": Function(np.tan, {"muls": 15, "mul": 16, "div": 1, "cast": 2}, work=(10, 4)),
    "tanh": Function(np.tanh, {"muls": 5, "exp": 1, "div": 1}, in_place=True, work=(4, 1)),
    "trunc": Function(np.trunc, WHOLE, in_place=True, work=(2, 0)),
    "power": Function(
        power, {"muls": 8, "ln": 1, "mul": 2, "exp": 1, "select": 8}, same(*FLOATS, int32), TWO, work=(14, 4)
    ),
    "xor": Function(
        np.bitwise_xor, {"bitwise_and": 2, "bitwise_or": 1, "bitwise_not": 1}, same(int16, uint16), TWO, work=(1, 1)
    ),
    "fmod": Function(np.fmod, {"div": 1, "cast": 1, "mul": 1, "sub": 1}, sources=TWO, work=(6, 0)),
    "log2": Function(np.log2, {"ln": 1, "muls": 1}, work=(2, 0)),
    "log10": Function(np.log10, {"ln": 1, "muls": 1}),
    "clamp_max": Function(np.fmin, CLAMP, work=(1, 1)),
    "clamp_min": Function(np.fmax, CLAMP, work=(1, 1)),
    "gelu": Function(gelu, {"muls": 4, "mul": 4, "abs": 1, "exp": 2, "div": 1}, work=(3, 3), in_place=True),
    "faster_gelu": Function(lambda x: swish(x, 1.702), SWISH, work=(3, 3), in_place=True),
    "faster_gelu_v2": Function(faster_gelu_v2, {"muls": 7, "abs": 2, "mul": 3, "div": 1}, work=(3, 3), in_place=True),
    "sigmoid": Function(lambda x: 1 / (1 + np.exp(-x)), {**SWISH, "duplicate": 1}, work=(1, 1), in_place=True),
    "silu": Function(swish, SWISH),
    "swish": Function(swish, SWISH),
    "swiglu": Function(lambda a, b, beta: a * swish(b, beta), {**SWISH, "mul": 1}, sources=TWO, work=(6, 0)),
    "geglu": Function(lambda a, b: a * gelu(b), {"muls": 3, "mul": 3, "exp": 1, "div": 1}, sources=TWO, work=(4, 0)),
    "reglu": Function(
        lambda a, b: a * np.maximum(b, 0), {"muls": 1, "mul": 1}, same(*FLOATS, bfloat16), TWO, work=(6, 0)
    ),
    "quant": Function(
        quantize, {"muls": 2, "cast": 1}, tuple((dtype, int8) for dtype in FLOATS), in_place=True, work=(1, 1)
    ),
}


class Evaluate(Routine):
    """The step's value, if any, is a tuple of scalars."""

    def compute(self, views: list[Array], value: Any) -> None:
        row = FUNCTIONS[self.name]
        if len(row.sources) == self.positional:  # One of its two sources is a scalar, and the other's place is None.
            source = views[1] if views[1].dtype.kind in "iu" else views[1].astype(np.float64)
            views[0][...] = row.compute(*(source if each is None else np.array(each) for each in value))
            return
        sources = [view if view.dtype.kind in "iu" else view.astype(np.float64) for view in views[1 : self.positional]]
        views[0][...] = row.compute(*sources, *value or ())


@lru_cache(4096)
def function_instruction(
    name: str, source: DataType, target: DataType, tensors: int, count: int, work: int
) -> VectorInstruction:
    """`work` is how many bytes of a work buffer it overwrites."""
    if not count:
        return nothing(name)
    row = FUNCTIONS[name]
    operands = (
        dense("dst", Access.WRITE, target, count),
        *(dense(parameter, Access.READ, source, count) for parameter in row.sources[:tensors]),
        *scratch("temp_buffer", work),
    )
    ops = [op for op, times in row.passes.items() for _ in range(times)]
    widened = target.is_float() and target.size == 2 and name not in IN_HALF  # To float32 and back.
    iteration = Iteration.counted(lanes_of(int32 if widened else source), count)
    passes = iteration.passes(*ops, *["cast"] * (widened * (tensors + 1)))
    return Evaluate(name=name, operands=operands, passes=passes, positional=1 + tensors)
