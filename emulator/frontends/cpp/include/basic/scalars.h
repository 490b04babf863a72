// The scalar unit's conversions and bit counts.
#pragma once
#include "basic/common.h"

namespace AscendC {
template <int bit> int64_t GetBitCount(uint64_t in) { return emu::Ask("scalar_get_count_of_value", {in, bit}).Int(); }
template <int bit> int64_t GetSFFValue(uint64_t in) { return emu::Ask("scalar_get_sff_value", {in, bit}).Int(); }
inline int64_t CountLeadingZero(uint64_t in) { return emu::Ask("scalar_count_leading_zero", {in}).Int(); }
inline int64_t CountBitsCntSameAsSignBit(int64_t in) { return emu::Ask("count_bits_cnt_same_as_sign_bit", {in}).Int(); }
template <class T, class U, RoundMode mode> U Cast(emu::Same<T> in)
{
    return emu::Ask("scalar_cast", {in, emu::Type<U>{}, mode}).template As<U>();
}
inline bfloat16_t Cast(float value) { return static_cast<bfloat16_t>(value); }
inline float Cast(bfloat16_t value) { return value; }

// Their older names.
template <int bit> int64_t ScalarGetCountOfValue(uint64_t in) { return GetBitCount<bit>(in); }
template <int bit> int64_t ScalarGetSFFValue(uint64_t in) { return GetSFFValue<bit>(in); }
inline int64_t ScalarCountLeadingZero(uint64_t in) { return CountLeadingZero(in); }
template <class T, class U, RoundMode mode> U ScalarCast(emu::Same<T> in) { return Cast<T, U, mode>(in); }
inline bfloat16_t ToBfloat16(float value) { return Cast(value); }
inline float ToFloat(bfloat16_t value) { return Cast(value); }
}  // namespace AscendC
