"""The calls before and after a sort."""

from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, counted, field, issue_on, typed
from emulator.isa.dtype import uint32
from emulator.isa.vector.iteration import nothing
from emulator.isa.vector.ops import FLOATS
from emulator.isa.vector.sorting import GROUP, extract_instruction


@call
def concat(dst: LocalTensor, src: LocalTensor, tmp: LocalTensor, repeat_time: int) -> None:
    """The A2 sorts plain scores, so nothing moves: `dst` becomes another name for `src`."""
    alike("concat", FLOATS, src)
    dst.rebind(src)
    issue_on(nothing("concat"))


@call
def extract(dst_value: LocalTensor, dst_index: LocalTensor, src: LocalTensor, repeat_time: int) -> None:
    dtype = alike("extract", FLOATS, dst_value, src)
    typed("extract", "dst_index", dst_index, uint32)
    count = counted("extract", GROUP * field("extract", "repeat_time", repeat_time))
    issue_on(extract_instruction(dtype, count // GROUP), dst_value, dst_index, src)
