"""`fixpipe`: a result's way from L0C to GM or L1."""

from collections.abc import Callable
from enum import Enum

from emulator.api.cube.params import UINT12, UINT16, UINT32, FixpipeConfig, FixpipeParamsV220, fields
from emulator.api.cube.unit_flags import issue_with_unit_flag
from emulator.api.enums import CO2Layout, QuantModes
from emulator.api.forms import call
from emulator.api.tensor import BaseTensor, LocalTensor
from emulator.isa.cube.fixpipe import Conversion, fixpipe_instruction, nz_width
from emulator.isa.cube.fractal import L0C_ROW, SIDE
from emulator.isa.dtype import DataType, bfloat16, float16, float32, int8, int32, uint8, uint64
from emulator.isa.hardware import BLOCK, Space
from emulator.machine.guards.arguments import in_range, require_dtype, require_space, whole_number
from emulator.machine.guards.modes import atomic_mode_of
from emulator.machine.guards.report import report, stop

# By source and target: the mode with one parameter or none, then the one with a parameter for each column.
MODES: dict[tuple[DataType, DataType], tuple[QuantModes, ...]] = {
    (float32, float32): (QuantModes.NoQuant,),
    (int32, int32): (QuantModes.NoQuant,),
    (float32, float16): (QuantModes.F322F16,),
    (float32, bfloat16): (QuantModes.F322BF16,),
    (int32, float16): (QuantModes.DEQF16, QuantModes.VDEQF16),
    (float32, int8): (QuantModes.QF322B8_PRE, QuantModes.VQF322B8_PRE),
    (float32, uint8): (QuantModes.QF322B8_PRE, QuantModes.VQF322B8_PRE),
    (int32, int8): (QuantModes.REQ8, QuantModes.VREQ8),
    (int32, uint8): (QuantModes.REQ8, QuantModes.VREQ8),
}
MAX_ND_ROWS = 8192
ROW_MAJOR = FixpipeConfig.cfg_row_major()
Config = FixpipeConfig | Callable[[], FixpipeConfig]


def modes_for(name: str, source: DataType, target: DataType) -> tuple[QuantModes, ...]:
    if (source, target) not in MODES:
        targets = ", ".join(str(to) for of, to in MODES if of is source)
        help = f"from {source} it writes {targets}" if targets else "L0C holds float32 or int32"
        stop("bad-dtype", f"{name} cannot turn {source} into {target}", help)
    return MODES[source, target]


def quant_mode(name: str, given: int) -> QuantModes:
    """A front end's own enumeration goes by name, and a plain number is Ascend C's."""
    if isinstance(given, Enum) and given.name in QuantModes.__members__:
        return QuantModes[given.name]
    if (number := whole_number(name, "quant_pre", given)) not in list(QuantModes):
        modes = ", ".join(f"{mode.name} = {mode.value}" for mode in QuantModes)
        stop("bad-parameter", f"{name} gets quant_pre = {number}, which is no mode of this chip", f"it has {modes}")
    return QuantModes(number)


def check_scale(name: str, parameter: int) -> None:
    """The scale is a float32 in the low word, without the last 13 bits of its mantissa."""
    exponent, mantissa = parameter >> 23 & 0xFF, parameter >> 13 & 0x3FF
    if exponent == 0xFF or (mantissa and not exponent):
        message = f"{name} gets the quantisation parameter {parameter:#x}, whose scale is inf, NaN or subnormal"
        report("bad-parameter", message, "its low 32 bits are the bits of a float32, not a number")


def conversion_of(name: str, source: DataType, target: DataType, params: FixpipeParamsV220) -> Conversion:
    mode, modes = quant_mode(name, params.quant_pre), modes_for(name, source, target)
    if mode not in modes:
        stop(
            "bad-dtype",
            f"{name} goes from {source} to {target}, which quant_pre={mode.name} does not do",
            "pass quant_pre=" + " or ".join(f"api::QuantModes.{each.name}" for each in modes),
        )
    return Conversion(source, target, bool(params.relu_en), len(modes) > 1, mode is not modes[0])


def drain(
    name: str, dst: BaseTensor, src: LocalTensor, scales: LocalTensor | None, params: FixpipeParamsV220, config: Config
) -> None:
    if isinstance(config, BaseTensor):
        raise TypeError(f"{name} takes a FixpipeConfig after its params, not a tensor")
    layout = (config if isinstance(config, FixpipeConfig) else config()).layout
    require_space(name, "src", src, Space.L0C)
    require_space(name, "dst", dst, Space.GM, Space.L1)
    if layout == CO2Layout.COLUMN_MAJOR:
        stop("bad-parameter", f"{name} cannot write column-major on this chip", "swap and transpose A and B instead")
    conversion = conversion_of(name, src.dtype, dst.dtype, params)
    if dst.space is Space.L1:
        layout = CO2Layout.NZ  # Whatever the config says.
        if dst.dtype.size == 4:
            help = "convert on the way with quant_pre, or go through GM"
            report("bad-dtype", f"{name} cannot write {dst.dtype} to L1 on this chip", help)
    if conversion.per_column and scales is None:
        help = "call fixpipe(dst, src, cbuf_workspace, params), with one uint64 for each column in L1"
        stop("bad-parameter", f"quant_pre={quant_mode(name, params.quant_pre).name} needs a tensor of parameters", help)
    split = bool(params.is_channel_split)
    if split and (layout != CO2Layout.NZ or dst.dtype is not float32):
        report("bad-parameter", "channel split is for float32 results in NZ alone", "turn it off")
        split = False
    columns, rows, height, stride, count = fields(
        name, params, n_size=UINT12, m_size=UINT16, src_stride=UINT16, dst_stride=UINT32, nd_num=UINT16
    )
    if not (columns and rows and count):
        return
    if not stride:
        report("bad-parameter", f"{name} gets dst_stride = 0", "give the length of a row of dst, in elements")
    matrices, size = (1, 0, 0), dst.dtype.size
    width = nz_width(dst.dtype, split) if layout == CO2Layout.NZ else 0
    if columns % (unit := min(width, SIDE) or 1):
        message = f"{name} writes whole fractals in NZ, and n_size = {columns} is no multiple of {unit}"
        report("bad-parameter", message, f"round it up to {columns + -columns % unit}")
    if not width:
        in_range(name, "m_size", rows, 0, MAX_ND_ROWS)
    if count > 1 and not width:
        source_step, target_step = fields(name, params, src_nd_stride=512, dst_nd_stride=UINT16)
        matrices = (count, target_step * size, source_step * SIDE * L0C_ROW)
    unit_flag = in_range(name, "unit_flag", params.unit_flag, 0, 3)
    if split and unit_flag > 1:
        report("bad-parameter", f"{name} cannot split channels with a unit flag", "turn one of the two off")
    instruction = fixpipe_instruction(
        name,
        dst.space,
        conversion,
        rows,
        columns,
        height,
        stride * (BLOCK if width else size),
        width=width,
        matrices=matrices,
        atomic=atomic_mode_of(name, dst) if dst.space is Space.GM else None,
        unit_flag=unit_flag > 1,
        bypasses_l2=dst.bypasses_l2,
        scales_in=Space.L1 if scales is None else scales.space,
    )
    tensors = (dst, src, scales) if conversion.per_column and scales is not None else (dst, src)
    value = int(params.deq_scalar) % (1 << 64) if conversion.scales and not conversion.per_column else None
    if value is not None:
        check_scale(name, value)
    issue_with_unit_flag(unit_flag, instruction, *tensors, value=value)


def plain(dst: BaseTensor, src: LocalTensor, params: FixpipeParamsV220, config: Config = ROW_MAJOR) -> None:
    drain("fixpipe", dst, src, None, params, config)


def by_column(
    dst: BaseTensor,
    src: LocalTensor,
    cbuf_workspace: LocalTensor,
    params: FixpipeParamsV220,
    config: Config = ROW_MAJOR,
) -> None:
    require_space("fixpipe", "cbuf_workspace", cbuf_workspace, Space.L1)
    require_dtype("fixpipe's cbuf_workspace", cbuf_workspace.dtype, (uint64,), "use reinterpret_cast(api::uint64)")
    drain("fixpipe", dst, src, cbuf_workspace, params, config)


fixpipe = call(plain, by_column, name="fixpipe")
