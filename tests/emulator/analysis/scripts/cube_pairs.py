"""A product by hand, whose constants each choose between a slow and a fast way."""

import asc
import numpy as np
from asc.runtime import config

TILES, STEPS = 1, 8  # Of the result, and along K in each.
SIDE = 128
FRACTALS = SIDE // 16
REPEATS = FRACTALS  # Of each load_data.
SCALE_ON_VECTOR = False
SLOTS = 0  # Places in c that the tiles pass through; with 0 each has its own.
FRACTAL, TILE = 256, SIDE * SIDE


@asc.jit
def to_l0(queue, source):
    block = queue.alloc_tensor(asc.half)
    for i in range(FRACTALS):
        for j in range(0, FRACTALS, REPEATS):
            at = (i * FRACTALS + j) * FRACTAL
            asc.load_data(block[at:], source[at:], asc.LoadData2DParams(repeat_times=REPEATS, src_stride=1))
    queue.enque(block)
    return queue.deque(asc.half)


@asc.jit(kernel_type=config.KernelType.MIX_AIC_1_1 if SCALE_ON_VECTOR else config.KernelType.AIC_ONLY)
def product(a: asc.GlobalAddress, c: asc.GlobalAddress, z: asc.GlobalAddress):
    a_gm, c_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    c_gm.set_global_buffer(c)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    if asc.ascend_is_aic():
        a1, co1 = asc.TQue(asc.TPosition.A1, 2), asc.TQue(asc.TPosition.CO1, 2)
        a2, b2 = asc.TQue(asc.TPosition.A2, 2), asc.TQue(asc.TPosition.B2, 2)
        pipe.init_buffer(a1, 2, TILE * 2)
        pipe.init_buffer(a2, 2, TILE * 2)
        pipe.init_buffer(b2, 2, TILE * 2)
        pipe.init_buffer(co1, 2, TILE * 4)
        for tile in range(TILES):
            sums = co1.alloc_tensor(asc.float32)
            for k in range(STEPS):
                loaded = a1.alloc_tensor(asc.half)
                asc.data_copy(loaded, a_gm[(tile * STEPS + k) * TILE :], TILE)
                a1.enque(loaded)
                staged = a1.deque(asc.half)
                left, right = to_l0(a2, staged), to_l0(b2, staged)
                a1.free_tensor(staged)
                params = asc.MmadParams(SIDE, SIDE, SIDE, unit_flag=0, cmatrix_source=False, cmatrix_init_val=k == 0)
                asc.mmad(sums, left, right, params)
                a2.free_tensor(left)
                b2.free_tensor(right)
            co1.enque(sums)
            done = co1.deque(asc.float32)
            shape = asc.FixpipeParamsV220(n_size=SIDE, m_size=SIDE, src_stride=SIDE, dst_stride=SIDE)
            if SLOTS and tile >= SLOTS:
                asc.cross_core_wait_flag(1, 2, asc.PipeID.PIPE_S)
            asc.fixpipe(c_gm[tile % (SLOTS or TILES) * TILE :], done, shape)
            co1.free_tensor(done)
            if SCALE_ON_VECTOR:
                asc.cross_core_set_flag(0, 2, asc.PipeID.PIPE_FIX)
        for _ in range(SLOTS):
            asc.cross_core_wait_flag(1, 2, asc.PipeID.PIPE_S)
    else:
        local = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, TILE)
        for tile in range(TILES):
            asc.cross_core_wait_flag(0, 2, asc.PipeID.PIPE_S)
            asc.data_copy(local, c_gm[tile % (SLOTS or TILES) * TILE :], TILE)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.muls(local, local, 0.5, TILE)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.data_copy(z_gm[tile * TILE :], local, TILE)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            if SLOTS:
                asc.cross_core_set_flag(1, 2, asc.PipeID.PIPE_MTE3)


c = np.zeros(TILES * TILE, np.float32)
product[1](np.zeros(TILES * STEPS * TILE, np.float16), c, np.zeros_like(c))
