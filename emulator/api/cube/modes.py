"""The cube core's registers, and the calls that set them."""

from functools import cache

from emulator.api.forms import call
from emulator.isa.cube.mmad import Hf32
from emulator.isa.instruction import Instruction
from emulator.machine.core import running
from emulator.machine.issue import issue
from emulator.machine.registers import Registers


@cache
def scalar_step(name: str) -> Instruction:
    return Instruction(name=name)


def modes_set_by(name: str) -> Registers:
    issue(scalar_step(name))
    return running.core.registers


@call
def set_hf32_mode(hf32_mode: bool) -> None:
    modes_set_by("set_hf32_mode").hf32 = hf32_mode


@call
def set_hf32_trans_mode(trans_mode: bool) -> None:
    modes_set_by("set_hf32_trans_mode").hf32_rounding = Hf32(int(trans_mode))


@call
def set_fix_pipe_pre_quant_flag(config: int) -> None:
    modes_set_by("set_fix_pipe_pre_quant_flag").quant_scalar = config


@call
def set_mm_layout_transform(mm_layout_mode: bool) -> None:
    """It chooses the order in which an mmad finishes its fractals, which changes no value."""
    issue(scalar_step("set_mm_layout_transform"))
