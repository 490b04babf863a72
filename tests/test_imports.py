"""Start-up stays quick. The direction of imports is checked by `make lint`."""

import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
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


def test_no_module_is_in_an_import_circle():
    """import-linter's own contract takes a folder as one module, so it cannot say this of `machine/guards`."""
    graph = grimp.build_graph("ascend_tui", "emulator", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
