"""The real command in a real terminal."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")


@pytest.fixture
def tmux():
    def run(*words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/socket", *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=Path(__file__).parents[3]).stdout

    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        yield run
        run("kill-server")


def until(holds, describe):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("leave", ["quit", "hang up", "interrupt"])
def test_step_edit_from_outside_and_leave(tmux, script, state, leave):
    def sees(words):
        until(lambda: words in tmux("capture-pane", "-p"), lambda: tmux("capture-pane", "-p"))

    command = shlex.join(["env", "COLUMNS=80", sys.executable, "-m", "ascend_tui", str(script)])
    tmux("new-session", "-d", "-x", "120", "-y", "37", command)
    sees("k.py")
    tmux("send-keys", "F11", "e", "Escape", "s")  # Before the run has ended, and with no pause after Esc.
    sees("step 3/15")
    sees("─ Queues ─")  # It has the terminal's own width.
    tmux("send-keys", "S-F11")
    sees("step 15/15")
    tmux("send-keys", "g", "e", "Escape", ":break muls", "Enter", "c", "e", "Escape", "7")
    sees("sum 128.0")
    script.with_suffix(".tmp").write_text("# A new line\n" + script.read_text().replace("2.0", "3.0"))
    script.with_suffix(".tmp").replace(script)
    sees("sum 192.0")
    sees("▶ 22")
    script.write_text("import time\nwhile True: time.sleep(1)\n")
    sees("k.py:2")
    ide = psutil.Process(int(tmux("display-message", "-p", "#{pane_pid}")))
    processes = [ide, *ide.children(recursive=True)]
    if leave == "interrupt":
        ide.send_signal(signal.SIGINT)
    else:
        tmux(*(("send-keys", "q") if leave == "quit" else ("kill-session",)))
    until(lambda: all(map(is_gone, processes)), lambda: processes)
    assert "muls" in next(state.glob("scripts/*.json")).read_text()
