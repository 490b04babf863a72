"""The cube by hand: the calls for L1, L0A, L0B, L0C and the bias table."""

from emulator.api.cube.convolution import (
    LoadData3DParamsV2,
    LoadData3DParamsV2Pro,
    LoadDataRepeatParam,
    set_fmatrix,
    set_load_data_boundary,
    set_load_data_padding_value,
    set_load_data_repeat,
)
from emulator.api.cube.loads import init_const_value, load_data, load_data_with_transpose
from emulator.api.cube.modes import (
    set_fix_pipe_config,
    set_fix_pipe_pre_quant_flag,
    set_fixpipe_nz2nd_flag,
    set_hf32_mode,
    set_hf32_trans_mode,
    set_mm_layout_transform,
)
from emulator.api.cube.params import (
    DataCopyCO12DstParams,
    FixpipeConfig,
    FixpipeParamsV220,
    InitConstValueParams,
    LoadData2DParams,
    LoadData2dTransposeParams,
    MmadParams,
    Nd2NzParams,
    Nz2NdParamsFull,
)
from emulator.api.cube.product import mmad, mmad_with_sparse
from emulator.api.cube.results import fixpipe
from emulator.api.cube.sparse import load_data_with_sparse
