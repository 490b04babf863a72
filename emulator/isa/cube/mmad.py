"""The product: C (Nz, in L0C) from A (Zz, in L0A) and B (Zn, in L0B)."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.cube.fractal import FRACTAL, L0C_ROW, SIDE, ceil_div
from emulator.isa.dtype import DataType, bfloat16, float16, float32, int4, int8, int32
from emulator.isa.hardware import ALIGNMENT, BLOCK, Space
from emulator.isa.instruction import Access, CubeInstruction, Operand
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.nibbles import unpack

SMALL_MMAD = 10  # Fractals of C. Two products into a smaller one need a barrier.
ACCUMULATORS = {float16: float32, bfloat16: float32, float32: float32, int8: int32, int4: int32}
INT8_PRODUCT = 128 * 128  # The largest. float32 holds sums of such products exactly up to 2 ** 24.
HF32_DROPPED_BITS = 12  # Of float32's 23.
# Looking a half up is twice as fast as numpy's conversion.
HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


class Hf32(Enum):
    """How float32 inputs are shortened, by where a tie goes."""

    TO_EVEN = 0
    TO_ZERO = 1


def shorten(values: Array, mode: Hf32) -> Array:
    bits, dropped = values.view(np.uint32), np.uint32(HF32_DROPPED_BITS)
    nudge = bits >> dropped & np.uint32(mode is Hf32.TO_EVEN)
    rounded = (bits + np.uint32((1 << HF32_DROPPED_BITS - 1) - 1) + nudge) >> dropped << dropped
    return np.where(np.isfinite(values), rounded.view(np.float32), values)


@dataclass(frozen=True, eq=False, kw_only=True)
class Mmad(CubeInstruction):
    """Whole fractals are computed, so C's padding comes from that of A and B. Padding along K is left out."""

    rounding: Hf32 | None

    def widen(self, values: Array) -> Array:
        """To a type in which each product is exact, and for integers each sum too."""
        if values.dtype == np.float16:
            return HALVES.take(values.view(np.uint16), mode="wrap")
        if self.rounding:
            values = shorten(values, self.rounding)
        exact_in_single = values.itemsize == 2 or (values.itemsize == 1 and self.k * INT8_PRODUCT <= 1 << 24)
        return values.astype(np.float32 if exact_in_single else np.float64, order="C")

    def factors(self, a: Array, b: Array, value: Any) -> tuple[Array, Array]:
        """The fractals of A and B, with an item for each element."""
        return a, b

    def run(self, views: list[Array], value: Any) -> None:
        c, (a, b) = views[0], self.factors(views[1], views[2], value)
        a = self.widen(a.transpose(0, 2, 1, 3)).reshape(c.shape[1], -1)
        b = self.widen(b.transpose(1, 0, 3, 2)).reshape(len(c), -1, SIDE)
        product = a[:, : self.k] @ b[:, : self.k]  # A product for each column of fractals, which is Nz already.
        start = views[3] if len(views) > 3 else c if self.operands[0].access.reads else None
        if c.dtype == np.int32:
            product = product.astype(np.int32)
            room = (1 << 31) - 1 - self.k * INT8_PRODUCT
            if start is not None and not -room <= start.min() <= start.max() <= room:
                product, start = (product + start.astype(np.int64)).clip(-(1 << 31), (1 << 31) - 1), None
        if start is None:
            c[...] = product
        else:
            np.add(product, start, out=c)

    def propagate(self, marks: list[Array]) -> None:
        c = marks[0]
        rows = marks[1].transpose(0, 2, 1, 3).reshape(c.shape[1], -1)[:, : self.k].max(axis=1, keepdims=True)
        columns = marks[2].transpose(1, 0, 3, 2).reshape(len(c), -1, SIDE)[:, : self.k].max(axis=1, keepdims=True)
        start = marks[3] if len(marks) > 3 else c if self.operands[0].access.reads else 0
        c[...] = np.maximum(np.maximum(rows, columns), start)


class Int4Mmad(Mmad):
    def factors(self, a: Array, b: Array, value: Any) -> tuple[Array, Array]:
        return unpack(a), unpack(b)

    def propagate(self, marks: list[Array]) -> None:
        super().propagate([marks[0], marks[1].repeat(2, -1), marks[2].repeat(2, -1), *marks[3:]])


class SparseMmad(Mmad):
    """B holds two of each four elements along K. The step's value has two bits for each, which give its place.

    The first of a pair counts from the group's first element, and the second from its second.
    """

    def factors(self, a: Array, b: Array, value: Any) -> tuple[Array, Array]:
        indices = np.frombuffer(value, np.uint8)[:, None] >> np.arange(0, 8, 2, dtype=np.uint8) & 3
        places, pairs = indices.reshape(-1, 2, 1) + np.array([[0], [1]]), b.reshape(-1, 2, 1).astype(np.int32)
        return a, (pairs * (places == np.arange(4))).sum(1, np.int32).reshape(*b.shape[:-1], -1)

    def propagate(self, marks: list[Array]) -> None:
        super().propagate([*marks[:2], marks[2].repeat(2, -1), *marks[3:]])


@lru_cache(4096)
def mmad_instruction(
    dtype: DataType,
    m: int,
    n: int,
    k: int,
    accumulates: bool,
    bias: bool,
    hf32: Hf32 | None,
    unit_flag: bool,
    k_align: bool = False,
    sparse: bool = False,
) -> Mmad:
    """With m = 1, A is a flat vector. With `k_align`, its rows of float32 fractals are padded to an even number."""
    c0, result = BLOCK // dtype.size, ACCUMULATORS[dtype].numpy
    m1, n1, k1, rows = (
        ceil_div(m, SIDE),
        ceil_div(n, SIDE),
        ceil_div(dtype.bytes(k), BLOCK),
        1 if m == 1 and not sparse else SIDE,
    )
    k1 += k1 % 2 * sparse
    c = Layout(result, (n1, m1 * rows, SIDE), (m1 * SIDE * L0C_ROW, L0C_ROW, result.itemsize))
    a = Layout.dense(dtype.numpy, m1, k1, rows, c0)
    if k_align and dtype is float32 and k1 % 2:
        a = Layout(a.dtype, a.shape, (a.strides[0] + a.strides[1], *a.strides[1:]))
    operands = [
        Operand("dst", Access.UPDATE if accumulates else Access.WRITE, Space.L0C, c, SIDE * L0C_ROW),
        Operand("fm", Access.READ, Space.L0A, a, FRACTAL),
        Operand("filter", Access.READ, Space.L0B, Layout.dense(dtype.numpy, k1 >> sparse, n1, SIDE, c0), FRACTAL),
    ]
    if bias:
        operands.append(Operand("bias", Access.READ, Space.BT, Layout.dense(result, n1, 1, SIDE), ALIGNMENT[Space.BT]))
    rounding = hf32 if dtype is float32 else None
    return (SparseMmad if sparse else Int4Mmad if dtype is int4 else Mmad)(
        name="mmad_with_sparse" if sparse else "mmad",
        twice_as_deep=sparse or dtype is int4,
        operands=tuple(operands),
        m=m,
        n=n,
        k=k,
        hf32=rounding is not None,
        rounding=rounding,
        unit_flag=unit_flag,
    )
