"""`mmad`."""

from emulator.api.cube.params import UINT12, MmadParams, fields
from emulator.api.cube.sparse import sparse_indices
from emulator.api.cube.unit_flags import issue_with_unit_flag
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor, place
from emulator.isa.cube.mmad import ACCUMULATORS, mmad_instruction
from emulator.isa.dtype import int8
from emulator.isa.hardware import CAPACITY, Space
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range, require_dtype, require_same_dtype, require_space
from emulator.machine.guards.report import report, stop


def without_bias(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, params: MmadParams) -> None:
    start_by_params(dst, fm, filter, params, sparse=False)


@call
def mmad_with_sparse(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, mmad_params: MmadParams) -> None:
    require_dtype("mmad_with_sparse", fm.dtype, (int8,))
    start_by_params(dst, fm, filter, mmad_params, sparse=True)


def start_by_params(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, params: MmadParams, sparse: bool) -> None:
    bias = None
    if params.cmatrix_source:  # The bias table is then read from its start.
        bias = place(dst.dtype, running.core.memory(Space.BT), "C2", 0, CAPACITY[Space.BT])
    clears = params.cmatrix_init_val is None or bool(params.cmatrix_init_val)
    multiply(dst, fm, filter, bias, params, clears and not params.is_bias, sparse)


def with_bias(dst: LocalTensor, fm: LocalTensor, filter: LocalTensor, bias: LocalTensor, params: MmadParams) -> None:
    require_space("mmad", "bias", bias, Space.BT, Space.L0C)
    require_same_dtype("mmad", dst, bias)
    if params.cmatrix_init_val:
        message = "mmad ignores its bias, as cmatrix_init_val=True starts the sums from zero"
        report("bad-parameter", message, "pass cmatrix_init_val=False with a bias", severity="warning")
    multiply(dst, fm, filter, bias if bias.space is Space.BT else None, params, bool(params.cmatrix_init_val))


def multiply(
    dst: LocalTensor,
    fm: LocalTensor,
    filter: LocalTensor,
    bias: LocalTensor | None,
    params: MmadParams,
    clears: bool,
    sparse: bool = False,
) -> None:
    """C starts from zero if it `clears`, or else from the bias, or else from what it holds."""
    require_space("mmad", "dst", dst, Space.L0C)
    require_space("mmad", "fm", fm, Space.L0A)
    require_space("mmad", "filter", filter, Space.L0B)
    require_same_dtype("mmad", fm, filter)
    require_dtype("mmad", fm.dtype, ACCUMULATORS)
    if dst.dtype is not ACCUMULATORS[fm.dtype]:
        stop(
            "bad-dtype",
            f"mmad sums {fm.dtype} products in {ACCUMULATORS[fm.dtype]}, and dst is {dst.dtype}",
            f"make dst {ACCUMULATORS[fm.dtype]}; fixpipe can convert it on the way out",
        )
    m, n, k = fields("mmad", params, m=UINT12, n=UINT12, k=UINT12)
    if m and n and k:
        modes, unit_flag = running.core.registers, in_range("mmad", "unit_flag", params.unit_flag or 0, 0, 3)
        start = () if clears or bias is None else (bias,)
        hf32 = modes.hf32_rounding if modes.hf32 else None
        instruction = mmad_instruction(
            fm.dtype,
            m,
            n,
            k,
            not (clears or start),
            bool(start),
            hf32,
            unit_flag > 1,
            bool(params.k_direction_align),
            sparse,
        )
        indices = sparse_indices(filter.address, instruction.operands[2].layout.nbytes) if sparse else None
        issue_with_unit_flag(unit_flag, instruction, dst, fm, filter, *start, value=indices)


mmad = call(without_bias, with_bias, name="mmad")
