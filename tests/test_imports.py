"""Start-up stays quick. The direction of imports is checked by `make lint`."""

import subprocess
import sys

import pytest

from tests.support import ROOT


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
