"""`load_data` for convolutions, and the registers that describe its feature map."""

from collections.abc import Sequence
from dataclasses import dataclass

from emulator.api.cube.modes import modes_set_by
from emulator.api.cube.params import INT16, UINT8, UINT16, fields
from emulator.api.enums import FmatrixMode
from emulator.api.forms import call
from emulator.api.scalars import converted
from emulator.api.tensor import LocalTensor, place
from emulator.isa.cube.fractal import SIDE
from emulator.isa.cube.image_to_column import Axis, Window, image_to_column_instruction
from emulator.isa.cube.load import split_instruction
from emulator.isa.dtype import bfloat16, float16, float32, int4, int8, int32, uint8, uint32
from emulator.isa.hardware import BLOCK, CAPACITY, Space
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range, require_dtype, require_same_dtype, require_space
from emulator.machine.guards.report import report, stop
from emulator.machine.issue import issue

NAME = "load_data"
TRANSPOSED = (float16, bfloat16, float32, int32, uint32)
MIN_BOUNDARY = 1024


@dataclass
class LoadData3DParamsV2:
    pad_list: Sequence[int] = (0, 0, 0, 0)  # Left, right, top and bottom.
    l1_h: int = 1
    l1_w: int = 1
    channel_size: int = 1
    k_extension: int = 1
    m_extension: int = 1
    k_start_pt: int = 0
    m_start_pt: int = 0
    stride_w: int = 1
    stride_h: int = 1
    filter_w: int = 1
    filter_h: int = 1
    dilation_filter_w: int = 1
    dilation_filter_h: int = 1
    en_transpose: bool = False
    pad_value: float = 0
    filter_size_w: bool = False
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False


@dataclass
class LoadData3DParamsV2Pro:
    channel_size: int = 0
    en_transpose: bool = False
    en_small_k: bool = False
    filter_size_w: bool = False
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False
    ext_config: int = 0  # From its low end, 16 bits each: k_extension, m_extension, k_start_pt and m_start_pt.
    filter_config: int = 0x010101010101  # A byte each for width and height: the strides, the filter, the dilations.


@dataclass
class LoadDataRepeatParam:
    repeat_time: int = 1
    repeat_stride: int = 0
    repeat_mode: int = 0


def feature_map(name: str, l1_h: int, l1_w: int, pad_list: Sequence[int]) -> tuple[int, ...]:
    if len(pad_list) != 4:
        raise TypeError(f"{name} takes four paddings, for left, right, top and bottom, and gets {len(pad_list)}")
    lengths = in_range(name, "l1_h", l1_h, 0, INT16), in_range(name, "l1_w", l1_w, 0, INT16)
    return *lengths, *(in_range(name, "a padding", each, 0, UINT8) for each in pad_list)


@call
def set_fmatrix(l1_h: int, l1_w: int, pad_list: list[int], fmatrix_mode: FmatrixMode) -> None:
    modes_set_by("set_fmatrix").feature_maps[fmatrix_mode] = feature_map("set_fmatrix", l1_h, l1_w, pad_list)


@call
def set_load_data_padding_value(pad_value: float) -> None:
    modes_set_by("set_load_data_padding_value").load_padding = pad_value


@call
def set_load_data_repeat(param: LoadDataRepeatParam) -> None:
    name = "set_load_data_repeat"
    modes_set_by(name).load_repeats = tuple(fields(name, param, repeat_time=UINT8, repeat_stride=UINT16, repeat_mode=1))


@call
def set_load_data_boundary(boundary: int) -> None:
    name = "set_load_data_boundary"
    help = f"give 0 for none, or at least {MIN_BOUNDARY:,} bytes"
    modes_set_by(name).load_boundary = boundary and in_range(
        name, "boundary", boundary, MIN_BOUNDARY, CAPACITY[Space.L1], help
    )


def load_3d(
    dst: LocalTensor,
    src: LocalTensor,
    params: LoadData3DParamsV2,
    is_set_fmatrix: bool = True,
    is_set_padding: bool = True,
) -> None:
    registers = running.core.registers
    if is_set_fmatrix:
        registers.feature_maps[FmatrixMode.FMATRIX_LEFT] = feature_map(NAME, params.l1_h, params.l1_w, params.pad_list)
    if is_set_padding:
        registers.load_padding = params.pad_value
    extents = fields(NAME, params, k_extension=UINT16, m_extension=UINT16, k_start_pt=UINT16, m_start_pt=INT16)
    names = "stride_w", "stride_h", "filter_w", "filter_h", "dilation_filter_w", "dilation_filter_h"
    unfold(dst, src, params, extents, fields(NAME, params, **dict.fromkeys(names, UINT8)))


def load_3d_pro(dst: LocalTensor, src: LocalTensor, params: LoadData3DParamsV2Pro) -> None:
    extents = [int(params.ext_config) >> 16 * place & UINT16 for place in range(4)]
    unfold(dst, src, params, extents, [int(params.filter_config) >> 8 * place & UINT8 for place in range(6)])


def axes_of(params: LoadData3DParamsV2 | LoadData3DParamsV2Pro, filter: list[int]) -> tuple[Axis, Axis]:
    known = running.core.registers.feature_maps.get(int(params.f_matrix_ctrl))
    if known is None:
        stop("bad-parameter", "load_data gets no feature map, and none is set", "call api::set_fmatrix first")
    height, width, left, right, top, bottom = known
    stride_w, stride_h = (in_range(NAME, "a stride", stride, 1, 63) for stride in filter[:2])
    return (
        Axis(height, top, bottom, filter[3] + 256 * bool(params.filter_size_h), stride_h, filter[5]),
        Axis(width, left, right, filter[2] + 256 * bool(params.filter_size_w), stride_w, filter[4]),
    )


def unfold(
    dst: LocalTensor,
    src: LocalTensor,
    params: LoadData3DParamsV2 | LoadData3DParamsV2Pro,
    extents: list[int],
    filter: list[int],
) -> None:
    require_space(NAME, "src", src, Space.L1)
    require_space(NAME, "dst", dst, Space.L0A, Space.L0B)
    require_same_dtype(NAME, dst, src)
    dtype, registers, transposes = (
        dst.dtype,
        running.core.registers,
        dst.space is Space.L0B or bool(params.en_transpose),
    )
    accepted = TRANSPOSED if transposes else (*TRANSPOSED, int8, uint8, int4)
    require_dtype(f"a {'transposing ' * transposes}convolution load", dtype, accepted, "use load_data_with_transpose")
    if not running.core.info.cube:
        issue(split_instruction(dst.space, float16, True, SIDE, SIDE, SIDE), dst, src)  # It is skipped, or reported.
        return
    [channels], c0 = fields(NAME, params, channel_size=UINT16), BLOCK // dtype.size
    k, m, k_start, m_start = extents
    if dtype is int4:  # As bytes.
        channels, k, k_start = map(int4.bytes, (channels, k, k_start))
    (height, width), (repeats, stride, along_k) = axes_of(params, filter), registers.load_repeats
    if not (channels and k and m and repeats and height.places and width.places and height.filter and width.filter):
        return
    if k_start % c0:
        message = f"load_data's k_start_pt = {extents[2]} is no multiple of {8 * BLOCK // dtype.bitwidth}"
        report("bad-parameter", message, "start on a whole block of channels")
    if channels % c0 not in (0, 4, 8, 16) and height.filter * width.filter > 1:
        help = f"pad the channels to a multiple of {c0}, or to 4 or 8 past one"
        report("bad-parameter", f"load_data cannot take channel_size = {int(params.channel_size)} in {dtype}", help)
    rows = Window(m_start, m, *(() if along_k else (repeats, stride * SIDE)))
    columns = Window(k_start, k, *((repeats, stride * c0) if along_k else ()))
    if m * k * repeats * dtype.size > 4 * CAPACITY[dst.space]:
        message = f"load_data writes {m * repeats:,} x {k:,} elements, far more than {dst.space.name} holds"
        stop("out-of-bounds", message, "lower m_extension or k_extension, and load the matrix in parts")
    pixels, boundary = height.length * width.length, registers.load_boundary
    whole = not (m % SIDE or k % max(c0, SIDE * transposes) or k_start % c0) and m_start + m <= pixels
    if (
        height.plain
        and width.plain
        and repeats == 1
        and not boundary
        and whole
        and k_start + k <= channels - channels % c0
    ):
        # The feature map is then a matrix in NZ, and strides can express the load.
        step = split_instruction(dst.space, dtype, not transposes, pixels, *((k, m) if transposes else (m, extents[0])))
        issue(step, dst, src.view((k_start // c0 * pixels + m_start) * BLOCK))
        return
    wrap = (src.address, boundary) if boundary else None
    step = image_to_column_instruction(dst.space, dtype, channels, (height, width), (rows, columns), transposes, wrap)
    source = place(dtype, src.memory, src.position, 0, boundary) if boundary else src
    issue(step, dst, source, value=converted(registers.load_padding, int8 if dtype is int4 else dtype))
