// Comparisons, and choosing by their bits.
#pragma once
#include "basic/elementwise.h"

namespace AscendC {
template <class T, class U>
void Compare(emu::Local<U> dst, emu::Local<T> src0, emu::Local<T> src1, CMPMODE mode, emu::Count count)
{
    emu::Call("compare", {dst, src0, src1, mode, count});
}
template <class T, class U, bool isSetMask = true>
void Compare(emu::Local<U> dst, emu::Local<T> src0, emu::Local<T> src1, CMPMODE mode, emu::Mask mask,
             emu::Count repeatTime, const BinaryRepeatParams& params)
{
    emu::Call("compare", {dst, src0, src1, mode, mask, repeatTime, params});
}
template <class T, bool isSetMask = true>
void Compare(emu::Local<T> src0, emu::Local<T> src1, CMPMODE mode, emu::Mask mask, const BinaryRepeatParams& params)
{
    emu::Call("compare", {src0, src1, mode, mask, params, isSetMask});
}

#define EMU_COMPARE_SCALAR(Name)                                                                         \
    template <class T, class U>                                                                          \
    void Name(emu::Local<U> dst, emu::Local<T> src, emu::Same<T> scalar, CMPMODE mode, emu::Count count) \
    {                                                                                                    \
        emu::Call("compare_scalar", {dst, src, scalar, mode, count});                                    \
    }                                                                                                    \
    template <class T, class U, bool isSetMask = true>                                                   \
    void Name(emu::Local<U> dst, emu::Local<T> src, emu::Same<T> scalar, CMPMODE mode, emu::Mask mask,   \
              emu::Count repeatTime, const UnaryRepeatParams& params)                                    \
    {                                                                                                    \
        emu::Call("compare_scalar", {dst, src, scalar, mode, mask, repeatTime, params});                 \
    }
EMU_COMPARE_SCALAR(Compares)
EMU_COMPARE_SCALAR(CompareScalar)

inline void GetCmpMask(const emu::Tensor& dst) { emu::Call("get_cmp_mask", {dst}); }
inline void SetCmpMask(const emu::Tensor& src) { emu::Call("set_cmp_mask", {src}); }

#define EMU_SELECT(Second)                                                                                            \
    template <class T, class U>                                                                                       \
    void Select(emu::Local<T> dst, emu::Local<U> bits, emu::Local<T> src0, Second src1, SELMODE mode,                 \
                emu::Count count)                                                                                     \
    {                                                                                                                 \
        emu::Call("select", {dst, bits, src0, src1, mode, count});                                                    \
    }                                                                                                                 \
    template <class T, class U, bool isSetMask = true>                                                                \
    void Select(emu::Local<T> dst, emu::Local<U> bits, emu::Local<T> src0, Second src1, SELMODE mode, emu::Mask mask, \
                emu::Count repeatTime, const BinaryRepeatParams& params)                                              \
    {                                                                                                                 \
        emu::Call("select", {dst, bits, src0, src1, mode, mask, repeatTime, params, isSetMask});                      \
    }
EMU_SELECT(emu::Local<T>)
EMU_SELECT(emu::Same<T>)

template <class T, class U>
void Select(emu::Local<T> dst, emu::Local<U> bits, emu::Local<T> src0, emu::Count repeatTime,
            const BinaryRepeatParams& params)
{
    emu::Call("select", {dst, bits, src0, repeatTime, params});
}
template <class T, SELMODE mode>
void Select(emu::Local<T> dst, emu::Local<T> src0, emu::Local<T> src1, emu::Count repeatTime,
            const BinaryRepeatParams& params)
{
    emu::Call("select", {dst, src0, src1, emu::Named("repeat_times", repeatTime), emu::Named("repeat_params", params),
                         emu::Named("sel_mode", mode)});
}
}  // namespace AscendC
