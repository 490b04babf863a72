"""Names the cause and the fix of the errors that a first kernel meets."""

import linecache
import re
import traceback
from collections.abc import Sequence
from numbers import Real
from typing import Any, get_args

from emulator.api.forms import hints
from emulator.api.registry import find
from emulator.api.registry.entry import Entry
from emulator.api.tensor import BaseTensor, GlobalAddress, GlobalTensor, LocalTensor
from emulator.frontends.pyasc.asc.tensor_expression import Expression
from emulator.frontends.pyasc.dialect.function import JitFunction
from emulator.frontends.pyasc.user_code import in_library
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.machine.core import NotOnACore

COPY_IN = "the vector unit works only in UB: asc.data_copy the data to a LocalTensor, compute there, and copy it back"
WRAP = "a kernel's array is only an address: give it to a GlobalTensor with set_global_buffer"
WITH_SCALAR = {
    "sub": "write x - 2 as asc.adds with -2, and 2 - x as asc.muls with -1 and then asc.adds",
    "div": "multiply by the reciprocal with asc.muls, or fill a tensor with the number by asc.duplicate",
}


def _takes_gm(entry: Entry) -> bool:
    kinds = [kind for form in entry.forms for hint in hints(form).values() for kind in get_args(hint) or (hint,)]
    return GlobalTensor in kinds or BaseTensor in kinds


def explain_arguments(call: str, values: Sequence[Any]) -> str:
    """For arguments that fit none of a call's forms."""
    if any(isinstance(value, Expression) for value in values):
        return "an operator on tensors computes nothing: first compute the part into a tensor, with a call of its own"
    if any(isinstance(value, GlobalAddress) for value in values):
        return WRAP if call.startswith("data_copy") else f"{WRAP}; and {COPY_IN}"
    tensors = [isinstance(value, LocalTensor) for value in values[:3]]
    entries = find(call)
    if any(isinstance(value, GlobalTensor) for value in values) and entries and not any(map(_takes_gm, entries)):
        return COPY_IN
    if (row := VECTOR_OPS.get(call)) is None:
        return ""
    if len(row.sources) == 2 and len(tensors) == 3 and tensors[0] and sum(tensors) == 2:
        if any(isinstance(value, Real) for value in values[1:3]) and (len(values) > 3 or not tensors[1]):
            fix = f"use asc.{call}s(dst, src, scalar, count)" if f"{call}s" in VECTOR_OPS else WITH_SCALAR.get(call)
            return f"{call} takes two tensors; for a number, {fix or 'fill a tensor with it by asc.duplicate'}"
    elif row.scalar and call[:-1] in VECTOR_OPS and sum(tensors) == 3:
        return f"{call} takes a tensor and a number; for two tensors, use asc.{call[:-1]}"
    if all(tensors) and len(values) <= len(row.sources) + 1:
        parameters = ", ".join(("dst", *row.sources, *["scalar"] * row.scalar, "count"))
        return f"write asc.{call}({parameters}): it returns nothing, and needs a target and a number of elements"
    return ""


def explain_error(error: BaseException) -> str:
    """What to add to one of Python's own errors."""
    text, frames = str(error), list(traceback.walk_tb(error.__traceback__))
    own = [index for index, (frame, _) in enumerate(frames) if not in_library(frame.f_code.co_filename)]
    if isinstance(error, NotOnACore):
        for index in own[1:]:
            if frames[index - 1][0].f_code is JitFunction.__call__.__code__:
                name = frames[index][0].f_code.co_name
                return f"{name} is called as a plain function: give it a number of cores, as in {name}[8](...)"
        if own and (name := frames[own[-1]][0].f_code.co_name) not in ("<module>", "main"):
            return f"if {name} is the kernel, put @asc.jit above its def, and launch it as {name}[8](...)"
    elif isinstance(error, TypeError):
        if text == "'function' object is not subscriptable" and own:
            frame, line = frames[own[-1]]
            if launch := re.search(r"(\w+)\[[^]]*\]\(", linecache.getline(frame.f_code.co_filename, line)):
                return f"{launch[1]} is a plain function: put @asc.jit above its def to make it a kernel"
        elif re.match(
            r"unsupported operand|bad operand|'\w+' object does not|an offset or index|loop of ufunc|must be real", text
        ):
            if "GlobalAddress" in text:
                return f"{WRAP}; and {COPY_IN}"
            if "GlobalTensor" in text:
                return COPY_IN
            if "LocalTensor" in text:
                return (
                    "Python and numpy cannot compute on a tensor: use a vector call, such as asc.exp(dst, src, count)"
                )
    return ""
