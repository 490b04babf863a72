"""In a mixed kernel the cube core serves the Matmul calls of its vector cores. Those steps belong to both."""

import numpy as np

from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


def _is_message(instruction: Instruction) -> bool:
    return isinstance(instruction, Sync) and instruction.cross_core and instruction.flag_id is None


@per_launch
def requests(launch: Launch) -> Array:
    """Per step: the vector core's step that asked for it, or -1. What it asks for follows it without a break."""
    asked = np.full(len(launch), -1, np.int32)
    cube = np.array([core.cube for core in launch.cores], bool)[launch.core]
    if cube.any() and not cube.all():
        messages, same_site = launch.column(_is_message, bool), launch.site[1:] == launch.site[:-1]
        sent = np.flatnonzero(messages[:-1] & ~cube[:-1] & messages[1:] & cube[1:] & same_site)
        ends = np.append(np.flatnonzero((launch.core[1:] != launch.core[:-1]) | ~same_site), len(launch) - 1)
        for request, end in zip(sent.tolist(), ends[np.searchsorted(ends, sent, "right")].tolist(), strict=True):
            asked[request + 1 : end + 1] = request
    return asked


@per_launch
def callers(launch: Launch) -> Array:
    """Per step: the core whose statement made it."""
    asked = requests(launch)
    return np.where(asked < 0, launch.core, launch.core[asked])


@per_launch
def steps_for(launch: Launch, core: int) -> Array:
    """A core's own steps, and those that it asked for."""
    return np.flatnonzero(callers(launch) == core)
