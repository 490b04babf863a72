// The work buffer sizes and the tilings of the high-level calls. Each `Dims` is a ge::Shape.
#pragma once
#include <algorithm>
#include <vector>
#include "host/tiling_data.h"

namespace emu {
using Lengths = std::vector<int64_t>;

inline Reply TmpSize(const char* call, const Lengths& shape, uint32_t typeSize)
{
    return Ask("adv.get_tmp_size", {Arg(call), List(shape.data(), shape.size()), typeSize});
}
inline bool TmpSizes(const char* call, const Lengths& shape, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    const Reply sizes = TmpSize(call, shape, typeSize);
    most = sizes.Int(0), least = sizes.Int(1);
    return true;
}
inline void Factors(const char* call, uint32_t typeSize, uint32_t& factor, uint32_t& extra)
{
    const Reply sizes = Ask("adv.get_tmp_buffer_factor_size", {Arg(call), typeSize});
    factor = sizes.Int(0), extra = sizes.Int(1);
}
template <class Tiling>
bool Tile(Tiling& tiling, const char* call, const Lengths& shape, uint32_t typeSize, uint32_t work,
          const Lengths& original = {}, uint32_t groups = 1)
{
    const Arg lengths = List(shape.data(), shape.size()), unpadded = List(original.data(), original.size());
    const Object made = {Make("adv.get_tiling", {Arg(call), lengths, typeSize, work, unpadded, groups})};
    Ask(".pack", {made}).CopyTo(&tiling);
    return true;
}
}  // namespace emu

namespace AscendC {
#define EMU_MAX_MIN uint32_t &most, uint32_t &least
// A function that gives both sizes. Its parameters include `shape` and `typeSize`.
#define EMU_SIZES(Name, call, ...)                                                      \
    template <class Dims> bool Get##Name##MaxMinTmpSize(const Dims& shape, __VA_ARGS__) \
    {                                                                                   \
        return emu::TmpSizes(call, shape.GetDims(), typeSize, most, least);             \
    }
// Two functions that give one size each.
#define EMU_EACH_SIZE(Name, call, ...)                                                              \
    template <class Dims> uint32_t Get##Name##MaxTmpSize(const Dims& shape, uint32_t typeSize, ...) \
    {                                                                                               \
        return emu::TmpSize(call, shape.GetDims(), typeSize).Int(0);                                \
    }                                                                                               \
    template <class Dims> uint32_t Get##Name##MinTmpSize(const Dims& shape, uint32_t typeSize, ...) \
    {                                                                                               \
        return emu::TmpSize(call, shape.GetDims(), typeSize).Int(1);                                \
    }
#define EMU_FACTORS(Name, call)                                                                      \
    inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& factor, uint32_t& extra) \
    {                                                                                                \
        emu::Factors(call, typeSize, factor, extra);                                                 \
    }
#define EMU_ELEMENTWISE_SIZES(Name, call) \
    EMU_SIZES(Name, call, uint32_t typeSize, bool, EMU_MAX_MIN) EMU_FACTORS(Name, call)
// A tiling function. Its parameters include `typeSize`, `work` and `tiling`.
#define EMU_TILER(Name, call, ...)                                       \
    template <class Dims> bool Name(const Dims& shape, __VA_ARGS__)      \
    {                                                                    \
        return emu::Tile(tiling, call, shape.GetDims(), typeSize, work); \
    }
#define EMU_PADDED_TILER(Name, call, ...)                                                             \
    template <class Dims>                                                                             \
    bool Name(const Dims& shape, const Dims& original, uint32_t work, uint32_t typeSize, __VA_ARGS__) \
    {                                                                                                 \
        return emu::Tile(tiling, call, shape.GetDims(), typeSize, work, original.GetDims());          \
    }

// clang-format off
#include "generated/library_sizes.inc"
EMU_ELEMENTWISE_SIZES(Clamp, "clamp_max")
EMU_ELEMENTWISE_SIZES(DropOut, "drop_out")
EMU_ELEMENTWISE_SIZES(ReduceXorSum, "reduce_xor_sum")
EMU_EACH_SIZE(DropOut, "drop_out")
EMU_EACH_SIZE(Gelu, "gelu")
EMU_SIZES(Gelu, "gelu", uint32_t typeSize, EMU_MAX_MIN)
EMU_SIZES(SwiGLU, "swiglu", uint32_t typeSize, EMU_MAX_MIN, bool)
EMU_FACTORS(SwiGLU, "swiglu")
EMU_SIZES(AscendQuant, "quant", uint32_t typeSize, EMU_MAX_MIN)
EMU_SIZES(AscendDequant, "dequant", uint32_t typeSize, EMU_MAX_MIN)
EMU_SIZES(CumSum, "cum_sum", uint32_t typeSize, bool, bool, EMU_MAX_MIN)

EMU_EACH_SIZE(SoftMax, "softmax")
EMU_EACH_SIZE(LogSoftMax, "log_softmax")
EMU_EACH_SIZE(SoftMaxFlash, "softmax_flash")
EMU_EACH_SIZE(SoftMaxFlashV2, "softmax_flash_v2")
EMU_EACH_SIZE(SoftMaxGrad, "softmax_grad")
EMU_SIZES(SoftMaxFlashV3, "softmax_flash_v3", uint32_t typeSize, uint32_t, EMU_MAX_MIN, bool, bool = false)
EMU_TILER(SoftMaxTilingFunc, "softmax", uint32_t typeSize, uint32_t work, SoftMaxTiling& tiling)
EMU_TILER(LogSoftMaxTilingFunc, "log_softmax", uint32_t typeSize, uint32_t work, LogSoftMaxTiling& tiling)
EMU_TILER(SoftMaxFlashTilingFunc, "softmax_flash", uint32_t typeSize, uint32_t work, SoftMaxTiling& tiling, ...)
EMU_TILER(SoftMaxGradTilingFunc, "softmax_grad", uint32_t typeSize, uint32_t work, SoftMaxTiling& tiling, ...)
EMU_TILER(SoftMaxFlashV2TilingFunc, "softmax_flash_v2", uint32_t typeSize, uint32_t, uint32_t work,
          SoftMaxTiling& tiling, ...)
EMU_TILER(SoftMaxFlashV3TilingFunc, "softmax_flash_v3", uint32_t typeSize, uint32_t, uint32_t work,
          SoftMaxTiling& tiling, ...)

EMU_SIZES(RmsNorm, "rmsnorm", uint32_t typeSize, EMU_MAX_MIN, bool = false)
EMU_SIZES(LayerNorm, "layer_norm", uint32_t typeSize, bool, EMU_MAX_MIN)
EMU_SIZES(LayerNorm, "layer_norm", uint32_t typeSize, bool, bool, bool, EMU_MAX_MIN)
EMU_SIZES(LayerNormGrad, "layer_norm_grad", uint32_t typeSize, bool, EMU_MAX_MIN)
EMU_SIZES(LayerNormGradBeta, "layer_norm_grad_beta", uint32_t typeSize, bool, EMU_MAX_MIN)
EMU_SIZES(Normalize, "normalize", uint32_t, uint32_t typeSize, bool, bool, bool, EMU_MAX_MIN)
EMU_SIZES(DeepNorm, "deep_norm", uint32_t typeSize, bool, bool, EMU_MAX_MIN)
EMU_SIZES(BatchNorm, "batch_norm", const Dims&, uint32_t typeSize, bool, EMU_MAX_MIN, bool = false)
EMU_SIZES(GroupNorm, "group_norm", uint32_t typeSize, bool, uint32_t, EMU_MAX_MIN)
EMU_SIZES(WelfordUpdate, "welford_update", uint32_t typeSize, uint32_t, bool, bool, EMU_MAX_MIN)
EMU_SIZES(WelfordFinalize, "welford_finalize", uint32_t typeSize, bool, EMU_MAX_MIN)
EMU_TILER(GetLayerNormNDTilingInfo, "layer_norm", uint32_t work, uint32_t typeSize, bool, LayerNormTiling& tiling)
EMU_TILER(GetLayerNormNDTilingInfo, "normalize", uint32_t work, uint32_t typeSize, bool, bool,
          LayerNormSeparateTiling& tiling)
EMU_TILER(GetLayerNormGradNDTilingInfo, "layer_norm_grad", uint32_t work, uint32_t typeSize, bool,
          LayerNormGradTiling& tiling)
EMU_TILER(GetLayerNormGradBetaNDTilingInfo, "layer_norm_grad_beta", uint32_t work, uint32_t typeSize, bool,
          LayerNormGradBetaTiling& tiling)
EMU_PADDED_TILER(GetRmsNormTilingInfo, "rmsnorm", RmsNormTiling& tiling, bool = false)
EMU_PADDED_TILER(GetDeepNormTilingInfo, "deep_norm", bool, bool, DeepNormTiling& tiling)
EMU_PADDED_TILER(GetBatchNormNDTilingInfo, "batch_norm", bool, BatchNormTiling& tiling, bool = false)

EMU_SIZES(Pad, "pad", uint32_t typeSize, EMU_MAX_MIN)
EMU_SIZES(Transpose, "confusion_transpose", uint32_t typeSize, uint32_t, EMU_MAX_MIN)
EMU_SIZES(ConfusionTranspose, "confusion_transpose", uint32_t typeSize, uint32_t, EMU_MAX_MIN)
EMU_PADDED_TILER(PadTilingFunc, "pad", PadTiling& tiling)
EMU_TILER(UnPadTilingFunc, "unpad", uint32_t work, uint32_t typeSize, UnPadTiling& tiling)
EMU_TILER(GetTransposeTilingInfo, "confusion_transpose", uint32_t work, uint32_t typeSize, uint32_t,
          ConfusionTransposeTiling& tiling)
EMU_TILER(GetConfusionTransposeTilingInfo, "confusion_transpose", uint32_t work, uint32_t typeSize, uint32_t,
          ConfusionTransposeTiling& tiling)
// clang-format on

template <class Dims>
bool GetGroupNormNDTilingInfo(const Dims& shape, uint32_t work, uint32_t typeSize, bool, uint32_t groups,
                              GroupNormTiling& tiling)
{
    return emu::Tile(tiling, "group_norm", shape.GetDims(), typeSize, work, {}, groups);
}
inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t = 2)
{
    return tiling.tailM == 0 && tiling.splitM % 8 == 0 && tiling.splitK % 64 == 0 && tiling.splitK < 2048;
}

template <class Dims> void GetSiluTmpSize(const Dims&, uint32_t, bool, EMU_MAX_MIN) { most = least = 0; }
template <class Dims> void GetSwishTmpSize(const Dims&, uint32_t, bool, EMU_MAX_MIN) { most = least = 0; }
inline void GetArangeMaxMinTmpSize(EMU_MAX_MIN) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(EMU_MAX_MIN) { most = least = 0; }

template <class Dims>
void GetPowerMaxMinTmpSize(const Dims& base, const Dims& exponent, bool, uint32_t typeSize, bool, EMU_MAX_MIN)
{
    emu::TmpSizes("power", {std::max(base.GetShapeSize(), exponent.GetShapeSize())}, typeSize, most, least);
}
inline void GetPowerTmpBufferFactorSize(bool, bool, bool, uint32_t typeSize, uint32_t& factor, uint32_t& extra)
{
    emu::Factors("power", typeSize, factor, extra);
}
template <class Platform, class Dims>
void GetRoundMaxMinTmpSize(const Platform&, const Dims& shape, uint32_t typeSize, bool, EMU_MAX_MIN)
{
    emu::TmpSizes("round", shape.GetDims(), typeSize, most, least);
}
template <class Dims, class Type>
void GetAscendAntiQuantMaxMinTmpSize(const Dims& shape, const Dims&, bool, Type, Type, EMU_MAX_MIN)
{
    emu::TmpSizes("anti_quant", shape.GetDims(), 2, most, least);
}

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, EMU_MAX_MIN)
{
    emu::TmpSizes("sum", {n}, typeSize, most, least);
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t, bool, EMU_MAX_MIN)
{
    emu::TmpSizes("mean", {n}, typeSize, most, least);
}
#define EMU_REDUCE_SIZES(Name)                                                                          \
    template <class Dims, class Type>                                                                   \
    void Get##Name##MaxMinTmpSize(const Dims& shape, Type type, ReducePattern, bool, bool, EMU_MAX_MIN) \
    {                                                                                                   \
        emu::TmpSizes("reduce", shape.GetDims(), GetSizeByDataType(type), most, least);                 \
    }
#define EMU_SELECT_SIZES(Name)                                                                                    \
    template <class Dims>                                                                                         \
    void Get##Name##MaxMinTmpSize(const Dims&, const Dims&, uint32_t typeSize, const Dims& mask, uint32_t, bool,  \
                                  EMU_MAX_MIN)                                                                    \
    {                                                                                                             \
        emu::TmpSizes("select_with_bytes_mask", mask.GetDims(), typeSize, most, least);                           \
    }                                                                                                             \
    template <class Dims>                                                                                         \
    uint32_t Get##Name##MinTmpSize(const Dims&, const Dims&, uint32_t typeSize, const Dims& mask, uint32_t, bool) \
    {                                                                                                             \
        return emu::TmpSize("select_with_bytes_mask", mask.GetDims(), typeSize).Int(1);                           \
    }                                                                                                             \
    template <class Dims>                                                                                         \
    uint32_t Get##Name##MaxTmpSize(const Dims&, const Dims&, uint32_t typeSize, const Dims& mask, uint32_t, bool) \
    {                                                                                                             \
        return emu::TmpSize("select_with_bytes_mask", mask.GetDims(), typeSize).Int(0);                           \
    }
// clang-format off
EMU_REDUCE_SIZES(ReduceSum) EMU_REDUCE_SIZES(ReduceMean) EMU_REDUCE_SIZES(ReduceProd) EMU_REDUCE_SIZES(ReduceMax)
EMU_REDUCE_SIZES(ReduceMin) EMU_REDUCE_SIZES(ReduceAny) EMU_REDUCE_SIZES(ReduceAll)
EMU_SELECT_SIZES(Select) EMU_SELECT_SIZES(SelectWithBytesMask)
    // clang-format on

    template <class Platform, class Dims>
    void GetBroadCastMaxMinTmpSize(const Platform&, const Dims&, const Dims& target, uint32_t typeSize, bool,
                                   EMU_MAX_MIN)
{
    emu::TmpSizes("broadcast", target.GetDims(), typeSize, most, least);
}
template <class Platform, class Dims>
void GetUnPadMaxMinTmpSize(const Platform&, const Dims& shape, uint32_t typeSize, EMU_MAX_MIN)
{
    emu::TmpSizes("unpad", shape.GetDims(), typeSize, most, least);
}
template <class Platform, class Dims, class Type>
bool GetTransDataMaxMinTmpSize(const Platform&, const Dims& shape, const Dims&, Type, const TransDataConfig&,
                               EMU_MAX_MIN)
{
    return emu::TmpSizes("trans_data", shape.GetDims(), 2, most, least);
}

// This chip sorts plain scores, in records of 8 bytes.
template <class Platform> uint32_t GetConcatTmpSize(const Platform&, uint32_t, uint32_t) { return 0; }
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};
template <class Dims, class Type>
void GetSortMaxMinTmpSize(const Dims& shape, Type, Type, bool, const SortConfig&, EMU_MAX_MIN)
{
    most = least = 8 * shape.GetShapeSize();
}
template <class Platform> uint32_t GetSortTmpSize(const Platform&, uint32_t count, uint32_t) { return 8 * count; }
template <class Platform>
bool GetTopKMaxMinTmpSize(const Platform&, int32_t inner, int32_t outter, bool, bool, TopKMode, bool, uint32_t typeSize,
                          EMU_MAX_MIN)
{
    return emu::TmpSizes("top_k", {outter, inner}, typeSize, most, least);
}
template <class Platform>
bool TopKTilingFunc(const Platform&, int32_t inner, int32_t outter, int32_t, uint32_t typeSize, bool, TopKMode, bool,
                    TopkTiling& tiling)
{
    return emu::Tile(tiling, "top_k", {outter, inner}, typeSize, 0);
}
}  // namespace AscendC
