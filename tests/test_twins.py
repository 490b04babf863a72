"""Each C++ kernel of the gallery gives its Python twin's values, in about its cycles."""

import runpy

import pytest

from emulator.isa.hardware import Space
from emulator.trace.memories import initial_bytes
from emulator.trace.replay import Replay
from tests.support import KERNELS, emulated, run_file

# How the Python kernel is launched on the arrays that the C++ program made, given its script's names.
TWINS = {
    "hello": lambda it, arrays, _: it["hello"][it["CORES"]](*arrays),
    "add": lambda it, arrays, _: it["add"][it["CORES"]](*arrays, it["TOTAL"] // it["CORES"]),
    "sinh": lambda it, arrays, _: it["sinh_custom"][it["CORES"]](*arrays, it["TOTAL"] // it["CORES"]),
    "prelu_scalar": lambda it, arrays, _: it["prelu_scalar"][2](*arrays, it["TOTAL"] // 2, it["ALPHA"]),
    "prelu_vector": lambda it, arrays, _: it["prelu_vector"][2](*arrays, it["TOTAL"] // 2, it["ALPHA"]),
    "add_tail": lambda it, arrays, _: it["add_tail"][it["CORES"]](*arrays, it["make_tiling"](arrays[0])[1]),
    "binary_ops": lambda it, arrays, index: it["binary_op"][it["CORES"]](
        *arrays, it["TOTAL"] // it["CORES"], it[("Add", "Sub", "Mul")[index]]
    ),
    "rope": lambda it, arrays, _: it["per_token"][it["CORES"]](*arrays, it["Rope"]),
    "matmul_basic": lambda it, arrays, _: it["matmul_basic"][it["CORES"]](*arrays),
}


def test_every_twin_is_tested():
    assert {path.stem for path in KERNELS.glob("*.asc")} == TWINS.keys()


@pytest.mark.parametrize("name", TWINS)
def test_equal_values_and_cycles_within_five_percent(name, capfd):
    cpp = run_file(KERNELS / f"{name}.asc")
    assert (cpp.failure, cpp.findings) == (None, []) and "matches the host" in capfd.readouterr().out
    with emulated() as python:
        names = runpy.run_path(str(KERNELS / f"{name}.py"))
        for index, launch in enumerate(cpp.launches):
            arrays = [initial_bytes(array).view(array.dtype).copy() for array in launch.arrays]
            TWINS[name](names, arrays, index)
            replay = Replay(launch)
            replay.seek(len(launch))
            assert replay.locate(Space.GM, 0, launch.arrays[-1].base)[0].data.tobytes() == arrays[-1].tobytes()
            assert launch.schedule.cycles == pytest.approx(python.launches[index].schedule.cycles, rel=0.05)
