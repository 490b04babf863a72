// The normalisations.
#pragma once
#include "adv/common.h"

namespace AscendC {
inline constexpr LayerNormConfig LNCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NORM, NLCFG_NOBETA = {ReducePattern::AR, -1, true, false},
                                             NLCFG_NOGAMMA = {ReducePattern::AR, -1, false, true},
                                             NLCFG_NOOPT = {ReducePattern::AR, -1, true, true};
struct WelfordUpdateConfig {
    constexpr WelfordUpdateConfig(bool inplace) : isInplace(inplace) {}
    bool isInplace;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = false;
struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool correction) : isCorrection(correction) {}
    bool isCorrection;
};
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

EMU_WITH_WORK((class T, bool isBasicBlock = false), RmsNorm,
              (emu::Local<T> dst, emu::Local<T> src, emu::Local<T> gamma),
              (emu::Same<T> epsilon, const RmsNormTiling& tiling), "adv.rmsnorm",
              {dst, src, gamma, epsilon, tiling, work})

#define EMU_NORM(Name, name)                                                                         \
    EMU_WITH_WORK((class T, bool isReuseSource = false, bool isBasicBlock = false), Name,            \
                  (emu::Local<T> dst, emu::Local<T> mean, emu::Local<T> variance, emu::Local<T> src, \
                   emu::Local<T> gamma, emu::Local<T> beta),                                         \
                  (emu::Same<T> epsilon, const Name##Tiling& tiling), name,                          \
                  {dst, mean, variance, src, gamma, beta, epsilon, tiling, work})
EMU_NORM(LayerNorm, "adv.layer_norm")
EMU_NORM(BatchNorm, "adv.batch_norm")
EMU_NORM(GroupNorm, "adv.group_norm")

EMU_WITH_WORK((class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM), LayerNorm,
              (emu::Local<T> dst, emu::Local<float> mean, emu::Local<float> rstd, emu::Local<T> src,
               emu::Local<U> gamma, emu::Local<U> beta, float epsilon),
              (const LayerNormPara& para, const LayerNormSeparateTiling& tiling), "adv.layer_norm",
              {dst, mean, rstd, src, config.isNoGamma ? emu::Arg(src) : gamma, config.isNoBeta ? emu::Arg(src) : beta,
               epsilon, para, tiling, work, config})
EMU_WITH_WORK((class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM), Normalize,
              (emu::Local<T> dst, emu::Local<float> rstd, emu::Local<float> mean, emu::Local<float> variance,
               emu::Local<T> src, emu::Local<U> gamma, emu::Local<U> beta),
              (float epsilon, const NormalizePara& para), "adv.normalize",
              {dst, rstd, mean, variance, src, config.isNoGamma ? emu::Arg(src) : gamma,
               config.isNoBeta ? emu::Arg(src) : beta, epsilon, para, work, config})
EMU_WITH_WORK((class T, bool isReuseSource = false, bool isBasicBlock = false), DeepNorm,
              (emu::Local<T> dst, emu::Local<T> mean, emu::Local<T> variance, emu::Local<T> src, emu::Local<T> gx,
               emu::Local<T> beta, emu::Local<T> gamma),
              (emu::Same<T> alpha, emu::Same<T> epsilon, const DeepNormTiling& tiling), "adv.deep_norm",
              {dst, mean, variance, src, gx, beta, gamma, alpha, epsilon, tiling, work})

EMU_WITH_WORK((class T, bool isReuseSource = false), LayerNormGrad,
              (emu::Local<T> pdX, emu::Local<T> resForGamma, emu::Local<T> dy, emu::Local<T> src,
               emu::Local<T> variance, emu::Local<T> mean, emu::Local<T> gamma),
              (emu::Same<T> epsilon, const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& = {}),
              "adv.layer_norm_grad", {pdX, resForGamma, dy, src, variance, mean, gamma, epsilon, tiling, work})
EMU_WITH_WORK((class T, bool isReuseSource = false), LayerNormGradBeta,
              (emu::Local<T> pdGamma, emu::Local<T> pdBeta, emu::Local<T> resForGamma, emu::Local<T> dy),
              (const LayerNormGradBetaTiling& tiling), "adv.layer_norm_grad_beta",
              {pdGamma, pdBeta, resForGamma, dy, tiling, work})

#define EMU_WELFORD_TENSORS(U) \
    emu::Local<U> mean, emu::Local<U> variance, emu::Local<U> inMean, emu::Local<U> inVariance
EMU_WITH_WORK((class T, class U, bool isReuseSource = false, const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG),
              WelfordUpdate, (EMU_WELFORD_TENSORS(U), emu::Local<T> src), (const WelfordUpdateParam& para),
              "adv.welford_update", {mean, variance, inMean, inVariance, src, para, work, config.isInplace})
EMU_WITH_WORK((bool isReuseSource = false), WelfordFinalize, (EMU_WELFORD_TENSORS(float)),
              (const WelfordFinalizePara& para), "adv.welford_finalize",
              {mean, variance, inMean, inVariance, para, nullptr, work})
EMU_WITH_WORK((bool isReuseSource = false), WelfordFinalize, (EMU_WELFORD_TENSORS(float), emu::Local<int32_t> counts),
              (const WelfordFinalizePara& para), "adv.welford_finalize",
              {mean, variance, inMean, inVariance, para, counts, work})
}  // namespace AscendC
