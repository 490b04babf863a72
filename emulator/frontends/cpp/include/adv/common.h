// What the high-level calls have in common.
#pragma once
#include "basic/tensor.h"
#include "host/tiling_data.h"

namespace emu {
using Work = Local<uint8_t>;

// A count that may be left out, for the whole tensor.
struct OptionalCount {
    OptionalCount() = default;
    template <class T, class = std::enable_if_t<std::is_convertible_v<T, int64_t>>>
    OptionalCount(T count) : value(count), given(true)
    {
    }
    operator Arg() const { return given ? Arg(value) : Arg(nullptr); }
    int64_t value = 0;
    bool given = false;
};

inline Arg If(bool used, const Tensor& tensor) { return used ? Arg(tensor) : Arg(nullptr); }
}  // namespace emu

#define EMU_ITEMS(...) __VA_ARGS__
#define EMU_MORE(...) __VA_OPT__(, ) __VA_ARGS__
// A call with a work buffer between two lists of parameters, and the same call without. It passes on `work`.
#define EMU_WITH_WORK(TEMPLATE, Name, BEFORE, AFTER, ...)                                    \
    template <EMU_ITEMS TEMPLATE> void Name(EMU_ITEMS BEFORE, emu::Work work EMU_MORE AFTER) \
    {                                                                                        \
        emu::Call(__VA_ARGS__);                                                              \
    }                                                                                        \
    template <EMU_ITEMS TEMPLATE> void Name(EMU_ITEMS BEFORE EMU_MORE AFTER)                 \
    {                                                                                        \
        constexpr std::nullptr_t work = nullptr;                                             \
        emu::Call(__VA_ARGS__);                                                              \
    }
