import pytest

from tests.support import KERNELS, run_file


def cycles(name, **constants):
    trace = run_file(KERNELS / f"{name}.py", constants={key: str(value) for key, value in constants.items()})
    assert (trace.failure, trace.findings) == (None, [])
    assert "matches numpy" in trace.output
    return trace.launches[0].schedule.cycles


@pytest.mark.parametrize(
    ("name", "slower", "faster"),
    [
        ("matmul_basic", {"BUFFER_NUM": 1}, {}),
        ("matmul_basic", {}, {"BASE_N": 256}),
        ("matmul_basic", {"BASE_M": 32, "BASE_N": 32, "BASE_K": 128}, {}),
        ("matmul_fused", {"SYNC": True}, {}),
        ("flash_attention", {"AHEAD": 0}, {}),
    ],
)
def test_each_suggested_change_shows_in_the_cycles(name, slower, faster):
    assert cycles(name, **slower) > 1.15 * cycles(name, **faster)
