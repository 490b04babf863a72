import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

from emulator.imports import emulated_imports
from emulator.run import Run
from emulator.trace.model import Trace
from emulator.trace.store import Reader

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def device(tmp_path):
    """Lets a test launch its own kernels. Gives the trace, which grows with each launch."""
    trace = Trace(Path())
    with Run(sink=Reader(trace).add, folder=tmp_path), emulated_imports(0):
        yield trace
