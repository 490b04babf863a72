"""Lets scripts that are written for torch_npu run on CPU torch. torch is imported only by the script."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any

from emulator.frontends.pyasc import runtime
from emulator.frontends.pyasc.user_code import callers, in_library
from emulator.isa.dtype import bfloat16
from emulator.isa.layout import Array

NPU = re.compile(r"npu(:\d+)?")
# An "NPU" tensor is a CPU tensor with this attribute, so that a move between the two still makes a copy.
MARK = "_ascend_on_npu"


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def on_npu(tensor: Any) -> bool:
    return is_tensor(tensor) and MARK in vars(tensor)


def as_array(tensor: Any) -> Array:
    """A view of the tensor's own memory."""
    torch = sys.modules["torch"]
    if tensor.dtype is torch.bfloat16:
        return as_array(tensor.detach().view(torch.int16)).view(bfloat16.numpy)
    array: Array = tensor.detach().numpy()
    return array


class Device(str):
    """What torch.device gives for an NPU. As a string it passes wherever torch takes a device."""

    type = "npu"

    @property
    def index(self) -> int | None:  # type: ignore[override]
        return int(self[4:]) if ":" in self else None


class Event:
    """Launches end before they return, so there is nothing to wait for. Times are the host's, not a chip's."""

    def __init__(self, *_: Any, **__: Any) -> None:
        self.recorded = 0.0

    def record(self, stream: Any = None) -> None:
        self.recorded = time.perf_counter()

    def query(self) -> bool:
        return True

    def synchronize(self, stream: Any = None) -> None:
        pass

    wait = synchronize

    def elapsed_time(self, end: "Event") -> float:
        return 1000 * (end.recorded - self.recorded)


def _names_npu(value: Any) -> bool:
    return isinstance(value, str) and NPU.fullmatch(value) is not None


def _names_device(value: Any) -> bool:
    return isinstance(value, str | sys.modules["torch"].device) or is_tensor(value)


def _dispatch(func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    given, name = (*args, *kwargs.values()), getattr(func, "__name__", "")
    torch = sys.modules["torch"]
    to_npu = any(map(_names_npu, given))
    if func is torch.device and to_npu:
        return Device(":".join(str(part) for part in given if part is not None))
    # Only the script sees a tensor's device as the NPU. torch's own code would look for a back end.
    reads_device = getattr(func, "__self__", None) is torch.Tensor.device
    if reads_device and on_npu(args[0]) and not in_library(callers()[0].f_code.co_filename):
        return Device(f"npu:{runtime.current_device()}")
    to_npu = to_npu or (name == "to" and any(map(on_npu, given[1:])))
    if to_npu:
        args = tuple("cpu" if _names_npu(value) else value for value in args)
        kwargs = {key: "cpu" if _names_npu(value) else value for key, value in kwargs.items()}
    to_cpu = not to_npu and (name == "cpu" or (name == "to" and any(map(_names_device, given[1:]))))
    result = func(*args, **kwargs)
    if not is_tensor(result):
        return result
    if args and result is args[0] and (to_npu or to_cpu) and on_npu(result) != to_npu:
        result = result.clone()
    if to_npu or (not to_cpu and args and result is not args[0] and on_npu(args[0])):
        vars(result)[MARK] = True
    return result


@contextmanager
def npu_on_cpu(torch: Any) -> Iterator[None]:
    class Mode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            return _dispatch(func, args, kwargs or {})

    torch.Tensor.npu = lambda self, *_, **__: self.to("npu")
    torch.Tensor.is_npu = property(on_npu)
    torch.nn.Module.npu = lambda self, *_: self
    torch.npu = SimpleNamespace(
        Event=Event,
        Stream=runtime.Stream,
        device=lambda *_: nullcontext(),
        stream=lambda *_: nullcontext(),
        current_device=runtime.current_device,
        current_stream=runtime.current_stream,
        device_count=runtime.device_count,
        empty_cache=runtime.synchronize,
        get_device_name=lambda *_: runtime.current_platform(),
        is_available=runtime.is_available,
        manual_seed=torch.manual_seed,
        manual_seed_all=torch.manual_seed,
        set_device=runtime.set_device,
        synchronize=runtime.synchronize,
    )
    with Mode():
        yield
