"""pyasc's names that are not emulated, and names that pyasc does not have."""

from collections.abc import Iterable
from difflib import get_close_matches
from types import ModuleType
from typing import Any, NoReturn

from emulator.api.registry import ENTRIES
from emulator.machine.core import running
from emulator.machine.guards.report import unsupported

NAMES = """
    ListTensorDesc LoadData2DParamsV2 LoadData2dTransposeParamsV2 LoadData3DParamsV1 TensorDesc
    get_hccl_context inline mrg_sort4 proposal_concat proposal_extract rp_sort16 scatter
    set_hccl_context
""".split()  # noqa: SIM905
STRUCT_HINT = "import it from asc.language.core.struct"
HINTS = {"Struct": STRUCT_HINT, "Field": STRUCT_HINT, "StructField": STRUCT_HINT}


def stand_in(name: str) -> type:
    """A class, so that it can also stand in an annotation."""

    def refuse(cls: type, *args: Any, **kwargs: Any) -> NoReturn:
        if running:
            unsupported(name)
        raise NotImplementedError(f"{name} is not emulated")

    return type(name.rpartition(".")[2], (), {"__new__": refuse, "emulated": False})


def public_names(namespace: dict[str, Any]) -> list[str]:
    """What one of pyasc's modules offers: all that it has imported, less modules and its own tools."""
    tools = ("Any", "IntEnum", "NAMES", "no_such_name", "public_names", "stand_in")
    return [
        name
        for name, value in namespace.items()
        if not name.startswith("_") and name not in tools and not isinstance(value, ModuleType)
    ]


def explain_attribute(error: AttributeError) -> AttributeError:
    """The same error with the nearest name, if it is about a method, a field or an enum member of ours."""
    kind = error.obj if isinstance(error.obj, type) else type(error.obj)
    if not error.name or not kind.__module__.startswith("emulator.") or "; " in str(error):
        return error
    names = getattr(kind, "__members__", None) or [name for name in dir(error.obj) if not name.startswith("_")]
    methods = [name for name in names if callable(getattr(kind, name, None))]
    return no_such_name(
        kind.__name__, error.name, methods if get_close_matches(error.name, methods, 1, 0.75) else names
    )


def no_such_name(module: str, name: str, known: Iterable[str]) -> AttributeError:
    """Letter case and underscores are left out of the comparison, so Ascend C's `DataCopy` finds `data_copy`."""
    folded = {each.replace("_", "").lower(): each for each in known}
    nearest = [folded[each] for each in get_close_matches(name.replace("_", "").lower(), folded, 1)]
    nearest = nearest or [each for each in folded.values() if name.lower() in each.lower()]
    if module == "asc" and f"adv.{name}" in ENTRIES:
        return AttributeError(f"asc has no {name}; it is a high-level call: write asc.adv.{name}")
    if module == "asc.adv" and name in ENTRIES:
        return AttributeError(f"asc.adv has no {name}; it is a basic call: write asc.{name}")
    hint = HINTS.get(name) or (f"did you mean {module}.{nearest[0]}?" if nearest else "docs/api.md lists the names")
    return AttributeError(f"{module} has no {name}; {hint}")
