"""Launches at the edges. The argument names one."""

import sys

import asc
import numpy as np
from asc.runtime import config


@asc.jit
def nothing(x: asc.GlobalAddress):
    pass


@asc.jit
def only_flags(x: asc.GlobalAddress):
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)


@asc.jit
def load(x: asc.GlobalAddress, times: int):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    for at in range(times):
        asc.data_copy(asc.LocalTensor(asc.float32, asc.TPosition.VECIN, at * 2048, 512), x_gm[at * 512 :], 512)


@asc.jit
def full_queue(x: asc.GlobalAddress):
    load(x, 80)


@asc.jit
def some_blocks(x: asc.GlobalAddress):
    load(x, asc.get_block_idx() % 5 * 9)


@asc.jit
def meeting(x: asc.GlobalAddress):
    load(x, asc.get_block_idx() * 4 + 1)
    asc.sync_all()
    load(x, 2)


@asc.jit
def half_met(x: asc.GlobalAddress):
    load(x, 2)
    if asc.get_block_idx() > 0:
        asc.sync_all()


@asc.jit
def scalar_in_gm(x: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    local = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 4096)
    for at in range(20):
        asc.duplicate(local, x_gm.get_value(at * 4), 4096)
        x_gm.set_value(1024 + at, local.get_value(0))


@asc.jit
def wild_copy(x: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    local = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 4096)
    asc.data_copy(local, x_gm[2_000_000_000:], 4096)
    asc.data_copy(local, x_gm, 0)
    asc.data_copy(local, x_gm, asc.DataCopyParams(4095, 1, 65535, 0))
    asc.add(local, local, local, 0)
    asc.data_copy(x_gm, local, asc.DataCopyParams(4095, 2000, 0, 65535))


@asc.jit
def raises(x: asc.GlobalAddress):
    load(x, 3)
    load(x, 1 // (2 - asc.get_block_idx()))


name, blocks = sys.argv[1], int(sys.argv[2])
globals()[name][blocks](np.ones(65536, np.float32), kernel_type=config.KernelType[(*sys.argv, "AIV_ONLY")[3]])
