// The high-level calls between floats and small integers.
#pragma once
#include "adv/common.h"

namespace AscendC {
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

#define EMU_QUANT(AFTER, ...)                                                                                        \
    EMU_WITH_WORK((class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG), \
                  AscendQuant, (emu::Local<int8_t> dst, emu::Local<T> src), AFTER, "adv.quant",                      \
                  {dst, src, scale, offset, __VA_ARGS__})
EMU_QUANT((float scale, float offset, emu::OptionalCount count = {}), count, work, isReuseSource, config)
EMU_QUANT((emu::Local<T> scale, emu::Same<T> offset, emu::OptionalCount scales = {}, emu::OptionalCount count = {}),
          count, work, scales)
EMU_QUANT((emu::Local<T> scale, emu::Local<T> offset, emu::OptionalCount scales = {}, emu::Count = 0,
           emu::OptionalCount count = {}),
          count, work, scales)

#define EMU_DEQUANT(Scale, ...)                                                                               \
    EMU_WITH_WORK((class T, class S, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW), AscendDequant, \
                  (emu::Local<T> dst, emu::Local<int32_t> src, Scale scale), (__VA_ARGS__), "adv.dequant",    \
                  {dst, src, scale, params, work, mode})
EMU_DEQUANT(emu::Local<S>, const DequantParams& params)
EMU_DEQUANT(emu::Local<S>, emu::OptionalCount params = {})
EMU_DEQUANT(S, const DequantParams& params)

#define EMU_ANTI_QUANT(offsetValue, ...)                                                 \
    EMU_WITH_WORK((class In, class T, bool isTranspose), AscendAntiQuant,                \
                  (emu::Local<T> dst, emu::Local<In> src, __VA_ARGS__),                  \
                  (emu::Count k, const AntiQuantShapeInfo& info = {}), "adv.anti_quant", \
                  {dst, src, offsetValue, scale, k, info, work, isTranspose})
EMU_ANTI_QUANT(offset, emu::Local<T> offset, emu::Local<T> scale)
EMU_ANTI_QUANT(offset, emu::Same<T> offset, emu::Same<T> scale)
EMU_ANTI_QUANT(0, emu::Local<T> scale)
EMU_ANTI_QUANT(0, emu::Same<T> scale)
}  // namespace AscendC
