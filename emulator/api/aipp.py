"""The load of an image, and its settings. They change no other copy."""

from dataclasses import dataclass, field, make_dataclass
from typing import Any

from emulator.api.enums import AippInputFormat
from emulator.api.forms import call
from emulator.api.tensor import GlobalTensor, LocalTensor
from emulator.isa.cube.image import CONSTANT, Picture, image_instruction
from emulator.isa.dtype import DataType, float16, int8, uint8
from emulator.isa.hardware import BLOCK, Space
from emulator.isa.instruction import Instruction
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range, require_dtype, require_space
from emulator.machine.guards.report import report, stop, unsupported
from emulator.machine.issue import issue

SET_AIPP_FUNCTIONS = Instruction(name="set_aipp_functions")


def settings(name: str, *fields: str) -> type:
    return make_dataclass(name, [(each, Any, field(default=int("_var_" in each))) for each in fields])


AippPaddingParams = settings("AippPaddingParams", "padding_mode", *(f"padding_value_ch{n}" for n in range(4)))
AippSwapParams = settings("AippSwapParams", "is_swap_rb", "is_swap_uv", "is_swap_ax")
AippSingleLineParams = settings("AippSingleLineParams", "is_single_line_copy")
AippChannelPaddingParams = settings("AippChannelPaddingParams", "c_padding_mode", "c_padding_value")
AippDataTypeConvParams = settings(
    "AippDataTypeConvParams",
    *(f"dtc_{what}_ch{n}" for what in ("mean", "min", "var") for n in range(3)),
    "dtc_round_mode",
)
AippColorSpaceConvParams = settings(
    "AippColorSpaceConvParams",
    "is_enable_csc",
    *(f"csc_matrix_r{row}_c{column}" for row in range(3) for column in range(3)),
    *(f"csc_bias_{side}_{n}" for side in ("in", "out") for n in range(3)),
)


@dataclass
class AippParams:
    dtype: DataType
    padding_params: Any = None
    swap_params: Any = None
    single_line_params: Any = None
    dtc_params: Any = None
    c_padding_params: Any = None
    csc_params: Any = None


def _one_plane(src0: GlobalTensor, input_format: AippInputFormat, config: AippParams) -> None:
    running.core.registers.image = (src0,), input_format, config
    issue(SET_AIPP_FUNCTIONS)


def _two_planes(src0: GlobalTensor, src1: GlobalTensor, input_format: AippInputFormat, config: AippParams) -> None:
    running.core.registers.image = (src0, src1), input_format, config
    issue(SET_AIPP_FUNCTIONS)


set_aipp_functions = call(_one_plane, _two_planes, name="set_aipp_functions")


@dataclass
class LoadImageToLocalParams:
    horiz_size: int = 2
    vert_size: int = 2
    horiz_start_pos: int = 0
    vert_start_pos: int = 0
    src_horiz_size: int = 2
    top_pad_size: int = 0
    bot_pad_size: int = 0
    left_pad_size: int = 0
    right_pad_size: int = 0
    sid: int = 0


def channel_order(input_format: AippInputFormat, swaps: Any) -> tuple[int, tuple[int, ...]]:
    """The bytes of a pixel in the first plane, and the channels that are kept."""
    if input_format is AippInputFormat.YUV400_U8:
        return 1, (0,)
    if input_format is AippInputFormat.YUV420SP_U8:
        return 1, (0, 2, 1) if swaps.is_swap_uv else (0, 1, 2)
    depth = 3 if input_format is AippInputFormat.RGB888_U8 else 4
    colours = (1, 2, 3) if depth == 4 and swaps.is_swap_ax else (0, 1, 2)
    return depth, colours[::-1] if swaps.is_swap_rb else colours


@call
def load_image_to_local(dst: LocalTensor, load_data_params: LoadImageToLocalParams) -> None:
    name, given = "load_image_to_local", vars(load_data_params)
    if running.core.registers.image is None:
        stop("bad-parameter", f"{name} has no image", "call api::set_aipp_functions first")
    planes, input_format, config = running.core.registers.image
    require_space(name, "dst", dst, Space.L1)
    require_dtype(name, dst.dtype, (uint8, int8, float16))
    if config.csc_params and config.csc_params.is_enable_csc:
        unsupported(f"{name} with a colour space conversion")
    has_chroma = input_format is AippInputFormat.YUV420SP_U8
    if has_chroma and len(planes) < 2:
        stop("bad-parameter", f"{name} has no plane of U and V", "give set_aipp_functions both planes")
    width, height, pitch = (
        in_range(name, f"{each}_size", given[f"{each}_size"], 2, 4095) for each in ("horiz", "vert", "src_horiz")
    )
    x, y = (in_range(name, f"{axis}_start_pos", given[f"{axis}_start_pos"], 0, 4095) for axis in ("horiz", "vert"))
    top, bottom, left, right = (
        in_range(name, f"{side}_pad_size", given[f"{side}_pad_size"], 0, 32) for side in ("top", "bot", "left", "right")
    )
    mode, *border = vars(config.padding_params or AippPaddingParams()).values()
    if mode == CONSTANT and (top or bottom):
        report("bad-parameter", f"{name} pads with a constant only left and right", "choose another padding_mode")
    conversion = [*map(float, vars(config.dtc_params or AippDataTypeConvParams()).values())]
    to_four, filler = vars(config.c_padding_params or AippChannelPaddingParams()).values()
    depth, order = channel_order(input_format, config.swap_params or AippSwapParams())
    height = 1 if config.single_line_params and config.single_line_params.is_single_line_copy else height
    means, minima, factors = (tuple(conversion[first : first + 3]) for first in (0, 3, 6))
    picture = Picture(
        height,
        width,
        order,
        (top, bottom, left, right),
        int(mode),
        tuple(map(float, border)),
        means,
        minima,
        factors,
        float(filler),
    )
    instruction = image_instruction(
        dst.dtype, picture, 4 if to_four else BLOCK // dst.dtype.size, pitch, depth, has_chroma
    )
    starts = [(y * pitch + x) * depth, y // 2 * pitch + x][: 1 + has_chroma]
    issue(instruction, dst, *(plane.view(start, uint8) for plane, start in zip(planes, starts, strict=False)))
