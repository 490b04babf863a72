"""The calls that pyasc lacks, and plain C++ on the device, against numpy."""

import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascend_tui import ascendc
from tests.support import serious


@pytest.fixture(scope="module")
def kernels():
    return ascendc.load(Path(__file__).parent / "programs" / "calls.cpp")


def test_sequences_a_filled_output_and_the_sum_in_its_register(device, kernels):
    z = np.zeros(2816, np.float32)
    kernels["sequences"][1](z)
    assert z[:256].tolist() == [*range(-3, 125), *range(10, 138)]
    assert z[256:2757].tolist() == [9] * 2500 + [0]
    assert z[2800] == sum(range(-3, 97))


def test_slices_are_those_of_the_documentation(device, kernels):
    x, z = np.arange(3 * 87, dtype=np.float32).reshape(3, 87), np.zeros((2, 48), np.float32)
    kernels["slices"][1](x, z)
    np.testing.assert_array_equal(z, np.hstack([x[::2, 16:40], x[::2, 47:71]]))
    assert serious(device) == []


@pytest.mark.parametrize(("way", "digits"), [(0, 1234), (1, 4321), (2, 4321), (3, 4321)])
def test_signals_through_gm_order_the_cores(device, kernels, way, digits):
    z = np.zeros(8, np.int32)
    kernels["in_turn"][4](z, np.zeros(1024, np.int32), way)
    assert (z[0], serious(device)) == (digits, [])


def test_without_a_signal_those_cores_race(device, kernels):
    kernels["in_turn"][4](np.zeros(8, np.int32), np.zeros(1024, np.int32), 4)
    assert set(serious(device)) == {"cross-core-race"}


def test_structs_arrive_by_value_and_through_pointers(device, kernels):
    z = np.zeros(4)
    kernels["pointers"][1](struct.pack("be2q", -5, 1.5, 7, 1 << 40), struct.pack("be2q", 0, 3, 0, 0), z, 0.25)
    assert z.tolist() == [-5, 4.5, 1 << 40, 0.25]


def test_scalars_round_to_half_and_bfloat16_as_numpy_does(device, kernels):
    edges = [
        0,
        -0.0,
        np.inf,
        65519.99,
        65520,
        2.0**-25,
        2.0**-24 * 1.5,
        6.1e-5,
        1 + 2.0**-11,
        1 + 3 * 2.0**-8,
        3.4e38,
        1e-40,
    ]
    x = np.float32([*edges, *np.random.default_rng(0).normal(size=50) * 10.0 ** np.arange(-8, 7, 0.3)])
    halves, brains, widened = np.zeros(len(x), np.float16), np.zeros(len(x), ml_dtypes.bfloat16), x.copy()
    kernels["narrow"][1](widened, halves, brains, len(x))
    with np.errstate(over="ignore"):
        assert halves.tobytes() == x.astype(np.float16).tobytes()
        assert brains.tobytes() == x.astype(ml_dtypes.bfloat16).tobytes()
    assert widened.tobytes() == halves.astype(np.float32).tobytes()


def test_each_kind_of_core_runs_the_code_that_was_compiled_for_it(device, kernels):
    z = np.zeros(48, np.int32)
    kernels["kinds"][1](z)
    assert z[::16].tolist() == [11, 20, 20]


def test_a_kernel_of_cube_calls_gets_a_cube_core_and_scales_from_fb(device, kernels):
    factors, z = np.arange(16, dtype=np.float32) / 8, np.zeros((32, 16), np.int8)
    signed = np.uint64(1 << 46)
    kernels["scaled_product"][1](factors.view(np.uint32).astype(np.uint64) | signed, z)
    np.testing.assert_array_equal(z, np.repeat([[24], [48]], 16, axis=0) * factors)
    assert ([core.cube for core in device.launches[0].cores], serious(device)) == ([True], [])


def test_a_table_in_the_source_is_in_gm(device, kernels, capsys):
    for _ in range(2):
        z = np.zeros(8, np.int32)
        kernels["table"][1](z)
        assert (z.tolist(), serious(device)) == ([23, 29, 31, 37, 41, 43, 47, 53], [])
        assert capsys.readouterr().out == "1.5 5 2.5\n"
