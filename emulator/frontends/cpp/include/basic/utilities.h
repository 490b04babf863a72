// Names that have no page in the documentation, and that shipped operators use all the same.
#pragma once
#include "basic/cube.h"
#include "basic/elementwise.h"
#include "basic/reductions.h"
#include "basic/sync.h"

namespace emu::built_in {
// The empty pack makes a program's own min and max the better match.
template <class T, class U, class... None>
constexpr auto min(T a, U b, None...) -> std::decay_t<decltype(a + b, a < b ? a : b)>
{
    return a < b ? a : b;
}
template <class T, class U, class... None>
constexpr auto max(T a, U b, None...) -> std::decay_t<decltype(a + b, a < b ? b : a)>
{
    return a < b ? b : a;
}
}  // namespace emu::built_in
using namespace emu::built_in;

namespace AscendC {
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024, TOTAL_L1_SIZE = 512 * 1024 - 128, TOTAL_L0C_SIZE = 128 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024, TOTAL_L0B_SIZE = 64 * 1024;
constexpr size_t RESERVED_WORKSPACE = SYSTEM_WORKSPACE_BYTES;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0, HALF_FACTOR = 2;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8, FLOAT_REPEAT_SIZE = 64, HALF_REPEAT_SIZE = 128;
constexpr TEventID INVALID_TEVENTID = -1;

constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
using TrueType = std::true_type;
using FalseType = std::false_type;
inline void Barrier() {}  // It only keeps the compiler from moving memory accesses.

// The earlier form of Fixpipe's parameters, which counts columns of fractals and the gaps between them.
struct QuantParams {
    constexpr QuantParams(QuantMode_t mode = NoQuant, uint64_t scalar = 0) : quantPre(mode), deqScalar(scalar) {}
    QuantMode_t quantPre;
    uint64_t deqScalar;
};
struct Nz2NdParams {
    bool nz2ndEn = false;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
};
template <class T = int32_t> struct FixpipeParams {
    uint16_t cburstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
    FixpipeParams() = default;
    EMU_CONSTRUCTOR(FixpipeParams, cburstNum, burstLen, srcStride, dstStride)
};
template <class Target, class U> void Fixpipe(const Target& dst, emu::Local<U> src, const FixpipeParams<U>& given)
{
    const Nz2NdParams& rows = given.nz2ndParams;
    const uint32_t m = given.burstLen / 2, blocks = given.burstLen * sizeof(typename Target::PrimType) / sizeof(U);
    const FixpipeParamsV220 params(rows.nz2ndEn ? rows.originalNSize : given.cburstNum * BLOCK_CUBE, m,
                                   given.srcStride * BLOCK_CUBE + AlignUp(m, BLOCK_CUBE),
                                   given.dstStride + (rows.nz2ndEn ? 0 : blocks), given.reluEn,
                                   given.quantParams.quantPre, given.quantParams.deqScalar, rows.ndNum,
                                   rows.srcNdStride, rows.dstNdStride, given.unitFlag);
    emu::Call("fixpipe", {dst, src, params, rows.nz2ndEn ? CFG_ROW_MAJOR : CFG_NZ});
}

// The bits of the sum.
inline int64_t GetAccVal() { return __builtin_bit_cast(uint32_t, GetReduceRepeatSumSpr<float>()); }

struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t typeSize) { return DEFAULT_C0_SIZE / typeSize; }
    static int64_t GetRsvdCnt() { return emu::Ask("get_gather_mask_remain_count").Int(); }
    static void ResetMask() { AscendC::ResetMask(); }
    template <class T> static void SetMaskCount() { AscendC::SetMaskCount(); }
    template <class T> static void SetMaskNorm() { AscendC::SetMaskNorm(); }
    template <class T, bool isSetMask = true> static void SetMask(uint64_t high, uint64_t low)
    {
        if constexpr (isSetMask) SetVectorMask<T>(high, low);
    }
    template <class T, bool isSetMask = true> static void SetMask(emu::Count lanes)
    {
        if constexpr (isSetMask) emu::Call("device.set_mask", {lanes, emu::Type<T>{}});
    }
    // It chooses whether floats saturate. The emulator always gives inf, as the chip does by default.
    static void SetOverflow(uint64_t) {}
};

// Of other chips. A file that serves several chips names these in code that this one never reaches.
struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0, dstStride = 0;
    int32_t srcStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};
template <class Target, class Source> void LoadData(const Target&, const Source&, const LoadData2DParamsV2&)
{
    emu::Unsupported("LoadData2DParamsV2");
}

template <pipe_t pipe> void NotifyEvent(emu::Count flagId) { CrossCoreSetFlag<2, pipe>(flagId); }
inline void WaitEvent(emu::Count flagId) { CrossCoreWaitFlag(flagId); }
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline void InitDump(bool, uint32_t) {}
inline void InitDump(bool, GM_ADDR, uint32_t) {}
template <class... Arguments> void OOMCheckAddrRange(Arguments...) {}

template <class T> uint64_t GetScalarBitcodeValue(T value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T, TPosition pos> bool PopStackBuffer(LocalTensor<T>& tensor)
{
    tensor = LocalTensor<T>::From("pop_stack_buffer", {emu::Type<T>{}, pos});
    return true;
}

template <class T> void GetReduceRepeatMaxMinSpr(T& value, T& index)
{
    const emu::Reply found = emu::Ask("get_reduce_repeat_max_min_spr", {emu::Type<T>{}});
    const uint32_t bits = found.Int(1);
    value = found.As<T>(0);
    __builtin_memcpy(&index, &bits, sizeof index);
}
template <class T> void GetReduceMaxMinCount(T& value, T& index) { GetReduceRepeatMaxMinSpr(value, index); }
}  // namespace AscendC

inline int64_t get_rsvd_cnt() { return AscendC::AscendCUtils::GetRsvdCnt(); }
