"""The settings of image loads. They change only `load_image_to_local`, which stops as unsupported."""

from dataclasses import dataclass, field, make_dataclass
from typing import Any

from emulator.api.enums import AippInputFormat
from emulator.api.forms import call
from emulator.api.tensor import GlobalTensor
from emulator.isa.dtype import DataType
from emulator.isa.instruction import Instruction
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
    issue(SET_AIPP_FUNCTIONS)


def _two_planes(src0: GlobalTensor, src1: GlobalTensor, input_format: AippInputFormat, config: AippParams) -> None:
    issue(SET_AIPP_FUNCTIONS)


set_aipp_functions = call(_one_plane, _two_planes, name="set_aipp_functions")
