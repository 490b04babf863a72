"""Code that asks at compile time which kind of core it is for. As the vendor does, we compile it once for each kind.

The vector cores' module is the program's own. The cube cores' functions get other names, and each kernel of the first
module hands over to its twin there when it finds itself on a cube core.
"""

import re
from collections.abc import Set

from emulator.frontends.cpp.compiler.instrument_ir import NAME

ASKS = re.compile(r"\bg_coreType\b|\b__DAV_(?:C220_)?(?:CUBE|VEC)__\b")
CUBE_UNITS = 512  # Added to a unit's number for the ids of its cube half.


def preamble(cube: bool) -> str:
    kind, core = ("CUBE", "AIC") if cube else ("VEC", "AIV")
    macros = {"g_coreType": f"AscendC::{core}", f"__DAV_C220_{kind}__": 1, f"__DAV_{kind}__": 1}
    return "".join(f"#undef {name}\n#define {name} {value}\n" for name, value in macros.items())


def _twin(symbol: str) -> str:
    return f'"{symbol.strip(chr(34))}.cube"'


def for_cube(module: str, device_functions: Set[str]) -> str:
    """Renames the device's functions, and lets the first module's definitions of everything else win."""
    module = re.sub(rf"([@$])({NAME})", lambda it: it[1] + _twin(it[2]) if it[2] in device_functions else it[0], module)
    module = re.sub(r"(?m)^@llvm\.global_ctors .*\n", "", module)
    module = re.sub(r"(?m)^define (?!internal|linkonce|weak|private|available)", "define weak ", module)
    return re.sub(rf"(?m)^(@{NAME} = )(?=(?:dso_local )?(?:global|constant|alias) )", r"\1weak ", module)


def for_vector(module: str, kernels: Set[str]) -> str:
    """`kernels` are those that have a twin."""
    declarations = ["declare i1 @emu_on_cube()"]

    def hand_over(found: re.Match[str]) -> str:
        head, name, parameters, body = found.groups()
        if name not in kernels:
            return found[0]
        twin = f"void @{_twin(name)}({parameters})"
        declarations.append(f"declare {twin}")
        return (
            f"{head}  %emu.cube = call i1 @emu_on_cube()\n  br i1 %emu.cube, label %emu.twin, label %emu.own\n"
            f"emu.twin:\n  call {twin}\n  ret void\nemu.own:\n{body.replace(', %entry ]', ', %emu.own ]')}"
        )

    head = rf"define [^@\n]*@({NAME})\((.*)\) [^()\n]*\{{\nentry:\n(?:  %.* = alloca .*\n)*"
    module = re.sub(rf"(?m)^({head})((?:.*\n)*?\}}$)", hand_over, module)
    return "\n".join([module, *declarations, ""])
