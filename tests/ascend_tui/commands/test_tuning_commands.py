import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ascend_tui.cli import main
from tests.support import KERNELS, ROOT


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_new_kernel_is_exported_and_compared(capsys):
    assert (main(["new", "hello"]), main(["new", "hello"])) == (0, 2)
    assert main(["run", "hello.py", "--trace", "t.json", "--csv", "tables"]) == 0
    assert json.loads(Path("t.json").read_text())["traceEvents"]
    assert sorted(os.listdir("tables")) == ["PipeUtilization.csv", "code_exe.csv"]
    capsys.readouterr()
    assert main(["compare", "hello.py", str(KERNELS / "bugs/missing_sync.py")]) == 1
    text = capsys.readouterr().out
    assert "before  hello.py" in text and "after   missing_sync.py" in text and "race line" in text


def test_watch_compares_each_run_with_the_last_good_one():
    source, script = (KERNELS / "sinh.py").read_text(), Path("k.py")
    script.write_text(source)
    command = [sys.executable, "-um", "ascend_tui", "run", "k.py", "--watch", "--ascii"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)}
    ) as run:

        def printed():
            lines = []
            while (line := run.stdout.readline()) and not line.startswith("Watching"):
                lines.append(line)
            return "".join(lines)

        try:
            assert "matches numpy" in printed()
            script.write_text("def f(:")
            assert "SyntaxError" in printed()
            script.write_text(source.replace("BUFFER_NUM = 1", "BUFFER_NUM = 2"))
            assert "changed BUFFER_NUM 1 > 2" in printed()
        finally:
            run.terminate()


def test_a_sampled_run_says_so_and_is_compared_with_a_profile(capsys):
    script = str(KERNELS / "add.py")
    assert main(["run", script, "--sample", "2", "--json", "r.json", "--csv", "tables"]) == 0
    assert "from a sample of 2 blocks" in (text := capsys.readouterr().out) and "not checked" in text
    (launch,) = json.loads(Path("r.json").read_text())["launches"]
    assert launch["sampled"] and launch["language"] == "python" and launch["core_time_us"] < launch["time_us"]
    assert launch["pipes"][launch["bottleneck"]]["gain"] == max(pipe["gain"] for pipe in launch["pipes"].values())
    assert main(["compare", script, "--profile", "tables"]) == 0
    assert "measured" in capsys.readouterr().out
    assert main(["compare", script]) == main(["compare", script, script, "--profile", "tables"]) == 2


def test_a_run_that_hits_a_limit_suggests_a_sample(capsys):
    assert main(["run", str(KERNELS / "add.py"), "--max-steps", "300"]) == 1
    assert "--sample 2" in capsys.readouterr().out
