// The conversions that clang calls for half and bfloat16_t. Older system libraries lack them.
#include <cmath>
#include <cstdint>

namespace {
// Rounds to nearest even in a 16-bit format with this many bits of fraction.
uint16_t Narrow(double value, int fraction)
{
    const int bias = (1 << (14 - fraction)) - 1;
    const uint16_t sign = std::signbit(value) ? 0x8000 : 0, infinity = (2 * bias + 1) << fraction;
    if (std::isnan(value)) return sign | infinity | 1 << (fraction - 1);
    if (std::isinf(value)) return sign | infinity;
    const int exponent = value == 0 || std::ilogb(value) < 1 - bias ? 1 - bias : std::ilogb(value);
    const int64_t steps = std::llrint(std::ldexp(std::fabs(value), fraction - exponent));
    const int64_t bits = (int64_t(exponent + bias - 1) << fraction) + steps;
    return sign | (bits < infinity ? bits : infinity);
}
}  // namespace

extern "C" {
__attribute__((weak)) float __extendhfsf2(_Float16 value)
{
    const uint16_t bits = __builtin_bit_cast(uint16_t, value);
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float finite =
        exponent ? std::ldexp(float(fraction + 1024), exponent - 25) : std::ldexp(float(fraction), -24);
    return std::copysign(exponent < 31 ? finite : fraction ? NAN : INFINITY, bits >> 15 ? -1.0f : 1.0f);
}
__attribute__((weak)) double __extendhfdf2(_Float16 value) { return __extendhfsf2(value); }
__attribute__((weak)) _Float16 __truncsfhf2(float value) { return __builtin_bit_cast(_Float16, Narrow(value, 10)); }
__attribute__((weak)) _Float16 __truncdfhf2(double value) { return __builtin_bit_cast(_Float16, Narrow(value, 10)); }
__attribute__((weak)) __bf16 __truncsfbf2(float value) { return __builtin_bit_cast(__bf16, Narrow(value, 7)); }
__attribute__((weak)) __bf16 __truncdfbf2(double value) { return __builtin_bit_cast(__bf16, Narrow(value, 7)); }
}
