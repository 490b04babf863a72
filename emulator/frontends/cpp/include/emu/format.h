// What printf and assert share.
#pragma once
#include "emu/bridge.h"

extern "C" int emu_printf(const char* format, ...);

namespace emu {
template <class T> auto Promoted(T value)
{
    if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) {
        return double(float(value));
    } else {
        return value;
    }
}

const char* Formatted(const char* format = "", ...);
template <class... A> void AssertionFailed(const char* condition, A... message)
{
    Ask("undefined.assertion", {condition, Formatted(Promoted(message)...)});
}
}  // namespace emu

#define EMU_ASSERT(condition, ...) ((condition) ? void() : emu::AssertionFailed(#condition __VA_OPT__(, ) __VA_ARGS__))
