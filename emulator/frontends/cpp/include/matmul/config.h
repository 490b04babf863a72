// What a Matmul is built from. These are template arguments, so C++ must be able to work them out by itself.
#pragma once
#include "basic/tensor.h"
#include "host/tiling_data.h"

#define EMU_USING_MATMUL_ENUMS                                                                        \
    using emu::matmul_enums::CubeFormat, emu::matmul_enums::LayoutMode, emu::matmul_enums::BatchMode, \
        emu::matmul_enums::IterateOrder, emu::matmul_enums::ScheduleType;
EMU_USING_MATMUL_ENUMS
namespace AscendC {
EMU_USING_MATMUL_ENUMS
}

using AscendC::MatmulConfigMode;
constexpr uint32_t SHARED_CO1_BUFFER_SIZE = 64 * 1024;

#define EMU_WRITE_CONFIG(...) emu::Arg::WriteStruct("MatmulConfig", #__VA_ARGS__, {EMU_EACH(EMU_MEMBER, __VA_ARGS__)})
#define EMU_TO_CONFIG(name) config.name = name
#define EMU_SETS(...) \
    constexpr void Set(MatmulConfig& config) const { EMU_EACH(EMU_TO_CONFIG, __VA_ARGS__); }
// Returns a config with one template chosen, and with these variables in the fields of the same names.
#define EMU_CONFIG(chosen, ...)                                 \
    MatmulConfig config{};                                      \
    config.chosen = true, EMU_EACH(EMU_TO_CONFIG, __VA_ARGS__); \
    return config

// In the documented order, which designated initialisers need.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag = true, isPerTensor, hasAntiQuantOffset, doIBShareNorm, doSpecialMDL, enableInit = true;
    BatchMode batchMode;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse, enableL1CacheUB, intraBlockPartSum;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType;
    bool enableDoubleCache, isBiasBatch = true, enableStaticPadZeros, isPartialOutput, enableMixDualMaster;
    bool isA2B2Shared, isEnableChannelSplit, enableKdimReorderLoad, isCO1Shared;
    uint32_t sharedCO1BufferSize = SHARED_CO1_BUFFER_SIZE;
    BatchOutMode bmmOutMode;
    bool enableL1BankConflictOptimise, enableRelu;

    // Only the switches that act in the emulator.
    static void WriteFields(const void* source, int64_t)
    {
        auto* self = static_cast<const MatmulConfig*>(source);
        EMU_WRITE_CONFIG(doNorm, doMultiDataLoad, doSpecialMDL, basicM, basicN, basicK, singleCoreM, singleCoreN,
                         singleCoreK, intrinsicsCheck, enUnitFlag, enableSetBias, iterateOrder, isBiasBatch,
                         isPartialOutput, isEnableChannelSplit, enableMixDualMaster);
    }
};

// The arguments of GetMMConfig. Each sets the fields of the same names.
struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
    EMU_SETS(singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK)
};
struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;
    EMU_SETS(isPerTensor, hasAntiQuantOffset)
};
struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode;
    EMU_SETS(isNBatch, batchMode, isBiasBatch, bmmOutMode)
};
struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit;
    bool enableKdimReorderLoad, enableL1BankConflictOptimise;
    EMU_SETS(intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB, doMTE2Preload, iterateOrder, scheduleType,
             enableReuse, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit, enableKdimReorderLoad)
};
struct MatmulBiasParams {
    bool enableSetBias = true;
    EMU_SETS(enableSetBias)
};

constexpr MatmulConfig GetNormalConfig(bool intrinsicsCheck = false, bool isNBatch = false, bool enVecND2NZ = false,
                                       BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1, bool enableReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT, bool enUnitFlag = true,
                                       bool enableMixDualMaster = false, BatchOutMode bmmOutMode = SINGLE_BATCH)
{
    EMU_CONFIG(doNorm, intrinsicsCheck, isNBatch, enVecND2NZ, batchMode, enableReuse, iterateOrder, scheduleType,
               enUnitFlag, enableMixDualMaster, bmmOutMode);
}
constexpr MatmulConfig GetMDLConfig(bool intrinsicsCheck = false, bool isNBatch = false, uint32_t doMTE2Preload = 0,
                                    bool enVecND2NZ = false, bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool enableReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false, bool /*enableL1BankConflictOptimise*/ = false)
{
    EMU_CONFIG(doMultiDataLoad, intrinsicsCheck, isNBatch, doMTE2Preload, enVecND2NZ, isPerTensor, hasAntiQuantOffset,
               enUnitFlag, enableReuse, enableUBReuse, enableL1CacheUB, enableMixDualMaster, enableKdimReorderLoad);
}
constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsCheck = false, bool isNBatch = false,
                                           uint32_t doMTE2Preload = 0, bool enVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false)
{
    const bool enUnitFlag = false;
    EMU_CONFIG(doSpecialMDL, intrinsicsCheck, isNBatch, doMTE2Preload, enVecND2NZ, isPerTensor, hasAntiQuantOffset,
               enUnitFlag);
}
constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsCheck = false, bool isNBatch = false,
                                            bool enVecND2NZ = false,
                                            BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool enableDoubleCache = false, bool enUnitFlag = true)
{
    EMU_CONFIG(doIBShareNorm, intrinsicsCheck, isNBatch, enVecND2NZ, batchMode, enableDoubleCache, enUnitFlag);
}
constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, bool intrinsicsCheck = false,
                                      bool isNBatch = false, BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1)
{
    const bool enUnitFlag = false;
    EMU_CONFIG(doBasicBlock, basicM, basicN, basicK, intrinsicsCheck, isNBatch, batchMode, enUnitFlag);
}
constexpr MatmulConfig GetSpecialBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, uint32_t singleCoreM,
                                             uint32_t singleCoreN, uint32_t singleCoreK, uint32_t stepM, uint32_t stepN,
                                             bool intrinsicsCheck = false, bool isNBatch = false,
                                             BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1)
{
    const bool enUnitFlag = false;
    EMU_CONFIG(doSpecialBasicBlock, basicM, basicN, basicK, singleCoreM, singleCoreN, singleCoreK, stepM, stepN,
               intrinsicsCheck, isNBatch, batchMode, enUnitFlag);
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(),
                              MM_CFG_BB = GetBasicConfig(128, 128, 128), CFG_IBSHARE_NORM = GetIBShareNormConfig();

template <MatmulConfigMode mode, class... Parts> constexpr MatmulConfig GetMMConfig(const Parts&... parts)
{
    MatmulConfig config = mode == MatmulConfigMode::CONFIG_MDL          ? CFG_MDL
                          : mode == MatmulConfigMode::CONFIG_SPECIALMDL ? GetSpecialMDLConfig()
                          : mode == MatmulConfigMode::CONFIG_IBSHARE    ? CFG_IBSHARE_NORM
                                                                        : CFG_NORM;
    (parts.Set(config), ...);
    return config;
}

// A tiling that is fixed at compile time. A field of -1 comes from the tiling at run time, or from the tiler.
struct MatmulApiStaticTiling : emu::UnsetCubeTiling {
    MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {
template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false, LayoutMode LAYOUT = LayoutMode::NONE,
          bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION, srcPos = SRCPOS;
    static constexpr CubeFormat format = FORMAT;
    static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE;
    static constexpr LayoutMode layout = LAYOUT;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;
};

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = 0)
{
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    if (config.basicM && config.basicN && config.basicK) {
        tiling.baseM = config.basicM, tiling.baseN = config.basicN, tiling.baseK = config.basicK;
        tiling.isBias = config.enableSetBias;
    }
    if (config.singleCoreM && config.singleCoreN && config.singleCoreK) {
        tiling.M = tiling.singleCoreM = config.singleCoreM, tiling.N = tiling.singleCoreN = config.singleCoreN;
        tiling.Ka = tiling.Kb = tiling.singleCoreK = config.singleCoreK;
        if (l1Size) tiling.shareL1Size = l1Size;
    }
    return tiling;
}
}  // namespace AscendC
