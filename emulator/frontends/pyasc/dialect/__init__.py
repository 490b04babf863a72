"""Where `@asc.jit` code is not Python: rewriting, device scalars and portability."""

from emulator.frontends.pyasc.dialect.arithmetic import install_operators

install_operators()
