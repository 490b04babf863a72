"""Scatters blocks over UB, as a conversion from ND to NZ on the vector unit does."""

import asc

STRIDE = 16  # In blocks.


@asc.jit
def strided():
    source = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 1024)
    target = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0x10000, 8 * 8 * STRIDE)
    asc.duplicate(source, 1.0, 1024)
    for _ in range(20):
        asc.adds(target, source, 1.0, mask=64, repeat_times=16, repeat_params=asc.UnaryRepeatParams(STRIDE, 1, 1, 8))


strided[48]()
