"""What each parameter means, and above all its unit.

The API uses its names consistently, so most rows go by the name alone, and serve calls that are added later. A row
for `call.name` or `Struct.field` comes first.
"""

_ROWS = {
    # Tensors and buffers.
    "dst dst_tensor": "The target.",
    "src src0 src1 src_tensor src_tensor0 src_tensor1": "A source.",
    "scalar src1_scalar scalar_value": "One number, converted to the tensors' type.",
    "dtype data_type": "The type of an element.",
    "pos logic_pos position": "A TPosition, which chooses the memory.",
    "count cal_count calc_count elem_count": "In **elements**.",
    "buffer": "An address in GM. Adding to a typed address counts **elements**.",
    "buffer_size tile_size size elem_offset": "In **elements**.",
    "offset index": "In **elements**, from the tensor's start.",
    "addr buf_offset cache_offset": "In **bytes**.",
    "len": "In **bytes**: of each buffer, rounded up to 32.",
    "num": "For a queue, its number of **buffers**: 2 is double buffering. For a TBuf, its length in **bytes**.",
    "TBuf.get.len dump_size LocalTensor.print.data_len": "In **elements**.",
    "LocalTensor.set_buffer_len.data_len Matmul.set_workspace.size": "In **bytes**.",
    "Matmul.set_workspace.addr workspace": "An address in GM.",
    "depth": "How many tensors may be enqueued at once. The number of buffers is set apart from this.",
    "TQue.mask TQueBind.mask": "Leave it at 0.",
    "TQueBind.src TQueBind.dst src_user_pos dst_user_pos": "The TPosition of that end, which chooses its pipe.",
    "dim": "An axis, from 0.",
    "buf_id_size": "How many **buffers** the pool may hand out.",
    "tag dump_tensor.desc": "A number of your own choice.",
    "pre_fetch_len": "In units of **2 KiB** of code.",
    "shared_tmp_buffer temp_buffer tmp": "A work buffer in UB. What it held is lost.",
    "is_reuse_source reuse_source": "Whether the call may overwrite its source.",
    # Copies.
    "data_copy.count": "In **elements**. It is rounded down to whole 32-byte blocks.",
    "block_count": "How many **rows** to copy, up to 4,095.",
    "DataCopyParams.block_len": "A row's length in **32-byte blocks**; but for a padded copy in **bytes**.",
    "DataCopyParams.src_stride DataCopyParams.dst_stride": (
        "The gap from a row's end to the next row, in **32-byte blocks**; but on a padded copy's GM side in **bytes**."
    ),
    "DataCopyExtParams.block_len": "A row's length in **bytes**.",
    "DataCopyExtParams.src_stride DataCopyExtParams.dst_stride": (
        "The gap from a row's end to the next row: in **bytes** in GM, in **32-byte blocks** in UB."
    ),
    "rsv sid addr_mode": "Reserved: leave it at 0.",
    "is_pad": "Whether the padding gets the padding value. Otherwise its content is undefined.",
    "padding_value": "What the padding holds.",
    "left_padding right_padding": "In **elements**, up to 32 bytes' worth, added to each row in UB.",
    "nd_num": "How many **matrices**.",
    "n_value": "A matrix's **rows**.",
    "d_value": "A matrix's columns, in **elements**.",
    "src_nd_matrix_stride dst_nz_matrix_stride dst_nd_matrix_stride dst_nd_stride": (
        "From one matrix's start to the next, in **elements**."
    ),
    "src_d_value dst_d_stride": "From one row's start to the next in GM, in **elements**.",
    "dst_nz_c0_stride": "From one column of fractals to the next, in **32-byte blocks**: the rows, rounded up to 16.",
    "dst_nz_n_stride": "From one row to the next inside a fractal, in **32-byte blocks**: mostly 1.",
    "Nz2NdParamsFull.src_nd_matrix_stride": "From one matrix's start to the next, in **fractals** of 256 elements.",
    "src_n_stride": "From one column of fractals to the next, in **rows** of 16 elements.",
    # Vector calls.
    "mask": "A number: the first so many **elements** of each repeat. Or [low, high]: one **bit** for each element.",
    "repeat_times repeat_time repeat": "How many **repeats** of 256 bytes, up to 255.",
    "is_set_mask": "False leaves the mask register as it is, and uses that.",
    "dst_blk_stride src_blk_stride src0_blk_stride src1_blk_stride dst_block_stride src0_block_stride"
    " CopyRepeatParams.dst_stride CopyRepeatParams.src_stride": (
        "From block to block inside a repeat, in **32-byte blocks**: 1 leaves no gaps."
    ),
    "dst_rep_stride src_rep_stride src0_rep_stride src1_rep_stride dst_repeat_stride src0_repeat_stride"
    " src1_repeat_stride dst_repeat_size src_repeat_size": (
        "From one repeat's start to the next, in **32-byte blocks**: 8 leaves no gaps."
    ),
    "whole_reduce_sum.dst_rep_stride whole_reduce_max.dst_rep_stride whole_reduce_min.dst_rep_stride"
    " repeat_reduce_sum.dst_rep_stride block_reduce_sum.dst_rep_stride block_reduce_max.dst_rep_stride"
    " block_reduce_min.dst_rep_stride pair_reduce_sum.dst_rep_stride": (
        "From one repeat's result to the next, in **results of a repeat**: 1 leaves no gaps."
    ),
    "brcb.repeat_times": "How many **repeats**, of 8 source elements each.",
    "sort.repeat_time sort32.repeat_time adv.extract.repeat_time": "How many **groups of 32** values.",
    "adv.concat.repeat_time": "How many **groups of 16** values.",
    "MrgSort4Info.repeat_times mrg_sort.repeat_time TransDataTo5HDParams.repeat_times": "How many **times** to do it.",
    "element_lengths element_count_list": "Each list's length in **records** of a value and its index.",
    "sort.index sort32.src1": "The index that goes with each value, as uint32.",
    "valid_bit": "One **bit** for each list that takes part: 3, 7 or 15.",
    "mask_high mask_low": "One **bit** for each element of a repeat: the upper and the lower 64.",
    "set_vector_mask.length": "In **elements**: of each repeat, or in all in counter mode.",
    "round_mode": "A RoundMode: CAST_RINT rounds ties to even, and CAST_NONE suits a conversion that is exact.",
    "cmp_mode": "A CMPMODE: LT, GT, LE, GE, EQ or NE.",
    "compare.count compare_scalar.count": "In **elements**. It is rounded down to whole repeats of 256 bytes.",
    "sel_mask": "One **bit** for each element, as a comparison writes them.",
    "cal_index": "Whether the index follows the value in the target, as an integer's bits.",
    "order": "Whether a repeat gives its value, its index or both.",
    "src_offset gatherb.offset src0_offset": "A uint32 tensor of offsets in **bytes**.",
    "src_base": "In **bytes**; it is added to each offset.",
    "v_r_offset": "From one vertical pass to the next in the target, in **elements**.",
    "adv.quant.offset set_deq_scale.offset": "A number that is added after the scale.",
    "gather_mask.mask": "In **elements** of each repeat, if reduce_mode is on. Otherwise 0.",
    "src1_pattern": "One **bit** for each element in a tensor, or a built-in pattern from 1 to 7.",
    "h_repeat v_repeat": "How many **passes** along that axis.",
    "c_size h_size w_size offset_count scale_count": "In **elements**.",
    "taylor_expand_level": "How many **terms** of the series.",
    "value_in": "A scalar.",
    "count_value": "The bit to look for: 0 or 1.",
    # The cube.
    "fm": "The left matrix, A.",
    "filter": "The right matrix, B.",
    "m n k m_size n_size org_m org_n org_ka org_kb org_kc single_m single_n single_k tail_m tail_n tail_k basic_m"
    " basic_n basic_k single_core_m single_core_n single_core_k org_m_in org_n_in org_k_in org_ka_in org_kb_in"
    " base_m_in base_n_in base_k_in single_m_in single_n_in single_k_in max_base_m max_base_n max_base_k min_base_m"
    " min_base_n min_base_k max_m max_n max_k min_m min_n min_k align_m align_n align_k matrix_stride_a"
    " matrix_stride_b matrix_stride_c src_m src_k ori_src_m ori_src_k": "In **elements**.",
    "l1_size l0_c_size ub_size bt_size": "In **bytes**; -1 is all of that memory.",
    "step_m step_n": "In **base blocks**.",
    "batch batch_a batch_b": "How many **matrices**.",
    "batch_loop": "How many **batches**; in a template's settings, whether there are several.",
    "b s g d MatmulApiTiling.set_a_layout.n MatmulApiTiling.set_b_layout.n MatmulApiTiling.set_c_layout.n": (
        "The length of that axis of the layout."
    ),
    "adv.Matmul.a adv.Matmul.b adv.Matmul.c": "A MatmulType: that matrix's position, format and type.",
    "MatmulApiTiling.set_double_buffer.b": "",
    "quant_scalar deq_scalar set_fix_pipe_pre_quant_flag.config": "A scale, as the **bits** of a 64-bit word.",
    "MultiCoreMatmulTiling.set_dim.dim used_cores": "How many **cores**.",
    "cmatrix_init_val": "True starts a new sum. False adds to what L0C holds.",
    "cmatrix_source": "Whether the sum starts from the bias table.",
    "unit_flag": "0 is off. 2 and 3 let the move out of L0C overlap with the product; 3 marks the last.",
    "LoadData2DParams.start_index": "The first source **fractal**, of 512 bytes.",
    "LoadData2DParams.repeat_times": "How many **fractals**, up to 255.",
    "LoadData2DParams.src_stride": "From one source fractal's start to the next, in **fractals**.",
    "dst_gap dst_frac_gap": "The gap after each fractal in the target, in **fractals**: 0 leaves none.",
    "if_transpose": "Whether each fractal is transposed: for 16-bit types, from L1.",
    "LoadData2dTransposeParams.start_index LoadData2dTransposeParams.repeat_times"
    " LoadData2dTransposeParams.src_stride": "In **squares** of fractals: 1 fractal for 16-bit types, otherwise 2.",
    "InitConstValueParams.repeat_times": "How many **rows** to fill.",
    "InitConstValueParams.block_num InitConstValueParams.dst_gap": (
        "In **32-byte blocks** in L1, and in **fractals** in L0A and L0B."
    ),
    "FixpipeParamsV220.src_stride DataCopyCO12DstParams.src_stride": (
        "From one column of fractals to the next, in **rows**: M, rounded up to 16."
    ),
    "FixpipeParamsV220.dst_stride DataCopyCO12DstParams.dst_stride": (
        "For rows (ND), a target row's length in **elements**. For NZ, a column's in **32-byte blocks**."
    ),
    "src_nd_stride": "From one matrix's start to the next in L0C, in **fractals** of 1,024 bytes.",
    "quant_pre": "The conversion on the way, such as F322F16 for a half result.",
    "en_atomic": "0 overwrites, 1 adds, 2 keeps the larger and 3 the smaller.",
    "en_sequential_write": "True packs the tile at the target's start. False puts it in its place in C.",
    "sync": "Whether the call waits for its result.",
    # Synchronisation.
    "event": "A HardEvent. MTE2_V means that V waits for MTE2.",
    "event_id id": "0 to 5. A set and its wait have the same; 6 and 7 are reserved.",
    "pipe_barrier.pipe cross_core_set_flag.pipe": "The pipe whose earlier work must end first.",
    "flag_id": "0 to 15. A set and its wait have the same.",
    "mode_id": "0 for all cores of a kind, 1 for a block's two vector cores, 2 between its cube core and those.",
}
MEANINGS = {name: meaning for names, meaning in _ROWS.items() for name in names.split()}


def meaning(owner: str, parameter: str) -> str:
    """`owner` is a registry key or a struct's name. It is empty for a name that explains itself."""
    return MEANINGS.get(f"{owner}.{parameter}", MEANINGS.get(parameter, ""))
