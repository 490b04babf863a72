// The chip, as a tiling function sees it.
#pragma once
#include <map>
#include <string>
#include "emu/bridge.h"

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2102 = 2102,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3004 = 3004,
    DAV_3102 = 3102,
    DAV_3113 = 3113,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xFFFF,
};

namespace fe {
enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

struct PlatFormInfos {
    std::string chip;  // Empty for the one that the run emulates.

    uint32_t GetCoreNumByType(const std::string& type) const
    {
        return emu::Ask("tiling.core_count", {chip.c_str(), type == "VectorCore"}).Int();
    }
    uint32_t GetCoreNum() const { return GetCoreNumByType("VectorCore"); }
    void GetLocalMemSize(LocalMemType type, uint64_t& size) const
    {
        size = emu::Ask("tiling.memory_bytes", {chip.c_str(), int(type)}).Int();
    }
    bool GetPlatformRes(const std::string& /*label*/, const std::string& key, std::string& value) const
    {
        const emu::Reply reply = emu::Ask("tiling.platform_text", {chip.c_str(), key.c_str()});
        value.assign(reinterpret_cast<const char*>(reply.data), reply.size);
        return reply.size;
    }
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const
    {
        return GetPlatformRes(label, key, value);
    }
};
}  // namespace fe

namespace platform_ascendc {
using CoreMemType = fe::LocalMemType;
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
// clang-format off
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_95 = ASCEND950, ASCEND910_55, AS31XM1,
    ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, MC62, MC62CM12A = MC62, KIRINX90,
    KIRIN9030, ASCEND350, RESERVED_VERSION = 99999,
};
// clang-format on

class PlatformAscendC {
public:
    explicit PlatformAscendC(const fe::PlatFormInfos* given) : info(given ? *given : fe::PlatFormInfos{}) {}
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAic() const { return info.GetCoreNumByType("AiCore"); }
    uint32_t GetCoreNumAiv() const { return info.GetCoreNumByType("VectorCore"); }
    uint32_t GetCoreNumVector() const { return 0; }
    // The blocks that give `slices` vector cores.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        if (!cubes || cubes > vectors) return slices;
        const uint32_t ratio = vectors / cubes, blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubes ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const
    {
        return CalcTschNumBlocks(slices, cubes, vectors);
    }
    uint32_t GetLibApiWorkSpaceSize() const { return emu::Ask("tiling.system_workspace_bytes").Int(); }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }
    void GetCoreMemSize(CoreMemType type, uint64_t& size) const
    {
        info.GetLocalMemSize(type, size);
        if (type == CoreMemType::UB || type == CoreMemType::L1) size -= MESSAGE_BYTES;
        if (type == CoreMemType::UB) size -= reserved;
    }
    void GetCoreMemBw(CoreMemType, uint64_t&) const { emu::Unsupported("GetCoreMemBw"); }
    void ReserveLocalMemory(ReservedSize size) { reserved = 8192 << int(size); }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
    NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }
    uint32_t GetVecRegLen() const { return 256; }
    const char* Chip() const { return info.chip.c_str(); }

private:
    static constexpr uint64_t MESSAGE_BYTES = 256;  // The Matmul library keeps these for itself.
    fe::PlatFormInfos info;
    uint64_t reserved = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* chip = nullptr)
    {
        static const fe::PlatFormInfos first{chip ? chip : ""};
        static PlatformAscendC only(&first);
        return &only;
    }
};
}  // namespace platform_ascendc
