"""The forms of transpose and trans_data_to_5hd."""

from collections.abc import Sequence
from operator import index
from typing import Any

from emulator.api.enums import TransposeType
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import WORD, alike, field, issue_on, skipped, typed
from emulator.api.vector.params import TransDataTo5HDParams, TransposeParamsExt
from emulator.api.vector.tensor_from_address import tensor_at
from emulator.isa.dtype import float16, float32, int8, int16, int32, uint8, uint16, uint32, uint64
from emulator.isa.hardware import BLOCK
from emulator.isa.layout import Layout
from emulator.isa.vector.iteration import nothing
from emulator.isa.vector.transposes import SIDE, transpose_blocks_instruction, transpose_instruction
from emulator.machine.guards.report import report, stop

HALVES = (float16, int16, uint16)
TURNED = (int8, uint8, *HALVES, int32, uint32, float32)
MAX_AXIS = 4095
BLOCKS = "trans_data_to_5hd"


def transpose_tile(dst: LocalTensor, src: LocalTensor) -> None:
    issue_on(transpose_instruction(alike("transpose", HALVES, dst, src), 1, SIDE, SIDE, 0), dst, src)


def transpose_ext(
    dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, params: TransposeParamsExt
) -> None:
    typed("transpose", "shared_tmp_buffer", shared_tmp_buffer, uint8)
    kind = TransposeType(params.transpose_type)
    if kind is TransposeType.TRANSPOSE_ND2ND_B16:
        if (params.h_size, params.w_size) != (SIDE, SIDE):
            message = f"TRANSPOSE_ND2ND_B16 turns {SIDE} x {SIDE} elements, not {params.h_size} x {params.w_size}"
            report(
                "bad-parameter", message, f"set h_size and w_size to {SIDE}, and loop over tiles", severity="warning"
            )
        transpose_tile(dst, src)
    elif kind is TransposeType.TRANSPOSE_TYPE_NONE:
        issue_on(nothing("transpose"))
    elif kind in (TransposeType.TRANSPOSE_NCHW2NHWC, TransposeType.TRANSPOSE_NHWC2NCHW):
        move_channels(dst, src, shared_tmp_buffer, params, last=kind is TransposeType.TRANSPOSE_NCHW2NHWC)
    else:
        help = "use TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC or TRANSPOSE_NHWC2NCHW"
        stop("bad-parameter", f"transpose has no {kind.name} on this chip", help)


def move_channels(
    dst: LocalTensor, src: LocalTensor, work: LocalTensor, params: TransposeParamsExt, last: bool
) -> None:
    dtype = alike("transpose", TURNED, dst, src)
    batches = field("transpose", "n_size", params.n_size, WORD)
    channels = field("transpose", "c_size", params.c_size, MAX_AXIS)
    pixels = field("transpose", "h_size * w_size", int(params.h_size) * int(params.w_size), MAX_AXIS)
    if pixels * dtype.size % BLOCK:
        message = f"transpose needs a plane of whole blocks, and h_size * w_size takes {pixels * dtype.size:,} bytes"
        report("bad-parameter", message, f"pad the plane to a multiple of {BLOCK // dtype.size} elements")
    tile = BLOCK * (2 * SIDE if dtype.size == 1 else SIDE)
    shape = (channels, pixels, (channels + 2) * tile) if last else (pixels, channels, (2 * channels + 1) * tile)
    issue_on(transpose_instruction(dtype, batches, *shape), dst, src, work)


def transpose_blocks(
    targets: Sequence[Any],
    sources: Sequence[Any],
    params: TransDataTo5HDParams,
    *tables: LocalTensor,
) -> None:
    if skipped(BLOCKS):
        return
    if not len(targets) == len(sources) == SIDE:
        raise ValueError(f"{BLOCKS} takes 16 targets and 16 sources, and gets {len(targets)} and {len(sources)}")
    tensors = [
        each if isinstance(each, LocalTensor) else tensor_at(BLOCKS, index(each)) for each in (*targets, *sources)
    ]
    dtype = alike(BLOCKS, TURNED, *tensors)
    repeats = field(BLOCKS, "repeat_times", params.repeat_times)
    target = field(BLOCKS, "dst_rep_stride", params.dst_rep_stride, WORD)
    source = field(BLOCKS, "src_rep_stride", params.src_rep_stride, WORD)
    if repeats == 1:  # A single repeat starts one stride further on.
        tensors = [tensor.view(BLOCK * (target if place < SIDE else source)) for place, tensor in enumerate(tensors)]
    halves = bool(params.dst_high_half), bool(params.src_high_half)
    issue_on(transpose_blocks_instruction(dtype, repeats, (target, source), halves, bool(tables)), *tensors, *tables)


def from_lists(
    dst_or_list: list[LocalTensor | int], src_or_list: list[LocalTensor | int], params: TransDataTo5HDParams
) -> None:
    transpose_blocks(dst_or_list, src_or_list, params)


def from_tables(dst_or_list: LocalTensor, src_or_list: LocalTensor, params: TransDataTo5HDParams) -> None:
    for table in dst_or_list, src_or_list:
        typed(BLOCKS, "tensor of addresses", table, uint64)
    addresses = Layout.dense(uint64.numpy, SIDE)
    targets, sources = dst_or_list.peek(addresses).tolist(), src_or_list.peek(addresses).tolist()
    transpose_blocks(targets, sources, params, dst_or_list, src_or_list)


transpose = call(transpose_tile, transpose_ext, name="transpose")
trans_data_to_5hd = call(from_lists, from_tables, name=BLOCKS)
