"""Operator projects: a definition and a tiling function in op_host/, and a kernel in op_kernel/."""
