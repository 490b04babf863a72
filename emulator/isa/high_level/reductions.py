"""Reductions along one axis of a matrix, running sums, and the largest elements of each row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from emulator.isa.high_level.formula import Results
from emulator.isa.layout import Array

COMBINE: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "max": np.max,
    "min": np.min,
    "prod": np.prod,
    "any": np.max,  # Their elements are 0 or 1.
    "all": np.min,
}


def reduce(n: int, op: str, axis: int, src: Array) -> Results:
    return {"dst": COMBINE[op](src[:, :n] if axis else src, axis, keepdims=True)}


def xor_sum(n: int, src0: Array, src1: Array) -> Results:
    return {"dst": np.clip((src0 ^ src1).sum(dtype=np.int64), -32768, 32767)}


def cum_sum(n: int, axis: int, src: Array) -> Results:
    sums = np.cumsum(src, axis)
    return {"dst": sums, "last_row": sums[-1:]}


def top_k(
    n: int, k: int, unused: int, largest: bool, src: Array, src_index: Array | None = None, finish: Any = 0
) -> Results:
    """Equal values keep their order, and NaN comes first either way. A finished row gets the index `unused`."""
    order = np.lexsort((-src if largest else src, ~np.isnan(src)))[:, :k]
    indices = order if src_index is None else np.take_along_axis(np.broadcast_to(src_index, src.shape), order, -1)
    return {"dst_value": np.take_along_axis(src, order, -1), "dst_index": np.where(finish, unused, indices)}
