"""A terminal IDE and step debugger for Ascend AI Core kernels."""

__version__ = "0.1.0"
