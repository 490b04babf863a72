import re
from io import StringIO

import pytest
from rich.console import Console

from ascend_tui.views.report import print_report
from ascend_tui.views.theme import Theme
from tests.ascend_tui.views.samples import PLAIN, gallery, line_of, small_add
from tests.support import run_source

LAUNCHES = """
    import asc
    import numpy as np

    @asc.jit
    def fill(x: asc.GlobalAddress, count: int):
        x_gm = asc.GlobalTensor()
        x_gm.set_global_buffer(x)
        for i in range(count):
            x_gm.set_value(i, 1.0)

    for count in {}:
        fill[1](np.zeros(512, np.float32), count)
"""


def report(trace, width=80, theme=PLAIN):
    console = Console(file=StringIO(), width=width)
    print_report(console, trace, theme)
    return console.file.getvalue()


@pytest.mark.parametrize("width", [80, 200])
def test_a_launch_has_its_chart_table_and_verdict(width):
    trace = small_add()
    text = report(trace, width)
    for words in f"{trace.launches[0].schedule.cycles:,} cycles", "busy cycles", "verdict", "estimates", "no findings":
        assert words in text
    assert max(len(line) for line in text.splitlines() if "advice[" not in line and "help:" not in line) <= width


def test_ascii_is_ascii():
    assert report(gallery("bugs/missing_sync"), theme=Theme(ascii=True)).isascii()


def test_advice_names_its_line_and_its_gain():
    text = report(gallery("prelu_scalar"))
    assert "bound by Scalar" in text
    assert "prelu_scalar.py:" in text and "advice[scalar-loop]" in text and "gain: about" in text


def test_a_finding_quotes_both_of_its_ends():
    trace = gallery("bugs/missing_sync")
    text, line = report(trace), line_of(trace, "asc.muls")
    assert f"missing_sync.py:{line}: error[race]: " in text
    assert f"{line} | asc.muls(z_local, x_local, 2.0, TILE)" in text
    assert "| asc.data_copy(x_local, x_gm[start:], TILE)" in text


def test_a_launch_that_stopped_gets_no_verdict():
    text = report(gallery("bugs/forgotten_free"))
    assert "until it stopped" in text and "bound by" not in text


def test_a_failure_is_short_and_stays_text():
    text = report(run_source('x = 1\nraise ValueError("[bold]x[/2] \\x1b[2Jgone")\n'))
    first, second = text.splitlines()
    assert first.endswith(":2: error: ValueError: [bold]x[/2] gone")
    assert second.startswith("    2 | raise ValueError(")


def test_a_script_without_a_launch_is_told_so():
    text = report(run_source("x = 1\n"))
    assert "launched no kernel" in text and "estimates" not in text


def test_a_kernel_that_does_nothing_has_no_chart():
    assert "nothing to draw" in report(run_source("import asc\n@asc.jit\ndef idle():\n    pass\nidle[2]()\n"))


def test_of_many_launches_the_longest_is_drawn():
    text = report(run_source(LAUNCHES.format("[1] * 40 + [300] + [2] * 59")))
    assert "launch 41/100" in text and "100 launches, 1 of them drawn" in text
    assert len(text.splitlines()) < 50


def test_of_a_few_launches_each_is_drawn():
    assert report(run_source(LAUNCHES.format("[1, 2, 3]"))).count("busy cycles") == 3


def test_a_mixed_kernel_has_rows_for_each_kind_of_core():
    trace = gallery("matmul_fused")
    text = report(trace)
    rows = re.findall(r"^(\w+(?: \(\w+\))?) +([\d,]+) +[\d.]+ +(\d+)%", text, re.MULTILINE)
    assert {"MTE2 (cube)", "MTE2 (vector)", "Cube"} <= {name for name, _, _ in rows}
    for _, cycles, share in rows:
        assert abs(100 * int(cycles.replace(",", "")) / trace.launches[0].schedule.cycles - int(share)) < 1
    assert "4 cube and 8 vector cores" in text
