// Constants and type traits that all families use.
#pragma once
#include <tuple>
#include <utility>
#include "emu/language.h"
#include "generated/types.h"

using emu::int4b_t;
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {
using ::bfloat16_t;
using ::half;
using emu::int4b_t;
using TEventID = int8_t;
using TTagType = int32_t;
using QuePosition = TPosition;
template <class T> using PrimT = T;

constexpr int32_t AIC = 1, AIV = 2, MIX = 0;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32, DEFAULT_BLOCK_SIZE = 256, ONE_REPEAT_BYTE_SIZE = 256, ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, MAX_REPEAT_TIMES = 255;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;
constexpr int32_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64, ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, K_MAX_DIM = 8;
constexpr uint8_t PAD_SIZE = 4, MRG_SORT_ELEMENT_LEN = 4;
constexpr uint64_t FULL_MASK = ~0ull, MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {0, 0};
constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024, TMP_UB_OFFSET = 184 * 1024, TMP_UB_SIZE = 8 * 1024;

template <class T, class U> struct IsSameType : std::is_same<T, U> {};
template <bool condition, class T, class U> struct Conditional : std::conditional<condition, T, U> {};
template <class T, class... Types> constexpr bool SupportType() { return (std::is_same_v<T, Types> || ...); }

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }

namespace Std {
// clang-format off
using std::bool_constant, std::conditional, std::conditional_t, std::declval, std::enable_if, std::enable_if_t,
    std::false_type, std::forward, std::get, std::index_sequence, std::integer_sequence, std::integral_constant,
    std::is_base_of, std::is_base_of_v, std::is_const, std::is_convertible, std::is_floating_point, std::is_integral,
    std::is_integral_v, std::is_pointer, std::is_same, std::is_same_v, std::is_void, std::make_index_sequence,
    std::make_tuple, std::move, std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t,
    std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t, std::tie,
    std::true_type, std::tuple, std::tuple_element, std::tuple_size, std::tuple_size_v;
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::forward_as_tuple, std::is_array,
    std::is_array_v, std::is_const_v, std::is_convertible_v, std::is_floating_point_v, std::is_pointer_v,
    std::is_reference, std::is_reference_v, std::is_void_v, std::remove_volatile, std::remove_volatile_t;
// clang-format on
template <class T, class U> constexpr T min(const T a, const U b) { return a < b ? a : b; }
template <class T, class U> constexpr T max(const T a, const U b) { return a > b ? a : b; }
template <class T, class U> constexpr T ceil_div(const T a, const U b) { return b ? (a + b - 1) / b : 0; }
template <class T, class U> constexpr T ceil_division(const T a, const U b) { return ceil_div(a, b); }
template <class T, class U> constexpr T ceil_align(const T a, const U b) { return ceil_div(a, b) * b; }
template <class T, class... Types> constexpr bool is_one_of_v = SupportType<T, Types...>();
}  // namespace Std
}  // namespace AscendC

namespace emu {
// Counts and strides are wider here than on the chip, so that a value that would wrap is reported.
using Count = int64_t;

// A mask is a number of lanes, or two words of bits.
struct Mask {
    template <class T, class = std::enable_if_t<std::is_convertible_v<T, int64_t>>> Mask(T count) : lanes(count) {}
    Mask(const uint64_t* words) : bits(words) {}
    operator Arg() const { return bits ? List(bits, 2) : Arg(lanes); }
    int64_t lanes = 0;
    const uint64_t* bits = nullptr;
};
}  // namespace emu
