// The softmax family. `U` is the type of the sums and maxima.
#pragma once
#include "adv/common.h"

namespace AscendC {
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

#define EMU_SOFTMAX_OPTIONS                                                   \
    bool isReuseSource = false, bool isBasicBlock = false, bool isNZ = false, \
         const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define EMU_SOFTMAX_TENSORS emu::Local<T> dst, emu::Local<U> sum, emu::Local<U> max, emu::Local<T> src
#define EMU_SOFTMAX_EARLIER emu::Local<T> expMax, emu::Local<U> inSum, emu::Local<U> inMax
#define EMU_SOFTMAX_SHAPE (const SoftMaxTiling& tiling, const SoftMaxShapeInfo& info = {})

EMU_WITH_WORK((class T, EMU_SOFTMAX_OPTIONS, class U), SoftMax, (EMU_SOFTMAX_TENSORS), EMU_SOFTMAX_SHAPE, "adv.softmax",
              {dst, sum, max, src, tiling, work, isReuseSource, isBasicBlock, isNZ, info})
EMU_WITH_WORK((class T, bool isReuseSource = false, bool isBasicBlock = false,
               const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG),
              SoftMax, (emu::Local<T> dst, emu::Local<T> src), EMU_SOFTMAX_SHAPE, "adv.softmax",
              {dst, nullptr, nullptr, src, tiling, work, isReuseSource, isBasicBlock, false, info})
EMU_WITH_WORK((class T, EMU_SOFTMAX_OPTIONS, class U), SimpleSoftMax, (EMU_SOFTMAX_TENSORS), EMU_SOFTMAX_SHAPE,
              "adv.simple_softmax", {dst, sum, max, src, tiling, work, isNZ, info})
EMU_WITH_WORK((class T, bool isReuseSource = false, bool isNZ = false, class U), LogSoftMax, (EMU_SOFTMAX_TENSORS),
              (const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& info = {}), "adv.log_softmax",
              {dst, sum, max, src, tiling, work, isNZ, info})

EMU_WITH_WORK((class T, bool isReuseSource = false, bool isBasicBlock = false, class U), SoftmaxFlash,
              (EMU_SOFTMAX_TENSORS, EMU_SOFTMAX_EARLIER),
              (const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& info = {}),
              "adv.softmax_flash", {dst, sum, max, src, expMax, inSum, inMax, tiling, isUpdate, info, work})
EMU_WITH_WORK((class T, bool isUpdate = false, EMU_SOFTMAX_OPTIONS, class U), SoftmaxFlashV2,
              (EMU_SOFTMAX_TENSORS, EMU_SOFTMAX_EARLIER), EMU_SOFTMAX_SHAPE, "adv.softmax_flash_v2",
              {dst, sum, max, src, expMax, inSum, inMax, tiling, info, work, nullptr, isUpdate, false, false, isNZ,
               config})
EMU_WITH_WORK((class T, bool isUpdate = false, EMU_SOFTMAX_OPTIONS), SoftmaxFlashV2,
              (emu::Local<T> dst, emu::Local<T> reduceMax, emu::Local<T> sum, emu::Local<T> max, emu::Local<T> src,
               emu::Local<T> expMax, emu::Local<T> inSum, emu::Local<T> inMax),
              EMU_SOFTMAX_SHAPE, "adv.softmax_flash_v2",
              {dst, sum, max, src, expMax, inSum, inMax, tiling, info, work, reduceMax, isUpdate, false, false, isNZ,
               config})
EMU_WITH_WORK((class T, class U, bool isUpdate = false, EMU_SOFTMAX_OPTIONS), SoftmaxFlashV3,
              (emu::Local<T> dst, emu::Local<U> mean, emu::Local<U> sum, emu::Local<U> max, emu::Local<T> src,
               emu::Local<T> expMax, emu::Local<U> inMean, emu::Local<U> inSum, emu::Local<U> inMax),
              (const SoftMaxTiling& tiling, const SoftMaxParams& params), "adv.softmax_flash_v3",
              {dst, mean, sum, max, src, expMax, inMean, inSum, inMax, tiling, params, work, isUpdate})

EMU_WITH_WORK((class T, bool isReuseSource = false, bool isNZ = false), SoftmaxGrad,
              (emu::Local<T> dst, emu::Local<T> grad, emu::Local<T> src),
              (const SoftMaxTiling& tiling, bool isFront = false, const SoftMaxShapeInfo& info = {}),
              "adv.softmax_grad", {dst, grad, src, tiling, isFront, info, work, isNZ})
EMU_WITH_WORK((class T, bool isBasicBlock = false, bool isNZ = false), SoftmaxGradFront,
              (emu::Local<T> dst, emu::Local<T> grad, emu::Local<T> src), EMU_SOFTMAX_SHAPE, "adv.softmax_grad_front",
              {dst, grad, src, tiling, info, work, isNZ})

template <class T, class U, bool isNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(emu::Local<T> result, emu::Local<U> max, uint32_t from, emu::Same<T> to,
                      const SoftMaxShapeInfo& info)
{
    return emu::Ask("adv.adjust_softmax_res", {result, max, from, to, info, isNZ, stepSizeMode}).Int();
}

// The tiling that a kernel makes for itself, often at compile time. It takes all rows at once.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& info, uint32_t, uint32_t sumSize, uint32_t,
                                                 bool = false, bool = false, bool = false, bool = false)
{
    SoftMaxTiling tiling;
    tiling.srcM = tiling.outMaxM = tiling.splitM = tiling.reduceM = info.srcM;
    tiling.srcK = tiling.splitK = info.srcK;
    tiling.srcSize = tiling.splitSize = info.srcM * info.srcK;
    tiling.outMaxK = tiling.reduceK = ONE_BLK_SIZE / sumSize;
    tiling.outMaxSize = tiling.reduceSize = info.srcM * tiling.reduceK;
    tiling.rangeM = 1;
    return tiling;
}
template <class... Sizes> constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t m, uint32_t k, Sizes... sizes)
{
    return SoftMaxFlashV2TilingFunc({m, k, m, k}, sizes...);
}
}  // namespace AscendC
