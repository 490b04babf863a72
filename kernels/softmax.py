"""Softmax along rows, several rows at a time, without ever leaving the vector unit.

Look for:
- One repeat per row. Rows are folded to 64 lanes, then whole_reduce leaves one value each.
- brcb spreads each row's value over a block, and a block stride of 0 reuses that block for
  the whole row. rmsnorm.py takes the other way, through get_value.
- Vector is the busiest lane. Each instruction has a fixed cost, so try more TILE_ROWS.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue.
TILE_ROWS = 8  # A multiple of 8, as brcb takes 8 values a repeat.
CORES = 8
ROWS = 512
COLUMNS = 256  # A multiple of 64, below 2048.

TILE = TILE_ROWS * COLUMNS
LANES = 256 // 4  # float32 elements in a repeat.
ROW_BLOCKS = COLUMNS // 8


@asc.jit
def softmax(x: asc.GlobalAddress, z: asc.GlobalAddress, block_length: int):
    offset = asc.get_block_idx() * block_length
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, block_length)
    z_gm.set_global_buffer(z + offset, block_length)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    fold_buf = asc.TBuf(asc.TPosition.VECCALC)
    row_buf = asc.TBuf(asc.TPosition.VECCALC)
    spread_buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())
    pipe.init_buffer(fold_buf, TILE_ROWS * LANES * x.dtype.sizeof())
    pipe.init_buffer(row_buf, TILE_ROWS * x.dtype.sizeof())
    pipe.init_buffer(spread_buf, TILE_ROWS * 32)

    for i in range(block_length // TILE):
        copy_in(i, x_gm, in_queue_x)
        compute(in_queue_x, out_queue_z, fold_buf, row_buf, spread_buf)
        copy_out(i, z_gm, out_queue_z)


@asc.jit
def copy_in(i, x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm[i * TILE :], TILE)
    in_queue_x.enque(x_local)


@asc.jit
def compute(in_queue_x, out_queue_z, fold_buf, row_buf, spread_buf):
    x_local = in_queue_x.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    fold_local = fold_buf.get(asc.float32)
    row_local = row_buf.get(asc.float32)
    spread_local = spread_buf.get(asc.float32)
    # Block strides of dst, src0 and src1, then their repeat strides.
    folding = asc.BinaryRepeatParams(1, 1, 1, 8, 8, ROW_BLOCKS)
    by_row = asc.BinaryRepeatParams(1, 1, 0, ROW_BLOCKS, ROW_BLOCKS, 1)

    # e^(x - max), which cannot overflow.
    asc.duplicate(fold_local, -3e38, TILE_ROWS * LANES)
    for at in range(0, COLUMNS, LANES):
        asc.max(fold_local, fold_local, x_local[at:], LANES, TILE_ROWS, folding)
    asc.whole_reduce_max(row_local, fold_local, LANES, TILE_ROWS, 1, 1, 8, asc.ReduceOrder.ORDER_ONLY_VALUE)
    asc.brcb(spread_local, row_local, TILE_ROWS // 8, asc.BrcbRepeatParams(1, 8))
    for at in range(0, COLUMNS, LANES):
        asc.sub(z_local[at:], x_local[at:], spread_local, LANES, TILE_ROWS, by_row)
    in_queue_x.free_tensor(x_local)
    asc.exp(z_local, z_local, TILE)

    # Divided by its sum.
    asc.duplicate(fold_local, 0.0, TILE_ROWS * LANES)
    for at in range(0, COLUMNS, LANES):
        asc.add(fold_local, fold_local, z_local[at:], LANES, TILE_ROWS, folding)
    asc.whole_reduce_sum(row_local, fold_local, LANES, TILE_ROWS, 1, 1, 8)
    asc.brcb(spread_local, row_local, TILE_ROWS // 8, asc.BrcbRepeatParams(1, 8))
    for at in range(0, COLUMNS, LANES):
        asc.div(z_local[at:], z_local[at:], spread_local, LANES, TILE_ROWS, by_row)
    out_queue_z.enque(z_local)


@asc.jit
def copy_out(i, z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.float32)
    asc.data_copy(z_gm[i * TILE :], z_local, TILE)
    out_queue_z.free_tensor(z_local)


def main():
    assert ROWS % (CORES * TILE_ROWS) == 0, "ROWS must be a multiple of CORES * TILE_ROWS"
    config.set_platform(config.Backend.Model)
    x = np.random.default_rng(0).normal(0, 3, (ROWS, COLUMNS)).astype(np.float32)
    z = np.zeros_like(x)
    softmax[CORES](x, z, x.size // CORES)
    powers = np.exp(x.astype(np.float64))
    np.testing.assert_allclose(z, powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)
    print("softmax: matches numpy")


if __name__ == "__main__":
    main()
