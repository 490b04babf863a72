"""How far a launch has come, asked while it runs."""

import pytest

from emulator.run.run import Run
from emulator.trace.recorder import recorder
from tests.emulator.analysis.launches import path_of
from tests.support import run_file


@pytest.mark.parametrize(
    ("name", "constants"),
    [("tiled.py", {"CORES": "8", "TILE": "64"}), ("matmul_fused.py", {"M": "1024", "SYNC": "True"})],
)
def test_the_share_that_is_done_follows_the_steps(monkeypatch, name, constants):
    seen, step = [], recorder.step

    def step_and_ask(*args, **kwargs):
        seen.append(Run.current().progress())
        return step(*args, **kwargs)

    monkeypatch.setattr(recorder, "step", step_and_ask)
    assert run_file(path_of(name), constants=constants, replayable=False).ok
    for share in (0.25, 0.5, 0.9):
        done, seconds_left = seen[int(share * len(seen))]
        assert done == pytest.approx(share, abs=0.2) and seconds_left > 0
