"""Rotary position embedding, as a policy that loads its cos and sin tables once per core.

Look for:
- The first two copies on MTE2: the tables stay in UB for the whole launch.
- They sit in a TBuf, which orders nothing, so `preload` sets and awaits a flag itself,
  and does not rely on a later deque of the skeleton.
- A repeat stride of 0 in `apply`: every head reads the same row of the table.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue.
CORES = 8
TOKENS = 64
HEADS = 16  # At most 127: one repeat each.
DIM = 128  # Of a head: a multiple of 16, up to 128, so that half a head fits one repeat.

HALF = DIM // 2
TILE = HEADS * DIM  # One token.
TOKENS_PER_CORE = TOKENS // CORES


class Rope:
    """Turns each pair (x[i], x[i + HALF]) of every head by the token's angle for i."""

    @staticmethod
    @asc.jit
    def preload(pipe, tables, first):
        cos_gm, sin_gm = asc.GlobalTensor(), asc.GlobalTensor()
        cos_gm.set_global_buffer(tables + first * HALF, TOKENS_PER_CORE * HALF)
        sin_gm.set_global_buffer(tables + (first + TOKENS) * HALF, TOKENS_PER_CORE * HALF)
        table_buf = asc.TBuf(asc.TPosition.VECCALC)
        pipe.init_buffer(table_buf, 2 * TOKENS_PER_CORE * HALF * tables.dtype.sizeof())
        table_local = table_buf.get(asc.float32)
        asc.data_copy(table_local, cos_gm, TOKENS_PER_CORE * HALF)
        asc.data_copy(table_local[TOKENS_PER_CORE * HALF :], sin_gm, TOKENS_PER_CORE * HALF)
        loaded = pipe.fetch_event_id(asc.HardEvent.MTE2_V)
        asc.set_flag(asc.HardEvent.MTE2_V, loaded)
        asc.wait_flag(asc.HardEvent.MTE2_V, loaded)
        return table_local

    @staticmethod
    @asc.jit
    def apply(i, z_local, x_local, table_local, tmp_local):
        cos = table_local[i * HALF :]
        sin = table_local[(i + TOKENS_PER_CORE) * HALF :]
        head = DIM // 8  # From one head to the next, in blocks of 32 bytes.
        by_table = asc.BinaryRepeatParams(1, 1, 1, head, head, 0)
        by_head = asc.BinaryRepeatParams(1, 1, 1, head, head, head)
        asc.mul(z_local, x_local, cos, HALF, HEADS, by_table)
        asc.mul(z_local[HALF:], x_local[HALF:], cos, HALF, HEADS, by_table)
        asc.mul(tmp_local, x_local[HALF:], sin, HALF, HEADS, by_table)
        asc.mul(tmp_local[HALF:], x_local, sin, HALF, HEADS, by_table)
        asc.sub(z_local, z_local, tmp_local, HALF, HEADS, by_head)
        asc.add(z_local[HALF:], z_local[HALF:], tmp_local[HALF:], HALF, HEADS, by_head)


@asc.jit
def per_token(x: asc.GlobalAddress, tables: asc.GlobalAddress, z: asc.GlobalAddress, op: asc.ConstExpr):
    first = asc.get_block_idx() * TOKENS_PER_CORE
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + first * TILE, TOKENS_PER_CORE * TILE)
    z_gm.set_global_buffer(z + first * TILE, TOKENS_PER_CORE * TILE)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    tmp_buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())
    pipe.init_buffer(tmp_buf, TILE * x.dtype.sizeof())

    table_local = op.preload(pipe, tables, first)
    for i in range(TOKENS_PER_CORE):
        copy_in(i, x_gm, in_queue_x)
        compute(i, in_queue_x, out_queue_z, table_local, tmp_buf, op)
        copy_out(i, z_gm, out_queue_z)


@asc.jit
def copy_in(i, x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm[i * TILE :], TILE)
    in_queue_x.enque(x_local)


@asc.jit
def compute(i, in_queue_x, out_queue_z, table_local, tmp_buf, op: asc.ConstExpr):
    x_local = in_queue_x.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    op.apply(i, z_local, x_local, table_local, tmp_buf.get(asc.float32))
    out_queue_z.enque(z_local)
    in_queue_x.free_tensor(x_local)


@asc.jit
def copy_out(i, z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.float32)
    asc.data_copy(z_gm[i * TILE :], z_local, TILE)
    out_queue_z.free_tensor(z_local)


def main():
    assert TOKENS % CORES == 0, "TOKENS must be a multiple of CORES"
    config.set_platform(config.Backend.Model)
    x = np.random.default_rng(0).uniform(-2, 2, (TOKENS, HEADS, DIM)).astype(np.float32)
    angles = np.outer(np.arange(TOKENS), 10000.0 ** (-np.arange(HALF) / HALF))
    tables = np.array([np.cos(angles), np.sin(angles)], np.float32)
    z = np.zeros_like(x)
    per_token[CORES](x, tables, z, Rope)
    turned = (x[..., :HALF] + 1j * x[..., HALF:]) * np.exp(1j * angles[:, None])
    np.testing.assert_allclose(z, np.concatenate([turned.real, turned.imag], axis=-1), atol=1e-6)
    print("rope: matches numpy")


if __name__ == "__main__":
    main()
