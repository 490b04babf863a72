// The launch of the vendor's CPU twin, whose GM the host reads and writes directly.
#pragma once
#include "emu/language.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {
using ::KernelMode;
void* GmAlloc(size_t size);
void GmFree(void* address);
void SetKernelMode(KernelMode mode);
}  // namespace AscendC

#define ICPU_RUN_KF(kernel, blocks, ...) emu::Launcher(blocks).EMU_KERNEL(kernel)(__VA_ARGS__)
