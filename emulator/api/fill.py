"""`init_output`, which fills GM."""

from emulator.api.copies import copy_rows
from emulator.api.forms import call
from emulator.api.tensor import GlobalTensor, place
from emulator.api.vector.arguments import operand
from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.vector.elementwise import counted_instruction
from emulator.machine import flags
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import stop
from emulator.machine.issue import issue

FILL_BYTES = 255 * BLOCK


@call
def init_output(gm_workspace_addr: GlobalTensor, size: int, value: float = 0) -> None:
    """It fills the UB above the last buffer, and copies from there."""
    core, dtype = running.core, gm_workspace_addr.dtype
    if core.info.cube:
        return
    arena, total = core.arena(Space.UB), in_range("init_output", "size", size, 0, (1 << 32) - 1) * dtype.size
    room = min(arena.size - arena.used, FILL_BYTES)
    if not room:
        stop("capacity", "init_output needs some free UB, and the buffers take all", "call it before init_buffer")
    filler = place(dtype, core.memory(Space.UB), "VECCALC", arena.used, room)
    fill = counted_instruction("duplicate", dtype, dtype, room // dtype.size)
    issue(fill, filler, value=operand("init_output", value, dtype))
    event = Pipe.V, Pipe.MTE3
    flag_id = core.flags[event].lowest_free(event).bit_length() - 1
    flags.set_flag(core, event, flag_id)
    flags.wait_flag(core, event, flag_id)
    for start in range(0, total, room):
        length = min(room, total - start)
        copy_rows("init_output", gm_workspace_addr.view(start), filler, 1, length, length, length)
