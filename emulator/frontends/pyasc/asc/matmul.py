"""Where pyasc's Matmul differs from Ascend C's."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, ParamSpec

from emulator.api import matmul
from emulator.api.matmul import MatmulConfig
from emulator.machine.guards.report import report

P = ParamSpec("P")


class Tiles:
    """`with matmul.iterate() as i:` makes one pass for each tile."""

    def __init__(self, passes: Iterator[Any]) -> None:
        self._passes = passes

    def __loop__(self) -> Iterator[Any]:
        return self._passes

    def __bool__(self) -> bool:
        raise TypeError("iterate() gives no truth value in pyasc: loop over the tiles by `with matmul.iterate() as i:`")


class Matmul(matmul.Matmul):
    def iterate(self, *args: Any, **kwargs: Any) -> Tiles:
        return Tiles(super().iterate(*args, **kwargs))


def left_at_norm(build: Callable[P, MatmulConfig], switch: str) -> Callable[P, MatmulConfig]:
    @wraps(build)
    def noted(*args: P.args, **kwargs: P.kwargs) -> MatmulConfig:
        report(
            "miscompiled",
            f"in pyasc 1.1.1, {build.__name__} leaves the Norm template selected;"
            " the emulator uses the one that you asked for",
            f"build it directly: asc.adv.MatmulConfig(do_norm=False, {switch}=True)",
        )
        return build(*args, **kwargs)

    return noted


get_mdl_config = left_at_norm(matmul.get_mdl_config, "do_multi_data_load")
get_special_mdl_config = left_at_norm(matmul.get_special_mdl_config, "do_special_mdl")


@wraps(matmul.get_mm_config)
def get_mm_config(*args: Any, **kwargs: Any) -> MatmulConfig:
    config = matmul.get_mm_config(*args, **kwargs)
    if config != matmul.get_mm_config():
        report(
            "miscompiled",
            "pyasc 1.1.1 ignores the arguments of get_mm_config; the emulator uses them",
            "pass the same fields to asc.adv.MatmulConfig(...)",
        )
    return config
