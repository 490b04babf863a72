// Operators pass calls as function pointers, which needs the documented signature to the letter. Ours take wider
// types, so these stand in. Each is of use only for the exact type that it names.
#pragma once
#include "adv/functions.h"
#include "basic/elementwise.h"

namespace emu {
// No call deduces a reference for a parameter that is passed by value. Taking an address does.
template <class T> using ByReference = std::enable_if_t<std::is_reference_v<T>>;
template <class T, class U> using Exactly = std::enable_if_t<std::is_same_v<T, U>>;
}  // namespace emu

#define EMU_UNARY_POINTER(Name)                                                                                       \
    template <class T, class N, class = emu::ByReference<N>> void Name(emu::Local<T> dst, emu::Local<T> src, N count) \
    {                                                                                                                 \
        Name(dst, src, emu::Count(count));                                                                            \
    }
#define EMU_SCALAR_POINTER(Name)                                              \
    template <class T, class N, class = emu::ByReference<N>>                  \
    void Name(emu::Local<T> dst, emu::Local<T> src, const T& scalar, N count) \
    {                                                                         \
        Name(dst, src, scalar, emu::Count(count));                            \
    }
#define EMU_BINARY_POINTER(Name)                                                                              \
    template <class T, class N, class = emu::ByReference<N>>                                                  \
    void Name(emu::Local<T> dst, emu::Local<T> src0, emu::Local<T> src1, N count)                             \
    {                                                                                                         \
        Name(dst, src0, src1, emu::Count(count));                                                             \
    }                                                                                                         \
    template <class T, class M, class = emu::Exactly<M, uint64_t>, class R, class = emu::Exactly<R, uint8_t>> \
    void Name(emu::Local<T> dst, emu::Local<T> src0, emu::Local<T> src1, M mask, R repeatTime,                \
              const BinaryRepeatParams& params)                                                               \
    {                                                                                                         \
        Name(dst, src0, src1, emu::Mask(mask), emu::Count(repeatTime), params);                               \
    }
#define EMU_FUNCTION_POINTER(Name)                                                             \
    template <class T, bool isReuseSource = false, class N, class = emu::Exactly<N, uint32_t>> \
    void Name(emu::Local<T> dst, emu::Local<T> src, N count)                                   \
    {                                                                                          \
        Name<T, isReuseSource>(dst, src, emu::OptionalCount(count));                           \
    }

namespace AscendC {
// clang-format off
EMU_UNARY_POINTER(Abs) EMU_UNARY_POINTER(Exp) EMU_UNARY_POINTER(Ln) EMU_UNARY_POINTER(Reciprocal)
EMU_UNARY_POINTER(Relu) EMU_UNARY_POINTER(Rsqrt) EMU_UNARY_POINTER(Sqrt)
EMU_SCALAR_POINTER(Adds) EMU_SCALAR_POINTER(Maxs) EMU_SCALAR_POINTER(Mins) EMU_SCALAR_POINTER(Muls)
EMU_BINARY_POINTER(Add) EMU_BINARY_POINTER(Div) EMU_BINARY_POINTER(Max) EMU_BINARY_POINTER(Min)
EMU_BINARY_POINTER(Mul) EMU_BINARY_POINTER(Sub)
EMU_FUNCTION_POINTER(Acos) EMU_FUNCTION_POINTER(Asin) EMU_FUNCTION_POINTER(Atan) EMU_FUNCTION_POINTER(Cos)
EMU_FUNCTION_POINTER(Cosh) EMU_FUNCTION_POINTER(Erf) EMU_FUNCTION_POINTER(Erfc) EMU_FUNCTION_POINTER(Sigmoid)
EMU_FUNCTION_POINTER(Sin) EMU_FUNCTION_POINTER(Sinh) EMU_FUNCTION_POINTER(Tan) EMU_FUNCTION_POINTER(Tanh)
// clang-format on
}  // namespace AscendC
