# brcb resets the mask register, so the later call works on all 64 lanes
# (dav_c220/kernel_operator_vec_brcb_impl.h).
import asc
import numpy as np


@asc.jit
def kernel(x_in: asc.GlobalAddress, w_in: asc.GlobalAddress, z_in: asc.GlobalAddress):
    x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x_in)
    asc.data_copy(x, x_gm, 64)
    w = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 256, 64)
    w_gm = asc.GlobalTensor()
    w_gm.set_global_buffer(w_in)
    asc.data_copy(w, w_gm, 64)
    z = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 512, 64)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.set_vector_mask(10, dtype=asc.float32, mode=asc.MaskMode.NORMAL)
    asc.brcb(w, x, 1, asc.BrcbRepeatParams(1, 8))
    asc.adds(z, x, 1.0, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)
    asc.reset_mask()
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(w_gm, w, 64)
    asc.data_copy(z_gm, z, 64)


x = np.resize(np.asarray(np.arange(64)), 64).astype(np.float32)
w = np.resize(np.asarray(0), 64).astype(np.float32)
z = np.resize(np.asarray(-1), 64).astype(np.float32)
kernel[1](x, w, z)
np.testing.assert_array_equal(z, x + 1)
