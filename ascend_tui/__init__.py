"""A terminal IDE and step debugger for Ascend AI Core kernels."""
