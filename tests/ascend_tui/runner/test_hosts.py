"""Host code with threads, pools and endless loops."""

import signal
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest

from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Runner
from tests.support import assert_clean, run_source

KERNEL = """\
import multiprocessing, sys
from concurrent.futures import ThreadPoolExecutor
import asc
import numpy as np
from asc.runtime import config

config.set_platform("Model")

@asc.jit
def fill(z, value):
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    pipe, out = asc.TPipe(), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(out, 1, 32)
    for i in range(20):
        tile = out.alloc_tensor(asc.int32)
        asc.duplicate(tile, value, 8)
        out.enque(tile)
        tile = out.deque(asc.int32)
        asc.data_copy(z_gm[i * 8 :], tile, 8)
        out.free_tensor(tile)

def total(value):
    z = np.zeros(160, np.int32)
    fill[1](z, value)
    return int(z.sum())

if __name__ == "__main__":
"""


def script(main):
    return KERNEL + textwrap.indent(textwrap.dedent(main), "    ")


def in_worker(folder, main):
    (folder / "host.py").write_text(script(main))
    with closing(Runner()) as runner:
        return runner.run(Job(folder / "host.py"))


def test_launches_from_several_threads_take_turns():
    main = """
        interval = sys.getswitchinterval()
        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(4) as pool:
            totals = list(pool.map(total, range(8)))
        sys.setswitchinterval(interval)
        assert totals == [160 * value for value in range(8)]
    """
    trace = run_source(script(main))
    assert_clean(trace)
    assert [len(launch) for launch in trace.launches] == [2 + 20 * 6] * 8


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_can_do_host_work_and_is_refused_a_launch_in_one_line(tmp_path, method):
    main = f"""
        with multiprocessing.get_context({method!r}).Pool(1) as pool:
            print(total(*pool.map(abs, [-2])))
            pool.map(total, [1])
    """
    trace = in_worker(tmp_path, main)
    assert (trace.output, len(trace.launches), trace.findings) == ("320\n", 1, [])
    assert trace.failure.message.startswith("RuntimeError: a kernel cannot be launched from a child process")
    assert "\n" not in trace.failure.message


CPP_HOST = """\
import multiprocessing, pathlib
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from ascend_tui import ascendc

kernels = ascendc.load(pathlib.Path(__file__).with_name("put.cpp"))

def put(value):
    z = np.zeros(1, np.int32)
    kernels["put"][1](z, value)
    return int(z[0])

if __name__ == "__main__":
    print(list(ThreadPoolExecutor(4).map(put, range(8))))
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            pool.apply_async(put, [1], error_callback=lambda error: print(str(error)[:48])).wait()
    print(put(9))
"""


def test_cpp_kernels_take_turns_among_threads_and_are_refused_in_a_pool(tmp_path):
    pytest.importorskip("ziglang")
    (tmp_path / "put.cpp").write_text("__global__ void put(__gm__ int* z, int value) { *z = value; }")
    (tmp_path / "host.py").write_text(CPP_HOST)
    with closing(Runner()) as runner:
        trace = runner.run(Job(tmp_path / "host.py"))
    refused = "a kernel cannot be launched from a child process"
    assert trace.output.splitlines() == [str(list(range(8))), refused, refused, "9"]
    assert (trace.failure, trace.findings) == (None, [])


def test_an_endless_cpp_kernel_shows_its_line_and_keeps_its_steps_when_stopped(tmp_path):
    pytest.importorskip("ziglang")
    (tmp_path / "k.asc").write_text(
        "__global__ void k() {\n for (;;) AscendC::PipeBarrier<PIPE_V>();\n}\nint main() { k<<<1>>>(); }"
    )
    with closing(Runner()) as runner:
        trace = runner.run(Job(tmp_path / "k.asc"), lambda seen: seen.line == 2 and seen.steps and runner.cancel())
    assert trace.failure.message == "the run was cancelled" and len(trace.launches[0])


def test_an_array_that_did_not_change_is_stored_once():
    main = """
        z = np.arange(100_000, dtype=np.int32)
        for value in (7, 7, 7, 9, 9):
            fill[1](z, value)
        z[50_001] = 0
        fill[1](z, 9)
    """
    files = [launch.arrays[0].file for launch in run_source(script(main)).launches]
    assert [files.index(file) for file in files] == [0, 1, 1, 1, 4, 5]


def test_ctrl_c_stops_an_endless_kernel_and_prints_its_steps(tmp_path):
    (tmp_path / "endless.py").write_text(
        "import asc\n@asc.jit\ndef spin(n):\n    asc.pipe_barrier(asc.PipeID.PIPE_V)\n    asc.printf('started')\n"
        "    while n > 0:\n        n = n + 0\nspin[1](1)\n"
    )
    command = [sys.executable, "-m", "ascend_tui", "run", tmp_path / "endless.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.read(7) == "started"
        process.send_signal(signal.SIGINT)
        output = process.stdout.read()
    assert process.returncode == 130
    assert "the run was cancelled" in output and "3 steps" in output
    assert "endless.py:6" in output or "endless.py:7" in output
