"""How far a launch has come, asked while it runs."""

import pytest

from emulator.run.run import Run
from emulator.trace.recorder import Chunk, recorder
from tests.emulator.analysis.launches import path_of
from tests.support import run_file


@pytest.mark.parametrize(
    ("name", "constants"),
    [("tiled.py", {"CORES": "8", "TILE": "64"}), ("matmul_fused.py", {"M": "1024", "SYNC": "True"})],
)
def test_the_share_that_is_done_follows_the_steps(monkeypatch, name, constants):
    seen = {}

    def ask(chunk):
        seen[recorder.count] = Run.current().progress()
        return chunk

    monkeypatch.setattr(Chunk, "without_log", ask)
    assert run_file(path_of(name), constants=constants, replayable=False).ok
    for share in (0.25, 0.5, 0.9):
        done, seconds_left = seen[min(seen, key=lambda steps: abs(steps - share * max(seen)))]
        assert done == pytest.approx(share, abs=0.2) and seconds_left > 0
