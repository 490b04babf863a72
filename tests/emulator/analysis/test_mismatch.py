"""From a failed comparison on the host to the cores, the tiles and the step of its wrong elements."""

import pytest

from ascend_tui.runner.report import report
from emulator.analysis.mismatch import explain
from tests.support import run_source

SCRIPT = """
import asc
import numpy as np

@asc.jit
def double(x: asc.GlobalAddress, z: asc.GlobalAddress):
    core = asc.get_block_idx()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + core * 96)
    z_gm.set_global_buffer(z + core * 96)
    a = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 32)
    for i in range(3):
        asc.data_copy(a, x_gm[i * 32 :], 32)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.muls(a, a, 2.0, 32)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[i * 32 :], a, 32)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)

x = np.arange(1, 385, dtype=np.float32).reshape(4, 96)
z = np.zeros_like(x)
double[4](x, z)
"""
ALLCLOSE = "np.testing.assert_allclose(z, 2 * x)"
ONE_TILE = "2.0, 32", "3.0 if core == 2 and i == 1 else 2.0, 32"


def failing(old, new, check=ALLCLOSE):
    assert old in SCRIPT
    return run_source(SCRIPT.replace(old, new) + check, replayable=False)


@pytest.mark.parametrize(
    "check",
    [
        ALLCLOSE,
        "np.testing.assert_array_equal(2 * x, z)",
        "np.testing.assert_allclose(z.T, 2 * x.T)",
        "np.testing.assert_allclose(z[1:].ravel(), 2 * x[1:].ravel())",
        "np.testing.assert_array_almost_equal(z.astype(np.float64)[:3, :80], 2 * x[:3, :80])",
        "assert np.allclose(z.copy(), 2 * x, atol=1e-3)",
        "np.testing.assert_allclose(z[2].copy(), 2 * x[2])",
        "np.testing.assert_allclose(z[1:, 8:80].copy(), 2 * x[1:, 8:80])",
        "np.testing.assert_allclose(2 * x.T, z.T.astype(np.float64))",
        "assert np.isclose(z, 2 * x).all()",
        "assert all([np.allclose(a=z, b=2 * x), np.allclose(x, x)])",
        "if not np.array_equal(z, 2 * x): raise SystemExit(1)",
    ],
)
def test_each_way_to_compare_leads_to_the_same_step(check):
    trace = failing(*ONE_TILE, check)
    found = explain(trace)
    assert (len(found.addresses), found.cores, found.tiles, found.only_tails) == (32, [2], [1], False)
    assert found.first == "z[2, 32] is 675.0, not 450.0"
    launch, step = trace.launches[0], found.writer[1]
    assert (launch.site_at(step).line, launch.core[step], launch.tile[step]) == (17, 2, 1)


def test_torch_is_followed_through_the_device_and_back():
    pytest.importorskip("torch")
    launch = "import torch, torch_npu\nx = torch.from_numpy(x).npu(); z = torch.empty_like(x)\ndouble[4](x, z)\n"
    for check in (
        "torch.testing.assert_close(z.cpu(), 2 * x.cpu())",
        "torch.testing.assert_close((x, z), (x, 2 * x))",
        "assert torch.allclose(z, 2 * x)",
    ):
        found = explain(failing(*ONE_TILE, launch + check))
        assert (found.launch, found.first) == (1, "z[2, 32] is 675.0, not 450.0")


@pytest.mark.parametrize(
    ("old", "new", "fact", "unwritten"),
    [
        ("2.0, 32", "2.0, 30", "the last 2 elements of a store", 0),
        ("2.0, 32", "3.0 if i == 2 else 2.0, 32", "the last tile of a core", 0),
        ("range(3)", "range(2)", "each follows a part that was written", 128),
    ],
)
def test_tails_are_recognised(old, new, fact, unwritten):
    found = explain(failing(old, new))
    assert (found.only_tails, found.unwritten, found.written) == (True, unwritten, not unwritten)
    assert fact in found.facts[-1]


@pytest.mark.parametrize(
    ("old", "new", "help"),
    [
        ("x + core * 96", "x", "every core reads the same 96 elements of x"),
        ("2.0, 32", "2.0000005, 32", "which rounding to float32 can explain"),
        (*ONE_TILE, ""),
    ],
)
def test_a_likely_cause_is_named(old, new, help):
    found = explain(failing(old, new)).help
    assert help in found and bool(found) == bool(help)


@pytest.mark.parametrize(
    "check", ["assert z.sum() == 0", "np.testing.assert_allclose(x, x + 1)", "np.allclose(z, x); 1 / 0"]
)
def test_other_failures_get_no_explanation(check):
    trace = failing(*ONE_TILE, check)
    assert trace.failure and explain(trace) is None


def test_the_json_report_has_it_only_after_a_failed_comparison():
    assert "mismatch" not in report(failing("2.0", "2.0"))
    found = report(failing(*ONE_TILE))["mismatch"]
    assert (found["array"], found["wrong"], found["first"], found["cores"], found["tiles"]) == ("z", 32, 224, [2], [1])
    assert (found["writer"]["core"], found["writer"]["line"]) == (2, 17)
