"""Convolution loads, int4, the sparse product and images."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

from emulator.frontends.pyasc import asc
from tests.emulator.api.cube.matrices import in_gm, launch, problems, product, to_nz, whole_numbers
from tests.emulator.api.cube.test_by_hand import P, drain, local, mmad_params
from tests.emulator.api.vector.test_adv_layouts import packed


def staged(address, count, at=0):
    tensor = local(address.dtype, P.A1, at)
    asc.data_copy(tensor, in_gm(address), count)
    drain()
    return tensor


def contents(tensor, shape):
    return tensor.memory.data[tensor.address :].view(tensor.dtype.numpy)[: np.prod(shape)].reshape(shape).copy()


def loaded(source, position, params, shape, prepare=lambda: None):
    seen = []

    def body(x):
        target = local(x.dtype, position)
        prepare()
        asc.load_data(target, staged(x, source.size), params)
        seen.append(contents(target, shape))

    launch(body, source)
    return seen[0]


def as_zz(matrix):
    return to_nz(matrix).reshape(-1, len(matrix) // 16, 16, 32 // matrix.itemsize).swapaxes(0, 1)


def test_a_convolution_load_unfolds_the_feature_map(device):
    image = whole_numbers(asc.half, 2, 8, 9, 16)
    windows = sliding_window_view(np.pad(image, ((0, 0), (1, 1), (2, 0), (0, 0)), constant_values=7), (3, 3), (1, 2))
    # A stride of 2 down, and a dilation of 2 across.
    matrix = np.einsum("ayxbij->yxaijb", windows[:, ::2, :, :, :, ::2]).reshape(4 * 9, -1)[3:35, 16:80]
    params = asc.LoadData3DParamsV2([2, 0, 1, 1], 8, 9, 32, 64, 32, 16, 3, 1, 2, 2, 3, 2, 1, pad_value=7)
    assert_array_equal(loaded(image, P.A2, params, (2, 4, 16, 16)), as_zz(matrix))
    assert not problems(device)


@pytest.mark.parametrize("dtype", [asc.half, asc.float32])
@pytest.mark.parametrize("rows", [32, 25])
@pytest.mark.parametrize(("position", "transposes"), [(P.A2, False), (P.A2, True), (P.B2, False)])
def test_a_filter_of_one_loads_a_part_of_a_matrix(device, dtype, rows, position, transposes):
    matrix = whole_numbers(dtype, 48, 64)
    part = np.pad(matrix[16 : 16 + rows, 16:], ((0, 32 - rows), (0, 0)))
    expected = as_zz(part.T).swapaxes(0, 1) if position is P.B2 else as_zz(part.T if transposes else part)
    params = asc.LoadData3DParamsV2(
        l1_w=48,
        channel_size=64,
        k_extension=48,
        m_extension=rows,
        k_start_pt=16,
        m_start_pt=16,
        en_transpose=transposes,
    )
    assert_array_equal(loaded(to_nz(matrix), position, params, expected.shape), expected)


def test_repeats_and_the_boundary(device):
    matrix = whole_numbers(asc.half, 32, 16)

    def prepare():
        asc.set_fmatrix(1, 64, [0, 0, 0, 0], asc.FmatrixMode.FMATRIX_LEFT)
        asc.set_load_data_repeat(asc.LoadDataRepeatParam(2, 3))
        asc.set_load_data_boundary(1024)

    params = asc.LoadData3DParamsV2Pro(16, ext_config=16 | 16 << 16)
    assert_array_equal(loaded(matrix, P.A2, params, (32, 16), prepare), matrix)  # Rows 48 to 63 wrap to 16 to 31.


def finish(c, sums, m, n):
    drain()
    asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(n, m, m, n))


def test_a_product_in_int4(device):
    a, b, c = whole_numbers(asc.int8, 16, 64), whole_numbers(asc.int8, 64, 64) + 3, np.zeros((16, 64), "i4")

    def body(x, y, z):
        left, right, sums = local(asc.int4, P.A2), local(asc.int4, P.B2), local(asc.int32, P.CO1)
        whole = asc.LoadData3DParamsV2(l1_w=16, channel_size=128, k_extension=128, m_extension=16)
        asc.load_data(left, staged(x, 1024, 4096).reinterpret_cast(asc.int4), whole)
        left = left[1024:]  # The second fractal.
        asc.load_data_with_transpose(
            right, staged(y, 2048, 512).reinterpret_cast(asc.int4), asc.LoadData2dTransposeParams()
        )
        drain()
        asc.mmad(sums, left, right, mmad_params(16, 64, 60))
        finish(z, sums, 16, 64)

    launch(body, packed(np.stack([0 * a, a])), packed(b), c)
    assert_array_equal(c, product(a[:, :60], b[:60]))
    assert not problems(device)


def test_a_sparse_product(device):
    a, kept, c = whole_numbers(asc.int8, 16, 64), whole_numbers(asc.int8, 16, 16, 2), np.zeros((16, 16), "i4")
    places = np.sort(np.random.default_rng(0).random((16, 16, 4)).argsort()[..., :2])
    b = np.zeros((16, 16, 4), "i1")
    np.put_along_axis(b, places, kept, -1)
    indices = ((places - [0, 1]).reshape(-1, 4) @ [1, 4, 16, 64]).astype("u1")

    def body(x, y, i, z):
        left, right, sums = local(asc.int8, P.A2), local(asc.int8, P.B2), local(asc.int32, P.CO1)
        asc.load_data(left, staged(x, 1024), asc.LoadData2DParams(0, 2, 1))
        asc.load_data_with_sparse(right, staged(y, 512, 1024), staged(i, 128, 2048), asc.LoadData2DParams())
        drain()
        asc.mmad_with_sparse(sums, left, right, mmad_params(16, 16, 64))
        finish(z, sums, 16, 16)

    launch(body, to_nz(a), kept, indices, c)
    assert_array_equal(c, product(a, b.reshape(16, 64).T))
    assert not problems(device)


@pytest.mark.parametrize(("mode", "like"), [(1, "edge"), (3, "symmetric")])
def test_an_image_is_cropped_swapped_converted_and_padded(device, mode, like):
    image, seen = np.random.default_rng(0).integers(0, 256, (6, 8, 3), "u1"), []
    config = asc.AippParams(
        asc.half,
        asc.AippPaddingParams(mode),
        asc.AippSwapParams(is_swap_rb=True),
        dtc_params=asc.AippDataTypeConvParams(10, 20, 30, dtc_var_ch2=0.5),
        c_padding_params=asc.AippChannelPaddingParams(1, 9),
    )

    def body(x):
        target = local(asc.half, P.A1)
        asc.set_aipp_functions(in_gm(x), asc.AippInputFormat.RGB888_U8, config)
        asc.load_image_to_local(target, asc.LoadImageToLocalParams(4, 3, 2, 1, 8, 1, 0, 0, 2))
        seen.append(contents(target, (4, 6, 4)))

    launch(body, image)
    pixels = np.pad((image[1:4, 2:6, ::-1] - np.array([10, 20, 30])) * [1, 1, 0.5], ((1, 0), (0, 2), (0, 0)), like)
    assert_array_equal(seen[0], np.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=9))
    assert not problems(device)
