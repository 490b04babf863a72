// The element-wise high-level calls.
#pragma once
#include "adv/common.h"

namespace AscendC {
// The third parameter is Gelu's highPerformance, or another call's choice of algorithm. Neither changes a value here.
#define EMU_UNARY_FUNCTION(Name, name)                                                                               \
    EMU_WITH_WORK((class T, bool isReuseSource = false, bool = false), Name, (emu::Local<T> dst, emu::Local<T> src), \
                  (emu::OptionalCount count = {}), name, {dst, src, count, work, isReuseSource})
#define EMU_BINARY_FUNCTION(Name, name)                                                                               \
    EMU_WITH_WORK((class T, bool isReuseSource = false), Name,                                                        \
                  (emu::Local<T> dst, emu::Local<T> src0, emu::Local<T> src1), (emu::OptionalCount count = {}), name, \
                  {dst, src0, src1, count, work})
#define EMU_POWER(Base, Exponent)                                                                              \
    EMU_WITH_WORK((class T, bool isReuseSource = false), Power, (emu::Local<T> dst, Base src0, Exponent src1), \
                  (emu::OptionalCount count = {}), "adv.power", {dst, src0, src1, count, work})
#define EMU_CLAMP(Name, name)                                                                          \
    EMU_WITH_WORK((class T, bool isReuseSource = false), Name, (emu::Local<T> dst, emu::Local<T> src), \
                  (emu::Same<T> scalar, emu::Count count), name, {dst, src, scalar, count, work})

#include "generated/library_functions.inc"
EMU_POWER(emu::Local<T>, emu::Local<T>)
EMU_POWER(emu::Local<T>, emu::Same<T>)
EMU_POWER(emu::Same<T>, emu::Local<T>)
EMU_CLAMP(ClampMax, "adv.clamp_max")
EMU_CLAMP(ClampMin, "adv.clamp_min")
EMU_WITH_WORK((class T, uint8_t taylorExpandLevel, bool isReuseSource = false), Exp,
              (emu::Local<T> dst, emu::Local<T> src), (emu::Count count), "adv.exp",
              {dst, src, count, taylorExpandLevel, work, isReuseSource})
EMU_WITH_WORK((class T, bool isReuseSource = false), SwiGLU,
              (emu::Local<T> dst, emu::Local<T> src0, emu::Local<T> src1, float scalar),
              (emu::OptionalCount count = {}), "adv.swiglu", {dst, src0, src1, scalar, work, count})

template <class T, bool isReuseSource = false>
void Swish(emu::Local<T> dst, emu::Local<T> src, emu::Count count, emu::Same<T> scalar)
{
    emu::Call("adv.swish", {dst, src, scalar, count});
}
template <class T, class U, bool isReuseSource = false>
void Axpy(emu::Local<T> dst, emu::Local<U> src, emu::Same<U> scalar, emu::Work work, emu::Count count)
{
    emu::Call("adv.axpy", {dst, src, scalar, count, work});
}
template <class T> void Arange(emu::Local<T> dst, emu::Same<T> first, emu::Same<T> step, emu::Count count)
{
    emu::Call("adv.arange", {dst, first, step, count});
}
template <class T> void ArithProgression(emu::Local<T> dst, emu::Same<T> first, emu::Same<T> step, emu::Count count)
{
    Arange(dst, first, step, count);
}

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;
template <class T> void DropOutBitModeInit(emu::Local<T>) {}  // The emulator's DropOut needs nothing prepared.
EMU_WITH_WORK((class T, bool isInitBitMode = false, uint32_t dropOutMode = 0), DropOut,
              (emu::Local<T> dst, emu::Local<T> src, emu::Local<uint8_t> mask),
              (float keepProb, const DropOutShapeInfo& info), "adv.drop_out",
              {dst, src, mask, keepProb, info, work, dropOutMode})

#define EMU_SELECT_BY_BYTES(Name, First, Second)                                              \
    template <class T, class U, bool isReuseMask = true>                                      \
    void Name(emu::Local<T> dst, First src0, Second src1, emu::Local<U> mask, emu::Work work, \
              const SelectWithBytesMaskShapeInfo& info)                                       \
    {                                                                                         \
        emu::Call("adv.select_with_bytes_mask", {dst, src0, src1, mask, info, work});         \
    }
EMU_SELECT_BY_BYTES(Select, emu::Local<T>, emu::Same<T>)
EMU_SELECT_BY_BYTES(Select, emu::Same<T>, emu::Local<T>)
EMU_SELECT_BY_BYTES(SelectWithBytesMask, emu::Local<T>, emu::Same<T>)
EMU_SELECT_BY_BYTES(SelectWithBytesMask, emu::Same<T>, emu::Local<T>)
}  // namespace AscendC
