"""Python, as messages and the editor know it."""

from emulator.frontends.pyasc.constants import find_constants, replace_constants
from emulator.frontends.pyasc.parsing import statements
from emulator.trace.language import Constant, Language


class Python(Language):
    name = lexer = "python"
    suffixes = (".py",)
    namespace = "asc."

    def kernel_type_help(self, kernel_type: str) -> str:
        return f"launch with kernel_type=config.KernelType.{kernel_type}, or MIX_AIC_1_2 for both kinds"

    def statements(self, source: str) -> list[tuple[int, int, int]]:
        return statements(source)

    def constants(self, source: str) -> dict[str, Constant]:
        return find_constants(source)

    def with_constants(self, source: str, values: dict[str, str]) -> str:
        return replace_constants(source, values)


PYTHON = Python()
