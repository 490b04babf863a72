"""What the rest of the product needs to know of a kernel language. It travels with each recorded launch.

Code below the front ends names calls as the registry does, and writes `api::` for the namespace: the help
"convert with api::cast" reaches a Python user as "convert with asc.cast".
"""

from dataclasses import dataclass

NAMESPACE = "api::"


@dataclass(frozen=True)
class Constant:
    name: str
    text: str  # Its value, as it is written.
    line: int
    is_number: bool  # A number, or arithmetic on numbers alone.


class Language:
    """Each front end has a subclass. This one spells calls as the registry names them."""

    name = "none"  # As in the report.
    lexer = "text"  # For Pygments.
    suffixes: tuple[str, ...] = ()
    namespace = ""
    comment = "#"  # What begins one.
    pads_arrays = False  # Its host's allocator is documented to round each size up to a 32-byte block.

    def call(self, name: str) -> str:
        """A call or a step, such as `data_copy`, as users write it, without a namespace."""
        return name

    def field(self, name: str) -> str:
        """A field of a tiling or of a config, such as `base_m`."""
        return name

    def message(self, text: str) -> str:
        """A finding or a piece of advice, with its calls as users write them."""
        return text.replace(NAMESPACE, self.namespace)

    def kernel_type_help(self, kernel_type: str) -> str:
        """How to give a kernel the cores of a KernelType."""
        return f"make the kernel's type {kernel_type}, or MIX_AIC_1_2 for both kinds"

    def statements(self, source: str) -> list[tuple[int, int, int]]:
        """In order: each one's first line, the last line of its header, and the last line of what runs on from it."""
        return []

    def constants(self, source: str) -> dict[str, Constant]:
        """The top-level constants of a file. Raises SyntaxError."""
        return {}

    def with_constants(self, source: str, values: dict[str, str]) -> str:
        """The file with other values for some constants, on the same lines. Raises ValueError and SyntaxError."""
        raise ValueError("this language has no constants")
