"""Planted bugs, each with a correct twin. The `# fault:` marks are model-labelled; none has run on a device."""

import re
from pathlib import Path

import pytest

from tests.support import run_file, serious

CASES = Path(__file__).parent / "cases"
BUGS = sorted(path.stem for path in CASES.glob("*.py") if not path.stem.endswith("_fixed"))


def marks(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    found = ((number, re.search(r"# fault: (\S+)", line)) for number, line in lines)
    return {(number, code) for number, mark in found if mark for code in mark[1].split("|")}


@pytest.mark.parametrize("name", BUGS)
def test_the_first_finding_is_at_a_marked_line_and_few_follow(name):
    path = CASES / f"{name}.py"
    trace = run_file(path, replayable=False)
    first = trace.findings[0]
    assert (first.line, first.code) in marks(path)
    assert first.help
    assert len(trace.findings) <= 2


@pytest.mark.parametrize("name", BUGS)
def test_the_twin_is_clean(name):
    trace = run_file(CASES / f"{name}_fixed.py", replayable=False)
    assert trace.failure is None
    assert trace.launches
    assert serious(trace) == []
