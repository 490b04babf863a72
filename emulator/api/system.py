"""What a core knows of itself and of its launch, and its caches."""

from typing import Any

from emulator.api.enums import CacheLine, DcciDst
from emulator.api.forms import call
from emulator.api.scalars import scalar
from emulator.api.tensor import BaseTensor, GlobalAddress, GlobalTensor
from emulator.isa.dtype import int1, int16, int32, int64, uint32
from emulator.isa.hardware import BLOCK
from emulator.isa.instruction import Instruction
from emulator.isa.scalar import FLUSH
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder

INIT_SOC_STATE = Instruction(name="init_soc_state")
PRELOAD_DATA, PRELOAD_CODE = Instruction(name="data_cache_preload"), Instruction(name="icache_preload")


def get_block_idx() -> Any:
    return scalar(running.core.info.block, int32)


def get_block_num() -> Any:
    return scalar(device.grid.blocks, int32)


def cores_of_this_kind_in_group() -> int:
    core = running.core
    return device.grid.group_size - 1 if device.grid.mixed and not core.info.cube else 1


def get_sub_block_idx() -> Any:
    return scalar(running.core.info.block % cores_of_this_kind_in_group(), int64)


def get_sub_block_num() -> Any:
    return scalar(cores_of_this_kind_in_group(), uint32)


def get_task_ratio() -> Any:
    return scalar(cores_of_this_kind_in_group(), int64)


def ascend_is_aic() -> Any:
    return scalar(running.core.info.cube, int1)


def ascend_is_aiv() -> Any:
    return scalar(not running.core.info.cube, int1)


def get_data_block_size_in_bytes() -> Any:
    return scalar(BLOCK, int16)


def get_system_cycle() -> Any:
    """Times are estimated only after the launch, so this counts steps: it grows, and measures nothing."""
    return scalar(recorder.count, int64)


def get_sys_workspace() -> GlobalAddress:
    if device.workspace is None:
        raise RuntimeError(
            recorder.language.message("this launch has no system workspace: call api::set_sys_workspace")
        )
    workspace: GlobalAddress = device.workspace
    return workspace


@call
def set_sys_workspace(workspace: GlobalAddress) -> None:
    device.workspace = workspace


def init_soc_state() -> None:
    running.core.registers.reset_modes()
    issue(INIT_SOC_STATE)


def _flush(entire_type: CacheLine, dst: BaseTensor, dcci_dst: DcciDst | None = None) -> None:
    device.signals.before_flush()
    issue(FLUSH, value=None if entire_type is CacheLine.ENTIRE_DATA_CACHE else dst.address)


def _flush_to(entire_type: CacheLine, dcci_dst: DcciDst, dst: BaseTensor) -> None:
    _flush(entire_type, dst)


data_cache_clean_and_invalid = call(_flush, _flush_to, name="data_cache_clean_and_invalid")


@call
def data_cache_preload(src: GlobalTensor, cache_offset: int) -> None:
    issue(PRELOAD_DATA)


@call
def icache_preload(pre_fetch_len: int) -> None:
    issue(PRELOAD_CODE)


def trap() -> None:
    raise RuntimeError(recorder.language.message(f"the kernel called api::trap() on {running.core.name}"))
