"""Everything that we start ends with us, however we end."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from emulator.run.child_process import ChildProcess, how_it_ended
from tests.support import ROOT

# Prints the ids of a descendant that has lost its group and its parent, one without the environment, and its own.
FAMILY = """
import os, subprocess
if not os.fork():
    print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid, flush=True)
    os._exit(0)
os.wait()
print(subprocess.Popen(["/bin/sleep", "60"], start_new_session=True, env={}).pid, os.getpid(), flush=True)
__import__("time").sleep(60)
"""
PARENT = f"""
import sys
from emulator.run.child_process import ChildProcess, temporary_folder
child = ChildProcess([sys.executable, "-S", "-c", {FAMILY!r}])
(temporary_folder() / "records").touch()
print(*(child.stdout.readline() + child.stdout.readline()).decode().split(), flush=True)
sys.stdin.read()
"""


def running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_ending_a_child_ends_its_descendants_and_no_other_child():
    with ChildProcess(["cat"]) as other:
        with ChildProcess([sys.executable, "-S", "-c", FAMILY]) as child:
            family = [psutil.Process(int(pid)) for pid in (child.stdout.readline() + child.stdout.readline()).split()]
        wait_until(lambda: not any(map(running, family)))
        other.stdin.write(b"\x00\xff")
        other.stdin.flush()
        assert (len(family), other.stdout.read(2)) == (3, b"\x00\xff")


@pytest.mark.parametrize("ending", [None, signal.SIGKILL, signal.SIGHUP])
def test_nothing_is_left_after_the_parent(tmp_path, ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", PARENT], cwd=ROOT, env=env, **pipes) as parent:
        family = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        assert len(family) == 3 and any(tmp_path.iterdir())
        if ending:
            parent.send_signal(ending)
    wait_until(lambda: not any(map(running, family)) and not any(tmp_path.iterdir()))


def test_waiting_ends_at_the_limit_or_when_cancelled():
    cancelled = threading.Event()
    cancelled.set()
    with ChildProcess(["cat"]) as child:
        assert (child.wait(0.01), child.wait(cancelled=cancelled)) == (None, None)
        child.kill()
        assert "signal 9" in how_it_ended(child.wait())
