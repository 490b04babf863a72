#pragma once
#include <cstdint>
#include "ascendc/host_api/tiling/template_argument.h"

ASCENDC_TPL_ARGS_DECL(SumList, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_FLOAT),
                      ASCENDC_TPL_UINT_DECL(LENGTH, 4, ASCENDC_TPL_UI_MIX, 1, 1, 3, 64, 128),
                      ASCENDC_TPL_BOOL_DECL(HAS_BIAS, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16, C_DT_FLOAT),
                                     ASCENDC_TPL_UINT_SEL(LENGTH, ASCENDC_TPL_UI_LIST, 64),
                                     ASCENDC_TPL_BOOL_SEL(HAS_BIAS, 0, 1)));

struct SumListTiling {
    int32_t count;
    struct {
        float weights[4];
        int64_t offset;
    } terms;
};
