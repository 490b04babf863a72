"""How far the launch that is running has come. Another thread may ask."""

from emulator.machine.device import device
from emulator.machine.memory import Memory
from emulator.trace.recorder import recorder


def share_done(memories: list[Memory]) -> float | None:
    """From the blocks that have ended, or else from how much of the results is written. None if neither tells."""
    grid = vars(device).get("grid")
    if grid is None:
        return None
    blocks = len(grid.sample) or grid.blocks
    # The blocks of a mixed kernel advance together, and all end at the end.
    if grid.ended and not grid.mixed:
        expected_steps = grid.steps_of_ended / grid.ended * blocks
        return float(min(recorder.count / max(1, expected_steps), (grid.ended + 1) / blocks, 1))
    results = [
        each.stored / len(each.data) for each in memories if each.stored and "workspace" not in each.name.lower()
    ]
    share = min(results, default=0) * grid.blocks / blocks
    return float(share) if 0 < share < 1 else None
