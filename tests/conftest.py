import gc
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

from tests.support import emulated

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # The collected suite is large, and every full collection would walk it again.


def pytest_sessionfinish():
    gc.freeze()  # xdist interrupts a worker whose last collections take over five seconds.


@pytest.fixture
def device(tmp_path):
    with emulated(tmp_path) as trace:
        yield trace
