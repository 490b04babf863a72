"""Copies against per-element loops that follow Huawei's documentation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emulator.frontends.pyasc import asc
from tests.support import assert_clean, emulated, run_body, serious

SIZE = 2048
dtypes = st.sampled_from([np.int8, np.float16, np.int32, np.int64])
small = st.integers(0, 3)


@asc.jit
def through_ub(x, z, load: asc.ConstExpr, store: asc.ConstExpr):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    ub = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, SIZE)
    asc.data_copy(ub, z_gm, SIZE)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    load(ub, x_gm)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    store(z_gm, ub)


def whole(dst, src):
    asc.data_copy(dst, src, SIZE)


def copied(dtype, load=whole, store=whole):
    x, z = (np.arange(SIZE) % 100 + 1).astype(dtype), np.zeros(SIZE, dtype)
    with emulated() as trace:
        through_ub[1](x, z, load, store)
    assert serious(trace) == []
    return x, z


@given(dtypes, small, small, small, small, st.sampled_from(["load", "store"]))
def test_strides_are_gaps_in_blocks(dtype, rows, length, src_gap, dst_gap, way):
    params = asc.DataCopyParams(rows, length, src_gap, dst_gap)
    x, z = copied(dtype, **{way: lambda dst, src: asc.data_copy(dst, src, params)})
    block, expected = 32 // x.itemsize, np.zeros_like(x)
    for row in range(rows):
        for i in range(length * block):
            expected[row * (length + dst_gap) * block + i] = x[row * (length + src_gap) * block + i]
    np.testing.assert_array_equal(z, expected)


@given(dtypes, small, st.integers(1, 40), small, small, small, small)
def test_a_padded_load_fills_whole_blocks(dtype, rows, length, src_gap, dst_gap, left, right):
    size = np.dtype(dtype).itemsize
    params = asc.DataCopyExtParams(rows, length * size, src_gap * size, dst_gap)
    value = 0 if size == 8 else -5  # The chip pads 64-bit types only with zeros.
    padding = asc.DataCopyPadExtParams(asc.DataType(np.dtype(dtype).name), True, left, right, value)
    x, z = copied(dtype, load=lambda dst, src: asc.data_copy_pad(dst, src, params, padding))
    block, expected = 32 // size, np.zeros_like(x)
    taken = -(-(left + length + right) // block) * block
    for row in range(rows):
        data, start = x[row * (length + src_gap) :][:length], row * (taken + dst_gap * block)
        expected[start : start + taken] = value if left or right else data[0]
        expected[start + left : start + left + length] = data
    np.testing.assert_array_equal(z, expected)


@given(dtypes, small, st.integers(1, 40), small, small)
def test_a_padded_store_writes_exactly_its_bytes(dtype, rows, length, src_gap, dst_gap):
    size = np.dtype(dtype).itemsize
    params = asc.DataCopyExtParams(rows, length * size, src_gap, dst_gap * size)
    x, z = copied(dtype, store=lambda dst, src: asc.data_copy_pad(dst, src, params))
    block, expected = 32 // size, np.zeros_like(x)
    for row in range(rows):
        expected[row * (length + dst_gap) :][:length] = x[row * (-(-length // block) + src_gap) * block :][:length]
    np.testing.assert_array_equal(z, expected)


def test_a_count_is_rounded_down_to_whole_blocks():
    body = "asc.data_copy(a, x_gm, 16)\nfence()\nasc.data_copy(z_gm, a, 13)"
    trace = run_body(body, check="assert z[:16].tolist() == [*range(8), *[0] * 8]")
    assert (trace.failure, serious(trace)) == (None, ["truncated-copy"])


@pytest.mark.parametrize(("mode", "expected"), [("add", "rows.sum(0)"), ("max", "rows.max(0)"), ("min", "0")])
def test_atomic_stores(mode, expected):
    body = f"""
    asc.data_copy(a, x_gm[core * 8 :], 8)
    fence()
    asc.set_atomic_{mode}(asc.float32)
    asc.data_copy(z_gm, a, 8)
    asc.set_atomic_none()
    """
    assert_clean(run_body(body, 4, f"rows = x[:32].reshape(4, 8)\nassert (z[:8] == {expected}).all()"))
