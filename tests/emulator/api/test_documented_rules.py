"""Small programs written from Huawei's API pages. The `# fault:` marks are model-labelled; none has run on a device.

A marked line gets that code. A file without marks is clean, and its own assertions hold.
"""

import importlib.util
from pathlib import Path

import pytest

from tests.emulator.checks.faults.test_cases import marks
from tests.support import run_file

CASES = sorted((Path(__file__).parent / "cases").glob("*.py"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_emulator_agrees_with_the_page(path):
    if "import torch" in path.read_text(encoding="utf-8") and not importlib.util.find_spec("torch"):
        pytest.skip("needs torch")
    trace, marked = run_file(path, replayable=False), marks(path)
    assert marked <= {(finding.line, finding.code) for finding in trace.findings}
    others = [finding for finding in trace.findings if finding.line not in dict(marked) and finding.severity != "note"]
    assert (others, trace.failure) == ([], None)
