// The high-level reductions, running sums, and the calls around sorting.
#pragma once
#include "adv/common.h"

namespace AscendC {
namespace Pattern::Reduce {
using AR = std::integral_constant<ReducePattern, ReducePattern::AR>;
using RA = std::integral_constant<ReducePattern, ReducePattern::RA>;
}  // namespace Pattern::Reduce

#define EMU_BY_PATTERN(Name, name)                                                                                    \
    EMU_WITH_WORK((class T, class Pattern, bool isReuseSource = false), Name, (emu::Local<T> dst, emu::Local<T> src), \
                  (const uint32_t* shape, bool innerPad), name,                                                       \
                  {dst, src, Pattern::value, emu::List(shape, 2), innerPad, work})
EMU_BY_PATTERN(ReduceSum, "adv.reduce_sum")
EMU_BY_PATTERN(ReduceMean, "adv.reduce_mean")
EMU_BY_PATTERN(ReduceProd, "adv.reduce_prod")
EMU_BY_PATTERN(ReduceMax, "adv.reduce_max")
EMU_BY_PATTERN(ReduceMin, "adv.reduce_min")
EMU_BY_PATTERN(ReduceAny, "adv.reduce_any")
EMU_BY_PATTERN(ReduceAll, "adv.reduce_all")

EMU_WITH_WORK((class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false), Sum,
              (emu::Local<T> dst, emu::Local<T> src), (const SumParams& params), "adv.sum", {dst, src, params, work})
EMU_WITH_WORK((class T, class Sums = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1),
              Mean, (emu::Local<T> dst, emu::Local<T> src), (const MeanParams& params), "adv.mean",
              {dst, src, params, work})
EMU_WITH_WORK((class T, bool isReuseSource = false), ReduceXorSum,
              (emu::Local<T> dst, emu::Local<T> src0, emu::Local<T> src1), (emu::Count count), "adv.reduce_xor_sum",
              {dst, src0, src1, count, work})

inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
EMU_WITH_WORK((class T, const CumSumConfig& config = defaultCumSumConfig), CumSum,
              (emu::Local<T> dst, emu::Local<T> lastRow, emu::Local<T> src), (const CumSumInfo& info), "adv.cum_sum",
              {dst, config.outputLastRow ? lastRow : dst, src, info, work, config})

EMU_WITH_WORK((class T, bool isInitIndex = false, bool hasFinish = false, bool isReuseSource = false,
               TopKMode mode = TopKMode::TOPK_NORMAL),
              TopK,
              (emu::Local<T> dstValue, emu::Local<int32_t> dstIndex, emu::Local<T> src, emu::Local<int32_t> srcIndex,
               emu::Local<bool> finish),
              (emu::Count k, const TopkTiling& tiling, const TopKInfo& info, bool isLargest = true), "adv.top_k",
              {dstValue, dstIndex, src, emu::If(isInitIndex, srcIndex), emu::If(hasFinish, finish), k, tiling, info,
               isLargest, work, mode})

// This chip sorts plain scores, so nothing moves.
template <class T> void Concat(LocalTensor<T>& dst, emu::Local<T> src, emu::Local<T>, emu::Count) { dst = src; }
template <class T>
void Extract(emu::Local<T> values, emu::Local<uint32_t> indices, emu::Local<T> src, emu::Count repeatTime)
{
    emu::Call("adv.extract", {values, indices, src, repeatTime});
}
}  // namespace AscendC
