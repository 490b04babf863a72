"""z = x + y for any length: a tiling struct from the host, uneven cores and a padded tail.

Look for:
- `make_tiling` deals out 32-byte blocks, so the first cores get one more than the rest.
- The last tile of a core is short, and that of the last core ends inside a block.
  data_copy would drop those elements; data_copy_pad counts bytes.
- Go to the last core with [ and to its end with G, then step back: Memory marks
  exactly the elements that each call touched.
"""

import asc
import numpy as np
from asc.language.core.struct import Field, Struct
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue.
TILE = 2048  # Elements per copy: a multiple of 8.
CORES = 8
TOTAL = 100003


class Tiling(Struct):
    total = Field(asc.int32)
    former_num = Field(asc.int32)  # This many cores take former_length elements...
    former_length = Field(asc.int32)
    tail_length = Field(asc.int32)  # ...and the others take this many.


def make_tiling(x):
    """Returns the number of cores to launch, and the struct that each of them gets."""
    per_block = 32 // x.itemsize
    blocks = -(-x.size // per_block)
    cores = min(CORES, blocks)
    share, former_num = divmod(blocks, cores)
    return cores, Tiling(
        total=x.size, former_num=former_num, former_length=(share + 1) * per_block, tail_length=share * per_block
    )


@asc.jit
def add_tail(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, tiling: Tiling):
    core = asc.get_block_idx()
    former = core if core < tiling.former_num else tiling.former_num
    offset = former * tiling.former_length + (core - former) * tiling.tail_length
    share = tiling.former_length if core < tiling.former_num else tiling.tail_length
    length = share if offset + share < tiling.total else tiling.total - offset

    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, length)
    y_gm.set_global_buffer(y + offset, length)
    z_gm.set_global_buffer(z + offset, length)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    in_queue_y = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(in_queue_y, BUFFER_NUM, TILE * y.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())

    for start in range(0, length, TILE):
        count = TILE if start + TILE < length else length - start
        copy_in(start, count, x_gm, y_gm, in_queue_x, in_queue_y)
        compute(count, in_queue_x, in_queue_y, out_queue_z)
        copy_out(start, count, z_gm, out_queue_z)


@asc.jit
def copy_in(start, count, x_gm, y_gm, in_queue_x, in_queue_y):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    y_local = in_queue_y.alloc_tensor(asc.float32)
    exact = asc.DataCopyExtParams(1, count * asc.float32.sizeof(), 0, 0)
    asc.data_copy_pad(x_local, x_gm[start:], exact, asc.DataCopyPadExtParams(asc.float32))
    asc.data_copy_pad(y_local, y_gm[start:], exact, asc.DataCopyPadExtParams(asc.float32))
    in_queue_x.enque(x_local)
    in_queue_y.enque(y_local)


@asc.jit
def compute(count, in_queue_x, in_queue_y, out_queue_z):
    x_local = in_queue_x.deque(asc.float32)
    y_local = in_queue_y.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    asc.add(z_local, x_local, y_local, count)
    out_queue_z.enque(z_local)
    in_queue_x.free_tensor(x_local)
    in_queue_y.free_tensor(y_local)


@asc.jit
def copy_out(start, count, z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.float32)
    exact = asc.DataCopyExtParams(1, count * asc.float32.sizeof(), 0, 0)
    asc.data_copy_pad(z_gm[start:], z_local, exact)
    out_queue_z.free_tensor(z_local)


def main():
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, TOTAL).astype(np.float32)
    y = rng.uniform(-2, 2, TOTAL).astype(np.float32)
    z = np.zeros_like(x)
    cores, tiling = make_tiling(x)
    add_tail[cores](x, y, z, tiling)
    np.testing.assert_array_equal(z, x + y)
    print("add_tail: matches numpy")


if __name__ == "__main__":
    main()
