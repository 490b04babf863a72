"""The high-level calls that are not element-wise. Each is one step, which lists the basic ops that it stands for."""
