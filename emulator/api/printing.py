"""`printf` and `dump_tensor`. The text is printed at once, and kept with the step."""

import re
import sys
from typing import Any

import numpy as np

from emulator.api.forms import call
from emulator.api.scalars import NUMBERS, plain
from emulator.api.shape import ShapeInfo
from emulator.api.tensor import BaseTensor
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Layout
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import report
from emulator.machine.issue import issue

PRINTF, DUMP_TENSOR = Instruction(name="printf"), Instruction(name="dump_tensor")
CONVERSION = re.compile(r"%([-+ #0]*\d*(?:\.\d+)?)(?:hh?|ll?|z)?([diuxXfeEgGspc%])")


def emit(instruction: Instruction, text: str) -> None:
    issue(instruction, value=text)
    sys.stdout.write(text)


def printf(desc: str, *params: Any) -> None:
    wanted = sum(kind != "%" for _, kind in CONVERSION.findall(desc))
    if wanted != len(params):
        message = f"printf's format has {wanted} conversions, and it gets {len(params)} values"
        report("bad-parameter", message, "give one value for each %d, %f, %x, %u or %s")
    values = iter(params)
    emit(PRINTF, CONVERSION.sub(lambda found: "%" if found[2] == "%" else formatted(found, next(values, None)), desc))


def formatted(found: re.Match[str], value: Any) -> str:
    flags, kind = found.groups()
    if value is None:
        return found[0]
    if kind == "s" or not isinstance(value, NUMBERS):
        return f"%{flags}s" % (hex(value.address) if hasattr(value, "address") else str(value),)
    number = plain(value)
    if kind in "feEgG" or isinstance(number, float):
        kind = kind if kind in "feEgG" else "f"
    elif kind in "uxXp":
        number %= 1 << getattr(value, "bits", 32)
    return str(f"%{flags}{'#x' if kind == 'p' else kind}" % number)


@call
def dump_tensor(tensor: BaseTensor, desc: int, dump_size: int, shape_info: ShapeInfo | None = None) -> None:
    holds = max(tensor.end - tensor.address, 0) // tensor.dtype.size
    count = min(in_range("dump_tensor", "dump_size", dump_size, 0, holds, "dump_size counts elements"), holds)
    values = tensor.peek(Layout.dense(tensor.dtype.numpy, count))
    if shape_info and np.prod(shape_info.dims) == count:
        values = values.reshape(shape_info.dims)
    place = f"addr={tensor.address - tensor.memory.base:#x}, data_type={tensor.dtype}, position={tensor.space.name}"
    body = np.array2string(values, separator=", ", threshold=sys.maxsize, max_line_width=100)
    emit(DUMP_TENSOR, f"DumpTensor: desc={desc}, {place}, dump_size={count}\n{body}\n")
