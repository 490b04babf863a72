# gather by count is made of masked calls, and leaves the tail's mask in the register
# (kernel_operator_vec_gather_intf_impl.h).
import asc
import numpy as np


@asc.jit
def kernel(x_in: asc.GlobalAddress, o_in: asc.GlobalAddress, w_in: asc.GlobalAddress, z_in: asc.GlobalAddress):
    x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x_in)
    asc.data_copy(x, x_gm, 64)
    o = asc.LocalTensor(asc.uint32, asc.TPosition.VECCALC, 256, 64)
    o_gm = asc.GlobalTensor()
    o_gm.set_global_buffer(o_in)
    asc.data_copy(o, o_gm, 64)
    w = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 512, 64)
    w_gm = asc.GlobalTensor()
    w_gm.set_global_buffer(w_in)
    asc.data_copy(w, w_gm, 64)
    z = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 768, 64)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.gather(w, x, o, 0, 8)
    asc.adds(z, x, 1.0, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(w_gm, w, 64)
    asc.data_copy(z_gm, z, 64)


x = np.resize(np.asarray(np.arange(64)), 64).astype(np.float32)
o = np.resize(np.asarray(0), 64).astype(np.uint32)
w = np.resize(np.asarray(0), 64).astype(np.float32)
z = np.resize(np.asarray(-1), 64).astype(np.float32)
kernel[1](x, o, w, z)
np.testing.assert_array_equal(z, np.where(np.arange(64) < 8, x + 1, -1))
