"""Write a record: a length by the scalar unit, then a body by a copy.
Bug: the body starts inside the length's 64-byte line, and the cached line is written back over it at the end.
"""

import asc
import numpy as np
from asc.runtime import config

BODY = 8
START = 8


@asc.jit
def write_record(z: asc.GlobalAddress):
    asc.init_soc_state()
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    body = asc.LocalTensor(asc.int32, asc.TPosition.VECCALC, 0, BODY)
    z_gm.set_value(0, BODY)  # fault: race
    asc.duplicate(body, 5, BODY)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm[START:], body, BODY)  # fault: race
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    z = np.zeros(32, np.int32)
    write_record[1](z)
    assert z[0] == BODY
    np.testing.assert_array_equal(z[START : START + BODY], 5)
