"""Calls Ascend C++ from a Python script that ascend-tui or `pytest --ascend` runs.

kernels = ascendc.load("add.cpp", defines={"DTYPE_X": "half"})
kernels["add"][8](x, y, z, n)
kernels["add_custom"][8](x, y, z, workspace, ascendc.tiling(key=1, totalLength=n))

op = ascendc.operator("AddCustom/")
op(inputs=[x, y], outputs=[z], attrs={"alpha": 0.1})
"""

from emulator.frontends.cpp.load_from_python import load
from emulator.frontends.cpp.operators.operator import operator
from emulator.frontends.cpp.operators.tiling_from_script import tiling

__all__ = ["load", "operator", "tiling"]
