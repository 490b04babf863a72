// Printing and assertions. A kernel's plain printf comes here too, by way of instrument_ir.py.
#pragma once
#include <assert.h>
#include "basic/tensor.h"

#define ascendc_assert EMU_ASSERT
// The vendor checks these only in its CPU twin, which is what the emulator is most like.
#define ASCENDC_ASSERT(condition, ...) ascendc_assert(condition)
#define ASSERT(condition) ascendc_assert(condition)
#define KERNEL_LOG(level, ...)

namespace AscendC {
template <class... A> int printf(const char* format, A... values)
{
    return emu_printf(format, emu::Promoted(values)...);
}
template <class... A> void PRINTF(const char* format, A... values) { printf(format, values...); }

inline void DumpTensor(const emu::Tensor& tensor, uint32_t desc, emu::Count dumpSize)
{
    emu::Call("dump_tensor", {tensor, desc, dumpSize});
}
inline void DumpTensor(const emu::Tensor& tensor, uint32_t desc, emu::Count dumpSize, const ShapeInfo& shapeInfo)
{
    emu::Call("dump_tensor", {tensor, desc, dumpSize, shapeInfo});
}
template <class Tensor> void DumpAccChkPoint(const Tensor& tensor, uint32_t index, uint32_t offset, uint32_t dumpSize)
{
    DumpTensor(tensor[offset], index, dumpSize);
}
}  // namespace AscendC

#define EMU_DUMP(name, memory)                                                                                 \
    template <class T> void name(T* input, uint32_t desc, uint32_t dumpSize)                                   \
    {                                                                                                          \
        emu::Call("pointers.dump", {static_cast<const void*>(input), emu::Type<T>{}, memory, desc, dumpSize}); \
    }
EMU_DUMP(asc_dump, "")
EMU_DUMP(asc_dump_gm, "")
EMU_DUMP(asc_dump_ubuf, "UB")
EMU_DUMP(asc_dump_l1buf, "L1")
EMU_DUMP(asc_dump_cbuf, "L0C")
