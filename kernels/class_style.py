"""z = x + y as Ascend C would have it: a kernel class, and operators on tensors.

Look for:
- init, process, copy_in, compute and copy_out, as in Huawei's C++ samples.
- The `not-portable` notes in Findings. This runs here, but the real pyasc refuses it, and
  each note gives the spelling that it takes. add_tail.py is the portable form.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue.
TILE = 2048  # Elements per copy: a multiple of 8.
CORES = 8
TOTAL = 120000  # A multiple of 8.


@asc.jit
class KernelAdd:
    def init(self, x, y, z, total):
        share = asc.align_up(asc.ceildiv(total, asc.get_block_num()), 8)
        offset = min(asc.get_block_idx() * share, total)
        self.length = min(share, total - offset)
        self.x_gm, self.y_gm, self.z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
        self.x_gm.set_global_buffer(x + offset, self.length)
        self.y_gm.set_global_buffer(y + offset, self.length)
        self.z_gm.set_global_buffer(z + offset, self.length)

        self.pipe = asc.TPipe()
        self.in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
        self.in_queue_y = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
        self.out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
        self.pipe.init_buffer(self.in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
        self.pipe.init_buffer(self.in_queue_y, BUFFER_NUM, TILE * y.dtype.sizeof())
        self.pipe.init_buffer(self.out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())

    def process(self):
        for start in range(0, self.length, TILE):
            count = min(self.length - start, TILE)
            self.copy_in(start, count)
            self.compute()
            self.copy_out(start, count)

    def copy_in(self, start, count):
        x_local = self.in_queue_x.alloc_tensor(asc.float32)
        y_local = self.in_queue_y.alloc_tensor(asc.float32)
        asc.data_copy(x_local, self.x_gm[start:], count)
        asc.data_copy(y_local, self.y_gm[start:], count)
        self.in_queue_x.enque(x_local)
        self.in_queue_y.enque(y_local)

    def compute(self):
        x_local = self.in_queue_x.deque(asc.float32)
        y_local = self.in_queue_y.deque(asc.float32)
        z_local = self.out_queue_z.alloc_tensor(asc.float32)
        z_local[:] = x_local + y_local  # The whole buffer, even for a short tile: the rest is never copied out.
        self.out_queue_z.enque(z_local)
        self.in_queue_x.free_tensor(x_local)
        self.in_queue_y.free_tensor(y_local)

    def copy_out(self, start, count):
        z_local = self.out_queue_z.deque(asc.float32)
        asc.data_copy(self.z_gm[start:], z_local, count)
        self.out_queue_z.free_tensor(z_local)


@asc.jit
def add_custom(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, total: int):
    op = KernelAdd()
    op.init(x, y, z, total)
    op.process()


def main():
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, TOTAL).astype(np.float32)
    y = rng.uniform(-2, 2, TOTAL).astype(np.float32)
    z = np.zeros_like(x)
    add_custom[CORES](x, y, z, TOTAL)
    np.testing.assert_array_equal(z, x + y)
    print("class_style: matches numpy")


if __name__ == "__main__":
    main()
