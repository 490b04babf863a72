"""The memory that no buffer has taken."""

from typing import Any

from emulator.api.enums import TPosition
from emulator.api.forms import call
from emulator.api.tensor import place, space_of
from emulator.isa.dtype import DataType
from emulator.machine.core import running


@call
def pop_stack_buffer(dtype: DataType, pos: TPosition = TPosition.VECCALC) -> Any:
    space = space_of(pos)
    arena = running.core.arena(space)
    return place(dtype, running.core.memory(space), pos.name, arena.used, arena.size - arena.used)
