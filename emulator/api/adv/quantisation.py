"""The forms of the calls between floats and small integers."""

from emulator.api.adv.arguments import READ, WRITE, Buffer, Given, apply, checked_rows, part, size_of
from emulator.api.adv.functions import evaluate
from emulator.api.adv.params import AntiQuantShapeInfo, DequantParams, QuantConfig
from emulator.api.enums import DeQuantMode
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, counted, operand, typed
from emulator.isa.cube.fractal import round_up
from emulator.isa.dtype import bfloat16, float16, float32, int4, int8, int32, uint64
from emulator.isa.hardware import BLOCK
from emulator.isa.high_level import by_channel as formulas
from emulator.isa.high_level.formula import Work
from emulator.isa.vector.ops import FLOATS
from emulator.machine.guards.report import stop

Tensor = LocalTensor
DEQUANT_SCALES = {float16: (uint64,), float32: (float32, bfloat16), bfloat16: (float32, bfloat16)}


def quant_by_scalars(
    dst: Tensor,
    src: Tensor,
    scale: float,
    offset: float,
    count: int | None = None,
    temp_buffer: Buffer = None,
    reuse_source: bool = False,
    config: QuantConfig | None = None,
) -> None:
    if config and config.calc_count and config.work_local_size:
        count = int(config.calc_count)
    evaluate("quant", dst, (src,), count, temp_buffer, scale, offset)


def quant_by_channel(
    dst: Tensor,
    src: Tensor,
    scale: Tensor,
    offset: Tensor | float,
    count: int | None = None,
    temp_buffer: Buffer = None,
    scale_count: int | None = None,
) -> None:
    offsets = offset if isinstance(offset, Tensor) else None
    dtype = alike("quant", FLOATS, src, scale, *[offsets] if offsets else [])
    typed("quant", "dst", dst, int8)
    count, width = counted("quant", size_of(src) if count is None else count), scale_count or size_of(scale)
    if count % width:
        message = f"adv.quant gets {count:,} elements, which is no whole number of rows of {width:,} scales"
        stop("bad-parameter", message, "pass scale_count, the number of channels")
    matrices = part("dst", WRITE, dst, count // width, width), part("src", READ, src, count // width, width)
    operands = *matrices, part("scale", READ, scale, 1, width), part("offset", READ, offsets, 1, width)
    value = 0 if offsets else operand("quant", offset, dtype)
    apply("quant", formulas.quant, operands, Work("mul add cast"), temp_buffer, value, length=width)


quant = call(quant_by_scalars, quant_by_channel, name="quant")


@call
def dequant(
    dst: Tensor,
    src: Tensor,
    deq_scale: Tensor | float,
    params: DequantParams | int | None = None,
    temp_buffer: Buffer = None,
    mode: DeQuantMode = DeQuantMode.DEQUANT_WITH_SINGLE_ROW,
) -> None:
    """In place of `params` it takes the number of scales, or uses all of them. The source is then one row."""
    name, scales = "dequant", deq_scale if isinstance(deq_scale, Tensor) else None
    dtype = alike(name, DEQUANT_SCALES, dst)
    typed(name, "src", src, int32)
    if scales:
        typed(name, f"scale for {dtype}", scales, *DEQUANT_SCALES[dtype])
    if not isinstance(params, DequantParams):
        params = DequantParams(1, size_of(src), params or size_of(scales or src))
    m, n, count, _ = checked_rows(name, int32, (params.m, params.n, params.cal_count), "cal_count is from 1 to n")
    per_block = BLOCK // dtype.size
    if mode is DeQuantMode.DEQUANT_WITH_SINGLE_ROW and m == 1 and not count % per_block and not n % count:
        m, n = n // count, count
    matrices = (
        part("dst", WRITE, dst, m, count, pitch=round_up(n, per_block)),
        part("src", READ, src, m, count, pitch=n),
    )
    operands, value = (
        (*matrices, part("scale", READ, scales, 1, count)),
        0 if scales else operand(name, deq_scale, float32),
    )
    apply(
        name,
        formulas.dequant,
        operands,
        Work("cast mul cast", by_column="adds"),  # The scales are copied first, and the result last.
        temp_buffer,
        value,
        length=count,
    )


@call
def anti_quant(
    dst: Tensor,
    src: Tensor,
    offset: Tensor | float,
    scale: Tensor | float,
    k: int,
    shape_info: AntiQuantShapeInfo | None = None,
    temp_buffer: Buffer = None,
    is_transpose: bool = False,
) -> None:
    """The source is [k, n], or transposed [n, k]. Along k, each scale and offset serves a group of equal size."""
    name = "anti_quant"
    tensors = {role: each for role, each in (("offset", offset), ("scale", scale)) if isinstance(each, Tensor)}
    dtype = alike(name, (float16, bfloat16), dst, *tensors.values())
    typed(name, "src", src, int8, int4)
    height, width = (shape_info.scale_height, shape_info.scale_width) if shape_info else (0, 0)
    for tensor in tensors.values():
        if not height * width:
            height, width = [0, 0, *tensor.get_shape_info().dims][-2:]
    count = counted(name, size_of(src))
    n = (height if is_transpose else width) or count // max(k, 1)
    groups = (width if is_transpose else height) or 1
    if k <= 0 or k % groups or not n:
        message = f"adv.{name} gets k = {k:,} for {count:,} elements, with {groups} groups of scales"
        stop("bad-parameter", message, "k is the source's length along the groups, and a multiple of their number")
    shape, weights = ((n, groups, k // groups), (n, groups, 1))
    if not is_transpose:
        shape, weights = (groups, k // groups, n), (groups, 1, n)
    packed = (*shape[:-1], shape[-1] * src.dtype.bitwidth // 8)
    operands: list[Given] = [part("dst", WRITE, dst, *shape), part("src", READ, src, *packed)]
    operands += [part(role, READ, tensor, *weights) for role, tensor in tensors.items()]
    scalars = (0 if isinstance(each, Tensor) else operand(name, each, dtype) for each in (offset, scale))
    room = (BLOCK * (dtype is bfloat16), 0)
    apply(
        name,
        formulas.anti_quant,
        operands,
        Work("add mul"),
        temp_buffer,
        dtype is float16,
        *scalars,
        length=shape[-1],
        room=room,
    )
