"""Makes `import asc` and `import torch_npu` answer with the emulator, for the length of a run."""

import importlib
import os
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import numpy as np

from emulator.api.frontend import using
from emulator.frontends.pyasc.asc.frontend import PYASC
from emulator.frontends.pyasc.numpy_torch_hooks import watching_numpy, watching_torch
from emulator.frontends.pyasc.torch_npu import npu_on_cpu
from emulator.run.run import Run

# pyasc's modules, and ours whose names each of them has.
MODULES = {
    "asc": ("emulator.frontends.pyasc.asc",),
    "asc.adv": ("emulator.frontends.pyasc.asc.adv",),
    "asc.lib": (),
    "asc.lib.host": ("emulator.api.host",),
    "asc.lib.runtime": ("emulator.frontends.pyasc.runtime",),
    "asc.lib.runtime.interface": ("emulator.frontends.pyasc.runtime",),
    "asc.lib.runtime.support": ("emulator.frontends.pyasc.runtime",),
    "asc.runtime": (),
    "asc.runtime.config": ("emulator.frontends.pyasc.config",),
    "asc.runtime.jit": ("emulator.frontends.pyasc.asc.kernel",),
    "torch_npu": (),
}
LANGUAGE = ("emulator.api.tiling_struct", "emulator.api.enums", "emulator.isa.dtype", "emulator.frontends.pyasc.asc")


# multiprocessing hands the search path to a spawned child, and no import hook.
CHILD_IMPORTS = os.path.join(os.path.dirname(__file__), "child_imports")
_child_contexts = ExitStack()


def _sources(name: str) -> tuple[str, ...] | None:
    if f"{name}.".startswith("asc.language.adv."):
        return MODULES["asc.adv"]
    return LANGUAGE if f"{name}.".startswith("asc.language.") else MODULES.get(name)


def _ours(name: str) -> bool:
    return name.partition(".")[0] in ("asc", "torch_npu")


def seed_generators(seed: int) -> None:
    """Generators that the script makes without a seed follow from this one too."""
    random.seed(seed)
    np.random.seed(seed % (1 << 32))
    vars(np.random.bit_generator)["randbits"] = random.Random(seed).getrandbits
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed % (1 << 64))


class Finder(MetaPathFinder, Loader):
    def __init__(self, stack: ExitStack, seed: int | None) -> None:
        self.stack = stack
        self.seed = seed

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "torch":
            return self._torch_spec()
        return None if _sources(name) is None else ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name == "torch_npu":
            vars(module)["npu"] = importlib.import_module("torch").npu
        sources = [importlib.import_module(source) for source in _sources(name) or ()]
        for source in sources:
            public = getattr(source, "__all__", [each for each in vars(source) if not each.startswith("_")])
            vars(module).update({each: getattr(source, each) for each in public})

        def missing(attribute: str) -> Any:
            if f"{name}.{attribute}" in (*MODULES, "asc.language", "asc.language.core.struct"):
                return importlib.import_module(f"{name}.{attribute}")
            if name in ("asc", "asc.language") and attribute in ("basic", "core", "fwk"):
                return importlib.import_module(f"asc.language.{attribute}")
            if sources and "__getattr__" in vars(sources[-1]):
                return sources[-1].__getattr__(attribute)
            raise AttributeError(f"{name} has no {attribute} in the emulator")

        vars(module)["__getattr__"] = missing

    def _torch_spec(self) -> ModuleSpec | None:
        spec = PathFinder.find_spec("torch")
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_adapt(module: ModuleType) -> None:
                load(module)
                if hasattr(module, "overrides"):  # Not a file of the user's that has this name.
                    self.adapt_torch(module)

            vars(spec.loader)["exec_module"] = load_and_adapt
        return spec

    def adapt_torch(self, torch: ModuleType) -> None:
        if self.seed is not None:
            torch.manual_seed(self.seed % (1 << 64))
        self.stack.enter_context(npu_on_cpu(torch))
        self.stack.enter_context(watching_torch(torch))


@contextmanager
def emulated_imports(seed: int | None) -> Iterator[None]:
    """A real pyasc that is installed, or even imported, is left as it is."""
    hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if _ours(name)}
    with using(PYASC), watching_numpy(), ExitStack() as stack:
        finder = Finder(stack, seed)
        if seed is not None:
            seed_generators(seed)
        if "torch" in sys.modules:
            finder.adapt_torch(sys.modules["torch"])
        sys.meta_path.insert(0, finder)
        sys.path.insert(0, CHILD_IMPORTS)
        try:
            yield
        finally:
            sys.meta_path.remove(finder)
            sys.path[:] = [folder for folder in sys.path if folder != CHILD_IMPORTS]
            for name in list(filter(_ours, sys.modules)):
                del sys.modules[name]
            sys.modules.update(hidden)


def emulate_in_child(module: str) -> None:
    """For the rest of a spawned child's life. It can import the script and do host work, but not launch."""
    _child_contexts.enter_context(Run(sink=lambda record: None, process=None))
    _child_contexts.enter_context(emulated_imports(None))
    importlib.import_module(module)
