"""`asc.adv`: the high-level calls."""

from typing import Any

from emulator.api.adv import *
from emulator.api.matmul import *
from emulator.frontends.pyasc.asc.matmul import Matmul, get_mdl_config, get_mm_config, get_special_mdl_config
from emulator.frontends.pyasc.missing_names import no_such_name, public_names

__all__ = public_names(globals())


def __getattr__(name: str) -> Any:
    raise no_such_name("asc.adv", name, __all__)
