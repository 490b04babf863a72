import importlib.util
import json
import os
import sys
from pathlib import Path

import pytest

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job, Limits
from ascend_tui.tuning.lower import lower
from ascend_tui.tuning.scaffold import new
from ascend_tui.views.lowered import lowering_text
from ascend_tui.views.theme import Theme
from emulator.frontends.lowered.real_pyasc import PYTHON_VARIABLE
from tests.support import KERNELS

INSTALLED = importlib.util.find_spec("asc") is not None
needs_pyasc = pytest.mark.skipif(not (INSTALLED or os.environ.get(PYTHON_VARIABLE)), reason="needs the real pyasc")
PORTABLE = sorted(set(KERNELS.glob("*.py")) - {KERNELS / "class_style.py"})
OPERATORS = sorted(Path(__file__).with_name("operators").glob("*.json"))


def edited(folder, old, new):
    text = (KERNELS / "hello.py").read_text()
    assert old in text
    (folder / "k.py").write_text(text.replace(old, new))
    return folder / "k.py", text[: text.index(old)].count("\n") + 1


def assert_lowers(script):
    lowering = lower(Job(script))
    assert (lowering.stopped, [kernel.error for kernel in lowering.kernels if kernel.error]) == ("", [])
    assert all(f"void {kernel.kernel}(" in kernel.code for kernel in lowering.kernels)


@needs_pyasc
@pytest.mark.parametrize("path", PORTABLE, ids=lambda path: path.stem)
def test_the_portable_gallery_lowers(path):
    assert_lowers(path)


@needs_pyasc
@pytest.mark.parametrize("path", OPERATORS, ids=lambda path: path.stem)
def test_the_scaffolds_lower(path, tmp_path):
    assert_lowers(new(str(path), tmp_path))


@needs_pyasc
def test_a_scaffold_of_every_portable_type_lowers(tmp_path):
    types = ["fp16", "float", "double", "bool", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
    tensors = [{"name": name, "type": types} for name in "xy"]
    (tmp_path / "op.json").write_text(json.dumps([{"op": "Op", "input_desc": tensors[:1], "output_desc": tensors}]))
    assert_lowers(new(str(tmp_path / "op.json"), tmp_path))


@needs_pyasc
def test_constants_reach_the_code_and_each_policy_has_its_own():
    lowering = lower(Job(KERNELS / "binary_ops.py", constants={"TILE": "512"}))
    for kernel, call in zip(lowering.kernels, ("Add", "Sub", "Mul"), strict=True):
        assert f"AscendC::{call}" in kernel.code and "= 512;" in kernel.code


@needs_pyasc
def test_a_refusal_is_at_the_users_line(tmp_path):
    script, line = edited(tmp_path, "asc.muls(z_local, x_local, 2.0, WIDTH)", "z_local[:] = x_local + x_local")
    lowering = lower(Job(script))
    assert not lowering.ok
    assert lowering_text(lowering, Theme()).plain.startswith(f"k.py:{line}: error: pyasc refuses hello")


@needs_pyasc
def test_a_kernel_class_is_refused_in_plain_words():
    assert "KernelAdd is a class" in lower(Job(KERNELS / "class_style.py")).stopped


@needs_pyasc
def test_an_endless_script_is_stopped(tmp_path):
    script, _ = edited(tmp_path, "    hello[CORES](x, z)", "    while True: pass")
    assert "limit of 0.5 seconds" in lower(Job(script, limits=Limits(seconds=0.5))).stopped


@pytest.mark.skipif(INSTALLED, reason="the real pyasc is installed here")
def test_without_pyasc_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv(PYTHON_VARIABLE, sys.executable)
    with pytest.raises(UsageError, match="pip install"):
        lower(Job(KERNELS / "hello.py"))


def test_a_wrong_python_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(PYTHON_VARIABLE, str(tmp_path / "python"))
    with pytest.raises(UsageError, match=f"{PYTHON_VARIABLE}: cannot run"):
        lower(Job(KERNELS / "hello.py"))
