"""`load_data`, its transposing twin, and `init_const_value`: what fills L1, L0A and L0B by fractals."""

from emulator.api.cube.convolution import load_3d, load_3d_pro
from emulator.api.cube.params import (
    INT16,
    UINT8,
    UINT16,
    InitConstValueParams,
    LoadData2DParams,
    LoadData2dTransposeParams,
    fields,
)
from emulator.api.forms import call
from emulator.api.scalars import scalar
from emulator.api.tensor import BaseTensor, LocalTensor
from emulator.isa.cube.fractal import FRACTAL
from emulator.isa.cube.load import fill_instruction, load_instruction, transposed_int4_instruction
from emulator.isa.dtype import bfloat16, float16, float32, int4, int8, int16, int32, uint8, uint16, uint32
from emulator.isa.hardware import BLOCK, Space
from emulator.machine.guards.arguments import require_dtype, require_same_dtype, require_space
from emulator.machine.guards.report import stop, unsupported
from emulator.machine.issue import issue

FILL_TYPES = (float16, bfloat16, float32, int16, uint16, int32, uint32)
LOAD_TYPES = (*FILL_TYPES, int8, uint8, int4)
TRANSPOSED_TYPES = tuple(dtype for dtype in LOAD_TYPES if dtype not in (int16, uint16))


def load_2d(dst: LocalTensor, src: BaseTensor, params: LoadData2DParams) -> None:
    name, source = "load_data", src.space
    require_space(name, "src", src, Space.L1, Space.GM)
    require_space(name, "dst", dst, Space.L0A, Space.L0B, *([Space.L1] if source is Space.GM else []))
    require_same_dtype(name, dst, src)
    require_dtype(name, dst.dtype, LOAD_TYPES)
    if dst.dtype is int4:
        require_space(f"{name} in int4", "src", src, Space.L1)
    if params.if_transpose and source is Space.GM:
        stop("bad-parameter", "load_data cannot transpose from GM", "copy to L1 first, and transpose from there")
    if params.if_transpose and dst.dtype.size != 2:
        stop("bad-dtype", f"if_transpose takes 16-bit types, not {dst.dtype}", "use load_data_with_transpose")
    if params.addr_mode:
        unsupported("load_data with addr_mode=1")
    start, repeats, stride, gap = fields(
        name, params, start_index=UINT16, repeat_times=UINT8, src_stride=UINT16, dst_gap=UINT16
    )
    if repeats:
        axis = (repeats, (1 + gap) * FRACTAL, stride * FRACTAL)
        pitch = 0 if params.if_transpose else None
        instruction = load_instruction(name, dst.space, source, dst.dtype, axis, pitch, src.bypasses_l2)
        issue(instruction, dst, src.view(start * FRACTAL) if start else src)


load_data = call(load_2d, load_3d, load_3d_pro, name="load_data")


@call
def load_data_with_transpose(dst: LocalTensor, src: LocalTensor, params: LoadData2dTransposeParams) -> None:
    name = "load_data_with_transpose"
    require_space(name, "src", src, Space.L1)
    require_space(name, "dst", dst, Space.L0A, Space.L0B)
    require_same_dtype(name, dst, src)
    require_dtype(name, dst.dtype, TRANSPOSED_TYPES, "view 16-bit integers as float16 with reinterpret_cast")
    if params.addr_mode:
        unsupported(f"{name} with addr_mode=1")
    start, repeats, stride, gap, inner_gap = fields(
        name, params, start_index=UINT16, repeat_times=UINT8, src_stride=UINT16, dst_gap=UINT16, dst_frac_gap=UINT16
    )
    if repeats:
        square = FRACTAL * {4: 4, 16: 1}.get(dst.dtype.bitwidth, 2)
        axis, pitch = (repeats, (1 + gap) * FRACTAL, stride * square), (1 + inner_gap) * FRACTAL
        if dst.dtype is int4:
            require_space(f"{name} in int4", "dst", dst, Space.L0B)
            instruction = transposed_int4_instruction(name, (axis,), pitch)
        else:
            instruction = load_instruction(name, dst.space, Space.L1, dst.dtype, axis, pitch)
        issue(instruction, dst, src.view(start * square))


@call
def init_const_value(dst: LocalTensor, init_const_value_params: InitConstValueParams) -> None:
    name, params = "init_const_value", init_const_value_params
    require_space(name, "dst", dst, Space.L1, Space.L0A, Space.L0B)
    require_dtype(name, dst.dtype, FILL_TYPES, "fill a reinterpret_cast of the tensor to a 16-bit type")
    repeats, blocks, gap = fields(name, params, repeat_times=INT16, block_num=INT16, dst_gap=INT16)
    if repeats and blocks:
        unit, value = BLOCK if dst.space is Space.L1 else FRACTAL, scalar(params.init_value, dst.dtype)
        instruction = fill_instruction(dst.space, dst.dtype, repeats, blocks * unit, (blocks + gap) * unit)
        issue(instruction, dst, value=int(value) if dst.dtype.is_int() else float(value))
