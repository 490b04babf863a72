"""The load of a sparse B. Its indices go to a buffer that only the cube sees, beside L0B."""

from emulator.api.cube.params import UINT8, UINT16, LoadData2DParams, fields
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.isa.cube.fractal import FRACTAL
from emulator.isa.cube.load import INDEX_FRACTAL, sparse_load_instruction
from emulator.isa.dtype import int8, uint8
from emulator.isa.hardware import Space
from emulator.machine.core import running
from emulator.machine.guards.arguments import require_dtype, require_same_dtype, require_space
from emulator.machine.guards.report import report
from emulator.machine.issue import issue


@call
def load_data_with_sparse(
    dst: LocalTensor, src: LocalTensor, idx: LocalTensor, load_data_params: LoadData2DParams
) -> None:
    name = "load_data_with_sparse"
    for role, tensor, space in (("dst", dst, Space.L0B), ("src", src, Space.L1), ("idx", idx, Space.L1)):
        require_space(name, role, tensor, space)
    require_same_dtype(name, dst, src)
    require_dtype(name, dst.dtype, (int8,))
    require_dtype(f"{name}'s idx", idx.dtype, (uint8,), "pack four indices of two bits into each uint8")
    start, repeats = fields(name, load_data_params, start_index=UINT16, repeat_times=UINT8)
    if repeats:
        instruction, indices = sparse_load_instruction(repeats), idx.view(start * INDEX_FRACTAL)
        issue(instruction, dst, src.view(start * FRACTAL), indices)
        for place, fractal in enumerate(indices.peek(instruction.operands[2].layout)):
            running.core.registers.sparse_indices[dst.address + place * FRACTAL] = fractal.tobytes()


def sparse_indices(address: int, size: int) -> bytes:
    """The indices of the fractals in a range of L0B."""
    loaded, starts = running.core.registers.sparse_indices, range(address, address + size, FRACTAL)
    if not all(start in loaded for start in starts):
        message = "mmad_with_sparse reads a part of L0B that has no indices"
        report("uninitialized", message, "bring all of B there with api::load_data_with_sparse")
    return b"".join(loaded.get(start, bytes(INDEX_FRACTAL)) for start in starts)
