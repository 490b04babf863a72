// Sorting and merging.
#pragma once
#include "basic/tensor.h"

namespace AscendC {
struct MrgSort4Info {
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
    EMU_PARAMS(MrgSort4Info, elementLengths, ifExhaustedSuspension, validBit, repeatTimes)
};

template <class T> struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;
    MrgSortSrcList() = default;
    EMU_CONSTRUCTOR(MrgSortSrcList, src1, src2, src3, src4)
    static void WriteFields(const void* source, int64_t)
    {
        auto& it = *static_cast<const MrgSortSrcList*>(source);
        auto given = [](emu::Local<T> list) { return list.handle ? emu::Arg(list) : emu::Arg(nullptr); };
        emu::Arg::WriteStruct("MrgSortSrcList", "dtype,src1,src2,src3,src4",
                              {emu::Type<T>{}, it.src1, it.src2, given(it.src3), given(it.src4)});
    }
};
template <class T, class... Rest> MrgSortSrcList(LocalTensor<T>, Rest...) -> MrgSortSrcList<T>;

template <class T> void Sort32(emu::Local<T> dst, emu::Local<T> src, emu::Local<uint32_t> index, emu::Count repeatTime)
{
    emu::Call("sort32", {dst, src, index, repeatTime});
}
template <class T, bool isFullSort>
void Sort(emu::Local<T> dst, emu::Local<T> concat, emu::Local<uint32_t> index, emu::Local<T> tmp, emu::Count repeatTime)
{
    emu::Call("sort", {dst, concat, index, tmp, repeatTime, isFullSort});
}

template <class T> void MrgSort(emu::Local<T> dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params)
{
    emu::Call("mrg_sort", {dst, src, params});
}
inline void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3, uint16_t& list4)
{
    const emu::Reply counts = emu::Ask("get_mrg_sort_result");
    list1 = counts.Int(0), list2 = counts.Int(1), list3 = counts.Int(2), list4 = counts.Int(3);
}
template <class T, bool isExhaustedSuspension = false>
void MrgSort(emu::Local<T> dst, const MrgSortSrcList<T>& src, const uint16_t* lengths, uint32_t* sortedNum,
             uint16_t validBit, int32_t repeatTime)
{
    MrgSort(dst, src, MrgSort4Info(lengths, isExhaustedSuspension, validBit, repeatTime));
    if (isExhaustedSuspension) {
        const emu::Reply counts = emu::Ask("get_mrg_sort_result");
        for (int i = 0; i < 4; ++i) sortedNum[i] = counts.Int(i);
    }
}

// A sorted record has 8 bytes.
template <class T> constexpr uint32_t GetSortLen(uint32_t count) { return count * 8 / sizeof(T); }
template <class T> constexpr uint32_t GetSortOffset(uint32_t offset) { return GetSortLen<T>(offset); }
}  // namespace AscendC
