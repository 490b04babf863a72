// Matmul. The object of emulator/api/matmul does the work.
#pragma once
#include "basic/queues.h"
#include "basic/system.h"
#include "matmul/config.h"

namespace emu {
// A kernel that does not say which cores it has gets those whose marks it reaches.
inline void UsesCubeForMatmul() {}
inline void UsesVectorForMatmul() {}

template <class Type> void WriteMatmulType(const void*, int64_t)
{
    Arg::WriteStruct(
        "matmul.matrix_type", "position,format,dtype,is_trans,layout,shared",
        {Type::pos, int(Type::format), emu::Type<typename Type::T>{}, Type::isTrans, Type::layout, Type::ibShare});
}

// `direct` is for a cube core that makes the calls itself. Otherwise a vector core sends them to its cube core.
template <bool direct, class A, class B, class C, class Bias, const auto& CONFIG, class Callbacks, int policy>
class MatmulObject : Owner {
    using Out = typename C::T;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using CallBack = Callbacks;

    // Says whether this is the cube core of a mixed kernel, which only serves from now on.
    bool Register(const void* workspace, int position)
    {
        return Ask("matmul.register", {Self(), workspace, position}).Int();
    }
    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr)
    {
        TCubeTiling copy;  // It may be in GM.
        if (tiling) copy = *tiling;
        const Arg given = tiling ? Bytes(&copy, sizeof copy) : Arg(nullptr);
        if constexpr (std::is_same_v<std::decay_t<decltype(CONFIG)>, MatmulApiStaticTiling>) {
            Call("matmul.init", {Self(), given, Bytes(&CONFIG, sizeof copy)});
        } else {
            Call("matmul.init", {Self(), given});
        }
    }

    void SetOrgShape(int m, int n, int k) { Call(".set_org_shape", {Self(), m, n, k}); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) { Call(".set_org_shape", {Self(), m, n, ka, kb, kc}); }
    void SetSingleShape(int m, int n, int k) { Call(".set_single_shape", {Self(), m, n, k}); }
    void SetTail(int m = -1, int n = -1, int k = -1) { Call(".set_tail", {Self(), m, n, k}); }
    void SetTensorA(const Tensor& a, bool transposed = false) { Call(".set_tensor_a", {Self(), a, transposed}); }
    void SetTensorB(const Tensor& b, bool transposed = false) { Call(".set_tensor_b", {Self(), b, transposed}); }
    void SetBias(const Tensor& bias) { Call(".set_bias", {Self(), bias}); }
    void DisableBias() { Call(".disable_bias", {Self()}); }
    void ClearBias() { DisableBias(); }
    void SetQuantScalar(uint64_t scale) { Call(".set_quant_scalar", {Self(), scale}); }
    void SetQuantVector(const Tensor& scales) { Call(".set_quant_vector", {Self(), scales}); }
    void SetSparseIndex(const Tensor& index) { Call(".set_sparse_index", {Self(), index}); }
    void SetBatchNum(int32_t a, int32_t b) { Call(".set_batch_num", {Self(), a, b}); }
    void SetHF32(bool enable = false, int32_t mode = 0) { Call(".set_hf32", {Self(), enable, mode}); }
    void SetWorkspace(const Tensor& workspace) { Call(".set_workspace", {Self(), workspace}); }
    template <class T> void SetWorkspace(const T* address, int)
    {
        AscendC::GlobalTensor<T> workspace;
        workspace.SetGlobalBuffer(const_cast<T*>(address));
        SetWorkspace(workspace);
    }
    template <class T> void SetSelfDefineData(T) { Call(".set_self_define_data", {Self(), nullptr}); }
    void SetUserDefInfo(uint64_t) { Call(".set_user_def_info", {Self(), nullptr}); }
    // These matter only on other chips.
    void SetLocalWorkspace(const Tensor&) {}
    void SetSubBlockIdx(uint8_t) {}
    uint8_t GetSubBlockIdx() { return 0; }
    template <class T> void SetAntiQuantScalar(T, T) { Unsupported("SetAntiQuantScalar, which this chip lacks,"); }
    void SetAntiQuantVector(const Tensor&, const Tensor&) { Unsupported("SetAntiQuantVector, which this chip lacks,"); }

    template <bool sync = true> bool Iterate(bool partialSum = false)
    {
        return Ask(".next_tile", {Self(), partialSum, sync || direct}).Int();
    }
    template <bool sync = true, class T> bool Iterate(bool partialSum, Local<T> c)
    {
        return Ask(".next_tile", {Self(), partialSum, true, c}).Int();
    }
    template <bool sync = true> void GetTensorC(const Tensor& c, uint8_t atomic = 0, bool sequential = false)
    {
        Call(".get_tensor_c", {Self(), c, atomic, sequential, sync});
    }
    template <bool sync = true>
    void GetTensorC(Global<Out> c, Local<Out> ub, uint8_t atomic = 0, bool sequential = false)
    {
        Call(".get_tensor_c", {Self(), c, atomic, sequential, sync, ub});
    }
    template <bool sync = true> AscendC::GlobalTensor<Out> GetTensorC(uint8_t = 0, bool = false)
    {
        return AscendC::GlobalTensor<Out>::From(".get_tensor_c", {Self()});
    }
    void AsyncGetTensorC(Local<Out> c) { Call(".async_get_tensor_c", {Self(), c}); }
    void WaitGetTensorC() { Call(".wait_get_tensor_c", {Self()}); }

    template <bool sync = true>
    void IterateAll(const Tensor& c, uint8_t atomic = 0, bool sequential = false, bool wait = false, bool fake = false)
    {
        Call(".iterate_all", {Self(), c, atomic, sync, sequential, wait, fake});
    }
    void WaitIterateAll() { Call(".wait_iterate_all", {Self()}); }

    // A cube core's own form has `partialSum` and `atomic` where the other has the counts of A and B.
    template <bool sync = true, bool wait = false>
    void IterateBatch(const Tensor& c, uint32_t a, uint32_t b, bool sequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t strideC = 0, bool partialSum = false, uint8_t atomic = 0)
    {
        if constexpr (direct) {
            Call(".iterate_batch", {Self(), c, bool(a), b, sequential, strideA, strideB, strideC});
        } else {
            Call(".iterate_batch", {Self(), c, a, b, sequential, strideA, strideB, strideC, partialSum, atomic, sync});
        }
    }
    template <bool sync = true, bool wait = false>
    void IterateNBatch(uint32_t loops, uint32_t a, uint32_t b, bool sequential, uint32_t strideA = 0,
                       uint32_t strideB = 0, uint32_t strideC = 0)
    {
        Call(".iterate_n_batch", {Self(), loops, a, b, sequential, strideA, strideB, strideC, sync});
    }
    template <bool sync = true> void GetBatchTensorC(Local<Out> c, uint32_t a, uint32_t b, bool sequential = false)
    {
        Call(".get_batch_tensor_c", {Self(), c, a, b, sequential});
    }
    template <bool sync = true> AscendC::GlobalTensor<Out> GetBatchTensorC(uint32_t a, uint32_t b, bool = false)
    {
        return AscendC::GlobalTensor<Out>::From(".get_batch_tensor_c", {Self(), a, b});
    }
    template <bool sync = true, class... P> auto GetBatchC(const P&... given) { return GetBatchTensorC(given...); }
    void WaitIterateBatch() { Call(".wait_iterate_batch", {Self()}); }
    void End() { Call(".end", {Self()}); }

private:
    const Object& Self()
    {
        UsesCubeForMatmul();
        if constexpr (!direct) UsesVectorForMatmul();
        if (handle >> HANDLE_BITS == core.firstHandle >> HANDLE_BITS) return *this;
        if constexpr (Callbacks::GIVEN) Unsupported("a Matmul with callbacks");
        if constexpr (policy < 0) Unsupported("a Matmul with a policy of its own");
        static constexpr MatmulConfig config = AscendC::ToMatmulConfig(CONFIG);
        return Made("matmul.new", {Arg(WriteMatmulType<A>, nullptr, 0), Arg(WriteMatmulType<B>, nullptr, 0),
                                   Arg(WriteMatmulType<C>, nullptr, 0), Arg(WriteMatmulType<Bias>, nullptr, 0), config,
                                   policy, direct});
    }
};

// Its arguments are objects, each followed by its tiling or by none. `at` counts those of the macro.
inline bool RegisterMatmuls(const void*, int) { return false; }
template <class Matmul> bool RegisterMatmuls(const void* workspace, int at, Matmul& matmul)
{
    return matmul.Register(workspace, at);
}
template <class Matmul, class Next, class... Rest>
bool RegisterMatmuls(const void* workspace, int at, Matmul& matmul, Next&& next, Rest&&... rest)
{
    const bool handlesRequests = matmul.Register(workspace, at);
    if constexpr (std::is_convertible_v<Next, const void*>) {
        matmul.Init(static_cast<const TCubeTiling*>(next));
        return RegisterMatmuls(workspace, at + 2, rest...) | handlesRequests;
    } else {
        return RegisterMatmuls(workspace, at + 1, next, rest...) | handlesRequests;
    }
}
}  // namespace emu

#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
    if (emu::RegisterMatmuls(workspace, 2, __VA_ARGS__)) return
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ

namespace AscendC {
template <auto copyOut = nullptr, auto copyA = nullptr, auto copyB = nullptr> struct MatmulCallBackFunc {
    static constexpr bool GIVEN = copyOut != nullptr || copyA != nullptr || copyB != nullptr;
};

// A queue in L1, for a matrix that the kernel loads itself.
template <TPosition source, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, mask>;

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1;
}

namespace Impl::Detail {
// By the numbers of the enum MatmulPolicy in Python.
#define EMU_POLICY(Name, number)                                            \
    template <const auto&, class, class, class, class, class> struct Name { \
        static constexpr int NUMBER = number;                               \
        using Original = Name;                                              \
    };
EMU_POLICY(MatmulPolicy, 0)
EMU_POLICY(TrianUpperMatmulPolicy, 1)
EMU_POLICY(TrianLowerMatmulPolicy, 2)
EMU_POLICY(NBuffer33MatmulPolicy, 3)
template <class Policy>
constexpr int POLICY_NUMBER = std::is_same_v<Policy, typename Policy::Original> ? Policy::NUMBER : -1;
}  // namespace Impl::Detail

#define EMU_MATMUL_PARAMETERS                                                           \
    template <class A, class B, class C, class Bias = C, const auto& CONFIG = CFG_NORM, \
              class Callbacks = MatmulCallBackFunc<>,                                   \
              template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
#define EMU_MATMUL(direct)                                      \
    emu::MatmulObject<direct, A, B, C, Bias, CONFIG, Callbacks, \
                      Impl::Detail::POLICY_NUMBER<Policy<CONFIG, void, A, B, C, Bias>>>

EMU_MATMUL_PARAMETERS class MatmulImpl : public EMU_MATMUL(true) {};
EMU_MATMUL_PARAMETERS class MatmulClient : public EMU_MATMUL(false) {};
#ifdef ASCENDC_CUBE_ONLY
EMU_MATMUL_PARAMETERS using Matmul = MatmulImpl<A, B, C, Bias, CONFIG, Callbacks, Policy>;
#else
EMU_MATMUL_PARAMETERS using Matmul = MatmulClient<A, B, C, Bias, CONFIG, Callbacks, Policy>;
#endif

// The library's arithmetic, which operators borrow. The empty pack makes a program's own the better match.
template <class T, class U, class... None> constexpr auto CeilDiv(T a, U b, None...) -> decltype(a + b)
{
    return b ? (a + b - 1) / b : 0;
}
template <class T, class U, class... None> constexpr auto CeilAlign(T a, U b, None...) -> decltype(a + b)
{
    return b ? (a + b - 1) / b * b : 0;
}
template <class T, class... None> constexpr T Align(T a, T b, None...) { return CeilAlign(a, b); }

// The type of the sums in L0C.
template <class T> struct GetMmDstType {
    using Type = std::conditional_t<std::is_same_v<T, int8_t> || std::is_same_v<T, int4b_t>, int32_t, float>;
};
template <class T> using GetDstType = GetMmDstType<T>;
}  // namespace AscendC

namespace matmul = AscendC;
