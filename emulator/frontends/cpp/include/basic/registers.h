// Calls that set or read a special register, and those for a device's profiler.
#pragma once
#include "basic/copies.h"
#include "basic/elementwise.h"

namespace AscendC {
constexpr uint8_t VDEQ_TENSOR_SIZE = 16;
struct VdeqInfo {
    float scale[VDEQ_TENSOR_SIZE] = {};
    int16_t offset[VDEQ_TENSOR_SIZE] = {};
    bool signMode[VDEQ_TENSOR_SIZE] = {};
    EMU_PARAMS(VdeqInfo, scale, offset, signMode)
};
template <class T> void SetDeqScale(emu::Local<T> vdeq, const VdeqInfo& info)
{
    emu::Call("set_deq_scale", {vdeq, info});
}

#define EMU_CAST_DEQ(Name)                                                                           \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                         \
    void Name(emu::Local<T> dst, emu::Local<U> src, emu::Count count)                                \
    {                                                                                                \
        emu::Call("cast_deq", {dst, src, count, isVecDeq, halfBlock});                               \
    }                                                                                                \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>  \
    void Name(emu::Local<T> dst, emu::Local<U> src, emu::Mask mask, emu::Count repeatTime,           \
              const UnaryRepeatParams& params)                                                       \
    {                                                                                                \
        emu::Call("cast_deq", {dst, src, mask, repeatTime, params, isSetMask, isVecDeq, halfBlock}); \
    }
EMU_CAST_DEQ(CastDeq)
EMU_CAST_DEQ(CastDequant)

// These have no effect on this chip.
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0, padValue = 0, deqTensorAddr = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    DataCopyEnhancedParams() = default;
    EMU_CONSTRUCTOR(DataCopyEnhancedParams, blockMode, deqScale, deqValue, sidStoreMode, isRelu, padMode, padValue)
};
template <class Target, class Source>
void DataCopy(const Target& dst, const Source& src, const DataCopyParams& params, const DataCopyEnhancedParams&)
{
    emu::Call("data_copy", {dst, src, params});
}

struct CheckLocalMemoryIAParam {
    uint8_t enableBit = 0;
    uint32_t startAddr = 0, endAddr = 0;
    bool isScalarRead = false, isScalarWrite = false, isVectorRead = false, isVectorWrite = false;
    bool isMteRead = false, isMteWrite = false, isEnable = false;
    EMU_PARAMS(CheckLocalMemoryIAParam, enableBit, startAddr, endAddr, isScalarRead, isScalarWrite, isVectorRead,
               isVectorWrite, isMteRead, isMteWrite, isEnable)
};
inline void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& params) { emu::Call("check_local_memory_ia", {params}); }
inline void MetricsProfStart() { emu::Call("metrics_prof_start"); }
inline void MetricsProfStop() { emu::Call("metrics_prof_stop"); }
inline void PrintTimeStamp(uint32_t id) { emu::Call("print_time_stamp", {id}); }
inline void GetArchVersion(uint32_t& version) { version = emu::Ask("get_arch_version").Int(); }
inline int64_t GetProgramCounter() { return emu::Ask("get_program_counter").Int(); }
inline int64_t GetICachePreloadStatus() { return emu::Ask("get_icache_preload_status").Int(); }
template <AtomicDtype type, AtomicOp op> void SetStoreAtomicConfig()
{
    emu::Call("set_store_atomic_config", {type, op});
}
inline void GetStoreAtomicConfig(uint16_t& type, uint16_t& op)
{
    const emu::Reply config = emu::Ask("get_store_atomic_config");
    type = config.Int(0), op = config.Int(1);
}
}  // namespace AscendC
