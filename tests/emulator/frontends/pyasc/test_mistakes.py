"""A first kernel's common mistakes each get their cause and their fix."""

import pytest

from tests.support import assert_clean, run_source

SQUARE = """
import asc
import numpy as np

@asc.jit
def square(x: asc.GlobalAddress, z: asc.GlobalAddress):
    offset = asc.get_block_idx() * 64
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset)
    z_gm.set_global_buffer(z + offset)
    pipe = asc.TPipe()
    inputs, outputs = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(inputs, 1, 512)
    pipe.init_buffer(outputs, 1, 512)
    a = inputs.alloc_tensor(x.dtype)
    asc.data_copy(a, x_gm, 64)
    inputs.enque(a)
    a = inputs.deque(x.dtype)
    b = outputs.alloc_tensor(x.dtype)
    asc.mul(b, a, a, 64)
    outputs.enque(b)
    inputs.free_tensor(a)
    b = outputs.deque(x.dtype)
    asc.data_copy(z_gm, b, 64)
    outputs.free_tensor(b)

x = np.arange(256, dtype=np.float32)
z = np.zeros_like(x)
square[4](x, z)
np.testing.assert_allclose(z, x * x)
"""
MUL = "asc.mul(b, a, a, 64)"


def test_the_kernel_is_right_without_them():
    assert_clean(run_source(SQUARE))


def test_a_kernel_that_is_called_without_cores_says_so_whatever_it_calls_first():
    source = SQUARE.replace("square[4]", "square").replace("asc.get_block_idx()", "asc.get_block_num()")
    assert "as in square[8](...)" in run_source(source).failure.message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (" + offset", "", "add asc.get_block_idx()"),
        ("z + offset", "z", "add asc.get_block_idx()"),
        ("@asc.jit", "", "put @asc.jit above its def"),
        ("square[4]", "square", "as in square[8](...)"),
        (MUL, "b = a * a", "call asc.mul(b, src0, src1, count)"),
        (MUL, "c = a + 1", "call asc.adds(c, src, scalar, count)"),
        (MUL, "b = np.exp(a)", "use a vector call"),
        (MUL, "b = asc.mul(a, a)", "write asc.mul(dst, src0, src1, count)"),
        (MUL, "asc.mul(b, a, 2.0, 64)", "use asc.muls("),
        (MUL, "asc.max(b, a, a, 64, 1, 2, 3, 4)", "It takes:"),
        (MUL, "asc.div(b, a, 2.0, count=64)", "reciprocal with asc.muls"),
        (MUL, "asc.adds(b, a, a, 64)", "for two tensors, use asc.add"),
        (MUL, "asc.mul(z_gm, x_gm, x_gm, 64)", "asc.data_copy the data to a LocalTensor"),
        (MUL, "asc.adv.tanh(b, x_gm, 64)", "asc.data_copy the data to a LocalTensor"),
        (MUL, "z_gm = x_gm * x_gm", "asc.data_copy the data to a LocalTensor"),
        (MUL, "z[0] = 1.0", "set_global_buffer"),
        ("inputs.enque", "inputs.enqueue", "TQue.enque?"),
        ("inputs.deque", "inputs.dequeue", "TQue.deque?"),
        (MUL, "asc.sinh(b, a, 64)", "write asc.adv.sinh"),
        (MUL, "asc.adv.mul(b, a, a, 64)", "write asc.mul"),
    ],
)
def test_the_message_has_the_fix(old, new, words):
    trace = run_source(SQUARE.replace(old, new))
    assert words in "\n".join([trace.failure.message, *(finding.help for finding in trace.findings)])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("dtype=np.float32", "dtype=float", "passes x and z as float64, numpy's default"),
        ("np.zeros_like(x)", "np.zeros(256)", "passes z as float64"),
        (", dtype=np.float32", "", "dtype=np.int32"),
    ],
)
def test_a_host_array_of_numpys_default_type_is_named(old, new, words):
    assert words in run_source(SQUARE.replace(old, new)).findings[0].help
