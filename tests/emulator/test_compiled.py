"""The modules that an installation compiles, against the same ones as plain Python."""

import os
import shutil
import subprocess
import sys

import pytest

from emulator import compiled
from emulator.machine import issue
from tests.support import KERNELS, ROOT, run_body

is_built = pytest.mark.skipif(issue.__file__.endswith(".py"), reason="the extensions are not built")


def test_every_module_with_types_for_cython_is_listed():
    typed = {file.with_suffix(".py").relative_to(ROOT).as_posix() for file in (ROOT / "emulator").rglob("*.pxd")}
    assert typed == set(compiled.SOURCES.values())


@is_built
@pytest.mark.parametrize("name", ["matmul_fused.py", "rope.py", "bugs/forgotten_free.py"])
def test_both_give_the_same_report(tmp_path, name):
    for switch in "01":
        command = [sys.executable, "-m", "ascend_tui", "run", KERNELS / name, "--json", tmp_path / switch]
        subprocess.run(command, env=os.environ | {compiled.SWITCH: switch}, cwd=ROOT, capture_output=True)
    assert (tmp_path / "0").read_text() == (tmp_path / "1").read_text()


@is_built
def test_an_edit_takes_effect_at_once(tmp_path):
    shutil.copytree(ROOT / "emulator", tmp_path / "emulator", ignore=shutil.ignore_patterns("frontends", "api"))

    def loaded():
        command = [sys.executable, "-c", "from emulator.timing import bus; print(bus.SLOT, bus.__file__[-3:])"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert loaded() == ["128", ".so"]
    source = tmp_path / "emulator/timing/bus.py"
    source.write_text(source.read_text().replace("SLOT = 128", "SLOT = 64"))
    assert loaded() == ["64", ".py"]


@pytest.mark.parametrize(
    ("made", "use", "fix"),
    [
        ("asc.GlobalTensor()", "asc.data_copy(a, t, 8)", "set_global_buffer"),
        ("asc.GlobalTensor()", "t[core:]", "set_global_buffer"),
        ("asc.GlobalTensor()", "t.get_value(0)", "set_global_buffer"),
        ("asc.LocalTensor(asc.float32)", "asc.data_copy(t, x_gm, 8)", "from a queue"),
        ("asc.LocalTensor(asc.float32)", "t[8:]", "from a queue"),
        ("asc.LocalTensor(asc.float32)", "t.reinterpret_cast(asc.int32)", "from a queue"),
        ("asc.LocalTensor(asc.float32)", "asc.add(a, b, t, 8)", "from a queue"),
        ("asc.LocalTensor(asc.float32)", "asc.reduce_sum(a, b, t, 8)", "from a queue"),
        ("asc.LocalTensor(asc.float32)", "t.get_size()", "from a queue"),
    ],
)
def test_a_tensor_without_memory_is_named_at_the_users_line(made, use, fix):
    trace = run_body(f"t = {made}\n{use}")
    assert "has no memory yet" in trace.failure.message and fix in trace.failure.message
    file, line, _ = trace.failure.frames[-1]
    assert trace.sources[file].splitlines()[line - 1].strip() == use
