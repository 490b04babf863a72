// The high-level calls that only move elements.
#pragma once
#include "adv/common.h"
#include "basic/copies.h"
#include "basic/layout.h"

namespace AscendC {
#define EMU_BROADCAST(Name)                                                                                       \
    EMU_WITH_WORK((class T, int32_t dim, int32_t axis, bool isReuseSource = false), Name,                         \
                  (emu::Local<T> dst, emu::Local<T> src, const uint32_t* dstShape, const uint32_t* srcShape), (), \
                  "adv.broadcast", {dst, src, emu::List(dstShape, dim), emu::List(srcShape, dim), work})
EMU_BROADCAST(Broadcast)
EMU_BROADCAST(BroadCast)

EMU_WITH_WORK((class T), Pad, (emu::Local<T> dst, emu::Local<T> src, const PadParams& params),
              (const PadTiling& tiling), "adv.pad", {dst, src, params, tiling, work})
EMU_WITH_WORK((class T), UnPad, (emu::Local<T> dst, emu::Local<T> src, const UnPadParams& params),
              (const UnPadTiling& tiling), "adv.unpad", {dst, src, params, tiling, work})

#define EMU_CONFUSION_TRANSPOSE(Name)                                                                      \
    EMU_WITH_WORK((class T), Name, (emu::Local<T> dst, emu::Local<T> src),                                 \
                  (TransposeType type, const ConfusionTransposeTiling& tiling), "adv.confusion_transpose", \
                  {dst, src, type, tiling, work})
EMU_CONFUSION_TRANSPOSE(Transpose)
EMU_CONFUSION_TRANSPOSE(ConfusionTranspose)

template <class T, class U> struct TransDataParams {
    T srcLayout;
    U dstLayout;
    // The lengths of the side in NCDHW, which has the fewest axes.
    std::array<int64_t, 5> Lengths() const
    {
        auto widen = [](auto... length) { return std::array<int64_t, 5>{int64_t(length)...}; };
        if constexpr (T::rank == 5)
            return std::apply(widen, srcLayout.GetShape());
        else
            return std::apply(widen, dstLayout.GetShape());
    }
};
EMU_WITH_WORK((const TransDataConfig& config, class T, class U, class S), TransData,
              (emu::Local<T> dst, emu::Local<T> src), (const TransDataParams<U, S>& params), "adv.trans_data",
              {dst, src, config, emu::List(params.Lengths().data(), 5), work})

template <class T> void Fill(GlobalTensor<T> dst, emu::Count size, emu::Same<T> value) { InitOutput(dst, size, value); }
template <class T> void InitGlobalMemory(GlobalTensor<T> dst, emu::Count size, emu::Same<T> value)
{
    InitOutput(dst, size, value);
}
}  // namespace AscendC
