"""The softmax family, the normalisations and the reductions, against float64. Rows end in unwritten padding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from emulator.api import adv
from emulator.api.enums import ReducePattern, SoftmaxMode, TopKMode
from emulator.machine.guards.report import KernelStop
from emulator.machine.guards.unwritten import mark_bytes
from tests.emulator.api.cube.matrices import to_nz

M, K, N = 3, 32, 27  # Rows, their pitch, and their length.
INFO, TILING = adv.SoftMaxShapeInfo(M, K, M, N), adv.SoftmaxTiling()
EPSILON = 0.125


@pytest.fixture(autouse=True)
def no_findings(bench):
    yield
    assert [finding.message for finding in bench.findings if finding.severity != "note" and not finding.stops] == []


@pytest.fixture
def x(rng):
    return rng.standard_normal((M, N)).astype("f4").astype("f8")


def padded(bench, values, pitch=K):
    values = np.atleast_2d(values)
    tensor = bench.tensor(np.pad(values, ((0, 0), (0, pitch - values.shape[1])), constant_values=np.nan), "f4")
    mark_bytes(bench.memory)[tensor.address : tensor.end].reshape(len(values), -1)[:, 4 * values.shape[1] :] = 1
    return tensor


def targets(bench, count, dtype="f4"):
    return [bench.empty(dtype, 256) for _ in range(count)]


def check(bench, tensor, expected, pitch=None):
    """The first columns of each row are right, and count as written."""
    expected = np.atleast_2d(expected)
    (rows, columns), pitch = expected.shape, pitch or expected.shape[1]
    for actual, wanted in ((bench.read(tensor), expected), (np.array(bench.unwritten(tensor)), 0 * expected)):
        assert_allclose(actual[: rows * pitch].reshape(rows, pitch)[:, :columns], wanted, rtol=1e-4, atol=1e-5)


def spread(column):
    return column.reshape(-1, 1).repeat(8, 1)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def standardised(x, axis=-1):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + EPSILON)


def test_log_softmax_and_simple_softmax(bench, x):
    dst, sums, maxima, again = targets(bench, 4)
    adv.log_softmax(dst, sums, maxima, padded(bench, x), adv.LogSoftMaxTiling(), softmax_shape_info=INFO)
    adv.simple_softmax(again, sums, maxima, padded(bench, x), TILING, softmax_shape_info=INFO)
    check(bench, dst, np.log10(softmax(x)), K)
    check(bench, maxima, spread(x.max(1)))
    check(bench, again, softmax(x), K)


def test_softmax_in_nz(bench, rng):
    x, [dst] = rng.standard_normal((16, 16 * 2)).astype("f4"), [bench.empty("f4", 512)]
    info = adv.SoftMaxShapeInfo(16, 32, 16, 32)
    adv.softmax(dst, None, None, bench.tensor(to_nz(x, 16)), TILING, data_format_nz=True, softmax_shape_info=info)
    check(bench, dst, to_nz(softmax(x), 16).ravel())


def test_two_steps_of_the_first_flash_form_make_one_softmax(bench, x):
    first, second, sums, maxima, rescale = targets(bench, 5)
    for dst, tile in ((first, x), (second, 2 * x)):
        adv.softmax_flash(dst, sums, maxima, padded(bench, tile), rescale, sums, maxima, TILING, dst is second, INFO)
    whole = softmax(np.hstack([x, 2 * x]))
    check(bench, second, whole[:, N:], K)
    check(bench, rescale, spread(whole[:, 0] / softmax(x)[:, 0]))


def test_flash_v2_without_spreading(bench, x):
    (dst, sums, maxima, rescale, own), config = targets(bench, 5), adv.SoftmaxConfig(mode=SoftmaxMode(1))
    earlier = bench.tensor([2] * M, "f4"), bench.tensor([9] * M, "f4")
    adv.softmax_flash_v2(
        dst, sums, maxima, padded(bench, x), rescale, *earlier, TILING, INFO, None, own, True, config=config
    )
    check(bench, dst, np.exp(x - 9), K)
    check(bench, sums, 2 + np.exp(x - 9).sum(1))
    check(bench, own, x.max(1))


def test_flash_v3_shifts_each_piece_by_its_mean(bench, rng):
    x = rng.standard_normal((8, 8, 64)).astype("f2")
    dst, rescale, (mean, sums, maxima) = bench.empty("f2", x.size), bench.empty("f2", 128), targets(bench, 3)
    params = adv.SoftMaxParams(8, 512, 8, 512, alpha=0.75)
    adv.softmax_flash_v3(dst, mean, sums, maxima, bench.tensor(x), rescale, mean, sums, maxima, TILING, params)
    x = x.astype("f8")
    shifted = (x + 3 * (x.mean(2, keepdims=True) - x.mean((1, 2), keepdims=True))).reshape(8, 512)
    assert_allclose(bench.read(dst).reshape(8, 512), np.exp(shifted - shifted.max(1, keepdims=True)), 2e-3, 1e-6)
    check(bench, mean, spread(x.mean((1, 2))))


def test_the_gradient_of_softmax_is_that_of_finite_differences(bench, rng, x):
    grad, (dst, front) = rng.standard_normal(x.shape), targets(bench, 2)
    sources = padded(bench, grad), padded(bench, softmax(x))
    adv.softmax_grad(dst, *sources, TILING, False, INFO)
    adv.softmax_grad_front(front, *sources, TILING, INFO)
    slopes = [((softmax(x + 1e-6 * step) - softmax(x)) * grad).sum(1) * 1e6 for step in np.eye(N)]
    check(bench, dst, np.transpose(slopes), K)
    check(bench, front, spread((grad * softmax(x)).sum(1)))


def test_adjusting_fills_the_rows_with_that_maximum(bench, x):
    result, maxima = padded(bench, x), bench.tensor(spread(np.array([1, 2, 1])), "f4")
    assert not adv.adjust_softmax_res(result, maxima, 0, 7, INFO)
    assert adv.adjust_softmax_res(result, maxima, 0x3F800000, 7, INFO)
    check(bench, result, np.where([[1], [0], [1]], 7, x), K)


def test_the_layer_norms(bench, rng, x):
    (gamma, beta), shape = rng.standard_normal((2, N)), [1, M, K, N]
    src, weights = padded(bench, x), (padded(bench, gamma), padded(bench, beta))
    first, second, third, deep, mean, variance, rstd, other = targets(bench, 8)
    adv.layer_norm(first, mean, variance, src, *weights, EPSILON, adv.get_tiling("layer_norm", shape, 4))
    adv.layer_norm(
        second, other, rstd, src, *weights, EPSILON, adv.LayerNormPara(M, N, K), adv.LayerNormSeparateTiling()
    )
    config = adv.NormalizeConfig(is_no_beta=True)
    adv.normalize(third, other, mean, variance, src, *weights, EPSILON, adv.NormalizePara(M, N, K), config=config)
    check(bench, first, standardised(x) * gamma + beta, K)
    check(bench, second, standardised(x) * gamma + beta, K)
    check(bench, third, standardised(x) * gamma, K)
    check(bench, rstd, (x.var(1) + EPSILON) ** -0.5)
    tiling = adv.get_tiling("deep_norm", [1, M, K], 4, original_shape=[1, M, N])
    adv.deep_norm(deep, mean, variance, src, padded(bench, x**2), *weights[::-1], 2, EPSILON, tiling)
    check(bench, deep, standardised(2 * x + x**2) * gamma + beta, K)


def test_rmsnorm_with_the_tiler_and_little_room(bench, x):
    [dst], (_, least) = targets(bench, 1), adv.get_tmp_size("rmsnorm", [1, M, K], 4)
    tiling = adv.get_tiling("rmsnorm", [1, M, K], 4, 2 * least, [1, M, N])
    adv.rmsnorm(dst, padded(bench, x), padded(bench, [2.0] * N), EPSILON, tiling, bench.empty("u1", 2 * least))
    assert (tiling.loop_round, tiling.tail_bs_length) == (1, 1)
    check(bench, dst, 2 * x / np.sqrt((x**2).mean(1, keepdims=True) + EPSILON), K)


def test_batch_norm_and_group_norm(bench, rng):
    x, (gamma, beta), (dst, mean, variance) = (
        rng.standard_normal((8, 16)),
        rng.standard_normal((2, 8, 1)),
        targets(bench, 3),
    )
    weights = bench.tensor(gamma, "f4"), bench.tensor(beta, "f4")
    adv.batch_norm(
        dst, mean, variance, bench.tensor(x, "f4"), *weights, EPSILON, adv.get_tiling("batch_norm", [8, 2, 8], 4)
    )
    check(bench, dst, standardised(x, 0) * gamma + beta)
    check(bench, variance, x.var(0))
    tiling = adv.get_tiling("group_norm", [1, 8, 2, 7], 4, group_num=2)
    adv.group_norm(dst, mean, variance, padded(bench, x[:, :14], 16), *weights, EPSILON, tiling)
    check(bench, dst, standardised(x[:, :14].reshape(2, -1)).reshape(8, 14) * gamma + beta, 16)
    check(bench, mean, x[:, :14].reshape(2, -1).mean(1))


def test_the_gradients_of_layer_norm_are_those_of_finite_differences(bench, rng, x):
    dy, gamma, shape = rng.standard_normal(x.shape), rng.standard_normal(N), [1, M, K, N]
    pd_x, normalised, pd_gamma, pd_beta = targets(bench, 4)
    grad, statistics = padded(bench, dy), (bench.tensor(x.var(1), "f4"), bench.tensor(x.mean(1), "f4"))
    tiling = adv.get_tiling("layer_norm_grad", shape, 4)
    adv.layer_norm_grad(pd_x, normalised, grad, padded(bench, x), *statistics, padded(bench, gamma), EPSILON, tiling)
    adv.layer_norm_grad_beta(pd_gamma, pd_beta, normalised, grad, adv.get_tiling("layer_norm_grad_beta", shape, 4))
    slopes = [((standardised(x + 1e-6 * step) - standardised(x)) * gamma * dy).sum(1) * 1e6 for step in np.eye(N)]
    check(bench, pd_x, np.transpose(slopes), K)
    check(bench, pd_gamma, (dy * standardised(x)).sum(0), K)
    check(bench, pd_beta, dy.sum(0), K)


@pytest.mark.parametrize(("length", "by_counts"), [(48, False), (43, False), (43, True)])
def test_welford_gives_the_mean_and_variance_of_the_whole_row(bench, rng, length, by_counts):
    row, running, (mean, variance) = (
        rng.standard_normal(length),
        [bench.tensor([0] * 16, "f4") for _ in "mv"],
        targets(bench, 2),
    )
    for step in range(3):
        piece = row[16 * step : 16 * step + 16]
        para = adv.WelfordUpdateParam(1, 16, len(piece), 1 / (step + 1))
        adv.welford_update(*running, *running, padded(bench, piece, 16), para, is_inplace=step == 2)
    heads = length - 32
    counts = bench.tensor([3] * heads + [2] * (16 - heads), "i4") if by_counts else None
    adv.welford_finalize(
        mean, variance, *running, adv.WelfordFinalizePara(3, 16, 3, heads, 2, 16 - heads, 1 / 16, 1 / length), counts
    )
    check(bench, mean, row.mean())
    check(bench, variance, row.var())


@pytest.mark.parametrize("op", ["sum", "mean", "prod", "max", "min", "any", "all"])
def test_reductions_by_pattern(bench, x, op):
    x = (x > 1.5 * (op == "any") - 1.5 * (op == "all")) * 1.0 if op in ("any", "all") else x
    (rows, columns), call = targets(bench, 2), getattr(adv, f"reduce_{op}")
    call(rows, padded(bench, x), ReducePattern.AR, [M, N])
    call(columns, padded(bench, x), ReducePattern.RA, [M, N])
    check(bench, rows, 1.0 * getattr(np, op)(x, 1))
    check(bench, columns, 1.0 * getattr(np, op)(x, 0))


def test_sum_mean_and_xor_sum(bench, x):
    (sums, means), held = targets(bench, 2), bench.empty("i2", 1)
    adv.sum(sums, padded(bench, x), adv.SumParams(M, K, N))
    adv.mean(means, padded(bench, x), adv.MeanParams(M, K, N))
    adv.reduce_xor_sum(held, bench.tensor([30000, 30000], "i2"), bench.tensor([1, 2], "i2"), 2)
    check(bench, sums, x.sum(1))
    check(bench, means, x.mean(1))
    check(bench, held, 32767)


def test_an_unwritten_element_spoils_only_its_own_row(bench, x):
    src, [sums] = padded(bench, x), targets(bench, 1)
    mark_bytes(bench.memory)[src.address + 4 * K : src.address + 4 * K + 4] = 1
    adv.sum(sums, src, adv.SumParams(M, K, N))
    assert bench.unwritten(sums)[:M] == [False, True, False]


@pytest.mark.parametrize("axis", [0, 1])
def test_running_sums(bench, x, axis):
    dst, last = targets(bench, 2)
    adv.cum_sum(dst, last, padded(bench, x), adv.CumSumInfo(M, K), config=adv.CumSumConfig(bool(axis), False, True))
    check(bench, dst, x.cumsum(axis), K)
    check(bench, last, x.cumsum(axis)[-1])


@pytest.mark.parametrize(
    ("largest", "mode", "pitch"), [(True, TopKMode.TOPK_NORMAL, 8), (False, TopKMode.TOPK_NSMALL, 5)]
)
def test_top_k_keeps_the_order_of_equal_values(bench, rng, largest, mode, pitch):
    x, [values], [indices] = rng.integers(0, 9, (M, K)), targets(bench, 1), targets(bench, 1, "i4")
    finish = bench.tensor([0, 0, largest], "i1")
    adv.top_k(
        values,
        indices,
        bench.tensor(x, "f4"),
        None,
        finish,
        5,
        adv.TopkTiling(),
        adv.TopKInfo(M, K, K),
        largest,
        mode=mode,
    )
    best = np.array([sorted(range(K), key=row.__getitem__, reverse=largest)[:5] for row in x])
    check(bench, values, np.take_along_axis(x, best, 1), pitch)
    check(bench, indices, np.where([[0], [0], [largest]], K, best), pitch)


def test_rows_that_end_inside_a_block_stop_the_launch(bench):
    with pytest.raises(KernelStop, match="whole 32-byte blocks"):
        adv.sum(*targets(bench, 2), adv.SumParams(2, 27, 27))
