"""Fills the tilings of the high-level calls. It runs on the host."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from emulator.api.adv import tiling as t
from emulator.api.adv.sizes import PER_ROW, row_bytes
from emulator.api.forms import call
from emulator.api.tiling_struct import Struct
from emulator.isa.cube.fractal import round_up
from emulator.isa.hardware import BLOCK


class Job(NamedTuple):
    shape: list[int]
    original: list[int]
    per_block: int
    at_once: int  # The rows that the work buffer has room for.
    groups: int

    @property
    def rows(self) -> int:
        return prod(self.shape[:-1])


Fields = dict[str, float]


def softmax(job: Job) -> Fields:
    k, block, m = job.shape[-1], job.per_block, job.at_once
    m -= m % 8 if 8 < m < job.rows else 0
    rounds, tail = divmod(job.rows, m)
    values = (job.rows, k, job.rows * k, job.rows, block, job.rows * block, m, k, m * k, m, block, m * block)
    return dict(zip(t.SOFTMAX.split(), (*values, rounds, tail, tail * k, tail * block), strict=True))


def by_rows(job: Job) -> Fields:
    """For [B, S, H], or [B, S, H, H without padding]. Each tiling takes the fields that it has."""
    b, s, h, *rest = [1] * (3 - len(job.shape)) + job.shape
    length, rows = rest[0] if rest else job.original[-1], min(job.at_once, b * s)
    rounds, tail = divmod(b * s, rows)
    return {
        "b_length": b,
        "s_length": s,
        "h_length": h,
        "original_h_length": length,
        "a_length": b * s,
        "r_length": h,
        **dict.fromkeys(("reciprocal_of_h_length", "r_value_back"), 1 / length),
        **dict.fromkeys(("input_x_size", "bsh_length"), b * s * h),
        **dict.fromkeys(("mean_var_size", "bs_length"), b * s),
        **dict.fromkeys(("main_bsh_length", "input_round_size", "bsh_cur_length", "one_cal_size"), rows * h),
        **dict.fromkeys(("main_bs_length", "mean_var_round_size", "bs_cur_length"), rows),
        **dict.fromkeys(("tail_bsh_length", "input_tail_size", "tail_size"), tail * h),
        **dict.fromkeys(("tail_bs_length", "mean_var_tail_size", "bs_tail_size"), tail),
        "loop_round": rounds,
        "loop_num": rounds,
        "input_tail_pos": rounds * rows * h,
        "main_bs_length_align": round_up(rows, 8),
    }


def layer_norm(job: Job) -> Fields:
    fields = by_rows(job)
    return fields | {"last_dim_value_back": 1 / fields["original_h_length"]}


def batch_norm(job: Job) -> Fields:
    batch = job.original[0]
    return {"original_b_length": batch, "mean_var_size": prod(job.shape[1:]), "first_dim_value_back": 1 / batch}


def group_norm(job: Job) -> Fields:
    n, c, pixels = job.shape[0], job.shape[1], prod(job.shape[2:])
    d, padded = c // job.groups, round_up(pixels, job.per_block)
    sizes = {"hw_align_size": padded, "dhw_align_size": d * padded, "input_x_size": n * c * padded}
    return {"n": n, "c": c, "hw": pixels, "g": job.groups, "d": d, "mean_var_size": n * job.groups, **sizes}


def pad(job: Job) -> Fields:
    return {"src_height": job.rows, "src_width": job.shape[-1], "src_ori_width": job.original[-1]}


TILERS: dict[str, tuple[type[Struct], Callable[[Job], Fields]]] = {
    **{name: (t.SoftmaxTiling, softmax) for name in PER_ROW if "softmax" in name},
    "log_softmax": (t.LogSoftMaxTiling, softmax),
    "rmsnorm": (t.RmsNormTiling, by_rows),
    "layer_norm": (t.LayerNormTiling, layer_norm),
    "deep_norm": (t.DeepNormTiling, layer_norm),
    "normalize": (t.LayerNormSeparateTiling, by_rows),
    "layer_norm_grad": (t.LayerNormGradTiling, by_rows),
    "layer_norm_grad_beta": (t.LayerNormGradBetaTiling, by_rows),
    "batch_norm": (t.BatchNormTiling, batch_norm),
    "group_norm": (t.GroupNormTiling, group_norm),
    "pad": (t.PadTiling, pad),
    "unpad": (t.UnPadTiling, pad),
    "confusion_transpose": (t.ConfusionTransposeTiling, lambda job: {f"param{i}": n for i, n in enumerate(job.shape)}),
    "top_k": (t.TopkTiling, lambda job: {"all_data_size": prod(job.shape), "sort_repeat": job.shape[-1] // 32}),
}


@call
def get_tiling(
    name: str,
    shape: list[int],
    type_size: int,
    work_size: int = 0,
    original_shape: list[int] | None = None,
    group_num: int = 1,
) -> Struct:
    """`work_size` is the bytes of work buffer that the call will get. With 0, it takes all rows at once."""
    dims = [int(length) for length in shape]
    if name not in TILERS:
        raise ValueError(f"get_tiling knows no call {name!r}; those with a tiling are {', '.join(TILERS)}")
    original = [int(length) for length in original_shape or dims]
    if min(*dims, *original, len(dims), type_size, group_num) < 1:
        raise ValueError(f"the tiling of {name} needs a shape, a type size and a group count above 0, and gets {dims}")
    rows = prod(dims[:-1])
    if work_size and name in PER_ROW:
        rows = max(min(work_size // row_bytes(name, dims[-1], type_size), rows), 1)
    kind, fill = TILERS[name]
    values = fill(Job(dims, original, BLOCK // type_size, rows, group_num))
    return kind(**{field: value for field, value in values.items() if field in kind.struct_fields})
