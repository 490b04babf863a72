// The layer below the basic API, which takes pointers in place of tensors. These are the parts that operators call.
#pragma once
#include "basic/copies.h"
#include "basic/elementwise.h"
#include "basic/moves.h"
#include "basic/reductions.h"

namespace emu {
template <class T> auto InUb(T* pointer)
{
    using Element = std::remove_cv_t<std::conditional_t<std::is_void_v<T>, uint8_t, T>>;
    return AscendC::LocalTensor<Element>::From("device.in_ub",
                                               {static_cast<const volatile void*>(pointer), Type<Element>{}});
}
template <class T> auto InGm(T* pointer)
{
    using Element = std::remove_cv_t<std::conditional_t<std::is_void_v<T>, uint8_t, T>>;
    AscendC::GlobalTensor<Element> tensor;
    tensor.SetGlobalBuffer((Element*)pointer);
    return tensor;
}
}  // namespace emu

namespace AscendC {
template <class T> void DataCopyGM2UBImpl(T* dst, T* src, const DataCopyParams& params)
{
    DataCopy(emu::InUb(dst), emu::InGm(src), params);
}
template <class T> void DataCopyUB2GMImpl(T* dst, T* src, const DataCopyParams& params)
{
    DataCopy(emu::InGm(dst), emu::InUb(src), params);
}
template <class T> void DataCopyUB2UBImpl(T* dst, T* src, const DataCopyParams& params)
{
    DataCopy(emu::InUb(dst), emu::InUb(src), params);
}
#define EMU_PADDED_INTRINSICS(Params, Padding)                                                                 \
    template <class T> void DataCopyPadGm2UBImpl(T* dst, T* src, const Params& params, const Padding& padding) \
    {                                                                                                          \
        DataCopyPad(emu::InUb(dst), emu::InGm(src), params, padding);                                          \
    }                                                                                                          \
    template <class T> void DataCopyPadUB2GMImpl(T* dst, T* src, const Params& params)                         \
    {                                                                                                          \
        DataCopyPad(emu::InGm(dst), emu::InUb(src), params);                                                   \
    }
EMU_PADDED_INTRINSICS(DataCopyParams, DataCopyPadParams)
EMU_PADDED_INTRINSICS(DataCopyExtParams, DataCopyPadExtParams<T>)

template <class T> void TransDataTo5HDImpl(T* const* dst, T* const* src, const TransDataTo5HDParams& params)
{
    LocalTensor<T> targets[NCHW_CONV_ADDR_LIST_SIZE], sources[NCHW_CONV_ADDR_LIST_SIZE];
    for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) targets[i] = emu::InUb(dst[i]), sources[i] = emu::InUb(src[i]);
    TransDataTo5HD(targets, sources, params);
}
template <class T> void TransDataTo5HDImpl(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params)
{
    TransDataTo5HDImpl((T* const*)dst, (T* const*)src, params);
}
}  // namespace AscendC

// The compiler's own calls. They work under the mask register, and give all block strides before the repeat strides.
#define EMU_BINARY_INTRINSIC(Name, name)                                                                             \
    template <class T, class... Strides> void Name(T* dst, T* src0, T* src1, emu::Count repeats, Strides... strides) \
    {                                                                                                                \
        emu::Call(name, {emu::InUb(dst), emu::InUb(src0), emu::InUb(src1), 0, repeats,                               \
                         AscendC::BinaryRepeatParams(strides...), false});                                           \
    }
#define EMU_UNARY_INTRINSIC(Name, name)                                                                               \
    template <class T, class... Strides> void Name(T* dst, T* src, emu::Count repeats, Strides... strides)            \
    {                                                                                                                 \
        emu::Call(name, {emu::InUb(dst), emu::InUb(src), 0, repeats, AscendC::UnaryRepeatParams(strides...), false}); \
    }
#define EMU_SCALAR_INTRINSIC(Name, name)                                                                             \
    template <class T, class... Strides>                                                                             \
    void Name(T* dst, T* src, emu::Same<T> scalar, emu::Count repeats, Strides... strides)                           \
    {                                                                                                                \
        emu::Call(name, {emu::InUb(dst), emu::InUb(src), scalar, 0, repeats, AscendC::UnaryRepeatParams(strides...), \
                         false});                                                                                    \
    }
#define EMU_CAST_INTRINSIC(Name, To, From, MODE)                                                      \
    template <class... Strides> void Name(To* dst, From* src, emu::Count repeats, Strides... strides) \
    {                                                                                                 \
        emu::Call("cast", {emu::InUb(dst), emu::InUb(src), AscendC::RoundMode::MODE, 0, repeats,      \
                           AscendC::UnaryRepeatParams(strides...), false});                           \
    }
#define EMU_COPY_INTRINSIC(Name, Target, Source)                                                                      \
    inline void Name(void* dst, const void* src, uint8_t /*sid*/, uint16_t rows, uint16_t blocks, uint16_t srcGap,    \
                     uint16_t dstGap)                                                                                 \
    {                                                                                                                 \
        AscendC::DataCopy(emu::Target(dst), emu::Source(src), AscendC::DataCopyParams(rows, blocks, srcGap, dstGap)); \
    }
// clang-format off
EMU_BINARY_INTRINSIC(vadd, "add") EMU_BINARY_INTRINSIC(vsub, "sub") EMU_BINARY_INTRINSIC(vmul, "mul")
EMU_BINARY_INTRINSIC(vdiv, "div") EMU_BINARY_INTRINSIC(vmax, "max") EMU_BINARY_INTRINSIC(vmin, "min")
EMU_UNARY_INTRINSIC(vexp, "exp") EMU_UNARY_INTRINSIC(vln, "ln") EMU_UNARY_INTRINSIC(vabs, "abs")
EMU_UNARY_INTRINSIC(vsqrt, "sqrt") EMU_UNARY_INTRINSIC(vrelu, "relu")
EMU_SCALAR_INTRINSIC(vadds, "adds") EMU_SCALAR_INTRINSIC(vmuls, "muls")
EMU_SCALAR_INTRINSIC(vmaxs, "maxs") EMU_SCALAR_INTRINSIC(vmins, "mins")
EMU_CAST_INTRINSIC(vconv_f162f32, float, half, CAST_NONE)
EMU_CAST_INTRINSIC(vconv_bf162f32, float, bfloat16_t, CAST_NONE)
EMU_CAST_INTRINSIC(vconv_s322f32, float, int32_t, CAST_NONE)
EMU_CAST_INTRINSIC(vconv_f322f16, half, float, CAST_NONE)
EMU_CAST_INTRINSIC(vconv_f322f16r, half, float, CAST_RINT)
EMU_CAST_INTRINSIC(vconv_f322bf16r, bfloat16_t, float, CAST_RINT)
EMU_CAST_INTRINSIC(vconv_f322s32r, int32_t, float, CAST_RINT)
EMU_COPY_INTRINSIC(copy_gm_to_ubuf, InUb, InGm)
EMU_COPY_INTRINSIC(copy_ubuf_to_gm, InGm, InUb)
EMU_COPY_INTRINSIC(copy_ubuf_to_ubuf, InUb, InUb)
    // clang-format on

    template <class T>
    void vector_dup(T* dst, emu::Same<T> value, emu::Count repeats, emu::Count blockStride, emu::Count,
                    emu::Count repeatStride, emu::Count)
{
    emu::Call("duplicate", {emu::InUb(dst), value, 0, repeats, blockStride, repeatStride, false});
}
constexpr uint64_t get_imm(uint64_t value) { return value; }
constexpr int64_t clz(uint64_t value) { return value ? __builtin_clzll(value) : 64; }
