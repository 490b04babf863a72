import importlib.util
import os
from pathlib import Path

import pytest

from ascend_tui.runner.job import Job
from ascend_tui.tuning.lower import lower
from emulator.frontends.lowered.real_pyasc import PYTHON_VARIABLE
from emulator.frontends.pyasc import asc
from tests.emulator.api.vector.api_tables import PAGE, refreshed
from tests.support import run_file, run_source

EVERY_FORM = Path(__file__).with_name("every_form.py")
HAS_PYASC = PYTHON_VARIABLE in os.environ or importlib.util.find_spec("asc") is not None


def test_the_page_of_names_is_current():
    text = PAGE.read_text(encoding="utf-8")
    assert text == refreshed(text), "run: python -m tests.emulator.api.vector.api_tables"


def test_every_form_runs_clean():
    trace = run_file(EVERY_FORM)
    assert (trace.output, trace.findings) == ("32 2 6 1 57 56\n", [])


def test_a_cube_core_skips_every_form():
    mixed = "@asc.jit(kernel_type=config.KernelType.MIX_AIC_1_1)"
    source = EVERY_FORM.read_text(encoding="utf-8").replace("@asc.jit", mixed)
    trace = run_source(source.replace("    results = ", "    return\n    results = "))
    assert (trace.output, trace.findings) == ("0 0 0 0 0 0\n", [])


@pytest.mark.skipif(not HAS_PYASC, reason="needs the real pyasc")
def test_the_real_pyasc_takes_every_form():
    assert [kernel.error for kernel in lower(Job(EVERY_FORM)).kernels] == [""]


def test_an_unknown_high_level_name_gives_the_nearest():
    with pytest.raises(AttributeError, match=r"did you mean asc\.adv\.rmsnorm"):
        asc.adv.RmsNorm  # noqa: B018
