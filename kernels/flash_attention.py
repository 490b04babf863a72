"""out = softmax(q @ k.T / sqrt(d)) @ v, a block of keys at a time, so the full scores never exist.

The cube core makes a block's scores; its two vector cores turn half the rows each into weights; the cube
multiplies those by v; the vector cores add that to a running result, rescaled whenever a row's maximum rises.

Look for:
- Three cross-core flags carry each block from the cube to the vector cores, back, and over again, through GM.
- Set AHEAD to 0: the cube and the vector cores now wait for each other in turn.
- Stop at exp, and watch `top` and `total`, the online softmax's state, change from block to block.
"""

import asc
import numpy as np
from asc.runtime import config

AHEAD = 1  # Blocks by which the scores run ahead of the results.
BLOCK_Q = 128  # Queries for each cube core. A multiple of 16, up to 128.
QUERIES = 512
KEYS = 512  # A multiple of D.

D = 64  # The head size, and the keys in a block: a row of float32 is then one vector repeat.
BLOCKS = KEYS // D
SLOTS = AHEAD + 1
TILE = BLOCK_Q * D
ROWS = BLOCK_Q // 2  # For each vector core.
HALF_TILE = ROWS * D
SCORES_READY, WEIGHTS_READY, PARTS_READY = 0, 1, 2
IN_GROUP = 2  # The cross-core mode that joins a cube core and its two vector cores.


@asc.jit(kernel_type=config.KernelType.MIX_AIC_1_2)
def flash_attention(
    q: asc.GlobalAddress,
    k: asc.GlobalAddress,
    v: asc.GlobalAddress,
    out: asc.GlobalAddress,
    scores: asc.GlobalAddress,
    weights: asc.GlobalAddress,
    parts: asc.GlobalAddress,
):
    pipe = asc.TPipe()
    core = asc.get_block_idx()
    if asc.ascend_is_aic():
        mine = core * SLOTS * TILE
        cube_side(pipe, q + core * TILE, k, v, scores + mine, weights + mine, parts + mine)
    if asc.ascend_is_aiv():
        mine = core // 2 * SLOTS * TILE + core % 2 * HALF_TILE
        vector_side(pipe, out + core * HALF_TILE, scores + mine, weights + mine, parts + mine)


@asc.jit
def cube_side(pipe, q, k, v, scores, weights, parts):
    queue_a1, queue_b1 = asc.TQue(asc.TPosition.A1, 2), asc.TQue(asc.TPosition.B1, 2)
    queue_a2, queue_b2 = asc.TQue(asc.TPosition.A2, 2), asc.TQue(asc.TPosition.B2, 2)
    queue_co1 = asc.TQue(asc.TPosition.CO1, 2)
    pipe.init_buffer(queue_a1, 2, TILE * 2)
    pipe.init_buffer(queue_b1, 2, D * D * 2)
    pipe.init_buffer(queue_a2, 2, TILE * 2)
    pipe.init_buffer(queue_b2, 2, D * D * 2)
    pipe.init_buffer(queue_co1, 2, TILE * 4)

    for i in range(BLOCKS + AHEAD):
        if i < BLOCKS:
            load(q, k + i * D * D, 1, queue_a1, queue_b1, queue_a2, queue_b2)
            multiply(scores + i % SLOTS * TILE, queue_a2, queue_b2, queue_co1)
            asc.cross_core_set_flag(SCORES_READY, IN_GROUP, asc.PipeID.PIPE_FIX)
        if i >= AHEAD:
            block = i - AHEAD
            asc.cross_core_wait_flag(WEIGHTS_READY, IN_GROUP, asc.PipeID.PIPE_S)
            load(weights + block % SLOTS * TILE, v + block * D * D, 0, queue_a1, queue_b1, queue_a2, queue_b2)
            multiply(parts + block % SLOTS * TILE, queue_a2, queue_b2, queue_co1)
            asc.cross_core_set_flag(PARTS_READY, IN_GROUP, asc.PipeID.PIPE_FIX)


@asc.jit
def load(a, b, b_is_transposed, queue_a1, queue_b1, queue_a2, queue_b2):
    # From GM through L1 to L0A and L0B. matmul_basic.py explains the layouts.
    a_gm, b_gm = asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a, TILE)
    b_gm.set_global_buffer(b, D * D)
    a_l1, b_l1 = queue_a1.alloc_tensor(asc.half), queue_b1.alloc_tensor(asc.half)
    asc.data_copy(a_l1, a_gm, asc.Nd2NzParams(1, BLOCK_Q, D, 0, D, BLOCK_Q, 1, 0))
    asc.data_copy(b_l1, b_gm, asc.Nd2NzParams(1, D, D, 0, D, D, 1, 0))
    queue_a1.enque(a_l1)
    queue_b1.enque(b_l1)

    a_l1, b_l1 = queue_a1.deque(asc.half), queue_b1.deque(asc.half)
    a_l0, b_l0 = queue_a2.alloc_tensor(asc.half), queue_b2.alloc_tensor(asc.half)
    spread = asc.LoadData2DParams(repeat_times=BLOCK_Q // 16, src_stride=1, dst_gap=D // 16 - 1)
    for i in range(D // 16):
        asc.load_data(a_l0[i * 256 :], a_l1[i * 16 * BLOCK_Q :], spread)
    if b_is_transposed:  # Its fractals are already as L0B wants them.
        asc.load_data(b_l0, b_l1, asc.LoadData2DParams(repeat_times=D * D // 256, src_stride=1))
    else:
        flip = asc.LoadData2DParams(repeat_times=D // 16, src_stride=D // 16, if_transpose=True)
        for i in range(D // 16):
            asc.load_data(b_l0[i * 16 * D :], b_l1[i * 256 :], flip)
    queue_a2.enque(a_l0)
    queue_b2.enque(b_l0)
    queue_a1.free_tensor(a_l1)
    queue_b1.free_tensor(b_l1)


@asc.jit
def multiply(c, queue_a2, queue_b2, queue_co1):
    a_l0, b_l0 = queue_a2.deque(asc.half), queue_b2.deque(asc.half)
    c_l0 = queue_co1.alloc_tensor(asc.float32)
    asc.mmad(c_l0, a_l0, b_l0, asc.MmadParams(BLOCK_Q, D, D, unit_flag=0, cmatrix_source=False, cmatrix_init_val=True))
    queue_co1.enque(c_l0)
    queue_a2.free_tensor(a_l0)
    queue_b2.free_tensor(b_l0)

    c_gm = asc.GlobalTensor()
    c_gm.set_global_buffer(c, TILE)
    c_l0 = queue_co1.deque(asc.float32)
    asc.fixpipe(c_gm, c_l0, asc.FixpipeParamsV220(n_size=D, m_size=BLOCK_Q, src_stride=BLOCK_Q, dst_stride=D))
    queue_co1.free_tensor(c_l0)


@asc.jit
def vector_side(pipe, out, scores, weights, parts):
    in_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 2), asc.TQue(asc.TPosition.VECOUT, 2)
    result_buf, row_buf = asc.TBuf(asc.TPosition.VECCALC), asc.TBuf(asc.TPosition.VECCALC)
    spread_buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_queue, 2, HALF_TILE * 4)
    pipe.init_buffer(out_queue, 2, HALF_TILE * 2)
    pipe.init_buffer(result_buf, HALF_TILE * 4)
    pipe.init_buffer(row_buf, (3 + SLOTS) * ROWS * 4)
    pipe.init_buffer(spread_buf, ROWS * 32)
    result, spread = result_buf.get(asc.float32), spread_buf.get(asc.float32)
    # A value for each row: its largest score so far, its sum of weights, a spare, and by slot how much they shrank.
    top = row_buf.get(asc.float32)
    total, spare, shrinks = top[ROWS:], top[2 * ROWS :], top[3 * ROWS :]
    asc.duplicate(result, 0.0, HALF_TILE)
    asc.duplicate(top, -1e30, ROWS)
    asc.duplicate(total, 0.0, ROWS)

    for i in range(BLOCKS + AHEAD):
        if i < BLOCKS:
            asc.cross_core_wait_flag(SCORES_READY, IN_GROUP, asc.PipeID.PIPE_S)
            x = copy_in(scores + i % SLOTS * TILE, in_queue)
            online_softmax(x, top, total, shrinks[i % SLOTS * ROWS :], spare, spread)
            copy_out(weights + i % SLOTS * TILE, x, out_queue)
            in_queue.free_tensor(x)
            asc.cross_core_set_flag(WEIGHTS_READY, IN_GROUP, asc.PipeID.PIPE_MTE3)
        if i >= AHEAD:
            slot = (i - AHEAD) % SLOTS
            asc.cross_core_wait_flag(PARTS_READY, IN_GROUP, asc.PipeID.PIPE_S)
            part = copy_in(parts + slot * TILE, in_queue)
            asc.brcb(spread, shrinks[slot * ROWS :], ROWS // 8, asc.BrcbRepeatParams(1, 8))
            asc.mul(result, result, spread, D, ROWS, asc.BinaryRepeatParams(1, 1, 0, 8, 8, 1))
            asc.add(result, result, part, HALF_TILE)
            in_queue.free_tensor(part)

    asc.brcb(spread, total, ROWS // 8, asc.BrcbRepeatParams(1, 8))
    asc.div(result, result, spread, D, ROWS, asc.BinaryRepeatParams(1, 1, 0, 8, 8, 1))
    copy_out(out, result, out_queue)


@asc.jit
def online_softmax(x, top, total, shrink, spare, spread):
    # x becomes e^(x - top). What was summed under the old top shrinks by e^(old top - new top).
    asc.muls(x, x, D**-0.5, HALF_TILE)
    asc.whole_reduce_max(spare, x, D, ROWS, 1, 1, 8, asc.ReduceOrder.ORDER_ONLY_VALUE)
    asc.max(spare, spare, top, ROWS)
    asc.sub(shrink, top, spare, ROWS)
    asc.exp(shrink, shrink, ROWS)
    asc.max(top, top, spare, ROWS)
    asc.brcb(spread, top, ROWS // 8, asc.BrcbRepeatParams(1, 8))
    asc.sub(x, x, spread, D, ROWS, asc.BinaryRepeatParams(1, 1, 0, 8, 8, 1))
    asc.exp(x, x, HALF_TILE)
    asc.whole_reduce_sum(spare, x, D, ROWS, 1, 1, 8)
    asc.mul(total, total, shrink, ROWS)
    asc.add(total, total, spare, ROWS)


@asc.jit
def copy_in(source, in_queue):
    source_gm = asc.GlobalTensor()
    source_gm.set_global_buffer(source, HALF_TILE)
    x = in_queue.alloc_tensor(asc.float32)
    asc.data_copy(x, source_gm, HALF_TILE)
    in_queue.enque(x)
    return in_queue.deque(asc.float32)


@asc.jit
def copy_out(target, x, out_queue):
    target_gm = asc.GlobalTensor()
    target_gm.set_global_buffer(target, HALF_TILE)
    narrow = out_queue.alloc_tensor(asc.half)
    asc.cast(narrow, x, asc.RoundMode.CAST_RINT, HALF_TILE)
    out_queue.enque(narrow)
    narrow = out_queue.deque(asc.half)
    asc.data_copy(target_gm, narrow, HALF_TILE)
    out_queue.free_tensor(narrow)


def main():
    assert QUERIES % BLOCK_Q == KEYS % D == 0, "QUERIES must be a multiple of BLOCK_Q, and KEYS of D"
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    q, k, v = (rng.normal(0, 1, (rows, D)).astype(np.float16) for rows in (QUERIES, KEYS, KEYS))
    out = np.zeros_like(q)
    groups = QUERIES // BLOCK_Q
    scores, weights, parts = (np.zeros(groups * SLOTS * TILE, kind) for kind in (np.float32, np.float16, np.float32))
    flash_attention[groups](q, k, v, out, scores, weights, parts)
    powers = np.exp(q.astype(np.float64) @ k.astype(np.float64).T / np.sqrt(D))
    np.testing.assert_allclose(out, powers / powers.sum(axis=1, keepdims=True) @ v, atol=1e-3)
    print("flash_attention: matches numpy")


if __name__ == "__main__":
    main()
