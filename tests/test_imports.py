"""Data flows one way, so imports do."""

import ast
import subprocess
import sys

import pytest

from tests.support import ROOT

FORBIDDEN = {
    "emulator": ("textual", "rich", "ascend_tui", "tests"),
    "emulator/timing": ("emulator.frontends.pyasc.asc", "emulator.analysis"),
    "emulator/analysis": ("emulator.frontends.pyasc.asc",),
    "ascend_tui": ("tests",),
    "ascend_tui/runner": ("textual", "rich"),
    "ascend_tui/debugger": ("textual", "ascend_tui.views", "ascend_tui.widgets", "ascend_tui.ide"),
    "ascend_tui/views": ("textual", "ascend_tui.widgets", "ascend_tui.ide"),
    "ascend_tui/tuning": ("textual", "ascend_tui.widgets", "ascend_tui.ide"),
    "kernels": ("emulator", "ascend_tui"),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_direction(folder):
    wrong = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in (ROOT / folder).rglob("*.py")
        for name in imports(path)
        if f"{name}.".startswith(tuple(f"{each}." for each in FORBIDDEN[folder]))
    ]
    assert wrong == []


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("ascend_tui.pytest_plugin", {"numpy", "emulator"}),
        ("ascend_tui.cli", {"numpy", "rich", "textual"}),
        ("ascend_tui.runner.worker", {"ml_dtypes", "torch", "pytest", "rich"}),
        ("ascend_tui.commands.run_output", {"ml_dtypes", "textual"}),
    ],
)
def test_slow_imports_wait_until_they_are_needed(module, slow):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], cwd=ROOT)
    assert slow.isdisjoint(loaded.decode().split())
