// What a core knows of itself and of its launch, and its caches.
#pragma once
#include "basic/tensor.h"

// One compilation serves both kinds of core, unless the source needs its kind as a constant: see core_kinds.py.
#define ASCEND_IS_AIC (emu::core.isCube != 0)
#define ASCEND_IS_AIV (emu::core.isCube == 0)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define g_coreType (emu::core.isCube ? AscendC::AIC : AscendC::AIV)

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return emu::core.subBlock; }
inline int64_t get_subblockdim() { return emu::core.subBlocks; }

namespace AscendC {
inline int64_t GetBlockIdx() { return emu::core.block; }
inline int64_t GetBlockNum() { return emu::core.blocks; }
inline int64_t GetSubBlockIdx() { return emu::core.subBlock; }
inline int64_t GetSubBlockNum() { return emu::core.subBlocks; }
inline int64_t GetTaskRatio() { return emu::core.subBlocks; }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
inline int64_t GetSystemCycle() { return emu::Ask("get_system_cycle").Int(); }
inline void InitSocState() { emu::Call("init_soc_state"); }
inline void Trap() { emu::Ask("trap"); }

inline GM_ADDR GetSysWorkSpacePtr() { return emu::Ask("pointers.sys_workspace").As<GM_ADDR>(); }
inline void SetSysWorkspace(GM_ADDR workspace) { emu::Call("pointers.set_sys_workspace", {workspace}); }
inline void SetSysWorkSpacePtr(GM_ADDR workspace) { SetSysWorkspace(workspace); }
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return workspace + SYSTEM_WORKSPACE_BYTES; }

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const emu::Tensor& dst)
{
    emu::Call("data_cache_clean_and_invalid", {entireType, dst, dcciDst});
}
inline void DataCachePreload(emu::Global<uint64_t> src, int64_t offset)
{
    emu::Call("data_cache_preload", {src, offset});
}
inline void ICachePreLoad(int64_t preFetchLen) { emu::Call("icache_preload", {preFetchLen}); }
}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;
