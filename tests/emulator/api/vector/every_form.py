"""Calls each portable form of the vector calls, by keyword, so that the real pyasc can vouch for the names."""

import asc
import numpy as np
from asc.runtime import config


@asc.jit
def every_form(out: asc.GlobalAddress, n: int):
    pipe = asc.TPipe()
    buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, 65536)
    ub = buffer.get(asc.float32)
    asc.duplicate(ub, 0.0, count=16384)
    z, x, y, w = ub, ub[1024:], ub[2048:], ub[3072:]
    h, g = ub[4096:].reinterpret_cast(asc.half), ub[5120:].reinterpret_cast(asc.half)
    u, v = ub[6144:].reinterpret_cast(asc.uint32), ub[7168:].reinterpret_cast(asc.uint32)
    q, bits = ub[8192:].reinterpret_cast(asc.int8), ub[9216:].reinterpret_cast(asc.uint8)
    work, i = ub[10240:].reinterpret_cast(asc.uint8), ub[15360:].reinterpret_cast(asc.int32)
    one, two = asc.UnaryRepeatParams(), asc.BinaryRepeatParams()
    less, rint = asc.CMPMODE.LT, asc.RoundMode.CAST_RINT
    tensors, scalar = asc.SelMode.VSEL_TENSOR_TENSOR_MODE, asc.SelMode.VSEL_TENSOR_SCALAR_MODE

    asc.add(dst=z, src0=x, src1=y, count=n, is_set_mask=True)
    asc.add(z, x, y, mask=n, repeat_times=2, repeat_params=two, is_set_mask=True)
    asc.exp(dst=z, src=x, mask=[255, 0], repeat_times=1, repeat_params=one, is_set_mask=True)
    asc.adds(dst=z, src=x, scalar=1, count=n, is_set_mask=True)
    asc.axpy(dst=z, src=h, scalar=0.5, mask=64, repeat_times=1, repeat_params=one, is_set_mask=True)
    asc.duplicate(dst=z, scalar=1, mask=64, repeat_times=1, dst_block_stride=1, dst_repeat_stride=8, is_set_mask=True)
    asc.mul_cast(q, h, g, count=n)
    asc.add_relu_cast(h, x, y, count=n)
    asc.set_deq_scale(scale=1.0)
    asc.add_deq_relu(h, i, i, count=n)
    asc.cast(dst=h, src=x, round_mode=rint, count=n)
    asc.cast(h, x, rint, mask=64, repeat_times=1, repeat_params=one, is_set_mask=True)
    asc.set_mask_count()
    asc.set_vector_mask(n, dtype=asc.float32, mode=asc.MaskMode.COUNTER)
    asc.set_mask_norm()
    asc.set_vector_mask(0, 255, dtype=asc.float32, mode=asc.MaskMode.NORMAL)
    asc.reset_mask()

    asc.compare(dst=bits, src0=x, src1=y, cmp_mode=less, count=n)
    asc.compare(bits, x, y, less, mask=64, repeat_times=1, repeat_params=two)
    asc.compare(src0=x, src1=y, cmp_mode=less, mask=64, repeat_params=two)
    asc.compare_scalar(dst=bits, src0=x, src1_scalar=0, cmp_mode=less, count=n)
    asc.compare_scalar(bits, x, 0.5, less, mask=64, repeat_times=1, repeat_params=one)
    asc.select(z, bits, x, src1=y, sel_mode=tensors, count=n)
    asc.select(z, bits, x, 0.0, sel_mode=scalar, mask=64, repeat_times=1, repeat_params=two)
    asc.get_cmp_mask(dst=bits)
    asc.set_cmp_mask(src=y)
    asc.select(z, bits, x, repeat_times=1, repeat_params=two)

    asc.reduce_sum(dst=z, src=x, shared_tmp_buffer=w, count=n)
    asc.reduce_sum(z, x, w, mask=64, repeat_time=2, src_rep_stride=8)
    asc.reduce_max(dst=z, src=x, shared_tmp_buffer=w, count=n, cal_index=True)
    asc.reduce_min(z, x, w, mask=64, repeat_time=2, src_rep_stride=8, cal_index=False)
    asc.block_reduce_max(dst=z, src=x, repeat=1, mask=64, dst_rep_stride=1, src_blk_stride=1, src_rep_stride=8)
    asc.pair_reduce_sum(z, x, repeat_time=1, mask=64, dst_rep_stride=1, src_blk_stride=1, src_rep_stride=8)
    asc.whole_reduce_sum(z, x, mask=64, repeat_time=1, dst_rep_stride=1, src_blk_stride=1, src_rep_stride=8)
    asc.whole_reduce_min(z, x, 64, 1, 1, src_blk_stride=1, src_rep_stride=8, order=asc.ReduceOrder.ORDER_ONLY_VALUE)
    asc.repeat_reduce_sum(z, x, 1, mask=64, dst_blk_stride=1, src_blk_stride=1, dst_rep_stride=1, src_rep_stride=8)

    asc.copy(dst=z, src=x, mask=64, repeat_time=1, repeat_params=asc.CopyRepeatParams(1, 1, 8, 8), is_set_mask=True)
    asc.brcb(dst=z, src0=x, repeat_times=1, repeat_params=asc.BrcbRepeatParams())
    asc.gather(dst=z, src=x, src_offset=u, src_base=0, count=n)
    asc.gather(z, x, u, 0, mask=64, repeat_times=1, dst_rep_stride=8)
    asc.gatherb(dst=v, src0=u, offset=u, repeat_times=1, repeat_params=asc.GatherRepeatParams())
    kept = asc.gather_mask(dst=z, src0=x, src1_pattern=1, reduce_mode=False, mask=0, params=asc.GatherMaskParams())
    asc.transpose(dst=h, src=g)
    layout = asc.TransposeParamsExt(1, 2, 4, 4, asc.TransposeType.TRANSPOSE_NCHW2NHWC)
    asc.transpose(h, g, shared_tmp_buffer=work, params=layout)

    asc.sort32(dst=z, src0=x, src1=u, repeat_time=2)
    asc.adv.concat(dst=w, src=x, tmp=y, repeat_time=4)
    asc.sort(dst=z, concat=w, index=u, tmp=y, repeat_time=2, is_full_sort=True)
    lists = asc.MrgSortSrcList(dtype=asc.float32, src1=z, src2=z[64:], src3=z, src4=z)
    asc.mrg_sort(dst=y, sort_list=lists, params=asc.MrgSort4Info([32, 32, 0, 0], False, 3, 1))
    asc.mrg_sort(y, lists, element_count_list=[32, 32, 0, 0], sorted_num=[0, 0, 0, 0], valid_bit=3, repeat_time=1)
    asc.mrg_sort(dst=y, sort_list=lists, params=asc.MrgSort4Info([32, 32, 0, 0], True, 3, 1))
    asc.get_mrg_sort_result()
    asc.adv.extract(dst_value=z, dst_index=v, src=y, repeat_time=2)

    asc.adv.sin(dst=z, src=x, count=n, temp_buffer=work, is_reuse_source=False)
    asc.adv.power(dst=z, src0=x, src1=y, count=n)
    asc.adv.exp(dst=z, src=x, count=n, taylor_expand_level=10)
    asc.adv.axpy(dst=z, src=x, scalar=2, count=n)
    asc.adv.quant(dst=q, src=x, scale=2.0, offset=0.5, count=n, temp_buffer=work, reuse_source=False)
    x.set_shape_info(asc.ShapeInfo(asc.array(asc.int32, (2, 64))))
    asc.adv.softmax(dst=z, sum=y, max=y[64:], src=x, tiling=asc.adv.SoftmaxTiling(), temp_buffer=work)
    tiling = asc.adv.RmsNormTiling(
        h_length=64,
        original_h_length=64,
        reciprocal_of_h_length=1 / 64,
        main_bs_length=2,
        loop_round=1,
        tail_bs_length=0,
    )
    asc.adv.rmsnorm(dst=z, src=x, gamma=y, epsilon=1e-6, tiling=tiling, temp_buffer=work, basic_block=False)

    results = asc.GlobalTensor()
    results.set_global_buffer(out)
    results.set_value(0, kept.cast(asc.int64))
    results.set_value(1, asc.scalar_cast(value_in=2.5, dtype=asc.int32, round_mode=rint).cast(asc.int64))
    results.set_value(2, asc.scalar_get_sff_value(value_in=n, count_value=1))
    results.set_value(3, asc.scalar_get_count_of_value(value_in=n, count_value=1))
    results.set_value(4, asc.scalar_count_leading_zero(value_in=n))
    results.set_value(5, asc.count_bits_cnt_same_as_sign_bit(value_in=n))


config.set_platform(config.Backend.Model)
out = np.zeros(6, np.int64)
every_form[1](out, 64)
print(*out)
