// The settings of image loads.
#pragma once
#include "basic/tensor.h"

namespace AscendC {
template <class T> struct AippPaddingParams {
    uint32_t paddingMode = 0;
    T paddingValueCh0 = 0, paddingValueCh1 = 0, paddingValueCh2 = 0, paddingValueCh3 = 0;
    EMU_FIELDS(AippPaddingParams, paddingMode, paddingValueCh0, paddingValueCh1, paddingValueCh2, paddingValueCh3)
};

struct AippSwapParams {
    bool isSwapRB = false, isSwapUV = false, isSwapAX = false;
    EMU_FIELDS(AippSwapParams, isSwapRB, isSwapUV, isSwapAX)
};

struct AippSingleLineParams {
    bool isSingleLineCopy = false;
    EMU_FIELDS(AippSingleLineParams, isSingleLineCopy)
};

struct AippDataTypeConvParams {
    uint8_t dtcMeanCh0 = 0, dtcMeanCh1 = 0, dtcMeanCh2 = 0;
    half dtcMinCh0 = 0, dtcMinCh1 = 0, dtcMinCh2 = 0, dtcVarCh0 = 1, dtcVarCh1 = 1, dtcVarCh2 = 1;
    uint32_t dtcRoundMode = 0;
    EMU_FIELDS(AippDataTypeConvParams, dtcMeanCh0, dtcMeanCh1, dtcMeanCh2, dtcMinCh0, dtcMinCh1, dtcMinCh2, dtcVarCh0,
               dtcVarCh1, dtcVarCh2, dtcRoundMode)
};

template <class T> struct AippChannelPaddingParams {
    uint32_t cPaddingMode = 0;
    T cPaddingValue = 0;
    EMU_FIELDS(AippChannelPaddingParams, cPaddingMode, cPaddingValue)
};

struct AippColorSpaceConvParams {
    bool isEnableCsc = false;
    int16_t cscMatrixR0C0 = 0, cscMatrixR0C1 = 0, cscMatrixR0C2 = 0, cscMatrixR1C0 = 0, cscMatrixR1C1 = 0,
            cscMatrixR1C2 = 0, cscMatrixR2C0 = 0, cscMatrixR2C1 = 0, cscMatrixR2C2 = 0;
    uint8_t cscBiasIn0 = 0, cscBiasIn1 = 0, cscBiasIn2 = 0, cscBiasOut0 = 0, cscBiasOut1 = 0, cscBiasOut2 = 0;
    EMU_FIELDS(AippColorSpaceConvParams, isEnableCsc, cscMatrixR0C0, cscMatrixR0C1, cscMatrixR0C2, cscMatrixR1C0,
               cscMatrixR1C1, cscMatrixR1C2, cscMatrixR2C0, cscMatrixR2C1, cscMatrixR2C2, cscBiasIn0, cscBiasIn1,
               cscBiasIn2, cscBiasOut0, cscBiasOut1, cscBiasOut2)
};

template <class T> struct AippParams {
    static constexpr emu::Type<T> dtype{};
    AippPaddingParams<T> paddingParams;
    AippSwapParams swapParams;
    AippSingleLineParams singleLineParams;
    AippDataTypeConvParams dtcParams;
    AippChannelPaddingParams<T> cPaddingParams;
    AippColorSpaceConvParams cscParams;
    EMU_FIELDS(AippParams, dtype, paddingParams, swapParams, singleLineParams, dtcParams, cPaddingParams, cscParams)
};

template <class T, class U> void SetAippFunctions(emu::Global<T> src, AippInputFormat format, AippParams<U> config)
{
    emu::Call("set_aipp_functions", {src, format, config});
}
template <class T, class U>
void SetAippFunctions(emu::Global<T> src0, emu::Global<T> src1, AippInputFormat format, AippParams<U> config)
{
    emu::Call("set_aipp_functions", {src0, src1, format, config});
}

struct LoadImageToLocalParams {
    uint16_t horizSize = 0, vertSize = 0, horizStartPos = 0, vertStartPos = 0, srcHorizSize = 0;
    uint8_t topPadSize = 0, botPadSize = 0;
    uint16_t leftPadSize = 0, rightPadSize = 0;
    uint8_t sid = 0;
    EMU_PARAMS(LoadImageToLocalParams, horizSize, vertSize, horizStartPos, vertStartPos, srcHorizSize, topPadSize,
               botPadSize, leftPadSize, rightPadSize)
};
template <class T> void LoadImageToLocal(emu::Local<T> dst, const LoadImageToLocalParams& params)
{
    emu::Call("load_image_to_local", {dst, params});
}
}  // namespace AscendC
