"""A core makes its next batch of calls while the emulator plays its last."""

import numpy as np

from tests.support import run_file

PASSES = 1500  # A batch holds a few hundred.
PROGRAM = f"""\
#include "kernel_operator.h"
using namespace AscendC;
__global__ __mix__(0, 1) void kernel(int* nowhere, int crashAt) {{
    LocalTensor<int32_t> sum(TPosition::VECCALC, 0, 8);
    Duplicate(sum, 0, 8);
    for (int i = 0; i < {PASSES}; ++i) {{
        Adds(sum, sum, int32_t(i + GetBlockIdx()), 8);
        if (i % 100 == 0) SyncAll();
        if (i == crashAt) *(int*)(0x7000000 + uint64_t(i)) = 1;
    }}
    printf("%d\\n", sum.GetValue(7));
}}
int main(int count, char**) {{ kernel<<<3>>>(nullptr, count > 1 ? 1000 : -1); }}
"""


def test_cores_that_wait_for_each_other_keep_their_own_batches_and_crashes(tmp_path):
    (tmp_path / "k.asc").write_text(PROGRAM)
    trace = run_file(tmp_path / "k.asc")
    assert (trace.failure, trace.findings) == (None, [])
    assert sorted(map(int, trace.output.split())) == [(np.arange(PASSES) + core).sum() for core in range(3)]

    (crash,) = run_file(tmp_path / "k.asc", "crash").findings
    assert crash.code == "crash" and "crashAt) *" in PROGRAM.splitlines()[crash.line - 1]
