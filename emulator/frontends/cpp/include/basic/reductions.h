// Reductions over a block, a pair, a repeat or a whole tensor.
#pragma once
#include "basic/tensor.h"

// The parameters that the forms with repeats share, and the same as arguments.
#define EMU_REPEATS                                                                                       \
    emu::Local<T> dst, emu::Local<T> src, emu::Mask mask, emu::Count repeatTime, emu::Count dstRepStride, \
        emu::Count srcBlkStride, emu::Count srcRepStride
#define EMU_STRIDES dstRepStride, srcBlkStride, srcRepStride, emu::Named("is_set_mask", isSetMask)

namespace AscendC {
enum class ReduceType { SUM, MAX, MIN };

template <ReduceType type, class T, class U = T, bool isSetMask = true> void ReduceDataBlock(EMU_REPEATS)
{
    constexpr const char* NAMES[] = {"block_reduce_sum", "block_reduce_max", "block_reduce_min"};
    emu::Call(NAMES[int(type)], {dst, src, repeatTime, mask, EMU_STRIDES});
}
template <ReduceType type, class T, class U = T, bool isSetMask = true> void ReducePairElem(EMU_REPEATS)
{
    static_assert(type == ReduceType::SUM, "ReducePairElem only adds");
    emu::Call("pair_reduce_sum", {dst, src, repeatTime, mask, EMU_STRIDES});
}
template <ReduceType type, class T, class U = T, bool isSetMask = true>
void ReduceRepeat(EMU_REPEATS, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
{
    if constexpr (type == ReduceType::SUM) {
        emu::Call("whole_reduce_sum", {dst, src, mask, repeatTime, EMU_STRIDES});
    } else {
        emu::Call(type == ReduceType::MAX ? "whole_reduce_max" : "whole_reduce_min",
                  {dst, src, mask, repeatTime, EMU_STRIDES, emu::Named("order", order)});
    }
}

// Their older names. Those by block and by pair take the repeats before the mask.
#define EMU_REPEATS_FIRST(Name, Reduce, TYPE)                                                                       \
    template <class T, bool isSetMask = true>                                                                       \
    void Name(emu::Local<T> dst, emu::Local<T> src, emu::Count repeatTime, emu::Mask mask, emu::Count dstRepStride, \
              emu::Count srcBlkStride, emu::Count srcRepStride)                                                     \
    {                                                                                                               \
        Reduce<ReduceType::TYPE, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,           \
                                                  srcRepStride);                                                    \
    }
EMU_REPEATS_FIRST(BlockReduceSum, ReduceDataBlock, SUM)
EMU_REPEATS_FIRST(BlockReduceMax, ReduceDataBlock, MAX)
EMU_REPEATS_FIRST(BlockReduceMin, ReduceDataBlock, MIN)
EMU_REPEATS_FIRST(PairReduceSum, ReducePairElem, SUM)

#define EMU_WHOLE_REDUCE(Name, TYPE)                                                                            \
    template <class T, bool isSetMask = true>                                                                   \
    void Name(EMU_REPEATS, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)                                  \
    {                                                                                                           \
        ReduceRepeat<ReduceType::TYPE, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, \
                                                        srcRepStride, order);                                   \
    }
EMU_WHOLE_REDUCE(WholeReduceSum, SUM)
EMU_WHOLE_REDUCE(WholeReduceMax, MAX)
EMU_WHOLE_REDUCE(WholeReduceMin, MIN)

template <class T, bool isSetMask = true>
void RepeatReduceSum(emu::Local<T> dst, emu::Local<T> src, emu::Count repeatTime, emu::Count mask,
                     emu::Count dstBlkStride, emu::Count srcBlkStride, emu::Count dstRepStride, emu::Count srcRepStride)
{
    emu::Call("repeat_reduce_sum",
              {dst, src, repeatTime, mask, dstBlkStride, srcBlkStride, dstRepStride, srcRepStride, isSetMask});
}

template <class T, bool isSetMask = true>
void ReduceSum(emu::Local<T> dst, emu::Local<T> src, emu::Local<T> work, emu::Count count)
{
    emu::Call("reduce_sum", {dst, src, work, count});
}
template <class T>
void ReduceSum(emu::Local<T> dst, emu::Local<T> src, emu::Local<T> work, emu::Mask mask, emu::Count repeatTime,
               emu::Count srcRepStride)
{
    emu::Call("reduce_sum", {dst, src, work, mask, repeatTime, srcRepStride});
}

template <class T> T GetReduceRepeatSumSpr()
{
    return emu::Ask("get_reduce_repeat_sum_spr", {emu::Type<T>{}}).template As<T>();
}
template <class T> T GetAccVal() { return GetReduceRepeatSumSpr<T>(); }

#define EMU_EXTREMUM(Name, name)                                                                                 \
    template <class T>                                                                                           \
    void Name(emu::Local<T> dst, emu::Local<T> src, emu::Local<T> work, emu::Count count, bool calIndex = false) \
    {                                                                                                            \
        emu::Call(name, {dst, src, work, count, calIndex});                                                      \
    }                                                                                                            \
    template <class T>                                                                                           \
    void Name(emu::Local<T> dst, emu::Local<T> src, emu::Local<T> work, emu::Mask mask, emu::Count repeatTime,   \
              emu::Count srcRepStride, bool calIndex = false)                                                    \
    {                                                                                                            \
        emu::Call(name, {dst, src, work, mask, repeatTime, srcRepStride, calIndex});                             \
    }
EMU_EXTREMUM(ReduceMax, "reduce_max")
EMU_EXTREMUM(ReduceMin, "reduce_min")
}  // namespace AscendC
