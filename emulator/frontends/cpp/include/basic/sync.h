// Flags and barriers, within a core and between cores.
#pragma once
#include "basic/tensor.h"

// The compiler's own, older spellings.
inline void pipe_barrier(pipe_t pipe) { emu::Call("pipe_barrier", {pipe}); }
inline void set_flag(pipe_t from, pipe_t to, int64_t id) { emu::Call("device.set_flag", {from, to, id}); }
inline void wait_flag(pipe_t from, pipe_t to, int64_t id) { emu::Call("device.wait_flag", {from, to, id}); }
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t config)
{
    emu::Call("cross_core_set_flag", {config >> 8 & 15, config >> 4 & 3, pipe});
}
inline void wait_flag_dev(int64_t flagId) { emu::Call("cross_core_wait_flag", {flagId}); }
inline void set_ffts_base_addr(uint64_t) {}

namespace AscendC {
template <HardEvent event> void SetFlag(int32_t eventID) { emu::Call("set_flag", {event, eventID}); }
template <HardEvent event> void WaitFlag(int32_t eventID) { emu::Call("wait_flag", {event, eventID}); }
template <pipe_t pipe> void PipeBarrier() { pipe_barrier(pipe); }
template <MemDsbT kind> void DataSyncBarrier() { emu::Call("data_sync_barrier", {kind}); }

template <pipe_t src, pipe_t dst> struct TQueSync {
    void SetFlag(TEventID id) { set_flag(src, dst, id); }
    void WaitFlag(TEventID id) { wait_flag(src, dst, id); }
};

template <uint8_t modeId, pipe_t pipe> void CrossCoreSetFlag(emu::Count flagId)
{
    emu::Call("cross_core_set_flag", {flagId, modeId, pipe});
}
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S> void CrossCoreWaitFlag(emu::Count flagId)
{
    emu::Call("cross_core_wait_flag", {flagId, modeId, pipe});
}
template <bool isAIVOnly = true> void SyncAll() { emu::Call("sync_all", {isAIVOnly}); }
template <bool isAIVOnly = true> void SyncAll(emu::Global<int32_t> gm, emu::Local<int32_t> ub, int32_t usedCores = 0)
{
    emu::Call("sync_all", {gm, ub, usedCores, isAIVOnly});
}
inline void SetSyncBaseAddr(uint64_t) {}
}  // namespace AscendC
