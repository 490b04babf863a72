import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.emulator.api.vector.bench import random_values

EXPRESSIONS = [
    lambda x, y: x + y,
    lambda x, y: x * 2 - y,
    lambda x, y: y / (x - 1.5),
    lambda x, y: 3 - x * y,
    lambda x, y: 1 / x,
    lambda x, y: -(x + y) / 4,
    lambda x, y: x,
    lambda x, y: 2.5,
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_computes_as_in_numpy(bench, rng, expression):
    a, b, z = random_values(rng, "f4", 70), random_values(rng, "f4", 70), bench.empty("f4", 70)
    z[:] = expression(bench.tensor(a), bench.tensor(b))
    assert_array_equal(bench.read(z), expression(a, b))
    assert bench.codes == ["not-portable"]


def test_a_slice_limits_the_count_and_may_be_updated(bench):
    z = bench.tensor(np.ones(24, "i2"))
    z[16:20] += z
    assert bench.read(z).tolist() == [1] * 16 + [2] * 4 + [1] * 4


def test_the_note_names_the_calls(bench):
    x, z = bench.tensor([1], "f4"), bench.empty("f4", 1)
    z[:] = x * 2 + x
    assert bench.findings[0].help == "call asc.muls, then asc.add, with a count"


@pytest.mark.parametrize("expression", [lambda x, z: (x + x) * (x - x), lambda x, z: x * x + z, lambda x, z: 1 / z])
def test_an_expression_that_needs_a_second_tensor_is_refused(bench, expression):
    x, z = bench.tensor([1], "f4"), bench.tensor([5], "f4")
    with pytest.raises(TypeError, match="needs room for an interim result"):
        z[:] = expression(x, z)
    assert bench.read(z) == 5


def test_other_operands_are_refused(bench):
    z = bench.empty("f4", 1)
    with pytest.raises(TypeError, match="not from str"):
        z[:] = z + "1"
