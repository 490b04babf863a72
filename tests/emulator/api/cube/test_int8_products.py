"""int8 products are exact at every depth, and their sums saturate."""

import numpy as np
import pytest

from emulator.isa.cube.mmad import mmad_instruction
from emulator.isa.dtype import int8


@pytest.mark.parametrize("k", [1024, 2048])
@pytest.mark.parametrize("start", [0, 1, 2**31 - 100, -(2**31)])
def test_the_largest_sums(k, start):
    mmad = mmad_instruction(int8, 16, 16, k, True, False, None, False)
    c, a, b = (np.empty(operand.layout.shape, operand.layout.dtype) for operand in mmad.operands)
    c[...], a[...], b[...] = start, -128, -128
    a[0, 0, :, 0], b[0, 0, :, 0] = 1, 1  # An odd sum, which float32 cannot hold past 2 ** 24.
    mmad.run([c, a, b], None)
    assert (c == min(start + (k - 1) * 128 * 128 + 1, 2**31 - 1)).all()
