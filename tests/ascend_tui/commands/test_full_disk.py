import os
import resource
import subprocess
import sys

import pytest

from tests.support import KERNELS

RUN = [sys.executable, "-m", "ascend_tui", "run", KERNELS / "add.py"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_names_the_cause():
    with open("/dev/full", "w") as full:
        result = subprocess.run(RUN, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "ascend-tui: cannot write the output: No space left on device\n")


@pytest.mark.parametrize(("room", "options"), [(200_000, ["-b", "finding"]), (10_000, [])], ids=["arrays", "steps"])
def test_no_room_for_the_recording_is_not_blamed_on_the_script(room, options):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    result = subprocess.run([*RUN, *options], capture_output=True, text=True, preexec_fn=limit, env=env)
    assert (result.returncode, result.stderr) == (2, "")
    assert "add.py: error: the run could not be recorded" in result.stdout and "TMPDIR" in result.stdout
