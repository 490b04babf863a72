// The standard library for half and bfloat16_t, with which hosts check their results. It computes in float.
#pragma once
#include <cmath>
#include <limits>
#include <ostream>
#include <string>
#include "emu/bridge.h"

namespace emu {
template <class T> constexpr bool IS_SHORT_FLOAT = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;
template <class... T> using IfShortFloat = std::enable_if_t<(IS_SHORT_FLOAT<T> || ...), int>;

// The limits of a 16-bit float with this many bits of fraction.
template <class T, int FRACTION> struct ShortFloatLimits : std::numeric_limits<float> {
    static constexpr int BIAS = (1 << (14 - FRACTION)) - 1, INFINITE = (2 * BIAS + 1) << FRACTION;
    static constexpr int digits = FRACTION + 1, min_exponent = 2 - BIAS, max_exponent = BIAS + 1;
    static constexpr T Of(int bits) { return __builtin_bit_cast(T, uint16_t(bits)); }
    static constexpr T min() { return Of(1 << FRACTION); }
    static constexpr T max() { return Of(INFINITE - 1); }
    static constexpr T lowest() { return Of(0x8000 + INFINITE - 1); }
    static constexpr T epsilon() { return Of((BIAS - FRACTION) << FRACTION); }
    static constexpr T denorm_min() { return Of(1); }
    static constexpr T infinity() { return Of(INFINITE); }
    static constexpr T quiet_NaN() { return Of(INFINITE + (1 << (FRACTION - 1))); }
};
}  // namespace emu

template <class T, emu::IfShortFloat<T> = 0> std::ostream& operator<<(std::ostream& stream, T value)
{
    return stream << float(value);
}

namespace std {
template <> struct numeric_limits<half> : emu::ShortFloatLimits<half, 10> {};
template <> struct numeric_limits<bfloat16_t> : emu::ShortFloatLimits<bfloat16_t, 7> {};

#define EMU_IN_FLOAT(name) \
    template <class T, emu::IfShortFloat<T> = 0> auto name(T x) { return name(float(x)); }
// clang-format off
EMU_IN_FLOAT(abs) EMU_IN_FLOAT(fabs) EMU_IN_FLOAT(sqrt) EMU_IN_FLOAT(exp) EMU_IN_FLOAT(log) EMU_IN_FLOAT(erf)
EMU_IN_FLOAT(sin) EMU_IN_FLOAT(cos) EMU_IN_FLOAT(tan) EMU_IN_FLOAT(sinh) EMU_IN_FLOAT(cosh) EMU_IN_FLOAT(tanh)
EMU_IN_FLOAT(floor) EMU_IN_FLOAT(ceil) EMU_IN_FLOAT(round) EMU_IN_FLOAT(trunc) EMU_IN_FLOAT(rint)
EMU_IN_FLOAT(isnan) EMU_IN_FLOAT(isinf) EMU_IN_FLOAT(isfinite) EMU_IN_FLOAT(signbit) EMU_IN_FLOAT(to_string)
// clang-format on
}  // namespace std
