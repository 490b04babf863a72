"""Inputs whose products are exact, and the documented layouts in plain numpy."""

import numpy as np
from hypothesis import strategies as st

from emulator.frontends.pyasc import asc
from emulator.run.launch import KernelType

INPUT_TYPES = st.sampled_from([asc.float16, asc.bfloat16, asc.float32, asc.int8])


def up(size, unit):
    return -(-size // unit) * unit


def sum_type(dtype):
    return asc.int32 if dtype is asc.int8 else asc.float32


def whole_numbers(dtype, *shape, seed=0):
    return np.random.default_rng([seed, *shape]).integers(-4, 5, shape).astype(dtype.numpy)


def product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def to_nz(matrix, width=None, height=None):
    """Columns of fractals, padded with zeros."""
    rows, columns = matrix.shape
    width = width or 32 // matrix.itemsize
    padded = np.zeros((height or up(rows, 16), up(columns, width)), matrix.dtype)
    padded[:rows, :columns] = matrix
    return padded.reshape(len(padded), -1, width).transpose(1, 0, 2).copy()


def quant_parameter(scale, offset=0, signed=False):
    return int(np.float32(scale).view(np.uint32)) | (offset & 0x1FF) << 37 | signed << 46


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


@asc.jit
def _calls(body: asc.ConstExpr, x0, x1, x2, x3, x4, x5):
    body(x0, x1, x2, x3, x4, x5)


def launch(body, *arrays, blocks=1, kind="AIC_ONLY", **options):
    """Run a plain function of addresses as a kernel."""

    def with_addresses(*addresses):
        body(*addresses[: len(arrays)])

    kernel_type = KernelType[kind]
    _calls[blocks](with_addresses, *arrays, *[0] * (6 - len(arrays)), kernel_type=kernel_type, **options)


def problems(device):
    return [f"{finding.code}: {finding.message}" for finding in device.findings if finding.severity != "note"]
