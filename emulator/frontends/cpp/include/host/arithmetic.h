// The arithmetic that the SDK lends to both halves of an operator.
#pragma once
#include <cmath>
#include <cstdint>
#include <limits>

namespace Ops::Base {
template <class T> constexpr T FloorDiv(T a, T b) { return b ? a / b : a; }
template <class T> constexpr T CeilDiv(T a, T b) { return b ? a / b + (a % b && (a > 0) == (b > 0)) : a; }
template <class T> constexpr T FloorAlign(T a, T b) { return b ? a / b * b : 0; }
template <class T> constexpr T CeilAlign(T a, T b) { return CeilDiv(a, b) * b; }
template <class T> bool IsFloatEqual(T a, T b) { return std::abs(a - b) <= std::numeric_limits<T>::epsilon(); }

// The host passes its context, and a kernel nothing.
template <class... Context> constexpr uint32_t GetUbBlockSize(Context*...) { return 32; }
template <class... Context> constexpr uint32_t GetVRegSize(Context*...) { return 256; }
template <class... Context> constexpr uint32_t GetCacheLineSize(Context*...) { return 512; }
}  // namespace Ops::Base
