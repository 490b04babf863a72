"""c = a @ b for one fractal.
Bug: the store waits for the unit flags of L0C, which the multiply never sets, so it waits for ever.
"""

import asc
import numpy as np
from asc.runtime import config


@asc.jit(kernel_type=config.KernelType.AIC_ONLY)
def product(a: asc.GlobalAddress, b: asc.GlobalAddress, c: asc.GlobalAddress):
    asc.init_soc_state()
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c)
    a_l1 = asc.LocalTensor(asc.float16, asc.TPosition.A1, 0, 256)
    b_l1 = asc.LocalTensor(asc.float16, asc.TPosition.B1, 512, 256)
    a_l0 = asc.LocalTensor(asc.float16, asc.TPosition.A2, 0, 256)
    b_l0 = asc.LocalTensor(asc.float16, asc.TPosition.B2, 0, 256)
    c_l0 = asc.LocalTensor(asc.float32, asc.TPosition.CO1, 0, 256)
    asc.data_copy(a_l1, a_gm, 256)
    asc.data_copy(b_l1, b_gm, 256)
    asc.set_flag(asc.HardEvent.MTE2_MTE1, 0)
    asc.wait_flag(asc.HardEvent.MTE2_MTE1, 0)
    asc.load_data(a_l0, a_l1, asc.LoadData2DParams(repeat_times=1, src_stride=1))
    asc.load_data(b_l0, b_l1, asc.LoadData2DParams(repeat_times=1, src_stride=1, if_transpose=True))
    asc.set_flag(asc.HardEvent.MTE1_M, 0)
    asc.wait_flag(asc.HardEvent.MTE1_M, 0)
    asc.mmad(c_l0, a_l0, b_l0, asc.MmadParams(16, 16, 16, unit_flag=0, cmatrix_source=False, cmatrix_init_val=True))
    asc.set_flag(asc.HardEvent.M_FIX, 0)
    asc.wait_flag(asc.HardEvent.M_FIX, 0)
    asc.fixpipe(c_gm, c_l0, asc.FixpipeParamsV220(16, 16, 16, 16, unit_flag=3))  # fault: deadlock|bad-parameter
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    a, b = np.random.default_rng(1).integers(-3, 4, (2, 16, 16)).astype(np.float16)
    c = np.zeros((16, 16), np.float32)
    product[1](a, b, c)
    np.testing.assert_array_equal(c, a.astype(np.float32) @ b)
