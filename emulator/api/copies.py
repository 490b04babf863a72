"""`data_copy`, `data_copy_pad`, and the atomic modes that change them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from emulator.api.cube.copies import DATA_COPY_FORMS, DATA_COPY_PAD_FORMS, block_of, copy_on_chip
from emulator.api.enums import BlockMode, DeqScale, TPosition, pad_t
from emulator.api.forms import call
from emulator.api.frontend import active
from emulator.api.scalars import plain, scalar
from emulator.api.slices import SliceInfo, rows_of_slices
from emulator.api.tensor import BaseTensor, GlobalTensor, LocalTensor
from emulator.isa.copy import ROUTES, copy_instruction, padded_load_instruction, whole_blocks
from emulator.isa.dtype import DataType, int32, uint32
from emulator.isa.hardware import BLOCK, Space
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.guards.arguments import in_range, require_dtype, require_same_dtype, require_space, whole_number
from emulator.machine.guards.modes import ATOMIC_TYPES, atomic_mode_of
from emulator.machine.guards.report import report
from emulator.machine.guards.unwritten import mark_written
from emulator.machine.issue import issue, issue_with
from emulator.machine.registers import Setting
from emulator.trace.finding import Bytes

FLAG_TYPES = (int32, uint32)
MAX_ROWS = 4095
UINT16, UINT32 = (1 << 16) - 1, (1 << 32) - 1


@dataclass
class DataCopyParams:
    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@dataclass
class DataCopyExtParams:
    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0
    rsv: int = 0


@dataclass
class DataCopyPadParams:
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: int = 0  # The bits of an element.


@dataclass
class DataCopyPadExtParams:
    dtype: DataType
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: float = 0


@dataclass
class DataCopyEnhancedParams:
    """Older chips convert on the way. On this one, they have no effect."""

    block_mode: BlockMode = BlockMode.BLOCK_MODE_NORMAL
    deq_scale: DeqScale = DeqScale.DEQ_NONE
    deq_value_in: int = 0
    sid_store_mode_in: int = 0
    is_relu_in: bool = False
    pad_mode_in: pad_t = pad_t.PAD_NONE
    pad_value_in: int = 0


def fields(name: str, params: DataCopyParams | DataCopyExtParams) -> list[int]:
    """Rows, row length, source gap and target gap."""
    limits = (2097151, UINT32, UINT32) if isinstance(params, DataCopyExtParams) else (UINT16,) * 3
    return [
        in_range(name, field, active.frontend.unwrap(getattr(params, field)), 0, limit)
        for field, limit in zip(
            ("block_count", "block_len", "src_stride", "dst_stride"), (MAX_ROWS, *limits), strict=True
        )
    ]


def copy_rows(
    name: str, dst: BaseTensor, src: BaseTensor, rows: int, length: int, dst_pitch: int, src_pitch: int
) -> None:
    target, dtype, atomic = dst.memory.space, dst.dtype, running.core.registers.atomic
    if src.dtype is not dtype:
        require_same_dtype(name, dst, src)
    if atomic:
        atomic = atomic_mode_of(name, dst) if target is Space.GM else None
    if (length <= BLOCK or dtype in FLAG_TYPES) and src.memory.base:
        device.signals.note_load(src.address, rows * length)
    bypasses_l2 = dst.bypasses_l2 or src.bypasses_l2
    step = copy_instruction(
        name, target, src.memory.space, dtype, rows, length, dst_pitch, src_pitch, atomic, bypasses_l2
    )
    issue_with(step, (dst, src))


def _by_count(dst: BaseTensor, src: BaseTensor, count: int) -> None:
    size = count * dst.dtype.bitwidth >> 3
    if size & 31 or not 0 <= size <= UINT16 * BLOCK:
        size = whole_part(dst, in_range("data_copy", "count", count, 0, UINT16 * BLOCK // dst.dtype.size))
    if (src.memory.space, dst.memory.space) in ROUTES:
        copy_rows("data_copy", dst, src, 1, size, size, size)
    else:
        copy_on_chip(dst, src, 1, size, 0, 0)


def whole_part(dst: BaseTensor, count: int) -> int:
    size = count * dst.dtype.bitwidth >> 3
    moved = size // BLOCK * BLOCK
    if moved < size:
        report(
            "truncated-copy",
            f"data_copy asks for {count:,} {dst.dtype} elements ({size:,} bytes) and moves only whole 32-byte blocks:"
            f" it drops the last {(size - moved) // dst.dtype.size}",
            "move a tail with api::data_copy_pad, whose length counts bytes",
            bytes=Bytes(dst.space, dst.address + moved, dst.address + size),
        )
        mark_written(dst, moved, size)
    return moved


def _by_params(dst: BaseTensor, src: BaseTensor, repeat_params: DataCopyParams) -> None:
    rows, length, src_gap, dst_gap = fields("data_copy", repeat_params)
    if (src.memory.space, dst.memory.space) in ROUTES:
        copy_rows("data_copy", dst, src, rows, length * BLOCK, (length + dst_gap) * BLOCK, (length + src_gap) * BLOCK)
    else:
        copy_on_chip(dst, src, rows, length * block_of(dst.space), src_gap, dst_gap)


def _enhanced(
    dst: BaseTensor, src: BaseTensor, intri_params: DataCopyParams, enhanced_params: DataCopyEnhancedParams
) -> None:
    _by_params(dst, src, intri_params)


def _by_slices(
    dst: BaseTensor, src: BaseTensor, slice_list1: list[SliceInfo], slice_list2: list[SliceInfo], dim_value: int
) -> None:
    for target, source, *rows in rows_of_slices(dst.dtype.size, slice_list1[:dim_value], slice_list2[:dim_value]):
        copy_rows("data_copy", dst.view(target), src.view(source), *rows)


def padded_fields(tensor: BaseTensor, params: DataCopyParams | DataCopyExtParams) -> list[int]:
    rows, length, src_gap, dst_gap = fields("data_copy_pad", params)
    if length % tensor.dtype.size:
        report(
            "bad-parameter",
            f"data_copy_pad gets block_len = {length:,}, which is no whole number of {tensor.dtype} elements",
            f"block_len counts bytes: multiply the element count by {tensor.dtype.size}",
        )
    return [rows, length - length % tensor.dtype.size, src_gap, dst_gap]


def _padded_load(
    dst: LocalTensor,
    src: GlobalTensor,
    data_copy_params: DataCopyExtParams | DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams,
) -> None:
    require_same_dtype("data_copy_pad", dst, src)
    require_space("data_copy_pad", "dst", dst, Space.UB, Space.L1)
    if dst.space is Space.L1:
        help = "copy whole blocks with api::data_copy, or use Nd2NzParams, which pads each row with zeros"
        report("bad-parameter", "data_copy_pad has no path from GM to L1 on this chip", help)
    rows, length, src_gap, dst_gap = padded_fields(dst, data_copy_params)
    left, right = (
        in_range("data_copy_pad", side, getattr(pad_params, side), 0, BLOCK // dst.dtype.size, "pad 32 bytes at most")
        for side in ("left_padding", "right_padding")
    )
    value = filler(pad_params, dst.dtype) if left or right else None
    arbitrary = bool(left or right) and value is None
    if value and dst.dtype.size == 8:
        message = f"data_copy_pad pads {dst.dtype} by 32-bit halves, so its padding_value must be 0"
        report("bad-parameter", message, "pad with 0, or write the padding with set_value afterwards")
    rows = rows if length else 0
    device.signals.note_load(src.address, rows * length)
    step = padded_load_instruction(
        dst.space, dst.dtype, rows, length, dst_gap * BLOCK, length + src_gap, (left, right), arbitrary, src.bypasses_l2
    )
    issue(step, dst, src, value=value)


def filler(params: DataCopyPadExtParams | DataCopyPadParams, dtype: DataType) -> Any:
    value = params.padding_value if params.is_pad else running.core.registers.pad_value
    if isinstance(params, DataCopyPadParams) and params.is_pad:
        return np.array(
            [whole_number("data_copy_pad", "padding_value", params.padding_value) % (1 << 64)], np.uint64
        ).view(dtype.numpy)[0]
    return None if value is None else plain(scalar(value, dtype))


def _padded_store(dst: GlobalTensor, src: LocalTensor, data_copy_params: DataCopyExtParams | DataCopyParams) -> None:
    require_space("data_copy_pad", "src", src, Space.UB)
    rows, length, src_gap, dst_gap = padded_fields(dst, data_copy_params)
    copy_rows("data_copy_pad", dst, src, rows, length, length + dst_gap, whole_blocks(length) + src_gap * BLOCK)


data_copy = call(_by_count, _by_params, _enhanced, _by_slices, *DATA_COPY_FORMS, name="data_copy")
data_copy_pad = call(_padded_load, _padded_store, *DATA_COPY_PAD_FORMS, name="data_copy_pad")


@call
def set_pad_value(padding_value: float, pos: TPosition | None = None) -> None:
    running.core.registers.pad_value = padding_value


@call
def set_atomic_type(dtype: DataType | None = None) -> None:
    if dtype:
        require_dtype("an atomic copy", dtype, ATOMIC_TYPES)
    running.core.registers.atomic_type = dtype


def atomic_mode(mode: str) -> Callable[..., None]:
    def set_mode(dtype: DataType | None = None) -> None:
        set_atomic_type(dtype)
        registers = running.core.registers
        registers.atomic, registers.atomic_set, registers.first_atomic_store = mode, Setting.here(), None

    return call(set_mode, name=f"set_atomic_{mode}")


set_atomic_add = atomic_mode("add")
set_atomic_max = atomic_mode("max")
set_atomic_min = atomic_mode("min")


def set_atomic_none() -> None:
    running.core.registers.atomic = None
