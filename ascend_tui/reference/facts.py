"""A call's types, pipe and alignment. Most follow from its area, or from its row in the instruction tables."""

from emulator.api.registry import Entry, adv
from emulator.isa.vector.functions import FUNCTIONS
from emulator.isa.vector.ops import FLOATS, VECTOR_OPS, WORDS, Pairs, same
from emulator.isa.vector.rounding import CASTS

VECTOR_AREAS = {
    *("Element-wise", "Casts", "Compare and select", "Reductions", "Moves inside UB", "Sorting"),
    *adv.AREAS,
}
IN_UB = "Tensors are in UB, and start on 32 bytes."
FRACTALS = "Tensors start on 32 bytes in L1, and on 512 in L0A and L0B."
COPY = "MTE2 from GM, MTE3 to GM"

# By key: the pipe, and the rules of alignment.
PLACES = {
    "data_copy": (f"{COPY}; V within UB; MTE1 out of L1; FIX out of L0C", "On the chip, 32 bytes. In GM, an element."),
    "data_copy_pad": (COPY, "In UB, each row starts on 32 bytes and fills whole blocks. In GM, any byte."),
    "load_data": ("MTE1 from L1, MTE2 from GM", FRACTALS),
    "load_data_with_transpose": ("MTE1", FRACTALS),
    "init_const_value": ("MTE2 in L1, MTE1 in L0A and L0B", FRACTALS),
    "mmad": ("M (Cube)", "A and B start on 512 bytes, and the target on 1,024."),
    "fixpipe": ("FIX", "The source starts on 64 bytes of L0C."),
    "set_flag": ("The first of its event", ""),
    "wait_flag": ("The second of its event", ""),
    "pipe_barrier": ("The one that it names", ""),
    "TQueBind.enque": ("The producer's: MTE2 for VECIN, V for VECOUT", ""),
    "TQueBind.deque": ("The consumer's: V for VECIN, MTE3 for VECOUT", ""),
    "TQueBind.alloc_tensor": ("The producer's: MTE2 for VECIN, V for VECOUT", ""),
    "TQueBind.free_tensor": ("The consumer's: V for VECIN, MTE3 for VECOUT", ""),
}
TYPES = {
    "data_copy": "Any, the same on both sides.",
    "data_copy_pad": "Any, the same on both sides.",
    "mmad": "float16, bfloat16 or float32 to float32; int8 to int32",
    "compare": "float16, float32; int32 in mode EQ",
    "compare_scalar": "float16, float32; int32 in mode EQ",
}
PAIRS: dict[str, Pairs] = {
    **{name: row.dtypes for name, row in VECTOR_OPS.items()},
    **{f"adv.{name}": row.dtypes for name, row in FUNCTIONS.items()},
    **dict.fromkeys(("copy", "brcb", "gather", "gather_mask"), same(*WORDS)),
    **dict.fromkeys(("select", "sort", "sort32", "mrg_sort", "adv.softmax", "adv.rmsnorm"), same(*FLOATS)),
    "cast": tuple(CASTS),
}


def types_of(entry: Entry) -> str:
    targets: dict[str, list[str]] = {}
    pairs = PAIRS.get(entry.key, same(*FLOATS) if entry.area == "Reductions" and "_reduce" in f"_{entry.name}" else ())
    for source, target in pairs:
        targets.setdefault("" if source is target and entry.key != "cast" else f"{source} to ", []).append(str(target))
    return TYPES.get(entry.key) or "; ".join(source + ", ".join(names) for source, names in targets.items())


def place_of(entry: Entry, takes_tensors: bool) -> tuple[str, str]:
    """Its pipe, and its rules of alignment. Either may be empty."""
    if entry.key in PLACES:
        return PLACES[entry.key]
    if entry.area == "Reductions" and takes_tensors:
        return "V (Vector)", "Tensors are in UB. Sources start on 32 bytes, and the target on one result."
    if entry.area in VECTOR_AREAS and takes_tensors:
        return "V (Vector)", IN_UB
    if entry.module == "host":
        return "None: it runs on the host", ""
    if entry.area == "Matmul" and entry.owner:
        return "A cube core's MTE2, MTE1, M and FIX do the work", ""
    return ("S (Scalar)" if entry.name in ("get_value", "set_value") else ""), ""
