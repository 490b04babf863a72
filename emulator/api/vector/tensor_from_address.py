"""Finds the tensor behind a bare address, for the few calls that take one."""

from typing import cast

from emulator.api.tensor import LocalTensor
from emulator.machine.core import running
from emulator.machine.guards.report import stop


def tensor_at(call: str, address: int) -> LocalTensor:
    """The type is that of the tensor that gave the address."""
    known = running.core.addressed
    tensor = known.get(address) or next((t for t in reversed(known.values()) if t.start <= address < t.end), None)
    if tensor is None:
        stop(
            "bad-parameter",
            f"{call} gets the address {address:#x}, which is in no tensor whose address was taken",
            "take addresses with get_phy_addr, and store all of them before the call",
        )
    return cast(LocalTensor, tensor).view(address - tensor.address)
