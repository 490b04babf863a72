import re

import pytest

from ascend_tui.views.compare import comparison_lines
from ascend_tui.views.theme import Theme
from tests.support import KERNELS, run_file, run_source


def compared(before, after, width=100, **theme):
    return "\n".join(line.plain for line in comparison_lines(before, after, width, Theme(**theme)))


def test_both_charts_share_an_axis_and_the_table_has_the_changes():
    text = compared(*(run_file(KERNELS / "sinh.py", constants={"BUFFER_NUM": n}) for n in "12"))
    assert text.startswith("changed BUFFER_NUM 1 → 2")
    first, second = re.findall(r"^cycle .*", text, re.MULTILINE)
    assert first == second
    assert re.search(r"cycles +[\d,]+ +[\d,]+ +\(▼", text)
    assert re.search(r"Vector busy +([\d,]+) +\1 +\(=\)", text)
    assert re.search(r"UB use +24 KiB +40 KiB +\(▲ 67%\)", text)  # 3 and 5 tiles of 2048 float32.


def test_findings_are_matched_across_an_edit_that_moves_lines():
    source = (KERNELS / "bugs/missing_sync.py").read_text()
    racy, clean = run_source(source), run_file(KERNELS / "hello.py")
    assert re.search("still +✗ race", compared(racy, run_source(f"\n\n{source}")))
    assert re.search("fixed +✗ race", compared(racy, clean))
    assert re.search("new +✗ race", compared(clean, racy))


def test_a_failed_run_is_not_faster_and_fixes_nothing():
    racy = run_file(KERNELS / "bugs/missing_sync.py")
    stopped = compared(racy, run_file(KERNELS / "bugs/ub_overflow.py"))
    assert "until it stopped" in stopped and "▼" not in stopped and "fixed" not in stopped
    broken = compared(racy, run_source("def f(:"))
    assert "has no such launch" in broken and "after failed: SyntaxError" in broken and "fixed" not in broken


@pytest.mark.parametrize("width", [60, 80, 200])
def test_unlike_runs_fit_the_width_in_ascii(width):
    text = compared(run_file(KERNELS / "binary_ops.py"), run_file(KERNELS / "matmul_basic.py"), width, ascii=True)
    assert "Launch 3/3" in text and "L0C use" in text
    assert text.isascii() and max(map(len, text.split("\n"))) <= width
