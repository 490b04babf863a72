"""Calls Ascend C++ kernels from a Python script that ascend-tui or `pytest --ascend` runs.

kernels = ascendc.load("add.cpp", defines={"DTYPE_X": "half"})
kernels["add"][8](x, y, z, n)
"""

from emulator.frontends.cpp.kernels import load

__all__ = ["load"]
