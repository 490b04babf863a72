import subprocess
import sys

import pytest

TESTS = """
import asc
import numpy as np

@asc.jit
def kernel(z, index):
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    z_gm.set_value(index, 1)
    if index == 1:
        asc.wait_flag(asc.HardEvent.V_S, 0)

def test_clean():
    z = np.zeros(4, np.int32)
    kernel[1](z, 0)
    assert z[0] == 1

def test_stray():
    kernel[1](np.zeros(4, np.int32), 4)

def test_hangs():
    kernel[1](np.zeros(4, np.int32), 1)
"""


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "test_kernel.py").write_text(TESTS)
    (tmp_path / "conftest.py").write_text("import sys\nif any('--ascend' in arg for arg in sys.argv): import asc")

    def run(*args):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *args]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


@pytest.mark.parametrize("more", [[], ["-n", "1"]])
def test_only_a_finding_that_stops_a_launch_fails_a_test(run_pytest, more):
    text = run_pytest("--ascend", *more)
    assert "1 failed, 2 passed" in text and "FAILED test_kernel.py::test_hangs" in text
    assert "test_kernel.py:9: error[out-of-bounds]" in text
    assert "3 launches on the emulator: 2 errors" in text
    assert "emulator/" not in text


def test_strict_fails_on_any_error(run_pytest):
    assert "2 failed, 1 passed" in run_pytest("--ascend", "--ascend-strict")


def test_without_the_flag_the_plugin_does_nothing(run_pytest, tmp_path):
    (tmp_path / "test_kernel.py").write_text("import sys\ndef test_it(): assert 'emulator' not in sys.modules")
    text = run_pytest()
    assert "1 passed" in text and "ascend" not in text
