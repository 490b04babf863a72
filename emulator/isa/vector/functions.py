"""The element-wise high-level calls. The chip's library uses polynomials; these give the function's own value."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, float16, int8, int16, int32, uint16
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
    uses_buffer: bool = True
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


def quantize(x: Array, scale: float, offset: float) -> Array:
    """The A2 does this in float16, whatever the source's type."""
    return convert(x.astype(np.float16) * np.float16(scale) + np.float16(offset), int8.numpy)


def each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return np.vectorize(function, [np.float64])


ARCSINE = {"muls": 20, "mul": 12, "sqrt": 1, "cast": 3}
SINE = {"muls": 15, "mul": 11, "cast": 2}
WHOLE = {"cast": 1}
FUNCTIONS = {
    "acos": Function(np.arccos, ARCSINE),
    "acosh": Function(np.arccosh, {"muls": 1, "mul": 3, "sqrt": 1, "div": 1, "ln": 1}),
    "asin": Function(np.arcsin, ARCSINE),
    "asinh": Function(np.arcsinh, {"muls": 4, "mul": 3, "sqrt": 1, "div": 1, "ln": 1}),
    "atan": Function(np.arctan, {"muls": 20, "mul": 12, "div": 3}),
    "atanh": Function(np.arctanh, {"muls": 4, "div": 1, "ln": 1}),
    "ceil": Function(np.ceil, WHOLE, uses_buffer=False),
    "cos": Function(np.cos, SINE),
    "cosh": Function(np.cosh, {"muls": 2, "exp": 1, "div": 1, "add": 1}),
    "digamma": Function(digamma, {"muls": 34, "mul": 32, "div": 9, "ln": 2, "cast": 4}),
    "erf": Function(each(math.erf), {"muls": 13, "mul": 10, "div": 1}),
    "erfc": Function(each(math.erfc), {"muls": 22, "mul": 15, "div": 2, "exp": 1}),
    "exp": Function(np.exp, {"muls": 8, "mul": 12, "exp": 1, "cast": 1}),
    "floor": Function(np.floor, WHOLE, uses_buffer=False),
    "frac": Function(lambda x: x - np.trunc(x), {"cast": 1, "sub": 1}, uses_buffer=False),
    "lgamma": Function(each(lgamma), {"muls": 32, "mul": 17, "div": 3, "ln": 7, "cast": 2}),
    "log": Function(np.log, {"ln": 1}, uses_buffer=False),
    "round": Function(np.rint, WHOLE, uses_buffer=False, in_place=True),
    "sign": Function(lambda x: np.sign(np.nan_to_num(x)), {"muls": 3, "compare": 2, "select": 2, "add": 1}),
    "sin": Function(np.sin, SINE),
    "sinh": Function(np.sinh, {"muls": 3, "exp": 2, "sub": 1}),
    "tan": Function(np.tan, {"muls": 15, "mul": 16, "div": 1, "cast": 2}),
    "tanh": Function(np.tanh, {"muls": 5, "exp": 1, "div": 1}, in_place=True),
    "trunc": Function(np.trunc, WHOLE, uses_buffer=False, in_place=True),
    "power": Function(power, {"muls": 8, "ln": 1, "mul": 2, "exp": 1, "select": 8}, same(*FLOATS, int32), TWO),
    "xor": Function(np.bitwise_xor, {"bitwise_and": 2, "bitwise_or": 1, "bitwise_not": 1}, same(int16, uint16), TWO),
    "swiglu": Function(
        lambda a, b, beta: a * b / (1 + np.exp(-beta * b)), {"muls": 2, "exp": 1, "div": 1, "mul": 1}, sources=TWO
    ),
    "quant": Function(quantize, {"muls": 2, "cast": 1}, tuple((dtype, int8) for dtype in FLOATS), in_place=True),
}


class Evaluate(Routine):
    """The step's value, if any, is a tuple of scalars."""

    def compute(self, views: list[Array], value: Any) -> None:
        row = FUNCTIONS[self.name]
        sources = [view.astype(np.float64) if view.dtype.kind == "f" else view for view in views[1 : self.positional]]
        views[0][...] = row.compute(*sources, *value or ())


@lru_cache(4096)
def function_instruction(name: str, source: DataType, target: DataType, count: int, work: int) -> VectorInstruction:
    """`work` is how many bytes of a work buffer it overwrites."""
    if not count:
        return nothing(name)
    row = FUNCTIONS[name]
    operands = (
        dense("dst", Access.WRITE, target, count),
        *(dense(parameter, Access.READ, source, count) for parameter in row.sources),
        *scratch("temp_buffer", work),
    )
    ops = [op for op, times in row.passes.items() for _ in range(times)]
    widened = target is float16 and name != "log"  # To float32 and back.
    iteration = Iteration.counted(lanes_of(int32 if widened else source), count)
    passes = iteration.passes(*ops, *["cast"] * (widened * (len(row.sources) + 1)))
    return Evaluate(name=name, operands=operands, passes=passes, positional=1 + len(row.sources))
