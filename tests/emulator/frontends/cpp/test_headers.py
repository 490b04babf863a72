"""Each form in our headers makes the same steps as its Python spelling, whose values other tests hold against numpy."""

# ruff: noqa: E501
import re

import numpy as np
import pytest

from emulator.api.registry import ENTRIES, adv
from emulator.frontends.cpp.compiler.generated_library import library_headers
from emulator.frontends.cpp.compiler.toolchain import our_files
from tests.support import run_file, run_source

# By name: the type in C++ and in Python, the position and the address.
TENSORS = {
    **{name: ("half", "float16", "VECCALC", 4096 * place) for place, name in enumerate("abcw")},
    **{name: ("float", "float32", "VECCALC", 4096 * place) for place, name in enumerate("fgh", 4)},
    "bits": ("uint8_t", "uint8", "VECCALC", 0x8000),
    "at": ("uint32_t", "uint32", "VECCALC", 0x9000),
    "words": ("uint16_t", "uint16", "VECCALC", 0xA000),
}
CUBE_TENSORS = {
    "l1": ("half", "float16", "A1", 0),
    "scales": ("uint64_t", "uint64", "A1", 0x8000),
    "bias1": ("float", "float32", "C1", 0x10000),
    "l0a": ("half", "float16", "A2", 0),
    "l0b": ("half", "float16", "B2", 0),
    "bias": ("float", "float32", "C2", 0),
    "l0c": ("float", "float32", "CO1", 0),
}
# Arguments differ from each other, so that two which change places show.
VECTOR = """
Duplicate(at, 32u, 256); | duplicate(at, 32, 256)
Duplicate(a, 1.5, 100, 3, 2, 17); | duplicate(a, 1.5, 100, 3, 2, 17)
DataCopy(a, gm[16], 64); | data_copy(a, gm[16:], 64)
DataCopy(gm, a, {2, 3, 4, 5}); | data_copy(gm, a, DataCopyParams(2, 3, 4, 5))
DataCopy(b, a, 32); | data_copy(b, a, 32)
DataCopy(gm, a, Nz2NdParamsFull(1, 8, 32, 1, 9, 48, 1)); | data_copy(gm, a, Nz2NdParamsFull(1, 8, 32, 1, 9, 48, 1))
DataCopyPad(a, gm, {2, 6, 4, 1, 0}, {true, 1, 2, 7}); | data_copy_pad(a, gm, DataCopyExtParams(2, 6, 4, 1), DataCopyPadExtParams(float16, True, 1, 2, 7))
DataCopyPad(a, gm, {2, 6, 4, 1}, {true, 1, 2, 7}); | data_copy_pad(a, gm, DataCopyParams(2, 6, 4, 1), DataCopyPadParams(True, 1, 2, 7))
SetAtomicAdd<half>(); DataCopyPad(gm, a, {2, 6, 1, 8, 0}); | set_atomic_add(float16); data_copy_pad(gm, a, DataCopyExtParams(2, 6, 1, 8))
DisableDmaAtomic(); DataCopy(gm, a, 16); | set_atomic_none(); data_copy(gm, a, 16)
Sub(c, a, b[16], 70); | sub(c, a, b[16:], 70)
Sub(c, a, b, 70, 2, {1, 2, 3, 9, 16, 24}); | sub(c, a, b, 70, 2, BinaryRepeatParams(1, 2, 3, 9, 16, 24))
{ uint64_t m[2] = {5, 9}; Exp(c, a, m, 2, {1, 2, 9, 16}); } | exp(c, a, [5, 9], 2, UnaryRepeatParams(1, 2, 9, 16))
Muls(c, a, 3, 70); | muls(c, a, 3, 70)
SetVectorMask<half>(7); Muls<half, false>(c, a, 3, MASK_PLACEHOLDER, 2, {}); | set_vector_mask(7, dtype=float16, mode=MaskMode.NORMAL); muls(c, a, 3, 0, 2, UnaryRepeatParams(), False)
SetVectorMask<half>(1, 6); Abs<half, false>(c, a, 0, 1, {}); ResetMask(); | set_vector_mask(1, 6, dtype=float16, mode=MaskMode.NORMAL); abs(c, a, 0, 1, UnaryRepeatParams(), False); reset_mask()
Axpy(f, a, 2, 64); | axpy(f, a, 2, 64)
And(words, words, a.ReinterpretCast<uint16_t>()[16], 32); | bitwise_and(words, words, a.reinterpret_cast(uint16)[16:], 32)
Abs(f, reinterpret_cast<LocalTensor<float>&>(a)[8], 32); | abs(f, a.reinterpret_cast(float32)[8:], 32)
c.SetSize(32); c = a * b; c.SetSize(1024); | mul(c, a, b, 32)
Cast(a, f, RoundMode::CAST_ODD, 40); | cast(a, f, RoundMode.CAST_ODD, 40)
Cast(f, a, RoundMode::CAST_NONE, 40, 2, {1, 1, 8, 4}); | cast(f, a, RoundMode.CAST_NONE, 40, 2, UnaryRepeatParams(1, 1, 8, 4))
Compare(bits, a, b, CMPMODE::GE, 128); | compare(bits, a, b, CMPMODE.GE, 128)
Compare(a, b, CMPMODE::LT, 128, {}); GetCmpMask(bits); | compare(a, b, CMPMODE.LT, 128, BinaryRepeatParams()); get_cmp_mask(bits)
Compares(bits, a, 2, CMPMODE::NE, 128, 2, {}); | compare_scalar(bits, a, 2, CMPMODE.NE, 128, 2, UnaryRepeatParams())
Select(c, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 50); | select(c, bits, a, b, SelMode.VSEL_TENSOR_TENSOR_MODE, 50)
Select(c, bits, a, 4, SELMODE::VSEL_TENSOR_SCALAR_MODE, 50, 2, {}); | select(c, bits, a, 4, SelMode.VSEL_TENSOR_SCALAR_MODE, 50, 2, BinaryRepeatParams())
Select<half, SELMODE::VSEL_CMPMASK_SPR>(c, a, b, 2, {}); | select(c, a, b, repeat_times=2, repeat_params=BinaryRepeatParams(), sel_mode=SelMode.VSEL_CMPMASK_SPR)
Copy(c, a, 60, 2, {1, 2, 9, 16}); | copy(c, a, 60, 2, CopyRepeatParams(1, 2, 9, 16))
Brcb(c, a, 2, {1, 9}); | brcb(c, a, 2, BrcbRepeatParams(1, 9))
Gather(c, a, at, 2, 20); | gather(c, a, at, 2, 20)
Gatherb(words, a.ReinterpretCast<uint16_t>(), at, 2, {1, 9}); | gatherb(words, a.reinterpret_cast(uint16), at, 2, GatherRepeatParams(1, 9))
{ uint64_t n; GatherMask(c, a, 2, true, 90, {1, 2, 8, 0}, n); a.SetValue(n, 1); } | a.set_value(gather_mask(c, a, 2, True, 90, GatherMaskParams(1, 2, 8, 0)), 1)
Transpose(c, a); | transpose(c, a)
BlockReduceMax(c, a, 2, 100, 1, 2, 16); | block_reduce_max(c, a, 2, 100, 1, 2, 16)
ReduceDataBlock<ReduceType::MIN>(c, a, 100, 2, 1, 2, 16); | block_reduce_min(c, a, 2, 100, 1, 2, 16)
PairReduceSum(c, a, 2, 100, 1, 2, 16); | pair_reduce_sum(c, a, 2, 100, 1, 2, 16)
WholeReduceSum(c, a, 100, 2, 3, 1, 9); | whole_reduce_sum(c, a, 100, 2, 3, 1, 9)
WholeReduceMin(c, a, 100, 2, 3, 1, 9, ReduceOrder::ORDER_ONLY_INDEX); | whole_reduce_min(c, a, 100, 2, 3, 1, 9, ReduceOrder.ORDER_ONLY_INDEX)
RepeatReduceSum(c, a, 2, 100, 0, 1, 3, 9); | repeat_reduce_sum(c, a, 2, 100, 0, 1, 3, 9)
ReduceSum(c, a, w, 100, 2, 9); | reduce_sum(c, a, w, 100, 2, 9)
ReduceMax(c, a, w, 300, true); | reduce_max(c, a, w, 300, True)
Sort32(g, f, at, 2); | sort32(g, f, at, 2)
{ uint16_t n[4] = {32, 16}; MrgSort(h, {g, g[64], g, g}, {n, false, 3, 1}); } | mrg_sort(h, MrgSortSrcList(float32, g, g[64:], g, g), MrgSort4Info([32, 16, 0, 0], False, 3, 1))
a.SetValue(ScalarGetSFFValue<1>(8) + CountLeadingZero(1ull << 60), b.GetValue(3)); | a.set_value(6, b.get_value(3))
b(5) = gm(7); | b.set_value(5, gm.get_value(7))
SetDeqScale(0.5f, 3, true); CastDeq<uint8_t, int16_t, false, false>(bits, words.ReinterpretCast<int16_t>(), 40); | set_deq_scale(0.5, 3, True); cast_deq(bits, words.reinterpret_cast(int16), 40, False, False)
Cast(bits.ReinterpretCast<int4b_t>()[64], a, RoundMode::CAST_RINT, 70); | cast(bits.reinterpret_cast(int4)[64:], a, RoundMode.CAST_RINT, 70)
Sigmoid(g, f, bits, 70); Gelu(c, a, 30); Fmod(h, f, g); Power(g, 2.0f, f, 9); | adv.sigmoid(g, f, 70, bits); adv.gelu(c, a, 30); adv.fmod(h, f, g); adv.power(g, 2.0, f, 9)
ClampMin(g, f, bits, 3, 70); Swish(g, f, 20, 2); Arange(g, 1, 2, 30); | adv.clamp_min(g, f, 3, 70, bits); adv.swish(g, f, 2, 20); adv.arange(g, 1, 2, 30)
SoftMax(c, g, h, a, bits, SoftMaxTiling{}, {2, 32, 2, 30}); | adv.softmax(c, g, h, a, adv.SoftmaxTiling(), bits, softmax_shape_info=adv.SoftMaxShapeInfo(2, 32, 2, 30))
SimpleSoftMax<half, false, false, true>(c, g, h, a, SoftMaxTiling{}, {2, 32, 2, 30}); | adv.simple_softmax(c, g, h, a, adv.SoftmaxTiling(), None, True, adv.SoftMaxShapeInfo(2, 32, 2, 30))
SoftmaxFlash(c, g, h, a, b, f, f[64], SoftMaxTiling{}, true, {2, 32, 2, 30}); | adv.softmax_flash(c, g, h, a, b, f, f[64:], adv.SoftmaxTiling(), True, adv.SoftMaxShapeInfo(2, 32, 2, 30))
SoftmaxFlashV2<half, true>(c, g, h, a, b, f, f[64], SoftMaxTiling{}, {2, 32, 2, 30}); | adv.softmax_flash_v2(c, g, h, a, b, f, f[64:], adv.SoftmaxTiling(), adv.SoftMaxShapeInfo(2, 32, 2, 30), is_update=True)
SoftmaxGrad(c, a, b, SoftMaxTiling{}, true, {2, 32, 2, 30}); | adv.softmax_grad(c, a, b, adv.SoftmaxTiling(), True, adv.SoftMaxShapeInfo(2, 32, 2, 30))
{ BatchNormTiling t = {3, 16}; BatchNorm(c, w, w[64], a, b, b[16], 1, t); } | adv.batch_norm(c, w, w[64:], a, b, b[16:], 1, adv.BatchNormTiling(original_b_length=3, mean_var_size=16))
{ GroupNormTiling t = {1, 6, 9, 2, 3, 16}; GroupNorm(c, w, w[64], a, b, b[16], 1, t); } | adv.group_norm(c, w, w[64:], a, b, b[16:], 1, adv.GroupNormTiling(n=1, hw=9, g=2, d=3, hw_align_size=16))
{ uint32_t s[] = {3, 10}; ReduceProd<float, Pattern::Reduce::RA>(g, f, s, true); Mean(c, a, {2, 32, 20}); } | adv.reduce_prod(g, f, ReducePattern.RA, [3, 10]); adv.mean(c, a, adv.MeanParams(2, 32, 20))
AscendQuant(bits.ReinterpretCast<int8_t>(), a, b, w, 32, 32, 64); | adv.quant(bits.reinterpret_cast(int8), a, b, w, 64, None, 32)
AscendDequant(g, at.ReinterpretCast<int32_t>(), 0.5f, {2, 16, 10}); | adv.dequant(g, at.reinterpret_cast(int32), 0.5, adv.DequantParams(2, 16, 10))
SelectWithBytesMask(c, 2, a, bits, bits[256], {2, 16, 32}); | adv.select_with_bytes_mask(c, 2, a, bits, adv.SelectWithBytesMaskShapeInfo(2, 16, 32), bits[256:])
{ uint32_t to[] = {3, 10}, of[] = {3, 1}; BroadCast<float, 2, 1>(g, f, to, of); } | adv.broadcast(g, f, [3, 10], [3, 1])
{ auto p = (half*)c.GetPhyAddr(); vsub(p, p + 256, (half*)get_imm(64), 2, 1, 2, 3, 9, 16, 24); } | sub(c, c[256:], a[32:], 0, 2, BinaryRepeatParams(1, 2, 3, 9, 16, 24), False)
AscendCUtils::SetMask<half>(9); vector_dup((half*)b.GetPhyAddr(), 3, 2, 1, 1, 9, 0); | set_vector_mask(9, dtype=float16, mode=MaskMode.NORMAL); duplicate(b, 3, 0, 2, 1, 9, False)
DataCopyPadUB2GMImpl((half*)x + 4, (half*)b.GetPhyAddr(), DataCopyExtParams{2, 6, 1, 8, 0}); | t = GlobalTensor(); t.set_global_buffer(x + 4); data_copy_pad(t, b, DataCopyExtParams(2, 6, 1, 8))
{ LocalTensor<half> rest; PopStackBuffer<half, TPosition::LCM>(rest); Duplicate(rest[MakeLayout(MakeShape(4, 32), MakeStride(32, 1))(MakeCoord(2, 16))], 1, min(9, 20u)); } | duplicate(pop_stack_buffer(float16)[80:], 1, 9)
{ TPipe p; p.InitSpmBuffer(gm, 512); p.WriteSpmBuffer(a, 32, 16); p.ReadSpmBuffer(b, DataCopyParams(1, 2, 0, 0), 16); p.Destroy(); } | p = TPipe(); p.init_spm_buffer(gm, 512); p.write_spm_buffer(a, 32, 16); p.read_spm_buffer(b, DataCopyParams(1, 2, 0, 0), 16); p.destroy()
set_flag(PIPE_V, PIPE_MTE3, EVENT_ID2); WaitFlag<HardEvent::V_MTE3>(2); | set_flag(HardEvent.V_MTE3, 2); wait_flag(HardEvent.V_MTE3, 2)
pipe_barrier(PIPE_V); PipeBarrier<PIPE_ALL>(); | pipe_barrier(PipeID.PIPE_V); pipe_barrier(PipeID.PIPE_ALL)
DataCacheCleanAndInvalid<half, CacheLine::SINGLE_CACHE_LINE>(gm[64]); | data_cache_clean_and_invalid(CacheLine.SINGLE_CACHE_LINE, gm[64:])
AscendC::printf("%d %.1f %s", 3, half(1.5), "x"); DumpTensor(at, 7, 4); | printf("%d %.1f %s", 3, 1.5, "x"); dump_tensor(at, 7, 4)
"""
CUBE = """
SetAippFunctions(gm, AippInputFormat::RGB888_U8, AippParams<half>{}); | set_aipp_functions(gm, AippInputFormat.RGB888_U8, AippParams(float16))
DataCopy(l1, gm, Nd2NzParams(1, 20, 30, 0, 40, 32, 1, 0)); | data_copy(l1, gm, Nd2NzParams(1, 20, 30, 0, 40, 32, 1, 0))
Fill(l1, InitConstValueParams<half>(2, 3, 4, 5)); | init_const_value(l1, InitConstValueParams(2, 3, 4, 5))
LoadData(l0a, l1, LoadData2DParams(1, 2, 3, 0, 4, true, 0)); | load_data(l0a, l1, LoadData2DParams(1, 2, 3, 0, 4, True))
LoadDataWithTranspose(l0b, l1, {1, 2, 3, 4, 0}); | load_data_with_transpose(l0b, l1, LoadData2dTransposeParams(1, 2, 3, 4, 0))
{ uint8_t p[] = {1, 0, 2, 1}; LoadData(l0a, l1, LoadData3DParamsV2<half>(p, 4, 5, 16, 32, 16, 16, 2, 1, 2, 3, 2, 1, 2, false, false, 7)); } | load_data(l0a, l1, LoadData3DParamsV2([1, 0, 2, 1], 4, 5, 16, 32, 16, 16, 2, 1, 2, 3, 2, 1, 2, False, 7))
LoadImageToLocal(l1, {4, 3, 2, 1, 8, 0, 0, 1, 2}); | load_image_to_local(l1, LoadImageToLocalParams(4, 3, 2, 1, 8, 0, 0, 1, 2))
{ FixpipeParams<float> p(2, 16, 1, 3); p.quantParams = {F322F16}; Fixpipe(gm, l0c, p); } | fixpipe(gm, l0c, FixpipeParamsV220(32, 8, 32, 11, QuantModes.F322F16), FixpipeConfig.cfg_nz)
DataCopy(bias, bias1, {1, 2, 0, 0}); | data_copy(bias, bias1, DataCopyParams(1, 2, 0, 0))
Mmad(l0c, l0a, l0b, {16, 32, 20, 0, false, true}); | mmad(l0c, l0a, l0b, MmadParams(16, 32, 20, unit_flag=0, cmatrix_source=False, cmatrix_init_val=True))
Mmad(l0c, l0a, l0b, bias, {16, 32, 20, 0, false, false}); | mmad(l0c, l0a, l0b, bias, MmadParams(16, 32, 20, unit_flag=0, cmatrix_source=False, cmatrix_init_val=False))
Fixpipe(gm, l0c, {32, 8, 16, 40, true, F322F16, 0, 1, 0, 0, 0}); | fixpipe(gm, l0c, FixpipeParamsV220(32, 8, 16, 40, QuantModes.F322F16, relu_en=True))
Fixpipe<half, float, CFG_NZ>(l1, l0c, {32, 8, 16, 40, false, F322F16, 0, 1, 0, 0, 0}); | fixpipe(l1, l0c, FixpipeParamsV220(32, 8, 16, 40, QuantModes.F322F16), FixpipeConfig.cfg_nz)
DataCopy(gm, l0c, DataCopyCO12DstParams(32, 8, 40, 16, F322F16, 1, false, true)); | data_copy(gm, l0c, DataCopyCO12DstParams(32, 8, 40, 16, QuantModes.F322F16, 1, False, True))
"""  # fmt: skip
CPP = """\
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __{kind}__ void kernel(GM_ADDR x) {{
GlobalTensor<half> gm; gm.SetGlobalBuffer((__gm__ half*)x); {tensors}
{rows}
}}
int main() {{ void* x; aclrtMalloc(&x, 8192, ACL_MEM_MALLOC_HUGE_FIRST); aclrtMemset(x, 8192, 0, 8192); kernel<<<1>>>((GM_ADDR)x); }}
"""
PYTHON = """\
import numpy as np
from asc import *
from asc.runtime import config
@jit(kernel_type=config.KernelType.{kind})
def kernel(x):
    gm = GlobalTensor(); gm.set_global_buffer(x); {tensors}
{rows}
kernel[1](np.zeros(4096, np.float16))
"""


def steps_by_row(trace, first_line):
    assert trace.failure is None
    (launch,) = trace.launches
    rows = {}
    for step in range(len(launch)):
        fields = re.sub(r" at 0x\w+", "", repr(launch.instruction_at(step)))
        made = launch.instruction_at(step).name, fields, launch.addresses_at(step), repr(launch.values.get(step))
        rows.setdefault(launch.site_at(step).line - first_line, []).append(made)
    return rows


@pytest.mark.parametrize(
    ("table", "tensors", "kinds"),
    [(VECTOR, TENSORS, "vector AIV_ONLY"), (CUBE, CUBE_TENSORS, "cube AIC_ONLY")],
    ids=["vector", "cube"],
)
def test_both_spellings_make_the_same_steps(tmp_path, table, tensors, kinds):
    rows = [line.split(" | ") for line in table.strip().splitlines()]
    sizes = {
        name: 1024 // np.dtype(dtype).itemsize * (1 if position == "C2" else 2 if position == "VECCALC" else 16)
        for name, (_, dtype, position, _) in tensors.items()
    }
    in_cpp = " ".join(
        f"LocalTensor<{it[0]}> {name}(TPosition::{it[2]}, {it[3]}, {sizes[name]});" for name, it in tensors.items()
    )
    in_python = "; ".join(
        f"{name} = LocalTensor({it[1]}, TPosition.{it[2]}, {it[3]}, {sizes[name]})" for name, it in tensors.items()
    )
    (tmp_path / "k.asc").write_text(
        CPP.format(kind=kinds.split()[0], tensors=in_cpp, rows="\n".join(row[0] for row in rows))
    )
    python = PYTHON.format(kind=kinds.split()[1], tensors=in_python, rows="\n".join(f"    {row[1]}" for row in rows))
    ours, theirs = steps_by_row(run_file(tmp_path / "k.asc"), 6), steps_by_row(run_source(python), 7)
    assert {rows[row][0]: ours.get(row) for row in range(len(rows))} == {
        rows[row][0]: theirs[row] for row in range(len(rows))
    }


def test_every_call_is_declared():
    declared = set(
        re.findall(
            r"\w+",
            "\n".join(text for name, text in our_files().items() if name.startswith("include"))
            + library_headers()["generated/library_functions.inc"],
        )
    )
    assert [
        entry.cpp
        for entry in ENTRIES.values()
        if (not entry.module or entry.area in adv.AREAS) and entry.cpp not in declared
    ] == []
