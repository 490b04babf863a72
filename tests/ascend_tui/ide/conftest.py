import asyncio
import inspect

import pytest

from tests.support import children

# It has 15 steps, on lines 10 to 26, and prints 64 * SCALE.
KERNEL = """\
import numpy as np

import asc

SCALE = 2.0

@asc.jit
def scale(x: asc.GlobalAddress, z: asc.GlobalAddress, factor: asc.ConstExpr[float]):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, 64)
    z_gm.set_global_buffer(z, 64)
    pipe = asc.TPipe()
    inbox, outbox = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(inbox, 1, 256)
    pipe.init_buffer(outbox, 1, 256)
    a = inbox.alloc_tensor(asc.float32)
    asc.data_copy(a, x_gm, 64)
    inbox.enque(a)
    a = inbox.deque(asc.float32)
    b = outbox.alloc_tensor(asc.float32)
    asc.muls(b, a, factor, 64)
    outbox.enque(b)
    inbox.free_tensor(a)
    b = outbox.deque(asc.float32)
    asc.data_copy(z_gm, b, 64)
    outbox.free_tensor(b)

x, z = np.ones(64, np.float32), np.zeros(64, np.float32)
scale[1](x, z, SCALE)
print("sum", z.sum())
"""


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
    return True


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    """The folder of saved state. Every test also has to end the processes that it started."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("COLORTERM", "truecolor")
    for name in ("NO_COLOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
    before = children()
    yield tmp_path / "state" / "ascend-tui"
    assert children() <= before


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "my kernels" / "k.py"
    path.parent.mkdir()
    path.write_text(KERNEL)
    return path
