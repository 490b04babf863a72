import zlib

import numpy as np
import pytest

from tests.emulator.api.vector.bench import running_bench


@pytest.fixture
def bench():
    with running_bench() as bench:
        yield bench
        bench.check_replay()


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
