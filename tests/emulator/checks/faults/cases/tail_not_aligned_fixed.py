"""z = x + 5 for a length that is no multiple of the tile."""

import asc
import numpy as np
from asc.runtime import config

TILE = 128


@asc.jit
def add_five(x: asc.GlobalAddress, z: asc.GlobalAddress, n: int):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 2, TILE * 4)
    pipe.init_buffer(out_q, 2, TILE * 4)
    for start in range(0, n, TILE):
        count = n - start
        if count > TILE:
            count = asc.number(TILE, asc.int32)
        exact = asc.DataCopyExtParams(1, count * 4, 0, 0)
        loaded = in_q.alloc_tensor(asc.float32)
        asc.data_copy_pad(loaded, x_gm[start:], exact, asc.DataCopyPadExtParams(asc.float32))
        in_q.enque(loaded)
        src = in_q.deque(asc.float32)
        dst = out_q.alloc_tensor(asc.float32)
        asc.adds(dst, src, 5.0, count)
        in_q.free_tensor(src)
        out_q.enque(dst)
        done = out_q.deque(asc.float32)
        asc.data_copy_pad(z_gm[start:], done, exact)
        out_q.free_tensor(done)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(300, dtype=np.float32)
    z = np.zeros_like(x)
    add_five[1](x, z, x.size)
    np.testing.assert_array_equal(z, x + 5)
