"""The scalar unit's reads and writes of one element."""

from dataclasses import replace
from functools import cache
from typing import Any

from emulator.isa.dtype import DataType
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Access, Instruction, Operand
from emulator.isa.layout import Array, Layout


class SetValue(Instruction):
    def run(self, views: list[Array], value: Any) -> None:
        views[0][0] = value


def element(access: Access, space: Space, dtype: DataType) -> tuple[Operand]:
    if space not in (Space.UB, Space.GM):
        raise ValueError(f"the scalar unit reaches only UB and GM, and this tensor is in {space.name}")
    return (Operand("self", access, space, Layout.dense(dtype.numpy, 1), align=dtype.size),)


@cache
def get_value_instruction(space: Space, dtype: DataType) -> Instruction:
    return Instruction(name="get_value", operands=element(Access.READ, space, dtype))


@cache
def set_value_instruction(space: Space, dtype: DataType) -> Instruction:
    return SetValue(name="set_value", operands=element(Access.WRITE, space, dtype))


class Uncached(Instruction):
    """An access to GM that goes past the scalar unit's cache. Cores signal each other with these."""

    def run(self, views: list[Array], value: Any) -> None:
        if self.operands[0].access.writes:
            views[0][0] = value


@cache
def uncached_instruction(dtype: DataType, writes: bool) -> Instruction:
    (operand,) = element(Access.WRITE if writes else Access.READ, Space.GM, dtype)
    name = f"{'write' if writes else 'read'}_gm_by_pass_dcache"
    return Uncached(name=name, operands=(replace(operand, name="addr"),))


CACHE_LINE = 64
# Writes the scalar unit's dirty lines back to GM, and drops them: all, or the one at the address that is its value.
FLUSH = Instruction(name="data_cache_clean_and_invalid", before=(Pipe.S,))
