"""Calls for a device's profiler and debugger, and registers that only they read. None changes a kernel's results."""

from dataclasses import dataclass
from typing import Any

from emulator.api.cube.modes import modes_set_by, scalar_step
from emulator.api.enums import AtomicDtype, AtomicOp
from emulator.api.forms import call
from emulator.api.printing import PRINTF, dump_tensor, emit
from emulator.api.scalars import scalar
from emulator.api.tensor import BaseTensor
from emulator.isa.dtype import int64, uint16, uint32
from emulator.machine.core import running
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder

ARCH_VERSION = 220


@dataclass
class CheckLocalMemoryIAParam:
    enable_bit: int = 0
    start_addr: int = 0
    end_addr: int = 0
    is_scalar_read: bool = False
    is_scalar_write: bool = False
    is_vector_read: bool = False
    is_vector_write: bool = False
    is_mte_read: bool = False
    is_mte_write: bool = False
    is_enable: bool = False


@call
def check_local_memory_ia(check_params: CheckLocalMemoryIAParam) -> None:
    issue(scalar_step("check_local_memory_ia"))


def metrics_prof_start() -> None:
    issue(scalar_step("metrics_prof_start"))


def metrics_prof_stop() -> None:
    issue(scalar_step("metrics_prof_stop"))


@call
def print_time_stamp(desc_id: int) -> None:
    emit(PRINTF, f"desc_id is {desc_id}, at step {recorder.count}\n")


@call
def dump_acc_chk_point(tensor: BaseTensor, index: int, count_off: int, dump_size: int) -> None:
    dump_tensor(tensor[count_off], index, dump_size)


@call
def get_arch_version(core_version: int = 0) -> Any:
    return scalar(ARCH_VERSION, uint32)


def get_program_counter() -> Any:
    return scalar(recorder.site.line, int64)


def get_icache_preload_status() -> Any:
    return scalar(0, int64)


@call
def set_store_atomic_config(atomic_type: AtomicDtype, atomic_op: AtomicOp) -> None:
    modes_set_by("set_store_atomic_config").store_atomic = int(atomic_type), int(atomic_op)


def get_store_atomic_config() -> tuple[Any, ...]:
    return tuple(scalar(value, uint16) for value in running.core.registers.store_atomic)
