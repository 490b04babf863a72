"""The cube core's registers, and the calls that set them."""

from functools import cache

from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.isa.cube.mmad import Hf32
from emulator.isa.dtype import uint64
from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction
from emulator.machine.core import running
from emulator.machine.guards.arguments import require_space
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
def set_fix_pipe_config(pre_data: LocalTensor, is_unit_flag: bool = False) -> None:
    """With `is_unit_flag` it also clears the unit flags of all of L0C."""
    modes = modes_set_by("set_fix_pipe_config")
    if is_unit_flag:
        running.core.unit_flag_results.clear()
    if not is_unit_flag or pre_data.space is not Space.L0C:
        require_space("set_fix_pipe_config", "pre_data", pre_data, Space.FB)
        modes.quant_scales = pre_data.view(0, uint64)


@call
def set_fixpipe_nz2nd_flag(nd_num: int, src_nd_stride: int, dst_nd_stride: int) -> None:
    modes_set_by("set_fixpipe_nz2nd_flag").nd_matrices = nd_num, src_nd_stride, dst_nd_stride


@call
def set_mm_layout_transform(mm_layout_mode: bool) -> None:
    """It chooses the order in which an mmad finishes its fractals, which changes no value."""
    issue(scalar_step("set_mm_layout_transform"))
