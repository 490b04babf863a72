"""Where `@asc.jit` code is not Python: rewriting, device scalars and portability."""
