"""What a Matmul is told before it multiplies: its tiling, its shapes and its inputs."""

from typing import Any, NoReturn

from emulator.api.cube.modes import scalar_step
from emulator.api.cube.results import modes_for
from emulator.api.enums import CubeFormat, IterateOrder, MatmulPolicy, TPosition
from emulator.api.forms import call
from emulator.api.matmul.channel import Channel, tensor_at
from emulator.api.matmul.config import MatmulConfig, MatmulType
from emulator.api.matmul.job import Job, Matrix, Target
from emulator.api.matmul.plan import Plan, Side
from emulator.api.matmul.tiling import TCubeTiling
from emulator.api.tensor import BaseTensor, GlobalAddress, GlobalTensor
from emulator.isa.cube.fixpipe import Conversion, nz_width
from emulator.isa.cube.fractal import SIDE, per_block, round_up
from emulator.isa.cube.load import INDEX_FRACTAL
from emulator.isa.cube.mmad import ACCUMULATORS, Hf32
from emulator.isa.dtype import float16, float32, int8, int32, uint8, uint64
from emulator.isa.hardware import Space
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range, require_dtype
from emulator.machine.guards.report import report, stop, unsupported
from emulator.machine.issue import issue
from emulator.trace.values import Handle, Opaque

ATOMICS = (None, "add", "max", "min")
MAX_PITCH = 65535
MAX_STRAY_ELEMENTS = 1 << 19  # A product that overshoots its arrays by more is not begun.
MAX_SIZE = (1 << 31) - 1


def misuse(message: str, help: str) -> NoReturn:
    stop("bad-parameter", message, help)


class Settings(Handle):
    """Its attributes hold plain numbers, so the library's arithmetic is not counted as the kernel's."""

    @call
    def __init__(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType | None = None,
        matmul_config: MatmulConfig | None = None,
        matmul_policy: int = MatmulPolicy.MatmulPolicy,
    ) -> None:
        self.types, self.bias_type = {"a": a, "b": b, "c": c}, bias or c
        self.config = matmul_config or MatmulConfig()
        self.policy = MatmulPolicy(matmul_policy)
        require_dtype("Matmul", a.dtype, ACCUMULATORS)
        require_dtype(f"B of a Matmul whose A is {a.dtype}", b.dtype, (a.dtype,))
        self.quantises = len(modes_for("Matmul", ACCUMULATORS[a.dtype], c.dtype)) > 1
        self.name = "matmul"
        self.link: Channel | None = None
        self.tiling: dict[str, int] = {}
        self.shape, self.org = [0, 0, 0], [0, 0, 0, 0, 0]  # M, N and K of this core; M, N, Ka, Kb and C's N in memory.
        self.inputs: dict[str, tuple[BaseTensor, bool]] = {}  # In GM, and whether it is transposed.
        self.bias: BaseTensor | None = None
        self.indices: BaseTensor | None = None
        self.quant: int | BaseTensor | None = None
        self.hf32: Hf32 | None = None
        self.batches = (1, 1)
        self.workspace: BaseTensor | None = None
        self.rewind()

    def rewind(self) -> None:
        """The next `iterate` starts from the first tile."""
        self.job: Job | None = None
        self.done = 0

    def snapshot(self) -> Opaque:
        return Opaque("Matmul({a.dtype} @ {b.dtype} -> {c.dtype})".format(**self.types))

    @property
    def channel(self) -> Channel:
        if self.link is None:
            misuse(
                "this Matmul is not registered", "call api::adv.register_matmul(pipe, workspace, matmul, tiling) first"
            )
        return self.link

    def _set(self, name: str, *, rewinds: bool = True) -> None:
        issue(scalar_step(name))
        if rewinds:
            self.rewind()

    def use_tiling(self, tiling: TCubeTiling) -> None:
        self.use_fields({name: int(getattr(tiling, name)) for name in TCubeTiling.struct_fields})

    def use_fields(self, fields: dict[str, int]) -> None:
        t = self.tiling = dict.fromkeys(TCubeTiling.struct_fields, 0) | fields
        self.rewind()
        self.shape = [t["single_core_m"], t["single_core_n"], t["single_core_k"]]
        self.org = [t["m"], t["n"], t["k_a"], t["k_b"], 0]

    @call
    def init(self, tiling: TCubeTiling) -> None:
        self._set("init")
        self.use_tiling(tiling)

    @call
    def set_org_shape(
        self, org_m: int, org_n: int, org_ka: int, org_kb: int | None = None, org_kc: int | None = None
    ) -> None:
        self._set("set_org_shape")
        sizes = org_m, org_n, org_ka, org_ka if org_kb is None else org_kb, org_kc or 0
        self.org = [
            in_range("set_org_shape", "a size", size, 0, MAX_SIZE, "pass the full matrices' sizes") for size in sizes
        ]

    @call
    def set_single_shape(self, single_m: int, single_n: int, single_k: int) -> None:
        self._resize("set_single_shape", single_m=single_m, single_n=single_n, single_k=single_k)

    @call
    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        self._resize("set_tail", tail_m=tail_m, tail_n=tail_n, tail_k=tail_k)

    def _resize(self, name: str, **sizes: int) -> None:
        self._set(name)
        for axis, (parameter, size) in enumerate(sizes.items()):
            if size != -1:
                in_range(name, parameter, size, 1, MAX_SIZE, "skip the Matmul on cores that have no part of C")
                self.shape[axis] = max(size, 0)

    def _set_input(self, letter: str, tensor: BaseTensor | float, transpose: bool) -> None:
        name, kind = f"set_tensor_{letter}", self.types[letter]
        if not isinstance(tensor, BaseTensor):
            unsupported(f"{name} with a scalar")
        if tensor.space is Space.L1 and (kind.format != CubeFormat.NZ or not running.core.info.cube):
            unsupported(f"{name} with a tensor in L1 that is not NZ, or that a vector core gives,")
        require_dtype(name, tensor.dtype, (kind.dtype,), f"give the Matmul's {letter} the type of this tensor")
        if transpose and not kind.is_trans:
            help = f"give the Matmul's {letter} a MatmulType with is_trans=True"
            message = f"{name} asks for a transposition that the MatmulType does not allow"
            # The documentation forbids it, yet Huawei's own samples do it with 16-bit types.
            report("bad-parameter", message, help, severity="warning" if kind.dtype.size == 2 else None)
        self._set(name)
        self.inputs[letter] = self.channel.to_gm(name, tensor), transpose

    @call
    def set_tensor_a(self, tensor: BaseTensor | float, transpose: bool = False) -> None:
        self._set_input("a", tensor, transpose)

    @call
    def set_tensor_b(self, tensor: BaseTensor | float, transpose: bool = False) -> None:
        self._set_input("b", tensor, transpose)

    @call
    def set_bias(self, tensor: BaseTensor) -> None:
        require_dtype("set_bias", tensor.dtype, (int32,) if self.types["a"].dtype.is_int() else (float32, float16))
        require_dtype(
            "set_bias", tensor.dtype, (self.bias_type.dtype,), "give the Matmul a bias=MatmulType(...) for it"
        )
        self._set("set_bias")
        if self.tiling and not self.tiling["is_bias"]:
            help = "call enable_bias(True) on the tiler, or set is_bias=1"
            report("bad-parameter", "set_bias has no effect, as the tiling's is_bias is 0", help)
        self.bias = self.channel.to_gm("set_bias", tensor)

    def disable_bias(self) -> None:
        self._set("disable_bias")
        self.bias = None

    @call
    def set_quant_scalar(self, quant_scalar: int) -> None:
        self._set("set_quant_scalar", rewinds=False)
        self.quant = quant_scalar % (1 << 64)

    @call
    def set_quant_vector(self, quant_vector: GlobalTensor) -> None:
        require_dtype("set_quant_vector", quant_vector.dtype, (uint64,), "pack each scale's bits into a uint64")
        self._set("set_quant_vector", rewinds=False)
        self.quant = quant_vector.view()

    @call
    def set_hf32(self, enable_hf32: bool = False, trans_mode: int = 0) -> None:
        self._set("set_hf32")
        self.hf32 = Hf32(trans_mode & 1) if enable_hf32 else None

    @call
    def set_batch_num(self, batch_a: int, batch_b: int) -> None:
        self._set("set_batch_num")
        self.batches = (batch_a, batch_b)

    @call
    def set_workspace(self, addr: GlobalTensor | GlobalAddress, size: int | None = None) -> None:
        self._set("set_workspace", rewinds=False)
        self.workspace = (tensor_at(addr) if isinstance(addr, GlobalAddress) else addr).view(0, self.types["c"].dtype)

    def set_self_define_data(self, data_ptr: Any) -> None:
        """For callbacks, which are not emulated."""
        self._set("set_self_define_data", rewinds=False)

    def set_user_def_info(self, tiling_ptr: Any) -> None:
        self._set("set_user_def_info", rewinds=False)

    @call
    def set_sparse_index(self, index_global: GlobalTensor) -> None:
        require_dtype("set_sparse_index", index_global.dtype, (uint8,), "pack four indices of two bits into each uint8")
        require_dtype("a sparse Matmul", self.types["b"].dtype, (int8,))
        self._set("set_sparse_index")
        self.indices = index_global.view()

    def get_offset_c(self) -> None:
        unsupported("Matmul.get_offset_c")

    def stored_shape(self, letter: str, m: int, n: int, k: int) -> tuple[int, int]:
        """The rows and columns of an operand in memory."""
        rows, columns = {"a": (m, k), "b": (k, n), "c": (m, n)}[letter]
        return (columns, rows) if letter in self.inputs and self.inputs[letter][1] else (rows, columns)

    def matrix(self, letter: str, tensor: BaseTensor, rows: int, columns: int) -> Matrix:
        if self.types[letter].format == CubeFormat.ND:
            unit = per_block(tensor.dtype) if self.types[letter].aligned_rows else 1
            return Matrix(tensor, round_up(columns, unit))
        if letter != "c":
            return Matrix(tensor, round_up(rows, SIDE), per_block(tensor.dtype))
        split = bool(self.config.is_enable_channel_split) and tensor.dtype is float32
        return Matrix(tensor, round_up(rows, SIDE) if split else rows, nz_width(tensor.dtype, split))

    def whole(self, letter: str, tensor: BaseTensor) -> Matrix:
        """An operand as part of the full matrix that the tiling, or `set_org_shape`, describes."""
        m, n, k_a, k_b, n_c = (max(size, 0) for size in self.org)
        if tensor.space is Space.L1:  # It holds only this core's part.
            m, n, k_a, k_b = *self.shape, self.shape[2]
        k_b >>= self.indices is not None
        rows, columns = self.stored_shape(letter, m, (n_c or n) if letter == "c" else n, k_b if letter == "b" else k_a)
        if columns > MAX_PITCH and letter != "c" and not self.config.intrinsics_check:
            message = f"a row of {letter.upper()} has {columns:,} elements, and one copy strides {MAX_PITCH:,} at most"
            report("bad-parameter", message, "build the Matmul with MatmulConfig(intrinsics_check=True)")
        return self.matrix(letter, tensor, rows, columns)

    def check_sizes(self, name: str, batches: tuple[int, int]) -> None:
        m, n, k = self.shape
        for letter, elements in (("a", batches[0] * m * k), ("b", batches[1] * k * n >> (self.indices is not None))):
            tensor = self.inputs[letter][0]
            has = 8 * len(tensor.memory.data) // tensor.dtype.bitwidth
            if elements > 2 * has + MAX_STRAY_ELEMENTS:
                message = (
                    f"{name} takes {elements:,} elements of {letter.upper()}, and {tensor.memory.name} has {has:,}"
                )
                stop("out-of-bounds", message, f"check the batches, and the shape: M = {m:,}, N = {n:,}, K = {k:,}")

    def new_job(self, name: str) -> Job:
        t, config, (m, n, k) = self.tiling, self.config, self.shape
        if self.channel and not t:
            misuse(f"{name} needs a tiling", "pass it to register_matmul, or call init(tiling)")
        for letter in "ab":
            if letter not in self.inputs:
                misuse(f"{name} has no matrix {letter.upper()}", f"call set_tensor_{letter} first")
        (a, a_transposed), (b, b_transposed) = self.inputs["a"], self.inputs["b"]

        def buffers(letter: str) -> int:
            return 2 if t[f"db_l0{letter}"] == 2 else 1

        def side(letter: str, axis: str, k_major: bool) -> Side:
            counts = (max(t[field], 1) for field in (f"step_{axis}", f"step_k_{letter}", f"depth_{letter}1"))
            made = Side(t[f"base_{axis}"], k_major, *counts)._replace(l0_buffers=buffers(letter))
            return made._replace(depth=0) if self.inputs[letter][0].space is Space.L1 else made

        cached = self.policy is MatmulPolicy.NBuffer33MatmulPolicy  # Its blocks of A stay in L1, as with Norm.
        own_sums = self.types["c"].position is TPosition.CO1
        plan = Plan(
            a.dtype,
            side("a", "m", not a_transposed),
            side("b", "n", b_transposed),
            t["base_k"],
            max(k, t["single_core_k"]),
            l0c_buffers=0 if own_sums else buffers("c"),
            bias=self.bias.dtype if self.bias and t["is_bias"] else None,
            scales=self.quantises,
            sparse=self.indices is not None,
            mdl=bool(config.do_multi_data_load or config.do_special_mdl) and not config.do_norm and not cached,
            staggered=bool(config.enable_kdim_reorder_load and config.do_multi_data_load),
            unit_flag=bool(config.en_unit_flag) and not own_sums,
        )
        if fault := plan.misshapen(m, n):
            stop(fault.code, f"in the tiling of {self.name}, {fault.message}", fault.help)
        if plan.sparse and (not b_transposed or k % plan.k_unit):
            unsupported(f"a sparse Matmul whose B is not transposed, or whose K is no multiple of {plan.k_unit},")
        indices = Matrix(self.indices, round_up(self.org[1], SIDE), INDEX_FRACTAL // SIDE) if self.indices else None
        self.check_sizes(name, (1, 1))
        order = t["iterate_order"] if config.iterate_order == IterateOrder.UNDEF else config.iterate_order
        matrices = self.whole("a", a), self.whole("b", b), self.bias if plan.bias else None
        n_first, partial = order == IterateOrder.ORDER_N, bool(config.is_partial_output)
        return Job(
            self.name, plan, *matrices, m if k > 0 else 0, n, k, n_first, self.hf32, self.policy, indices, partial
        )

    def target(self, name: str, tensor: BaseTensor, sequential: bool, atomic: int = 0) -> Target:
        kind = self.types["c"]
        require_dtype(name, tensor.dtype, (kind.dtype,), "give the Matmul's c the type of this tensor")
        if not 0 <= atomic < len(ATOMICS):
            misuse(f"{name} gets en_atomic = {atomic}", "pass 0 to overwrite, 1 to add, 2 for max or 3 for min")
        if self.quantises and self.quant is None:
            message = f"{name} must quantise its result to {kind.dtype}, and has no scale"
            misuse(message, "call set_quant_scalar or set_quant_vector first")
        quant, source = self.quant if self.quantises else None, ACCUMULATORS[self.types["a"].dtype]
        conversion = Conversion(source, kind.dtype, False, self.quantises, isinstance(quant, BaseTensor))
        return Target(self.whole("c", tensor), sequential, conversion, quant, ATOMICS[atomic])
