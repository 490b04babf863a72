"""Vector kernels, each in a slow and a fast version. Usage: vector_pairs.py KERNEL {slow|fast}"""

import sys

import asc
import numpy as np

CORES = 4
ROWS = 32  # Of each core.
COLS = 1024
BATCH = 1
CALLS = 16
FAST = sys.argv[2] == "fast"


@asc.jit
def global_tensor(address, offset):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address + offset)
    return tensor


@asc.jit
def load(queue, source, count):
    local = queue.alloc_tensor(asc.float32)
    asc.data_copy(local, source, count)
    queue.enque(local)


@asc.jit
def store(queue, target, local, count):
    queue.enque(local)
    done = queue.deque(asc.float32)
    asc.data_copy(target, done, count)
    queue.free_tensor(done)


@asc.jit
def chain(in_queue, out_queue, target, count, calls):
    x_local, z_local = in_queue.deque(asc.float32), out_queue.alloc_tensor(asc.float32)
    asc.abs(z_local, x_local, count)
    in_queue.free_tensor(x_local)
    for _ in range(calls):
        asc.sqrt(z_local, z_local, count)
    store(out_queue, target, z_local, count)


@asc.jit
def kernel(x: asc.GlobalAddress, z: asc.GlobalAddress, name: asc.ConstExpr[str]):
    share = asc.get_block_idx() * ROWS * COLS
    x_gm, z_gm, first_gm = global_tensor(x, share), global_tensor(z, share), global_tensor(x, 0)
    pipe = asc.TPipe()
    in_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 2), asc.TQue(asc.TPosition.VECOUT, 2)
    kept_queue, work_buf = asc.TQue(asc.TPosition.VECIN, 2), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_queue, 2, BATCH * COLS * 4)
    pipe.init_buffer(out_queue, 2, BATCH * COLS * 4)
    pipe.init_buffer(work_buf, 1024)
    work = work_buf.get(asc.float32)

    if name == "rows":
        for i in range(0, ROWS, BATCH):
            load(in_queue, x_gm[i * COLS :], BATCH * COLS)
            chain(in_queue, out_queue, z_gm[i * COLS :], BATCH * COLS, CALLS)
    elif name == "prefetch":
        if FAST:
            load(in_queue, x_gm, COLS)
        for i in range(ROWS):
            if i + FAST < ROWS:
                load(in_queue, x_gm[(i + FAST) * COLS :], COLS)
            x_local, z_local = in_queue.deque(asc.float32), out_queue.alloc_tensor(asc.float32)
            for _ in range(6):
                asc.exp(z_local, x_local, COLS)
            in_queue.free_tensor(x_local)
            asc.muls(z_local, z_local, z_local.get_value(0), COLS)
            store(out_queue, z_gm[i * COLS :], z_local, COLS)
    elif name == "strided":
        for i in range(0, ROWS * COLS, 8 * 1024):
            local = in_queue.alloc_tensor(asc.float32)
            if FAST:
                asc.data_copy(local, x_gm[i:], asc.DataCopyParams(8, 16, 112, 0))
            else:
                for row in range(8):
                    asc.data_copy(local[row * 128 :], x_gm[i + row * 1024 :], 128)
            in_queue.enque(local)
            chain(in_queue, out_queue, z_gm[i:], COLS, 1)
    elif name == "round_trip":
        for i in range(ROWS):
            load(in_queue, x_gm[i * COLS :], COLS)
            chain(in_queue, out_queue, z_gm[i * COLS :], COLS, 1 + 2 * FAST)
            if not FAST:
                asc.set_flag(asc.HardEvent.MTE3_MTE2, 0)
                asc.wait_flag(asc.HardEvent.MTE3_MTE2, 0)
                load(in_queue, z_gm[i * COLS :], COLS)
                chain(in_queue, out_queue, z_gm[i * COLS :], COLS, 1)
    elif name == "weights":
        pipe.init_buffer(kept_queue, 2, 8 * COLS * 4)
        load(kept_queue, first_gm, 8 * COLS)
        for i in range(ROWS):
            if not FAST:
                kept_queue.free_tensor(kept_queue.deque(asc.float32))
                load(kept_queue, first_gm, 8 * COLS)
            load(in_queue, x_gm[i * COLS :], COLS)
            chain(in_queue, out_queue, z_gm[i * COLS :], COLS, 1)
        kept_queue.free_tensor(kept_queue.deque(asc.float32))
    elif name == "shared_first":
        for i in range(ROWS // 2):
            load(in_queue, first_gm[i * COLS :], COLS)
            in_queue.free_tensor(in_queue.deque(asc.float32))
        for i in range(ROWS):
            load(in_queue, x_gm[i * COLS :], COLS)
            chain(in_queue, out_queue, z_gm[i * COLS :], COLS, 2)
    elif name == "total":
        load(in_queue, x_gm, COLS)
        x_local = in_queue.deque(asc.float32)
        for _ in range(ROWS):
            repeats = COLS // 64
            if FAST:
                for half in asc.static_range(1, 8):
                    asc.add(x_local, x_local, x_local[COLS >> half :], COLS >> half)
                repeats = 1
            asc.whole_reduce_sum(work, x_local, 64, repeats, 1, 1, 8)
            asc.whole_reduce_sum(work, work, 1, 1, 1, 1, 8)
        in_queue.free_tensor(x_local)


@asc.jit
def move(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = global_tensor(x, 0), global_tensor(z, 0)
    pipe = asc.TPipe()
    in_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    bound = asc.TQueBind(asc.TPosition.VECIN, asc.TPosition.VECOUT, 1)
    if FAST:
        pipe.init_buffer(bound, 1, COLS * 4)
        local = bound.alloc_tensor(asc.float32)
        asc.data_copy(local, x_gm, COLS)
        store(bound, z_gm, local, COLS)
    else:
        pipe.init_buffer(in_queue, 1, COLS * 4)
        pipe.init_buffer(out_queue, 1, COLS * 4)
        load(in_queue, x_gm, COLS)
        x_local, z_local = in_queue.deque(asc.float32), out_queue.alloc_tensor(asc.float32)
        asc.data_copy(z_local, x_local, COLS)
        in_queue.free_tensor(x_local)
        store(out_queue, z_gm, z_local, COLS)


x = np.zeros(max(CORES, 48) * ROWS * COLS, np.float32)
if sys.argv[1] == "move":
    move[1](x, np.zeros_like(x))
else:
    kernel[CORES](x, np.zeros_like(x), sys.argv[1])
