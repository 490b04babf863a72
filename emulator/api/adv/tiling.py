"""The tilings of the high-level calls. They have the library's fields; the emulator reads those that give shapes."""

from emulator.api.tiling_struct import Field, Struct
from emulator.isa.dtype import BY_NAME, DataType, int32, uint32

SOFTMAX = """
    src_m src_k src_size out_max_m out_max_k out_max_size split_m split_k split_size reduce_m reduce_k reduce_size
    range_m tail_m tail_split_size tail_reduce_size
"""
BSH = "b_length s_length h_length original_h_length"
MEANS = """
    input_x_size mean_var_size number_of_tmp_buf mean_tmp_tensor_pos mean_tmp_tensor_size variance_tmp_tensor_pos
    variance_tmp_tensor_size
"""
BUFFERS = "tmp_buf_size one_tmp_size first_tmp_start_pos second_tmp_start_pos third_tmp_start_pos"
ROUNDS = """
    loop_round input_round_size input_tail_size input_tail_pos mean_var_round_size mean_var_tail_size mean_var_tail_pos
"""
LAYER_NORM = f"{BSH} {MEANS} {BUFFERS} {ROUNDS} bsh_cur_length bs_cur_length last_dim_value_back:float32"


def fields(names: str, usual: DataType = uint32) -> dict[str, Field]:
    """A name may end in a colon and its type."""
    parts = (name.partition(":") for name in names.split())
    return {name: Field(BY_NAME.get(dtype, usual), 0) for name, _, dtype in parts}


class SoftmaxTiling(Struct):
    vars().update(fields(SOFTMAX, int32))


class LogSoftMaxTiling(Struct):
    vars().update(fields(SOFTMAX))


class RmsNormTiling(Struct):
    vars().update(fields(f"{BSH} reciprocal_of_h_length:float32 main_bsh_length main_bs_length", int32))
    vars().update(fields("main_bs_length_align loop_round input_tail_pos tail_bsh_length tail_bs_length", int32))


class LayerNormTiling(Struct):
    vars().update(fields(LAYER_NORM))


class DeepNormTiling(Struct):
    vars().update(fields(LAYER_NORM))


class LayerNormSeparateTiling(Struct):
    vars().update(fields("a_length r_length half_add_repeat_times r_head_length k2_rec:float32 k2_r_rec:float32"))
    vars().update(
        fields("input_x_size mean_var_size number_of_tmp_buf variance_tmp_tensor_pos variance_tmp_tensor_size")
    )
    vars().update(fields(f"{BUFFERS} {ROUNDS} ar_cur_length a_cur_length r_value_back:float32"))


class LayerNormGradTiling(Struct):
    vars().update(fields(f"stack_buffer_size {BSH} one_cal_size noh_cal_size loop_num tail_size noh_tail_size"))
    vars().update(fields("tmp_tensor_b_s_h_pos tmp_tensor_b_s_h_size pd_var_tensor_pos pd_var_tensor_size"))
    vars().update(fields("pd_mean_tensor_pos pd_mean_tensor_size x1_tensor_pos x1_tensor_size x2_tensor_pos"))
    vars().update(fields("x2_tensor_size x3_tensor_pos x3_tensor_size tmp_tensor_pos tmp_tensor_size tmp_tensor1_pos"))
    vars().update(fields("tmp_tensor1_size tmp_tensor2_pos tmp_tensor2_size last_dim_value_back"))
    vars().update(fields("last_dim_value_back_mul_two"))


class LayerNormGradBetaTiling(Struct):
    vars().update(fields(f"stack_buffer_size {BSH} bsh_length bs_length one_cal_size number_of_tmp_buf loop_round"))
    vars().update(fields("input_tail_size input_tail_pos bs_tail_size bsh_cur_length bs_cur_length"))
    vars().update(fields("gamma_temp_tensor_pos beta_temp_tensor_pos input_dy_tmp_tensor_pos"))
    vars().update(fields("res_for_gamma_tmp_tensor_pos reserved"))


class BatchNormTiling(Struct):
    vars().update(fields(f"original_b_length mean_var_size mean_tmp_tensor_pos variance_tmp_tensor_pos {BUFFERS}"))
    vars().update(fields("loop_round input_tail_size input_tail_pos mean_var_tail_size mean_var_tail_pos"))
    vars().update(fields("bsh_cur_length sh_cur_length first_dim_value_back:float32 cast_half_rep_stride"))
    vars().update(fields("sh_cur_length_block_num cast_half_out_rep_stride"))


class GroupNormTiling(Struct):
    vars().update(fields(f"n c hw g d hw_align_size dhw_align_size {MEANS} {BUFFERS} {ROUNDS}"))
    vars().update(fields("bsh_cur_length bs_cur_length factor:float32 small_shape:int8"))


class PadTiling(Struct):
    vars().update(fields("src_height src_width src_ori_width width_without_last_block blocks_per_row height_tiling"))
    vars().update(fields("height_fractal height_fractal_tail main_loop_offset tail_block_offset tmp_buffer1_block_num"))
    vars().update(fields("tmp_buffer1_row_num tmp_buffer2_offset width_tiling width_fractal width_fractal_tail"))
    vars().update(fields("width_fractal_tail_alingned brcb_tiling brcb_fractal brcb_fractal_tail max_repeat_times"))
    vars().update(fields("brcb_tiling_repeat_times brcb_tiling_repeat_times_tail brcb_fractal_tail_repeat_times"))
    vars().update(fields("brcb_fractal_tail_repeat_times_tail reserved"))


class UnPadTiling(Struct):
    vars().update(fields("src_height src_width tmp_buffer1_block_num tmp_buffer1_row_num tmp_buffer2_offset"))
    vars().update(fields("width_tiling width_fractal width_fractal_tail"))


class ConfusionTransposeTiling(Struct):
    """The first parameters hold the shape."""

    vars().update(fields(" ".join(f"param{number}" for number in range(18))))


class TopkTiling(Struct):
    vars().update(fields("tmp_local_size all_data_size inner_data_size sort_repeat mrg_sort_repeat", int32))
    vars().update(fields("k_align_four_bytes k_align_two_bytes mask_offset mask_vreducev2_four_bytes", int32))
    vars().update(fields("mask_vreducev2_two_bytes mrg_sort_src1offset mrg_sort_src2offset mrg_sort_src3offset", int32))
    vars().update(fields("mrg_sort_two_queue_src1_offset mrg_four_queue_tail_para1 mrg_four_queue_tail_para2", int32))
    vars().update(fields("src_index_offset copy_ub_to_ub_block_count topk_mrg_src1_mask_size_offset", int32))
    vars().update(fields("topk_n_small_src_index_offset vreduce_val_mask0 vreduce_val_mask1 vreduce_idx_mask0"))
    vars().update(fields(" ".join(["vreduce_idx_mask1", *(f"vreducehalf_val_mask{i}:uint16" for i in range(8))])))
