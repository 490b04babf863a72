// Synchronisation between vector cores through GM, and the scalar accesses that go past the cache.
#pragma once
#include "basic/queues.h"

namespace AscendC {
template <bool isAIVOnly = true>
void IBSet(emu::Global<int32_t> gm, emu::Local<int32_t> ub, int32_t block, int32_t event)
{
    emu::Call("ib_set", {gm, ub, block, event, isAIVOnly});
}
template <bool isAIVOnly = true>
void IBWait(emu::Global<int32_t> gm, emu::Local<int32_t> ub, int32_t block, int32_t event)
{
    emu::Call("ib_wait", {gm, ub, block, event, isAIVOnly});
}

inline void InitDetermineComputeWorkspace(emu::Global<int32_t> gm, emu::Local<int32_t> ub)
{
    emu::Call("init_determine_compute_workspace", {gm, ub});
}
inline void WaitPreBlock(emu::Global<int32_t> gm, emu::Local<int32_t> ub) { emu::Call("wait_pre_block", {gm, ub}); }
inline void NotifyNextBlock(emu::Global<int32_t> gm, emu::Local<int32_t> ub)
{
    emu::Call("notify_next_block", {gm, ub});
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode pipeMode> struct GroupBarrier : emu::Object {
    GroupBarrier(GM_ADDR workspace, uint32_t arriveSize, uint32_t waitSize)
    {
        handle = emu::Make("GroupBarrier", {emu::Address(workspace), arriveSize, waitSize});
    }
    void Arrive(uint32_t index) { emu::Call(".arrive", {*this, index}); }
    void Wait(uint32_t index) { emu::Call(".wait", {*this, index}); }
    uint64_t GetWorkspaceLen() { return emu::Ask(".get_workspace_len", {*this}).Int(); }
};

template <class T> T ReadGmByPassDCache(const T* address)
{
    return emu::Ask("read_gm_by_pass_dcache", {emu::Address(address)}).template As<T>();
}
template <class T> void WriteGmByPassDCache(T* address, emu::Same<T> value)
{
    emu::Call("write_gm_by_pass_dcache", {emu::Address(address), value});
}

// They let a task overlap the next one, where the compiler has fused both. Each launch stands alone here.
template <pipe_t onVector = PIPE_MTE3, pipe_t onCube = PIPE_FIX, bool force = false> void SetNextTaskStart() {}
template <bool force = false> void WaitPreTaskEnd() {}
}  // namespace AscendC
