// The element-wise calls, casts and the mask register.
#pragma once
#include "basic/tensor.h"

namespace AscendC {
struct UnaryRepeatParams {
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    EMU_PARAMS(UnaryRepeatParams, dstBlkStride, srcBlkStride, dstRepStride, srcRepStride)
};

struct BinaryRepeatParams {
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    uint32_t blockNumber = 8;  // Unused on this chip.
    EMU_PARAMS(BinaryRepeatParams, dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride, src0RepStride,
               src1RepStride)
};

// Each form exists for one type, as in Add<half, false>, and for two, as in Axpy<float, half, false>.
#define EMU_BOTH(FORMS, Name, name) FORMS(Name, name, T, class T) FORMS(Name, name, U, class T, class U)

#define EMU_UNARY_FORMS(Name, name, U, ...)                                                  \
    template <__VA_ARGS__> void Name(emu::Local<T> dst, emu::Local<U> src, emu::Count count) \
    {                                                                                        \
        emu::Call(name, {dst, src, count});                                                  \
    }                                                                                        \
    template <__VA_ARGS__, bool isSetMask = true>                                            \
    void Name(emu::Local<T> dst, emu::Local<U> src, emu::Mask mask, emu::Count repeatTime,   \
              const UnaryRepeatParams& params)                                               \
    {                                                                                        \
        emu::Call(name, {dst, src, mask, repeatTime, params, isSetMask});                    \
    }

#define EMU_BINARY_FORMS(Name, name, U, ...)                                                                      \
    template <__VA_ARGS__> void Name(emu::Local<T> dst, emu::Local<U> src0, emu::Local<U> src1, emu::Count count) \
    {                                                                                                             \
        emu::Call(name, {dst, src0, src1, count});                                                                \
    }                                                                                                             \
    template <__VA_ARGS__, bool isSetMask = true>                                                                 \
    void Name(emu::Local<T> dst, emu::Local<U> src0, emu::Local<U> src1, emu::Mask mask, emu::Count repeatTime,   \
              const BinaryRepeatParams& params)                                                                   \
    {                                                                                                             \
        emu::Call(name, {dst, src0, src1, mask, repeatTime, params, isSetMask});                                  \
    }

#define EMU_SCALAR_FORMS(Name, name, U, ...)                                                                    \
    template <__VA_ARGS__, bool isSetMask = true>                                                               \
    void Name(emu::Local<T> dst, emu::Local<U> src, emu::Same<U> scalar, emu::Count count)                      \
    {                                                                                                           \
        emu::Call(name, {dst, src, scalar, count, isSetMask});                                                  \
    }                                                                                                           \
    template <__VA_ARGS__, bool isSetMask = true>                                                               \
    void Name(emu::Local<T> dst, emu::Local<U> src, emu::Same<U> scalar, emu::Mask mask, emu::Count repeatTime, \
              const UnaryRepeatParams& params)                                                                  \
    {                                                                                                           \
        emu::Call(name, {dst, src, scalar, mask, repeatTime, params, isSetMask});                               \
    }

// One row for each of VECTOR_OPS.
#include "generated/elementwise.inc"
EMU_BOTH(EMU_BINARY_FORMS, MulAddRelu, "fused_mul_add_relu")
template <class T, bool isSetMask = true>
void ShiftRight(emu::Local<T> dst, emu::Local<T> src, emu::Same<T> scalar, emu::Mask mask, emu::Count repeatTime,
                const UnaryRepeatParams& params, bool roundEn)
{
    emu::Call("shift_right", {dst, src, scalar, mask, repeatTime, params, isSetMask, roundEn});
}

template <class T> void Duplicate(emu::Local<T> dst, emu::Same<T> scalar, emu::Count count)
{
    emu::Call("duplicate", {dst, scalar, count});
}
template <class T, bool isSetMask = true>
void Duplicate(emu::Local<T> dst, emu::Same<T> scalar, emu::Mask mask, emu::Count repeatTime, emu::Count dstBlockStride,
               emu::Count dstRepeatStride)
{
    emu::Call("duplicate", {dst, scalar, mask, repeatTime, dstBlockStride, dstRepeatStride, isSetMask});
}

template <class T, class U> void Cast(emu::Local<T> dst, emu::Local<U> src, RoundMode mode, emu::Count count)
{
    emu::Call("cast", {dst, src, mode, count});
}
template <class T, class U, bool isSetMask = true>
void Cast(emu::Local<T> dst, emu::Local<U> src, RoundMode mode, emu::Mask mask, emu::Count repeatTime,
          const UnaryRepeatParams& params)
{
    emu::Call("cast", {dst, src, mode, mask, repeatTime, params, isSetMask});
}
inline void SetDeqScale(half scale) { emu::Call("set_deq_scale", {scale}); }
inline void SetDeqScale(float scale, int16_t offset, bool signMode)
{
    emu::Call("set_deq_scale", {scale, offset, signMode});
}

inline void SetMaskCount() { emu::Call("set_mask_count"); }
inline void SetMaskNorm() { emu::Call("set_mask_norm"); }
inline void ResetMask() { emu::Call("reset_mask"); }
template <class T, MaskMode mode = MaskMode::NORMAL> void SetVectorMask(emu::Count len)
{
    emu::Call("set_vector_mask", {len, emu::Named("dtype", emu::Type<T>{}), emu::Named("mode", mode)});
}
template <class T, MaskMode mode = MaskMode::NORMAL> void SetVectorMask(uint64_t high, uint64_t low)
{
    emu::Call("set_vector_mask", {high, low, emu::Named("dtype", emu::Type<T>{}), emu::Named("mode", mode)});
}
}  // namespace AscendC

namespace emu {
// dst = a + b works on all of dst.
template <class T> struct Expression {
    const char* call;
    AscendC::LocalTensor<T> left, right;
    void AssignTo(Local<T> dst) const { Call(call, {dst, left, right, dst.GetSize()}); }
};
}  // namespace emu

namespace AscendC {
template <class T> emu::Expression<T> operator+(emu::Local<T> a, emu::Local<T> b) { return {"add", a, b}; }
template <class T> emu::Expression<T> operator-(emu::Local<T> a, emu::Local<T> b) { return {"sub", a, b}; }
template <class T> emu::Expression<T> operator*(emu::Local<T> a, emu::Local<T> b) { return {"mul", a, b}; }
template <class T> emu::Expression<T> operator/(emu::Local<T> a, emu::Local<T> b) { return {"div", a, b}; }
template <class T> emu::Expression<T> operator&(emu::Local<T> a, emu::Local<T> b) { return {"bitwise_and", a, b}; }
template <class T> emu::Expression<T> operator|(emu::Local<T> a, emu::Local<T> b) { return {"bitwise_or", a, b}; }
}  // namespace AscendC

inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
inline void set_atomic_none() { emu::Call("set_atomic_none"); }
