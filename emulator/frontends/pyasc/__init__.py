"""Python kernels: `import asc`, the dialect of `@asc.jit` code, and torch_npu."""
