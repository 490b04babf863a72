import pytest

from ascend_tui.runner.job import Job
from ascend_tui.tuning.lower import lower
from tests.emulator.frontends.pyasc.dialect.probing import needs_pyasc
from tests.support import KERNELS, run_file, run_source, serious

pytest.importorskip("ziglang")
pytestmark = needs_pyasc

# pyasc's Python need not have ml_dtypes, and the kernel names things of each kind in two files.
SCRIPT = """
import asc
import ml_dtypes
import numpy as np
from asc.language.core.struct import Field, Struct

import helpers

SHIFT = asc.ConstExpr(3)

class Terms(Struct):
    small = Field(asc.int8)
    large = Field(asc.int32)

@asc.jit
def store(out: asc.GlobalAddress, terms: Terms, scale: int, dtype: asc.ConstExpr):
    out_gm = asc.GlobalTensor()
    out_gm.set_global_buffer(out)
    out_gm.set_value(0, helpers.combine(terms.large, scale) + SHIFT + dtype.sizeof())

for large in (1000, 2000):
    out = np.zeros(1, np.int32)
    store[1](out, Terms(small=1, large=large), 2, asc.float16)
    print(out[0])
"""
HELPERS = """
import asc

OFFSET = 10

@asc.jit
def combine(value, scale):
    return value * scale + OFFSET
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "script.py").write_text(SCRIPT)
    return tmp_path / "script.py"


def test_the_cpp_of_a_kernel_runs_in_its_place(script):
    trace = run_file(script, lowered=True)
    assert (trace.failure, trace.output.split()) == (None, ["2015", "4015"])
    assert [launch.language.name for launch in trace.launches] == ["cpp", "cpp"]


def test_lower_needs_none_of_the_scripts_packages(script):
    lowering = lower(Job(script))
    assert (lowering.stopped, [kernel.kernel for kernel in lowering.kernels]) == ("", ["store"])
    assert "SetValue" in lowering.kernels[0].code


def test_a_mixed_kernel_passes_its_own_check():
    trace = run_file(KERNELS / "matmul_fused.py", lowered=True)
    assert (trace.failure, serious(trace), trace.launches[0].language.name) == (None, [], "cpp")


def test_what_pyasc_refuses_is_said_at_its_line():
    text = "import asc\n@asc.jit\ndef kernel(n: int):\n    x = [i for i in range(n)]\nkernel[1](3)\n"
    failure = run_source(text, lowered=True).failure
    assert failure.message.startswith("pyasc cannot compile kernel") and failure.frames[-1][1] == 4
