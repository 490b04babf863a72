"""Device calls whose C++ spelling differs from the API's in more than a name."""

import re
from typing import Any

from emulator.api import pipe, printing, sync, vector
from emulator.api.enums import HardEvent, MaskMode, PipeID, TPosition
from emulator.api.frontend import Frontend
from emulator.api.tensor import BaseTensor, LocalTensor
from emulator.api.vector import set_vector_mask
from emulator.api.vector.tensor_from_address import tensor_at
from emulator.frontends.cpp.language import CPP
from emulator.isa.dtype import DataType, int1
from emulator.isa.hardware import Space
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.guards.report import related, report, stop
from emulator.machine.registers import Setting
from emulator.trace.recorder import recorder


class CppFrontend(Frontend):
    def scalar(self, value: Any, dtype: DataType) -> Any:
        """As the default, but quicker for what C++ has converted already."""
        if type(value) is float and dtype.is_float():
            return float(dtype.numpy.type(value))
        if type(value) is int and dtype is not int1 and dtype.is_int() and 0 <= value < 1 << dtype.bitwidth - 1:
            return value
        return super().scalar(value, dtype)

    def name_of(self, owner: object) -> str:
        """As the statement spells it. The items of an array are numbered in the order in which they get memory."""
        call = "init_buf_pool" if isinstance(owner, pipe.TBufPool) else "init_buffer"
        site = recorder.site
        spelled = re.search(
            r"(\w+)(\[.*\])?\)?$", site.receiver("InitStartBufHandle") or site.argument(call, 0, "") or ""
        )
        if not spelled or not spelled[2] or spelled[2][1:-1].isdigit():
            return "".join(spelled.groups("")) if spelled else type(owner).__name__
        items = {name: each for name, each in running.core.owners.items() if name.startswith(f"{spelled[1]}[")}
        return next((name for name, each in items.items() if each is owner), f"{spelled[1]}[{len(items)}]")


FRONTEND = CppFrontend(CPP)
MAX_POLLED = 256  # Addresses that one loop may poll.


class TPipe(pipe.TPipe):
    address = 0  # Of the C++ object.
    destroyed = False
    made: Setting | None = None  # Until its scope ends.


def new_pipe(address: int) -> TPipe:
    """The destructor's wait is recorded only here, as at the kernel's end it would order nothing."""
    old = running.core.pipe
    if old and not old.destroyed and old.made:
        report(
            "bad-parameter",
            "this is a second TPipe while the first is alive, so both hand out the same memory and event ids",
            "pass the first one by pointer; or call its Destroy() first, or Reset() it and use it again",
            [related(old.made.site, "the first is made here", old.made.step)],
            severity="warning",
        )
    elif old and not old.destroyed:
        old.destroy()
    made = TPipe()
    made.address, made.made = address, Setting.here()
    return made


def end_pipe(address: int) -> None:
    if pipe_address() == address:
        running.core.pipe.made = None


def destroy_pipe(old: TPipe, waits: bool = True) -> None:
    (old.destroy if waits else old.destroy_without_pipe_all)()
    old.destroyed = True


def pipe_address() -> int:
    return int(running.core.pipe.address) if running.core.pipe else 0


def changed(tensor: BaseTensor, method: str, value: Any) -> BaseTensor:
    copy = tensor.view()
    vars(copy).update(vars(tensor))
    getattr(copy, method)(value)
    return copy


def get_shape_info(tensor: BaseTensor) -> list[int]:
    info = tensor.get_shape_info()
    return [info.data_format, len(info.dims), len(info.original_dims), *info.dims, *info.original_dims]


def get_value(tensor: Any, index: int) -> Any:
    """A core that reads an address of GM again may be waiting for another to write it, so those get a turn."""
    if tensor.memory.space is Space.GM:
        address = tensor.address + index * tensor.dtype.size
        read = device.signals.recent_reads[running.core.index]
        if address in read:
            read.clear()
            device.grid.pause()
        elif len(read) >= MAX_POLLED:
            read.clear()
        read.add(address)
    return tensor.get_value(index)


def printf(text: str) -> None:
    printing.emit(printing.PRINTF, text)


def _event(source: PipeID, target: PipeID) -> HardEvent:
    name = f"{source.name}_{target.name}".replace("PIPE_", "")
    if name not in HardEvent.__members__:
        stop("bad-parameter", f"there is no flag from {source.name} to {target.name}", "name two pipes of one core")
    return HardEvent[name]


def set_flag(source: PipeID, target: PipeID, event_id: int) -> None:
    sync.set_flag(_event(source, target), event_id)


def wait_flag(source: PipeID, target: PipeID, event_id: int) -> None:
    sync.wait_flag(_event(source, target), event_id)


def transpose_addresses(dtype: DataType, targets: list[int], sources: list[int], params: Any) -> None:
    if not running.core.info.cube:
        typed: list[Any] = [
            [tensor_at("trans_data_to_5hd", each).view(0, dtype) for each in side] for side in (targets, sources)
        ]
        vector.trans_data_to_5hd(typed[0], typed[1], params)


def set_mask(length: int, dtype: DataType) -> None:
    """The library's own SetMask, whose number counts elements or lanes as the unit's mode has it."""
    counts = running.core.registers.counter_mode
    set_vector_mask(length, dtype=dtype, mode=MaskMode.COUNTER if counts else MaskMode.NORMAL)


def in_ub(address: int, dtype: DataType) -> LocalTensor:
    """The tensor that a pointer came from, or for a bare number the rest of UB."""
    known = running.core.addressed.values()
    if any(each.space is Space.UB and each.start <= address < each.end for each in known):
        return tensor_at("a pointer", address).view(0, dtype)
    rest: LocalTensor = LocalTensor(dtype, TPosition.VECCALC, address)
    return rest
