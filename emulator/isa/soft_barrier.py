"""The copies of `sync_all` in software. Each core counts its barriers in a 32-byte slot of a workspace in GM."""

from functools import cache
from typing import Any

from emulator.isa.dtype import int32
from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.instruction import Access, Operand, Statement, Transfer
from emulator.isa.layout import Array, Layout


class BarrierCopy(Transfer):
    """The step's value is the count. A core polls until all slots hold it, so only that last copy is recorded."""

    def operand_name(self, index: int, site: Statement) -> str:
        operand = self.operands[index]
        return site.argument(self.name, int(operand.space is Space.UB), operand.name) or operand.name

    def run(self, views: list[Array], value: Any) -> None:
        views[0][...] = 0
        views[0][:, 0] = value

    def propagate(self, marks: list[Array]) -> None:
        marks[0][...] = 0


def slots(count: int) -> Layout:
    return Layout.dense(int32.numpy, count, BLOCK // int32.size)


def _operands(count: int, in_gm: Access, in_ub: Access) -> tuple[Operand, Operand]:
    return Operand("gm_workspace", in_gm, Space.GM, slots(count), 1), Operand(
        "ub_workspace", in_ub, Space.UB, slots(count)
    )


POST = BarrierCopy(
    name="sync_all",
    pipe=Pipe.MTE3,
    operands=_operands(1, Access.WRITE, Access.READ),
    rows=1,
    row_bytes=BLOCK,
    pitch=BLOCK,
)


@cache
def poll_instruction(count: int) -> BarrierCopy:
    return BarrierCopy(
        name="sync_all",
        pipe=Pipe.MTE2,
        operands=_operands(count, Access.READ, Access.WRITE)[::-1],
        before=(Pipe.MTE3,),
        after=(Pipe.S,),
        rows=1,
        row_bytes=count * BLOCK,
        pitch=count * BLOCK,
    )
