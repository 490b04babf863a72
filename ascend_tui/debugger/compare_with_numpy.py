"""Comparing a tensor with a numpy reference."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.tensors import Tensor
from emulator.isa.layout import Array

# Relative and absolute, for what rounding alone explains. Integers must be equal.
TOLERANCES = {"float64": 1e-4, "float32": 1e-4, "float16": 2e-3, "bfloat16": 1.6e-2}


@dataclass(frozen=True, eq=False)
class Diff:
    launch: int
    core: int
    step: int
    tensor: Tensor
    wrong: Array  # The addresses of the elements that differ, in order.
    expected: Array  # What each of them should be.
    summary: str


def compare(cursor: Cursor, tensor: Tensor, actual: Array, reference: Any) -> Diff:
    expected = np.asarray(reference)
    if not np.can_cast(expected.dtype, np.float64):
        raise ValueError(f"the reference must be numbers, not {type(reference).__name__} of {expected.dtype}")
    if expected.size == actual.size:
        expected = expected.reshape(actual.shape)
    try:
        expected = np.broadcast_to(expected, actual.shape).ravel()
    except ValueError:
        raise ValueError(f"{tensor.name} has the shape {actual.shape}, and the reference {expected.shape}") from None
    actual, tolerance = actual.ravel(), TOLERANCES.get(actual.dtype.name, 0)
    if tolerance:
        # Rounded as the tensor is, so that a reference too large for it equals its inf.
        rounded = expected.astype(actual.dtype).astype(np.float32)
        same = np.isclose(actual.astype(np.float32), rounded, rtol=tolerance, atol=tolerance, equal_nan=True)
    else:
        same = actual == expected
    wrong = np.flatnonzero(~same)
    addresses = tensor.addresses(wrong)
    within = f" within {tolerance:g}" if tolerance else ""
    summary = f"all {actual.size:,} elements of {tensor.name} match{within}"
    if len(wrong):
        first = f"{tensor.element(int(wrong[0]))} is {actual[wrong[0]]!s}, not {expected[wrong[0]]!s}"
        summary = f"{len(wrong):,} of {actual.size:,} differ; {first}"
    return Diff(cursor.launch_index, cursor.core, cursor.step, tensor, addresses, expected[wrong], summary)
