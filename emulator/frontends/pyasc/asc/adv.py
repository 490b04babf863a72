"""`asc.adv`: the high-level calls."""

from typing import Any

from emulator.api.adv import *
from emulator.api.matmul import *
from emulator.frontends.pyasc.asc.matmul import Matmul, get_mdl_config, get_mm_config, get_special_mdl_config
from emulator.frontends.pyasc.asc.newer import noted_if_newer
from emulator.frontends.pyasc.missing_names import no_such_name, public_names

globals().update(noted_if_newer(globals()))
__all__ = [name for name in public_names(globals()) if name != "noted_if_newer"]


def __getattr__(name: str) -> Any:
    raise no_such_name("asc.adv", name, __all__)
