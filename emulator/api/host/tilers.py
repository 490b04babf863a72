"""The tiler classes. They collect what the user asks for; `emulator.api.matmul.search` chooses."""

import sys
from dataclasses import dataclass, replace
from typing import Any

from emulator.api.forms import call
from emulator.api.host.enums import (
    CubeFormat,
    DataType,
    DequantType,
    MatrixMadType,
    MatrixTraverse,
    ScheduleType,
    TPosition,
)
from emulator.api.host.platform import PlatformAscendC
from emulator.api.matmul.search import NoTiling, Request, Sizes, find_tiling
from emulator.api.matmul.tiling import TCubeTiling
from emulator.isa import dtype
from emulator.isa.cube.fractal import ceil_div
from emulator.isa.hardware import CAPACITY, Space

OK, REFUSED = 0, -1
DTYPES = {
    DataType.DT_FLOAT: dtype.float32,
    DataType.DT_FLOAT16: dtype.float16,
    DataType.DT_BF16: dtype.bfloat16,
    DataType.DT_BFLOAT16: dtype.bfloat16,
    DataType.DT_INT4: dtype.int4,
    DataType.DT_INT8: dtype.int8,
    DataType.DT_UINT8: dtype.uint8,
    DataType.DT_INT32: dtype.int32,
}
UB_POSITIONS = (TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC)


def refuse(name: str, reason: object) -> int:
    """Like CANN's, the tiler answers -1 and logs why, so a script can try something else."""
    print(f"{name} refused: {reason}", file=sys.stderr)
    return REFUSED


@dataclass
class MatmulConfigParams:
    mm_config_type: int = 1
    enable_l1_cache_ub: bool = False
    schedule_type: ScheduleType = ScheduleType.INNER_PRODUCT
    traverse: MatrixTraverse = MatrixTraverse.NOSET
    en_vec_nd2nz: bool = False


class MatmulApiTiling:
    """For one core."""

    @call
    def __init__(self, platform: PlatformAscendC) -> None:
        self._request = Request()
        self._types = {"A": DataType.DT_FLOAT16, "B": DataType.DT_FLOAT16, "C": DataType.DT_FLOAT}
        self._bias_type, self._has_bias = DataType.DT_FLOAT, False
        self._in_l1: dict[str, bool] = {}  # A matrix that the kernel keeps there is whole on every core.
        self._org: dict[str, int] = {}
        self._passed_on: dict[str, int] = {}  # Fields that go into the tiling as they were given.
        self._chosen: dict[str, int] = {}

    @call
    def set_a_type(self, pos: TPosition, type: CubeFormat, data_type: DataType, is_trans: bool = False) -> int:
        self._types["A"], self._request.transposed = data_type, (is_trans, self._request.transposed[1])
        self._in_l1["m"] = pos is TPosition.TSCM
        return OK

    @call
    def set_b_type(self, pos: TPosition, type: CubeFormat, data_type: DataType, is_trans: bool = False) -> int:
        self._types["B"], self._request.transposed = data_type, (self._request.transposed[0], is_trans)
        self._in_l1["n"] = pos is TPosition.TSCM
        return OK

    @call
    def set_c_type(self, pos: TPosition, type: CubeFormat, data_type: DataType) -> int:
        self._types["C"], self._request.to_ub = data_type, pos in UB_POSITIONS
        return OK

    @call
    def set_bias_type(self, pos: TPosition, type: CubeFormat, data_type: DataType) -> int:
        self._bias_type = data_type
        return OK

    @call
    def enable_bias(self, is_bias_in: bool = False) -> int:
        self._has_bias = is_bias_in
        return OK

    @call
    def set_shape(self, m: int, n: int, k: int) -> int:
        self._request.shape = Sizes.of(m, n, k)
        return OK

    def _set_org_shape(self, org_m_in: int, org_n_in: int, org_k_in: int) -> int:
        return self._set_org_shapes(org_m_in, org_n_in, org_k_in, org_k_in)

    def _set_org_shapes(self, org_m_in: int, org_n_in: int, org_ka_in: int, org_kb_in: int) -> int:
        self._org = {"m": org_m_in, "n": org_n_in, "k_a": org_ka_in, "k_b": org_kb_in}
        return OK

    set_org_shape = call(_set_org_shape, _set_org_shapes, name="set_org_shape")

    @call
    def set_fix_split(self, base_m_in: int = -1, base_n_in: int = -1, base_k_in: int = -1) -> int:
        self._request.base = Sizes.of(base_m_in, base_n_in, base_k_in)
        return OK

    @call
    def set_split_range(
        self,
        max_base_m: int = -1,
        max_base_n: int = -1,
        max_base_k: int = -1,
        min_base_m: int = -1,
        min_base_n: int = -1,
        min_base_k: int = -1,
    ) -> int:
        self._request.base_most = Sizes.of(max_base_m, max_base_n, max_base_k)
        self._request.base_least = Sizes.of(min_base_m, min_base_n, min_base_k)
        return OK

    @call
    def set_buffer_space(self, l1_size: int = -1, l0_c_size: int = -1, ub_size: int = -1, bt_size: int = -1) -> int:
        sizes = {Space.L1: l1_size, Space.L0C: l0_c_size, Space.UB: ub_size, Space.BT: bt_size}
        for space, size in sizes.items():
            if not -1 <= size <= CAPACITY[space]:
                return refuse("set_buffer_space", f"{space.name} has {CAPACITY[space]:,} bytes, not {size:,}")
        self._request.room |= {space: size for space, size in sizes.items() if size >= 0}
        return OK

    @call
    def set_traverse(self, traverse: MatrixTraverse) -> int:
        self._passed_on["iterate_order"] = int(traverse is MatrixTraverse.FIRSTN)
        return OK

    def _set_layout(self, letter: str, *sizes: int) -> int:
        axes = ("b", "s1", "n", "g", "s2") if letter == "c" else "bsngd"
        self._passed_on |= {f"{letter}_layout_info_{axis}": size for axis, size in zip(axes, sizes, strict=True)}
        return OK

    @call
    def set_a_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set_layout("a", b, s, n, g, d)

    @call
    def set_b_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set_layout("b", b, s, n, g, d)

    @call
    def set_c_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set_layout("c", b, s, n, g, d)

    @call
    def set_batch_num(self, batch: int) -> int:
        self._passed_on["batch_num"] = batch
        return OK

    @call
    def set_batch_info_for_normal(self, batch_a: int, batch_b: int, m: int, n: int, k: int) -> int:
        self._set_layout("a", batch_a, m, 1, 1, k)
        self._set_layout("b", batch_b, n, 1, 1, k)
        return self._set_layout("c", max(batch_a, batch_b), m, 1, 1, n)

    def _set_config(self, config_params: MatmulConfigParams) -> None:
        self._request.even = config_params.schedule_type is ScheduleType.N_BUFFER_33
        if config_params.traverse is not MatrixTraverse.NOSET:
            self.set_traverse(config_params.traverse)

    def _set_config_fields(
        self,
        mm_config_type: int = 1,
        enable_l1_cache_ub: bool = False,
        schedule_type: ScheduleType = ScheduleType.INNER_PRODUCT,
        traverse: MatrixTraverse = MatrixTraverse.NOSET,
        en_vec_nd2nz: bool = False,
    ) -> None:
        self._set_config(MatmulConfigParams(schedule_type=schedule_type, traverse=traverse))

    set_matmul_config_params = call(_set_config, _set_config_fields, name="set_matmul_config_params")

    @call
    def set_sparse(self, is_sparce_in: bool = False) -> int:
        self._request.sparse = is_sparce_in
        return OK

    # The tilings that this tiler chooses are valid whatever these three say.
    @call
    def set_dequant_type(self, dequant_type: DequantType) -> int:
        return OK

    @call
    def set_mad_type(self, mad_type: MatrixMadType) -> int:
        return OK

    @call
    def set_double_buffer(
        self, a: bool, b: bool, c: bool, bias: bool, trans_nd2nz: bool = True, trans_nz2nd: bool = True
    ) -> int:
        return OK

    def _full_request(self) -> Request:
        types = self._types | ({"the bias": self._bias_type} if self._has_bias else {})
        for name, kind in types.items():
            if kind not in DTYPES:
                raise NoTiling(f"{name} cannot be {kind.name}")
        if DTYPES[types["A"]] is not DTYPES[types["B"]]:
            raise NoTiling(f"A is {types['A'].name} and B is {types['B'].name}; they must have one type")
        request, org = self._request, self._org
        return replace(
            request,
            single=request.single._replace(**{axis: sys.maxsize for axis, whole in self._in_l1.items() if whole}),
            dtype=DTYPES[types["A"]],
            result=DTYPES[types["C"]],
            bias=DTYPES[self._bias_type] if self._has_bias else None,
            shape=Sizes.of(
                *(size or org.get(axis, 0) for size, axis in zip(request.shape, ("m", "n", "k_a"), strict=True))
            ),
            # The matrices of a batch lie one after another, so cores share a batch by whole matrices.
            cores=1 if "batch_num" in self._passed_on or "a_layout_info_b" in self._passed_on else request.cores,
        )

    def get_tiling(self, tiling: object) -> int:
        """Any object with the fields of a TCubeTiling will do, so that a real compiler's front end can use this."""
        if not hasattr(tiling, "base_m"):
            raise TypeError(f"get_tiling fills a TCubeTiling, not a {type(tiling).__name__}")
        try:
            self._chosen = find_tiling(self._full_request())
        except NoTiling as reason:
            self._chosen = {}
            return refuse("get_tiling", reason)
        for name, value in (
            dict.fromkeys(TCubeTiling.struct_fields, 0) | self._chosen | self._org | self._passed_on
        ).items():
            setattr(tiling, name, value)
        return OK

    def get_base_m(self) -> int:
        return self._chosen.get("base_m", self._request.base.m or -1)

    def get_base_n(self) -> int:
        return self._chosen.get("base_n", self._request.base.n or -1)

    def get_base_k(self) -> int:
        return self._chosen.get("base_k", self._request.base.k or -1)


class BatchMatmulTiling(MatmulApiTiling):
    def get_core_num(self) -> tuple[int, ...] | None:
        return (1, 1, 1, 1, 1) if self._chosen else None


class MultiCoreMatmulTiling(MatmulApiTiling):
    def __init__(self, platform: PlatformAscendC) -> None:
        super().__init__(platform)
        self._request.cores, self._most_cores = platform.chip.cube_cores, platform.chip.vector_cores

    @call
    def set_dim(self, dim: int) -> int:
        if dim < 1:
            return refuse("set_dim", f"it takes a number of cores above 0, not {dim}")
        self._request.cores = min(dim, self._most_cores)
        return OK

    @call
    def enable_multi_core_split_k(self, flag: bool) -> None:
        self._request.split_k = self._request.even = flag

    @call
    def set_single_shape(self, single_m_in: int = -1, single_n_in: int = -1, single_k_in: int = -1) -> int:
        self._request.single = Sizes.of(single_m_in, single_n_in, single_k_in)
        return OK

    @call
    def set_single_range(
        self, max_m: int = -1, max_n: int = -1, max_k: int = -1, min_m: int = -1, min_n: int = -1, min_k: int = -1
    ) -> int:
        self._request.single_most = Sizes.of(max_m, max_n, max_k)
        self._request.single_least = Sizes.of(min_m, min_n, min_k)
        return OK

    @call
    def set_align_split(self, align_m: int, align_n: int, align_k: int) -> int:
        self._request.single_align = Sizes.of(align_m, align_n, align_k)
        return OK

    def get_single_shape(self) -> Any:
        return tuple(self._chosen[f"single_core_{axis}"] for axis in "mnk") if self._chosen else None

    def get_core_num(self) -> tuple[int, ...] | None:
        """In all, along M, and along N."""
        if not self._chosen:
            return None
        chosen = self._chosen
        return chosen["used_core_num"], *(ceil_div(chosen[axis], chosen[f"single_core_{axis}"]) for axis in "mn")
