// The vector unit's calls that move elements: copies, gathers and transposes.
#pragma once
#include "basic/tensor.h"

namespace AscendC {
struct CopyRepeatParams {
    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
    EMU_PARAMS(CopyRepeatParams, dstStride, srcStride, dstRepeatSize, srcRepeatSize)
};

struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1, dstRepStride = 8;
    EMU_PARAMS(BrcbRepeatParams, dstBlkStride, dstRepStride)
};

struct GatherRepeatParams {
    uint8_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
    EMU_PARAMS(GatherRepeatParams, dstBlkStride, dstRepStride)
};

struct GatherMaskParams {
    uint8_t src0BlockStride = 1, src1RepeatStride = 8;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    EMU_PARAMS(GatherMaskParams, src0BlockStride, repeatTimes, src0RepeatStride, src1RepeatStride)
};

struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
    EMU_PARAMS(TransDataTo5HDParams, dstHighHalf, srcHighHalf, repeatTimes, dstRepStride, srcRepStride)
};

struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
    EMU_PARAMS(TransposeParamsExt, nSize, cSize, hSize, wSize, transposeType)
};

template <class T, bool isSetMask = true>
void Copy(emu::Local<T> dst, emu::Local<T> src, emu::Mask mask, emu::Count repeatTime, const CopyRepeatParams& params)
{
    emu::Call("copy", {dst, src, mask, repeatTime, params, isSetMask});
}
template <class T> void Brcb(emu::Local<T> dst, emu::Local<T> src, emu::Count repeats, const BrcbRepeatParams& params)
{
    emu::Call("brcb", {dst, src, repeats, params});
}

template <class T> void CreateVecIndex(emu::Local<T> dst, emu::Same<T> first, emu::Count count)
{
    emu::Call("create_vec_index", {dst, first, count});
}
template <class T>
void CreateVecIndex(emu::Local<T> dst, emu::Same<T> first, emu::Mask mask, emu::Count repeatTime,
                    emu::Count dstBlkStride, emu::Count dstRepStride)
{
    emu::Call("create_vec_index", {dst, first, mask, repeatTime, dstBlkStride, dstRepStride});
}

template <class T>
void Gather(emu::Local<T> dst, emu::Local<T> src, emu::Local<uint32_t> offsets, emu::Count base, emu::Count count)
{
    emu::Call("gather", {dst, src, offsets, base, count});
}
template <class T>
void Gather(emu::Local<T> dst, emu::Local<T> src, emu::Local<uint32_t> offsets, emu::Count base, emu::Mask mask,
            emu::Count repeatTime, emu::Count dstRepStride)
{
    emu::Call("gather", {dst, src, offsets, base, mask, repeatTime, dstRepStride});
}
template <class T>
void Gatherb(emu::Local<T> dst, emu::Local<T> src, emu::Local<uint32_t> offsets, emu::Count repeatTime,
             const GatherRepeatParams& params)
{
    emu::Call("gatherb", {dst, src, offsets, repeatTime, params});
}

template <class T, class U>
void GatherMask(emu::Local<T> dst, emu::Local<T> src, emu::Local<U> pattern, bool reduceMode, emu::Count mask,
                const GatherMaskParams& params, uint64_t& kept)
{
    kept = emu::Ask("gather_mask", {dst, src, pattern, reduceMode, mask, params}).Int();
}
template <class T>
void GatherMask(emu::Local<T> dst, emu::Local<T> src, uint8_t pattern, bool reduceMode, emu::Count mask,
                const GatherMaskParams& params, uint64_t& kept)
{
    kept = emu::Ask("gather_mask", {dst, src, pattern, reduceMode, mask, params}).Int();
}
inline int64_t GetGatherMaskRemainCount() { return emu::Ask("get_gather_mask_remain_count").Int(); }

template <class T>
void BilinearInterpolation(emu::Local<T> dst, emu::Local<T> src0, emu::Local<uint32_t> offsets, emu::Local<T> src1,
                           emu::Mask mask, emu::Count hRepeat, bool repeatMode, emu::Count dstBlkStride,
                           emu::Count vROffset, emu::Count vRepeat, emu::Local<uint8_t> work)
{
    emu::Call("bilinear_interpolation",
              {dst, src0, offsets, src1, mask, hRepeat, repeatMode, dstBlkStride, vROffset, vRepeat, work});
}

template <class T> void Transpose(emu::Local<T> dst, emu::Local<T> src) { emu::Call("transpose", {dst, src}); }
template <class T>
void Transpose(emu::Local<T> dst, emu::Local<T> src, emu::Local<uint8_t> work, const TransposeParamsExt& params)
{
    emu::Call("transpose", {dst, src, work, params});
}
template <class T>
void TransDataTo5HD(const LocalTensor<T>* dstList, const LocalTensor<T>* srcList, const TransDataTo5HDParams& params)
{
    emu::Call("trans_data_to_5hd", {emu::List(dstList, 16), emu::List(srcList, 16), params});
}
template <class T>
void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList, const TransDataTo5HDParams& params)
{
    emu::Call("device.transpose_addresses", {emu::Type<T>{}, emu::List(dstList, 16), emu::List(srcList, 16), params});
}
template <class T>
void TransDataTo5HD(emu::Local<uint64_t> dstList, emu::Local<uint64_t> srcList, const TransDataTo5HDParams& params)
{
    emu::Call("trans_data_to_5hd", {dstList, srcList, params});
}
}  // namespace AscendC
