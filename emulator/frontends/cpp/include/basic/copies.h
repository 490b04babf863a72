// Copies, and the atomic modes that change them.
#pragma once
#include "basic/tensor.h"

namespace AscendC {
struct DataCopyParams {
    uint16_t blockCount = 1, blockLen = 0;
    union {
        uint16_t srcStride = 0, srcGap;
    };
    union {
        uint16_t dstStride = 0, dstGap;
    };
    EMU_PARAMS(DataCopyParams, blockCount, blockLen, srcStride, dstStride)
};

struct DataCopyExtParams {
    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
    EMU_PARAMS(DataCopyExtParams, blockCount, blockLen, srcStride, dstStride, rsv)
};

struct DataCopyPadParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    uint64_t paddingValue = 0;
    EMU_PARAMS(DataCopyPadParams, isPad, leftPadding, rightPadding, paddingValue)
};

template <class T> struct DataCopyPadExtParams {
    static constexpr emu::Type<T> dtype{};
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = 0;
    EMU_CONSTRUCTOR(DataCopyPadExtParams, isPad, leftPadding, rightPadding, paddingValue)
    EMU_FIELDS(DataCopyPadExtParams, dtype, isPad, leftPadding, rightPadding, paddingValue)
};
template <class T> DataCopyPadExtParams(bool, uint8_t, uint8_t, T) -> DataCopyPadExtParams<T>;

struct Nd2NzParams {
    uint16_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0, dstNzC0Stride = 0,
             dstNzNStride = 0, dstNzMatrixStride = 0;
    EMU_PARAMS(Nd2NzParams, ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride,
               dstNzMatrixStride)
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
             dstNdMatrixStride = 1;
    EMU_PARAMS(Nz2NdParamsFull, ndNum, nValue, dValue, srcNdMatrixStride, srcNStride, dstDStride, dstNdMatrixStride)
};

struct DataCopyCO12DstParams {
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0, unitFlag = 0, sid = 0;
    bool channelSplit = false, nz2ndEn = false;
    EMU_CONSTRUCTOR(DataCopyCO12DstParams, nSize, mSize, dstStride, srcStride, quantPre, reluPre, channelSplit, nz2ndEn)
    EMU_FIELDS(DataCopyCO12DstParams, nSize, mSize, dstStride, srcStride, quantPre, reluPre, channelSplit, nz2ndEn,
               unitFlag)
};

// One form for each pair of tensors. Where the types may differ, or may not, is the emulator's to say.
#define EMU_COPY(Dst, Src, Last)                                                                      \
    template <class T, class U = T> void DataCopy(emu::Dst<T> dst, emu::Src<U> src, const Last& last) \
    {                                                                                                 \
        emu::Call("data_copy", {dst, src, last});                                                     \
    }
#define EMU_COPIES(Last) EMU_COPY(Local, Global, Last) EMU_COPY(Global, Local, Last) EMU_COPY(Local, Local, Last)
EMU_COPIES(emu::Count)
EMU_COPIES(DataCopyParams)
EMU_COPY(Local, Global, Nd2NzParams)
EMU_COPY(Local, Local, Nd2NzParams)
EMU_COPY(Global, Local, Nz2NdParamsFull)
EMU_COPY(Global, Local, DataCopyCO12DstParams)
EMU_COPY(Local, Local, DataCopyCO12DstParams)

#define EMU_PADDED_COPIES(Params, Padding)                                                                          \
    template <class T> void DataCopyPad(emu::Local<T> dst, emu::Global<T> src, const Params& params, Padding pad)   \
    {                                                                                                               \
        emu::Call("data_copy_pad", {dst, src, params, pad});                                                        \
    }                                                                                                               \
    template <class T> void DataCopyPad(emu::Global<T> dst, emu::Local<T> src, const Params& params)                \
    {                                                                                                               \
        emu::Call("data_copy_pad", {dst, src, params});                                                             \
    }                                                                                                               \
    template <class T> void DataCopyPad(emu::Local<T> dst, emu::Local<T> src, const Params& params, Nd2NzParams nz) \
    {                                                                                                               \
        emu::Call("data_copy_pad", {dst, src, params, nz});                                                         \
    }
EMU_PADDED_COPIES(DataCopyParams, DataCopyPadParams)
EMU_PADDED_COPIES(DataCopyExtParams, DataCopyPadExtParams<T>)

struct SliceInfo {
    uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE, shapeValue = 0;
    EMU_CONSTRUCTOR(SliceInfo, startIndex, endIndex, stride, burstLen)
    EMU_PARAMS(SliceInfo, startIndex, endIndex, stride, burstLen, shapeValue)
};

#define EMU_SLICES(Dst, Src)                                                                                       \
    template <class T>                                                                                             \
    void DataCopy(emu::Dst<T> dst, emu::Src<T> src, const SliceInfo* to, const SliceInfo* from, uint32_t dims = 1) \
    {                                                                                                              \
        emu::Call("data_copy", {dst, src, emu::List(to, dims), emu::List(from, dims), dims});                      \
    }
EMU_SLICES(Local, Global)
EMU_SLICES(Global, Local)

template <class T> void InitOutput(GlobalTensor<T> dst, emu::Count size, emu::Same<T> value = 0)
{
    emu::Call("init_output", {dst, size, value});
}

template <class T, TPosition pos = TPosition::MAX> void SetPadValue(T value) { emu::Call("set_pad_value", {value}); }
template <class T> void SetAtomicType() { emu::Call("set_atomic_type", {emu::Type<T>{}}); }
template <class T> void SetAtomicAdd() { emu::Call("set_atomic_add", {emu::Type<T>{}}); }
template <class T> void SetAtomicMax() { emu::Call("set_atomic_max", {emu::Type<T>{}}); }
template <class T> void SetAtomicMin() { emu::Call("set_atomic_min", {emu::Type<T>{}}); }
inline void SetAtomicNone() { emu::Call("set_atomic_none"); }
inline void DisableDmaAtomic() { SetAtomicNone(); }
}  // namespace AscendC
