"""The forms of `data_copy` that change a matrix's layout, or that only the cube core has."""

from typing import Any, NoReturn

from emulator.api.cube.params import (
    UINT12,
    UINT16,
    DataCopyCO12DstParams,
    FixpipeConfig,
    FixpipeParamsV220,
    Nd2NzParams,
    Nz2NdParamsFull,
    fields,
)
from emulator.api.cube.results import drain
from emulator.api.forms import Form
from emulator.api.tensor import BaseTensor, GlobalTensor, LocalTensor
from emulator.isa.copy import copy_instruction
from emulator.isa.cube.fractal import SIDE
from emulator.isa.cube.load import bias_instruction, nd_to_nz_instruction, nz_to_nd_instruction
from emulator.isa.dtype import float16, float32, int32
from emulator.isa.hardware import BLOCK, Space
from emulator.isa.vector.ops import WORDS
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range, require_dtype, require_same_dtype, require_space
from emulator.machine.guards.modes import atomic_mode_of
from emulator.machine.guards.report import report, stop
from emulator.machine.issue import issue
from emulator.machine.tensor import Tensor

NAME = "data_copy"
MAX_ROWS = 16384
BIAS_BLOCK, SCALES_BLOCK = 64, 128
BIAS_SOURCES = {float32: (float32, float16), int32: (int32,)}
OTHER_WAYS = {
    Space.L0A: "fill L0A with load_data",
    Space.L0B: "fill L0B with load_data",
    Space.L0C: "only mmad writes L0C, and only fixpipe reads it",
    Space.BT: "copy the bias to a tensor at C1 first, and from there to C2",
    Space.UB: "UB and the cube's memories exchange data through GM",
}


def no_route(name: str, target: Space, source: Space) -> NoReturn:
    if (source, target) == (Space.UB, Space.L1):
        stop("unsupported", f"{name} from UB to L1 is not emulated", "copy to GM, and from there on the cube core")
    help = next((help for space, help in OTHER_WAYS.items() if space in (source, target)), "go through GM or UB")
    stop("bad-parameter", f"{name} has no path from {source.name} to {target.name}", help)


def block_of(space: Space) -> int:
    return SCALES_BLOCK if space is Space.FB else BIAS_BLOCK


def copy_on_chip(dst: Tensor, src: Tensor, rows: int, size: int, src_gap: int, dst_gap: int) -> None:
    """Rows of `size` bytes from L1 to the bias table or to FB, whose sides count in blocks of `block_of` them."""
    if (src.space, dst.space) == (Space.L1, Space.FB):
        require_same_dtype(NAME, dst, src)
        if rows and (length := size // SCALES_BLOCK * SCALES_BLOCK):
            pitches = length + dst_gap * SCALES_BLOCK, length + src_gap * BLOCK
            issue(copy_instruction(NAME, Space.FB, Space.L1, dst.dtype, rows, length, *pitches, None, False), dst, src)
        return
    if (src.space, dst.space) != (Space.L1, Space.BT):
        no_route(NAME, dst.space, src.space)
    require_dtype("the bias table", dst.dtype, BIAS_SOURCES)
    require_dtype(f"a copy to {dst.dtype} in the bias table", src.dtype, BIAS_SOURCES[dst.dtype])
    length = size // BIAS_BLOCK * BIAS_BLOCK
    if length < size:
        report(
            "truncated-copy",
            f"data_copy moves {length:,} of {size:,} bytes: the bias table takes {BIAS_BLOCK} at a time",
            f"round the count up to a multiple of {BIAS_BLOCK // src.dtype.size}",
        )
    if rows and length:
        count = length // src.dtype.size
        pitches = (count * dst.dtype.size + dst_gap * BIAS_BLOCK, length + src_gap * BLOCK)
        issue(bias_instruction(dst.dtype, src.dtype, rows, count, *pitches), dst, src)


def nd_to_nz(dst: LocalTensor, src: BaseTensor, intri_params: Nd2NzParams) -> None:
    if src.space is not Space.GM or dst.space not in (Space.L1, Space.UB):
        no_route("data_copy with Nd2NzParams", dst.space, src.space)
    require_same_dtype(NAME, dst, src)
    count, rows, columns, source_step, source_row, target_column, target_row, target_step = fields(
        NAME,
        intri_params,
        nd_num=UINT12,
        n_value=MAX_ROWS,
        d_value=UINT16,
        src_nd_matrix_stride=UINT16,
        src_d_value=UINT16,
        dst_nz_c0_stride=MAX_ROWS,
        dst_nz_n_stride=MAX_ROWS,
        dst_nz_matrix_stride=UINT16,
    )
    if count and rows and columns:
        if rows > 1:
            in_range(NAME, "src_d_value", source_row, 1, UINT16, "it is the length of a row of the source, in elements")
        size = dst.dtype.size
        matrices, row_axis = (
            (count, target_step * size, source_step * size),
            (rows, target_row * BLOCK, source_row * size),
        )
        pitch = target_column * BLOCK
        issue(nd_to_nz_instruction(dst.space, dst.dtype, matrices, row_axis, columns, pitch, src.bypasses_l2), dst, src)


def nz_to_nd(dst: GlobalTensor, src: LocalTensor, intri_params: Nz2NdParamsFull) -> None:
    require_space("data_copy with Nz2NdParamsFull", "src", src, Space.UB)
    require_same_dtype(NAME, dst, src)
    require_dtype("data_copy with Nz2NdParamsFull", dst.dtype, WORDS, "view pairs of bytes as a 16-bit type")
    count, rows, columns, source_step, height, target_row, target_step = fields(
        NAME,
        intri_params,
        nd_num=UINT12,
        n_value=8192,
        d_value=8192,
        src_nd_matrix_stride=512,
        src_n_stride=4096,
        dst_d_stride=UINT16,
        dst_nd_matrix_stride=UINT16,
    )
    if columns % SIDE:
        report("bad-parameter", f"d_value = {columns} is not a multiple of {SIDE}", "round it up, and pad the rows")
    if count and rows and columns >= SIDE:
        size = dst.dtype.size
        matrices = (count, target_step * size, source_step * SIDE * SIDE * size)
        shape = (rows, target_row * size, columns - columns % SIDE, height * SIDE * size)
        issue(nz_to_nd_instruction(dst.dtype, matrices, *shape, atomic_mode_of(NAME, dst)), dst, src)


def from_l0c(dst: BaseTensor, src: LocalTensor, intri_params: DataCopyCO12DstParams) -> None:
    given, registers = intri_params, running.core.registers
    params = FixpipeParamsV220(
        given.n_size,
        given.m_size,
        given.src_stride,
        given.dst_stride,
        given.quant_pre,
        registers.quant_scalar,
        *registers.nd_matrices,
        unit_flag=given.unit_flag,
        relu_en=bool(given.relu_pre),
        is_channel_split=given.channel_split,
    )
    drain(
        NAME,
        dst,
        src,
        registers.quant_scales,
        params,
        FixpipeConfig.cfg_row_major if given.nz2nd_en else FixpipeConfig.cfg_nz,
    )


def padded_to_nz(dst: LocalTensor, src: LocalTensor, data_copy_params: Any, nd2nz_params: Nd2NzParams) -> None:
    no_route("data_copy_pad", dst.space, src.space)


DATA_COPY_FORMS: tuple[Form, ...] = (nd_to_nz, nz_to_nd, from_l0c)
DATA_COPY_PAD_FORMS: tuple[Form, ...] = (padded_to_nz,)
