// The cube core: loads, the matrix product, and the way out of L0C.
#pragma once
#include "basic/tensor.h"

namespace AscendC {
struct LoadData2DParams {
    uint16_t startIndex = 0, srcStride = 0, dstGap = 0;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
    bool ifTranspose = false;
    EMU_PARAMS(LoadData2DParams, startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose, addrMode)
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
    EMU_CONSTRUCTOR(LoadData2dTransposeParams, startIndex, repeatTimes, srcStride, dstGap, dstFracGap)
    EMU_PARAMS(LoadData2dTransposeParams, startIndex, repeatTimes, srcStride, dstGap, dstFracGap, addrMode)
};

template <class T> struct InitConstValueParams {
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
    EMU_PARAMS(InitConstValueParams, repeatTimes, blockNum, dstGap, initValue)
};

struct MmadParams {
    uint16_t m = 0, n = 0, k = 0;
    int32_t fmOffset = 0;
    uint8_t unitFlag = 0;
    bool isBias = false, enSsparse = false, enWinogradA = false, enWinogradB = false;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
    EMU_CONSTRUCTOR(MmadParams, m, n, k, unitFlag, cmatrixSource, cmatrixInitVal)
    EMU_CONSTRUCTOR(MmadParams, m, n, k, isBias, fmOffset, enSsparse, enWinogradA, enWinogradB)
    EMU_FIELDS(MmadParams, m, n, k, isBias, unitFlag, cmatrixSource, cmatrixInitVal, kDirectionAlign)
};

struct FixpipeParamsV220 {
    uint16_t nSize = 0, mSize = 0, srcStride = 0, ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint8_t unitFlag = 0;
    bool reluEn = false, isChannelSplit = false;
    EMU_CONSTRUCTOR(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn)
    EMU_CONSTRUCTOR(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn, quantPre, deqScalar, ndNum,
                    srcNdStride, dstNdStride, unitFlag)
    EMU_PARAMS(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, reluEn, quantPre, deqScalar, ndNum, srcNdStride,
               dstNdStride, unitFlag, isChannelSplit)
};

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
    static void WriteFields(const void* source, int64_t)
    {
        emu::Arg::WriteStruct("FixpipeConfig", "layout", {static_cast<const FixpipeConfig*>(source)->format});
    }
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

template <class T> void LoadData(emu::Local<T> dst, emu::Local<T> src, const LoadData2DParams& params)
{
    emu::Call("load_data", {dst, src, params});
}
template <class T> void LoadData(emu::Local<T> dst, emu::Global<T> src, const LoadData2DParams& params)
{
    emu::Call("load_data", {dst, src, params});
}
template <class T>
void LoadDataWithTranspose(emu::Local<T> dst, emu::Local<T> src, const LoadData2dTransposeParams& params)
{
    emu::Call("load_data_with_transpose", {dst, src, params});
}
template <class T, class U = T> void Fill(emu::Local<T> dst, const InitConstValueParams<U>& params)
{
    emu::Call("init_const_value", {dst, params});
}
template <class T, class U = T> void InitConstValue(emu::Local<T> dst, const InitConstValueParams<U>& params)
{
    Fill(dst, params);
}

template <class T, class U, class S>
void Mmad(emu::Local<T> dst, emu::Local<U> fm, emu::Local<S> filter, const MmadParams& params)
{
    emu::Call("mmad", {dst, fm, filter, params});
}
template <class T, class U, class S, class V>
void Mmad(emu::Local<T> dst, emu::Local<U> fm, emu::Local<S> filter, emu::Local<V> bias, const MmadParams& params)
{
    emu::Call("mmad", {dst, fm, filter, bias, params});
}

#define EMU_FIXPIPE(Dst)                                                                                           \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                       \
    void Fixpipe(emu::Dst<T> dst, emu::Local<U> src, const FixpipeParamsV220& params)                              \
    {                                                                                                              \
        emu::Call("fixpipe", {dst, src, params, config});                                                          \
    }                                                                                                              \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                       \
    void Fixpipe(emu::Dst<T> dst, emu::Local<U> src, emu::Local<uint64_t> scales, const FixpipeParamsV220& params) \
    {                                                                                                              \
        emu::Call("fixpipe", {dst, src, scales, params, config});                                                  \
    }
EMU_FIXPIPE(Global)
EMU_FIXPIPE(Local)

template <class T, bool setRelu = false> void SetFixPipeConfig(emu::Local<T> scales, bool isUnitFlag = false)
{
    emu::Call("set_fix_pipe_config", {scales, isUnitFlag});
}
template <class T> void SetFixPipeConfig(emu::Local<T>, emu::Local<T> scales, bool isUnitFlag = false)
{
    SetFixPipeConfig(scales, isUnitFlag);
}
inline void SetFixpipeNz2ndFlag(emu::Count ndNum, emu::Count srcNdStride, emu::Count dstNdStride)
{
    emu::Call("set_fixpipe_nz2nd_flag", {ndNum, srcNdStride, dstNdStride});
}
inline void SetFixpipePreQuantFlag(uint64_t config) { emu::Call("set_fix_pipe_pre_quant_flag", {config}); }
inline void SetHF32Mode(bool enable) { emu::Call("set_hf32_mode", {enable}); }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool toZero) { emu::Call("set_hf32_trans_mode", {toZero}); }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }
inline void SetMMLayoutTransform(bool rowsFirst) { emu::Call("set_mm_layout_transform", {rowsFirst}); }
inline void SetMMRowMajor() { SetMMLayoutTransform(true); }
inline void SetMMColumnMajor() { SetMMLayoutTransform(false); }
}  // namespace AscendC
