"""Every core writes a row, and after a barrier in software copies its neighbour's."""

import asc
import numpy as np
from asc.runtime import config

N, CORES = 16, 4


@asc.jit
def rotate(box: asc.GlobalAddress, marks: asc.GlobalAddress, z: asc.GlobalAddress):
    box_gm, marks_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    box_gm.set_global_buffer(box)
    marks_gm.set_global_buffer(marks)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    row_buf, mark_buf = asc.TBuf(asc.TPosition.VECCALC), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(row_buf, N * 4)
    pipe.init_buffer(mark_buf, CORES * 32)
    row = row_buf.get(asc.int32)
    me = asc.get_block_idx()
    asc.duplicate(row, me, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(box_gm[me * N :], row, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.sync_all(marks_gm, mark_buf.get(asc.int32), CORES)
    asc.data_copy(row, box_gm[(me + 1) % CORES * N :], N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm[me * N :], row, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    box, z = np.zeros(CORES * N, np.int32), np.zeros(CORES * N, np.int32)
    marks = np.zeros(CORES * 8, np.int32)
    rotate[CORES](box, marks, z)
    np.testing.assert_array_equal(z, np.repeat([1, 2, 3, 0], N))
