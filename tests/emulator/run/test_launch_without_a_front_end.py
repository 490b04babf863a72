"""The front-end interface: a kernel is launched, checked and stepped through the API alone."""

import subprocess
import sys

from tests.support import ROOT

SCRIPT = """
import sys, tempfile
from pathlib import Path

import numpy as np

from emulator.api.frontend import Frontend
from emulator.api.registry import ENTRIES
from emulator.api.enums import TPosition
from emulator.api.tensor import GlobalAddress
from emulator.isa.dtype import float32
from emulator.isa.hardware import Space
from emulator.isa.layout import Layout
from emulator.run.launch import DeviceArray, Spec, launch
from emulator.run.run import Run
from emulator.run.store import Reader
from emulator.trace.language import Language
from emulator.trace.model import Trace
from emulator.trace.recorder import recorder
from emulator.trace.replay import Replay
from emulator.trace.program_order import Timeline
from emulator.trace.values import Site
from emulator.trace.variables import stack


class Shouting(Language):
    namespace = "API."


def statement(line, name, *args):
    recorder.statement(Site("double.txt", line, line, "double"))
    return ENTRIES[name].target(*args)


def body():
    recorder.enter("double", n=64)
    gm = statement(1, "GlobalTensor")
    statement(2, "GlobalTensor.set_global_buffer", gm, GlobalAddress(x.memory, x.memory.base, float32))
    tile = statement(3, "LocalTensor", float32, TPosition.VECIN, 0, 64)
    recorder.assign("double", tile=tile)
    statement(4, "data_copy", tile, gm, 64)
    recorder.scalar_work(3)
    statement(5, "muls", tile, tile, 2, 64)
    recorder.leave("double")


x, trace = DeviceArray.of(np.arange(64, dtype=np.float32), "x", 0), Trace(Path())
with tempfile.TemporaryDirectory() as folder, Run(sink=Reader(trace).add, folder=Path(folder)) as run:
    launch(run, Spec(kernel="double", frontend=Frontend(Shouting()), blocks=1, arrays=[x]), body)
    [recorded], [race] = trace.launches, trace.findings
    assert [recorded.instruction_at(step).name for step in range(3)] == ["set_global_buffer", "data_copy", "muls"]
    assert (race.code, race.line, race.related[0].line) == ("race", 5, 4)
    assert "API.set_flag(API.HardEvent.MTE2_V, 0)" in race.help, race.help
    assert recorded.work[2] == 3
    replay = Replay(recorded)
    for step, factor in ((2, 2), (1, 1)):
        replay.seek(step)
        values, _ = replay.read(Space.UB, 0, 0, Layout.dense(float32.numpy, 64))
        assert np.array_equal(values, factor * np.arange(64))
    frame = stack(recorded, 0, Timeline(recorded, 0).after_steps(np.array([2]))[0])[0]
    assert (frame.site.line, frame.variables["n"], frame.variables["tile"].length) == (5, 64, 64)
assert not [name for name in sys.modules if name == "asc" or name.startswith("emulator.frontends")]
"""


def test_a_kernel_runs_through_the_api_with_no_language_imported():
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT, check=True)
