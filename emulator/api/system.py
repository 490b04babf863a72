"""What a core knows of itself and of its launch, and its caches."""

from dataclasses import dataclass
from typing import Any

from emulator.api.enums import CacheLine, DcciDst
from emulator.api.forms import call
from emulator.api.tensor import BaseTensor, GlobalAddress, GlobalTensor
from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.frontends.pyasc.dialect.scalars import scalar
from emulator.isa.dtype import DataType, int1, int16, int32, int64, uint32
from emulator.isa.hardware import BLOCK, CAPACITY, L1_RESERVED, Space
from emulator.isa.instruction import Instruction
from emulator.isa.scalar import FLUSH
from emulator.machine.core import running
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder

INIT_SOC_STATE = Instruction(name="init_soc_state")
PRELOAD_DATA, PRELOAD_CODE = Instruction(name="data_cache_preload"), Instruction(name="icache_preload")


@dataclass(frozen=True)
class Property:
    value: int
    dtype: DataType


DEFAULT_C0_SIZE = Property(BLOCK, int32)
ONE_BLK_SIZE = Property(BLOCK, int16)
TOTAL_L1_SIZE = Property(CAPACITY[Space.L1] - L1_RESERVED, int32)
TOTAL_L0C_SIZE = Property(CAPACITY[Space.L0C], int32)


class Workspace:
    """One launch's."""

    address: GlobalAddress


@call
def property(prop: Property) -> Any:
    return scalar(prop.value, prop.dtype)


def get_block_idx() -> Any:
    return scalar(running.core.info.block, int32)


def get_block_num() -> Any:
    return scalar(running.core.grid.blocks, int32)


def cores_of_this_kind_in_group() -> int:
    core = running.core
    return core.grid.group_size - 1 if core.grid.mixed and not core.info.cube else 1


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
    return running.core.grid.state(Workspace).address


@call
def set_sys_workspace(workspace: GlobalAddress) -> None:
    running.core.grid.state(Workspace).address = workspace


def init_soc_state() -> None:
    running.core.reset_modes()
    issue(INIT_SOC_STATE)


def _flush(entire_type: CacheLine, dst: BaseTensor, dcci_dst: DcciDst | None = None) -> None:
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
    raise RuntimeError(f"the kernel called asc.trap() on {running.core.grid.name_of(running.core)}")


def align_up(value: Any, multiple: Any) -> Any:
    if running:
        not_portable("pyasc has no asc.align_up", "write (a + b - 1) // b * b").give()
    return (value + multiple - 1) // multiple * multiple
