"""A launch's arguments, on their way to the device and back."""

from typing import Any

import numpy as np

from emulator.api.scalars import NUMBERS
from emulator.api.tiling_struct import Struct
from emulator.frontends.pyasc import torch_npu
from emulator.frontends.pyasc.asc.tensors import GlobalAddress
from emulator.frontends.pyasc.dialect.scalars import ConstExpr, to_runtime
from emulator.isa.dtype import bfloat16, from_numpy
from emulator.isa.layout import Array
from emulator.machine.guards.report import report
from emulator.run.launch import DeviceArray
from emulator.trace.recorder import recorder
from emulator.trace.values import Site


class Arguments:
    def __init__(self, given: dict[str, Any], constexpr: frozenset[str]) -> None:
        self.arrays: list[DeviceArray] = []
        self.resident: set[DeviceArray] = set()  # torch tensors on the NPU, which pyasc passes without a copy.
        self.constexpr = constexpr
        self.values = {name: value if name in constexpr else self._take(name, value) for name, value in given.items()}
        for array in self.arrays:  # Where nobody could tell, the kernel writes in place.
            shared = any(other is not array and np.may_share_memory(array.host, other.host) for other in self.arrays)
            array.memory.borrowed = shared or not array.host.flags.writeable

    def _take(self, name: str, value: Any) -> Any:
        value = ConstExpr.unwrap(value)
        if isinstance(value, np.ndarray):
            return self.add_array(name, value)
        if torch_npu.is_tensor(value):
            return self.add_array(name, torch_npu.as_array(value), torch_npu.on_npu(value))
        if not isinstance(value, (*NUMBERS, Struct)):
            raise TypeError(
                f"{name} is a {type(value).__name__}; a kernel takes arrays, tensors, numbers and structs,"
                f" and other things as `{name}: asc.ConstExpr`"
            )
        return value

    def add_array(self, name: str, host: Array, resident: bool = False) -> GlobalAddress:
        if not host.size:
            raise ValueError(f"the array {name} is empty, and the device cannot allocate 0 bytes")
        dtype = from_numpy(host.dtype)
        array = DeviceArray.of(host, name, len(self.arrays))
        self.arrays.append(array)
        if resident:
            self.resident.add(array)
        return GlobalAddress(array.memory, array.memory.base, dtype)

    def check(self, site: Site) -> None:
        """Report at the host's line what pyasc would make of the arguments."""
        recorder.site = site
        for name, value in self.values.items():
            if isinstance(value, Struct):
                value.report_overflows()
            elif name not in self.constexpr:
                self.values[name] = to_runtime(value)
        for array in self.arrays:
            name = array.memory.name
            if not array.host.flags.c_contiguous:
                report(
                    "miscompiled",
                    f"{name} is not contiguous: pyasc copies it back as if it were, which scrambles it and its base",
                    f"pass np.ascontiguousarray({name}), or {name}.contiguous() in torch",
                )
            if from_numpy(array.host.dtype) is bfloat16:
                report("not-portable", f"{name} is bfloat16, which pyasc 1.1.1 lacks", "use float16 or float32")

    def for_core(self) -> dict[str, Any]:
        return {
            name: value.create_local() if isinstance(value, Struct) and name not in self.constexpr else value
            for name, value in self.values.items()
        }

    def copy_back(self, site: Site) -> None:
        """In the order of the arguments, inputs too, so the later of two that share memory wins."""
        changed = [array for array in self.arrays if array.memory.written]
        for array in list(changed):
            if not array.host.flags.writeable:
                raise ValueError(f"the kernel wrote to {array.memory.name}, which is a read-only array")
            for later in self.arrays[self.arrays.index(array) + 1 :]:
                if later not in self.resident and np.shares_memory(array.host, later.host):
                    report(
                        "miscompiled",
                        f"{array.memory.name} and {later.memory.name} are one host array and two on the device:"
                        f" {later.memory.name} is copied back last, over what the kernel wrote to {array.memory.name}",
                        "pass the array once, or pass a copy as the input",
                        site=site,
                    )
                    later.memory.own()
                    changed.append(later)
        for array in self.arrays:
            host, data = array.host, array.memory.data
            if array in changed and host.flags.writeable and not np.may_share_memory(host, data):
                host[...] = data.view(host.dtype.newbyteorder("=")).reshape(host.shape)
