"""pyasc's surface. Inside a run, `import asc` gives these names."""

from typing import Any

from emulator.api.aipp import (
    AippChannelPaddingParams,
    AippColorSpaceConvParams,
    AippDataTypeConvParams,
    AippPaddingParams,
    AippParams,
    AippSingleLineParams,
    AippSwapParams,
    LoadImageToLocalParams,
    load_image_to_local,
    set_aipp_functions,
)
from emulator.api.copies import (
    DataCopyEnhancedParams,
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    data_copy,
    data_copy_pad,
    set_atomic_add,
    set_atomic_max,
    set_atomic_min,
    set_atomic_none,
    set_atomic_type,
    set_pad_value,
)
from emulator.api.cube import *
from emulator.api.device_debug_calls import (
    CheckLocalMemoryIAParam,
    check_local_memory_ia,
    dump_acc_chk_point,
    get_arch_version,
    get_icache_preload_status,
    get_program_counter,
    get_store_atomic_config,
    metrics_prof_start,
    metrics_prof_stop,
    print_time_stamp,
    set_store_atomic_config,
)
from emulator.api.enums import *
from emulator.api.fill import init_output
from emulator.api.pipe import LocalMemAllocator, TBufPool, get_tpipe_ptr
from emulator.api.printing import dump_tensor
from emulator.api.queues import TBuf, TQueBind
from emulator.api.shape import ShapeInfo, get_shape_size
from emulator.api.signals import (
    GroupBarrier,
    ib_set,
    ib_wait,
    init_determine_compute_workspace,
    notify_next_block,
    read_gm_by_pass_dcache,
    wait_pre_block,
    write_gm_by_pass_dcache,
)
from emulator.api.slices import SliceInfo
from emulator.api.spare_memory import pop_stack_buffer
from emulator.api.sync import (
    cross_core_set_flag,
    cross_core_wait_flag,
    data_sync_barrier,
    pipe_barrier,
    set_flag,
    sync_all,
    wait_flag,
)
from emulator.api.system import (
    ascend_is_aic,
    ascend_is_aiv,
    data_cache_clean_and_invalid,
    data_cache_preload,
    get_block_idx,
    get_block_num,
    get_data_block_size_in_bytes,
    get_sub_block_idx,
    get_sub_block_num,
    get_sys_workspace,
    get_system_cycle,
    get_task_ratio,
    icache_preload,
    init_soc_state,
    set_sys_workspace,
    trap,
)
from emulator.api.vector import *
from emulator.frontends.pyasc.asc import adv
from emulator.frontends.pyasc.asc.arrays import array
from emulator.frontends.pyasc.asc.buffers import LocalTensorAuto, TPipe, TQue
from emulator.frontends.pyasc.asc.cube import MmadParams, QuantModes  # type: ignore[assignment]
from emulator.frontends.pyasc.asc.helpers import (
    DEFAULT_C0_SIZE,
    ONE_BLK_SIZE,
    TOTAL_L0C_SIZE,
    TOTAL_L1_SIZE,
    align_up,
    property,
)
from emulator.frontends.pyasc.asc.kernel import CodegenOptions, CompileOptions, LaunchOptions, jit
from emulator.frontends.pyasc.asc.printing import printf
from emulator.frontends.pyasc.asc.tensors import GlobalAddress, GlobalTensor, LocalTensor
from emulator.frontends.pyasc.dialect.ranges import device_range as range
from emulator.frontends.pyasc.dialect.ranges import static_range
from emulator.frontends.pyasc.dialect.scalars import ConstExpr, ceildiv, number, static_assert
from emulator.frontends.pyasc.missing_names import NAMES, no_such_name, public_names, stand_in
from emulator.isa.dtype import (
    DataType,
    bfloat16,
    double,
    float16,
    float32,
    float64,
    float_,
    half,
    int1,
    int4,
    int8,
    int16,
    int32,
    int64,
    int_,
    uint8,
    uint16,
    uint32,
    uint64,
    void,
)

globals().update({name: stand_in(f"asc.{name}") for name in NAMES if name not in globals()})
__all__ = ["adv", *public_names(globals())]


def __getattr__(name: str) -> Any:
    raise no_such_name("asc", name, __all__)
