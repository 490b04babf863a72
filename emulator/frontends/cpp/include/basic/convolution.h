// The cube's loads for convolutions, and its sparse product.
#pragma once
#include "basic/cube.h"

namespace AscendC {
template <class T> struct LoadData3DParamsV2 {
    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue = 0;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
#define EMU_LOAD_3D_FIELDS                                                                                          \
    padList, l1H, l1W, channelSize, kExtension, mExtension, kStartPt, mStartPt, strideW, strideH, filterW, filterH, \
        dilationFilterW, dilationFilterH, enTranspose
#define EMU_APPLY(MACRO, ...) MACRO(__VA_ARGS__)
    EMU_APPLY(EMU_CONSTRUCTOR, LoadData3DParamsV2, EMU_LOAD_3D_FIELDS, enSmallK, padValue)
    EMU_APPLY(EMU_CONSTRUCTOR, LoadData3DParamsV2, EMU_LOAD_3D_FIELDS, enSmallK, padValue, filterSizeW, filterSizeH,
              fMatrixCtrl)
    EMU_APPLY(EMU_FIELDS, LoadData3DParamsV2, EMU_LOAD_3D_FIELDS, padValue, filterSizeW, filterSizeH, fMatrixCtrl)
};

struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
    EMU_PARAMS(LoadData3DParamsV2Pro, channelSize, enTranspose, enSmallK, filterSizeW, filterSizeH, fMatrixCtrl,
               extConfig, filterConfig)
};

struct LoadDataRepeatParam {
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0, reserved = 0;
    EMU_PARAMS(LoadDataRepeatParam, repeatStride, repeatTime, repeatMode)
};

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig(bool fmatrix, bool padding) : isSetFMatrix(fmatrix), isSetPadding(padding) {}
    bool isSetFMatrix, isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
void LoadData(emu::Local<T> dst, emu::Local<T> src, const LoadData3DParamsV2<U>& params)
{
    emu::Call("load_data", {dst, src, params, config.isSetFMatrix, config.isSetPadding});
}
template <class T> void LoadData(emu::Local<T> dst, emu::Local<T> src, const LoadData3DParamsV2Pro& params)
{
    emu::Call("load_data", {dst, src, params});
}

inline void SetFmatrix(emu::Count l1H, emu::Count l1W, const uint8_t* padList, FmatrixMode mode)
{
    emu::Call("set_fmatrix", {l1H, l1W, emu::List(padList, PAD_SIZE), mode});
}
inline void Load3DSetFMatrixCal(emu::Count l1H, emu::Count l1W, const uint8_t* padList)
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}
template <class T> void SetLoadDataPaddingValue(T value) { emu::Call("set_load_data_padding_value", {value}); }
inline void SetLoadDataRepeat(const LoadDataRepeatParam& params) { emu::Call("set_load_data_repeat", {params}); }
inline void SetLoadDataBoundary(uint32_t boundary) { emu::Call("set_load_data_boundary", {boundary}); }

template <class T = int8_t, class U = uint8_t>
void LoadDataWithSparse(emu::Local<T> dst, emu::Local<T> src, emu::Local<U> indices, const LoadData2DParams& params)
{
    emu::Call("load_data_with_sparse", {dst, src, indices, params});
}
template <class T = int32_t, class U = int8_t>
void MmadWithSparse(emu::Local<T> dst, emu::Local<U> fm, emu::Local<U> filter, const MmadParams& params)
{
    emu::Call("mmad_with_sparse", {dst, fm, filter, params});
}
}  // namespace AscendC
