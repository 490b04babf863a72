// The tilers of Matmul. Each is an object of emulator/api/host.
#pragma once
#include "generated/tiler_enums.h"
#include "host/platform.h"
#include "host/tiling_data.h"

// A method with these parameters, which passes these arguments on.
#define EMU_METHOD(Name, method, parameters, ...) \
    int32_t Name parameters { return emu::Ask("." method, {self, __VA_ARGS__}).Int(); }

namespace matmul_tiling {
struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
    MatmulConfigParams(int32_t type = 1, bool cache = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool vector = false)
        : mmConfigType(type), enableL1CacheUB(cache), scheduleType(schedule), traverse(order), enVecND2NZ(vector)
    {
    }
};

class MatmulApiTilingBase {
    using I = int32_t;

public:
    // clang-format off
    EMU_METHOD(SetAType, "set_a_type", (TPosition at, CubeFormat as, DataType type, bool isTrans = false), at, as, type, isTrans)
    EMU_METHOD(SetBType, "set_b_type", (TPosition at, CubeFormat as, DataType type, bool isTrans = false), at, as, type, isTrans)
    EMU_METHOD(SetCType, "set_c_type", (TPosition at, CubeFormat as, DataType type), at, as, type)
    EMU_METHOD(SetBiasType, "set_bias_type", (TPosition at, CubeFormat as, DataType type), at, as, type)
    EMU_METHOD(EnableBias, "enable_bias", (bool isBias = false), isBias)
    EMU_METHOD(SetBias, "enable_bias", (bool isBias = false), isBias)
    EMU_METHOD(SetShape, "set_shape", (I m, I n, I k), m, n, k)
    EMU_METHOD(SetOrgShape, "set_org_shape", (I m, I n, I k), m, n, k)
    EMU_METHOD(SetOrgShape, "set_org_shape", (I m, I n, I ka, I kb), m, n, ka, kb)
    EMU_METHOD(SetFixSplit, "set_fix_split", (I m = -1, I n = -1, I k = -1), m, n, k)
    EMU_METHOD(SetSplitRange, "set_split_range", (I m = -1, I n = -1, I k = -1, I minM = -1, I minN = -1, I minK = -1), m, n, k, minM, minN, minK)
    EMU_METHOD(SetBufferSpace, "set_buffer_space", (I l1 = -1, I l0c = -1, I ub = -1, I bt = -1), l1, l0c, ub, bt)
    EMU_METHOD(SetTraverse, "set_traverse", (MatrixTraverse traverse), traverse)
    EMU_METHOD(SetALayout, "set_a_layout", (I b, I s, I n, I g, I d), b, s, n, g, d)
    EMU_METHOD(SetBLayout, "set_b_layout", (I b, I s, I n, I g, I d), b, s, n, g, d)
    EMU_METHOD(SetCLayout, "set_c_layout", (I b, I s, I n, I g, I d), b, s, n, g, d)
    EMU_METHOD(SetBatchNum, "set_batch_num", (I batch), batch)
    EMU_METHOD(SetBatchInfoForNormal, "set_batch_info_for_normal", (I a, I b, I m, I n, I k), a, b, m, n, k)
    EMU_METHOD(SetDequantType, "set_dequant_type", (DequantType type), type)
    EMU_METHOD(SetMadType, "set_mad_type", (MatrixMadType type), type)
    EMU_METHOD(SetSparse, "set_sparse", (bool isSparse = false), isSparse)
    EMU_METHOD(SetDoubleBuffer, "set_double_buffer", (bool a, bool b, bool c, bool bias, bool = true, bool = true), a, b, c, bias)
    EMU_METHOD(GetBaseM, "get_base_m", () const)
    EMU_METHOD(GetBaseN, "get_base_n", () const)
    EMU_METHOD(GetBaseK, "get_base_k", () const)
    // clang-format on
    template <class... A> void SetMatmulConfigParams(const A&... given)
    {
        const MatmulConfigParams it(given...);
        emu::Call(".set_matmul_config_params",
                  {self, it.mmConfigType, it.enableL1CacheUB, it.scheduleType, it.traverse});
    }
    bool EnableL1BankConflictOptimise() { return false; }
    int64_t GetTiling(TCubeTiling& tiling)
    {
        const emu::Reply reply = emu::Ask("tiling.get_tiling", {self});
        if (reply.size) reply.CopyTo(&tiling), emu::boundTiling.Changed(&tiling);
        return reply.size ? 0 : -1;
    }

protected:
    MatmulApiTilingBase(const char* kind, const char* chip) : self{emu::Make("tiling.new_tiler", {kind, chip})} {}
    // For the methods that give several numbers.
    int32_t Fill(const char* method, std::initializer_list<I*> results) const
    {
        const emu::Reply reply = emu::Ask(method, {self});
        size_t next = 0;
        for (I* result : results) *result = reply.Int(next++);
        return reply.size ? 0 : -1;
    }
    emu::Object self;
};

#define EMU_TILER_CONSTRUCTORS(Name)                                                                      \
    Name() : MatmulApiTilingBase(#Name, "") {}                                                            \
    explicit Name(const platform_ascendc::PlatformAscendC& on) : MatmulApiTilingBase(#Name, on.Chip()) {} \
    explicit Name(const PlatformInfo&) : Name() {}

struct MatmulApiTiling : MatmulApiTilingBase {
    EMU_TILER_CONSTRUCTORS(MatmulApiTiling)
};

struct MultiCoreMatmulTiling : MatmulApiTilingBase {
    using I = int32_t;
    EMU_TILER_CONSTRUCTORS(MultiCoreMatmulTiling)
    // clang-format off
    EMU_METHOD(SetDim, "set_dim", (I dim), dim)
    EMU_METHOD(SetSingleShape, "set_single_shape", (I m = -1, I n = -1, I k = -1), m, n, k)
    EMU_METHOD(SetSingleRange, "set_single_range", (I m = -1, I n = -1, I k = -1, I minM = -1, I minN = -1, I minK = -1), m, n, k, minM, minN, minK)
    EMU_METHOD(SetAlignSplit, "set_align_split", (I m, I n, I k), m, n, k)
    EMU_METHOD(EnableMultiCoreSplitK, "enable_multi_core_split_k", (bool flag), flag)
    EMU_METHOD(SetSplitK, "enable_multi_core_split_k", (bool flag), flag)
    // clang-format on
    I GetSingleShape(I& m, I& n, I& k) { return Fill(".get_single_shape", {&m, &n, &k}); }
    I GetCoreNum(I& dim, I& mDim, I& nDim) { return Fill(".get_core_num", {&dim, &mDim, &nDim}); }
};

struct BatchMatmulTiling : MatmulApiTilingBase {
    using I = int32_t;
    EMU_TILER_CONSTRUCTORS(BatchMatmulTiling)
    I GetCoreNum(I& dim, I& m, I& n, I& batchM, I& batchN)
    {
        return Fill(".get_core_num", {&dim, &m, &n, &batchM, &batchN});
    }
};
}  // namespace matmul_tiling

inline int32_t MatmulGetTmpBufSize(const TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& size)
{
    return size = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize}, 0;
}
constexpr auto MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize, MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize,
               MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize, BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize,
               BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
