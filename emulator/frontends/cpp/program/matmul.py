"""Joins a Matmul object of C++ to the API's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from emulator.api.enums import CubeFormat, LayoutMode, TPosition
from emulator.api.host import CubeFormat as AnyFormat
from emulator.api.matmul import Matmul, MatmulConfig, MatmulType, TCubeTiling
from emulator.api.matmul.registration import join, name_in_source, start_serving
from emulator.api.matmul.templates import static_tiling
from emulator.frontends.cpp.program.objects import UNBOUND
from emulator.frontends.cpp.program.pointers import Pointers
from emulator.isa.dtype import DataType
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.guards.report import unsupported
from emulator.trace.values import Handle, Opaque

UNSET = -1  # In a static tiling.
FORMATS = {
    AnyFormat.ND: CubeFormat.ND,
    AnyFormat.NZ: CubeFormat.NZ,
    AnyFormat.ND_ALIGN: CubeFormat.ND,
    AnyFormat.VECTOR: CubeFormat.ND,
}


class Idle(Handle):
    """A Matmul on the kind of core that it is not for. Its calls do nothing there."""

    def __init__(self, handles_requests: bool) -> None:
        self.handles_requests = handles_requests

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args: UNBOUND if name.startswith("get_") else None

    def snapshot(self) -> Opaque:
        return Opaque("Matmul, idle on this core")


def _fields(data: bytes) -> dict[str, int]:
    return dict(zip(TCubeTiling.struct_fields, np.frombuffer(data, np.int32).tolist(), strict=False))


class Matmuls:
    def __init__(self, pointers: Pointers) -> None:
        self._pointers = pointers

    @staticmethod
    def matrix_type(
        position: TPosition, format: int, dtype: DataType, is_trans: bool, layout: LayoutMode, shared: bool
    ) -> MatmulType:
        if (kind := AnyFormat(format)) not in FORMATS:
            unsupported(f"Matmul with the format {kind.name}")
        aligned = kind is AnyFormat.ND_ALIGN
        return MatmulType(position, FORMATS[kind], dtype, is_trans, layout, shared=shared, aligned_rows=aligned)

    def new(
        self,
        a: MatmulType,
        b: MatmulType,
        c: MatmulType,
        bias: MatmulType,
        config: MatmulConfig,
        policy: int,
        direct: bool,
    ) -> Matmul | Idle:
        """A direct one is for the cube core, as is any in a kernel without vector cores."""
        config.enable_mix_dual_master &= not direct
        if device.grid.mixed and running.core.info.cube != direct and not config.enable_mix_dual_master:
            return Idle(handles_requests=not direct)
        return Matmul(a, b, c, bias, config, policy)

    def register(self, matmul: Matmul | Idle, workspace: int, position: int) -> bool:
        """Whether the core only serves from now on. `position` is the object's among the macro's arguments."""
        if isinstance(matmul, Idle):
            if matmul.handles_requests:
                start_serving()
            return matmul.handles_requests
        needs_workspace = device.grid.mixed and not running.core.info.cube
        join(matmul, self._pointers.address(workspace) if needs_workspace else None, name_in_source(position))
        if running.core.info.cube:
            start_serving()
        return False

    def init(self, matmul: Matmul | Idle, given: bytes | None, static: bytes = b"") -> None:
        if isinstance(matmul, Idle):
            return
        if matmul.link is None and running.core.info.cube:
            join(matmul, None, name_in_source(None))
        fixed = {name: value for name, value in _fields(static).items() if value != UNSET}
        fields = _fields(given or b"")
        if matmul.config.single_core_m and (fixed or not given):
            a, b, c = matmul.types.values()
            fields |= static_tiling(matmul.config, a, b, c, matmul.bias_type, fixed.get("share_l1_size"))
        if fields:
            matmul.use_fields(fields | fixed)
