"""Finds the barriers on all pipes that a kernel can do without."""

from collections import defaultdict
from itertools import islice

import numpy as np

from emulator.analysis.advice import sync_trial
from emulator.analysis.advice.evidence import Advice, advice_at, by_site, waited
from emulator.analysis.trials import Gain
from emulator.analysis.words import line_name
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.machine.flags import barrier_instruction
from emulator.trace.model import Launch

NOTHING = Sync(name="nothing")
MAX_STATEMENTS = 8  # Each takes a check for races.


def drains_all(instruction: Instruction) -> bool:
    return instruction.name == "pipe_barrier" and len(instruction.before) > 1


def needless(part: Launch) -> dict[int, Sync]:
    """By step, what can stand in place of a PIPE_ALL with no new race: nothing, or a barrier on one pipe."""
    steps = np.flatnonzero(part.column(drains_all, bool))
    if not len(steps):
        return {}
    known = sync_trial.races_in(part)
    changes: dict[int, Sync] = {}
    for mine, _ in islice(by_site(part, steps, waited(part, steps)), MAX_STATEMENTS):
        for instead in _replacements(part, mine):
            trial = changes | dict.fromkeys(mine.tolist(), instead)
            if sync_trial.races_in(sync_trial.with_instructions(part, trial)) <= known:
                changes = trial
                break
    return changes


def _replacements(part: Launch, barriers: Array) -> list[Sync]:
    """None for barriers that no work follows, or that another core may rely on, which one group's steps cannot show."""
    signals = part.column(lambda each: isinstance(each, Sync) and each.cross_core, bool)
    acts = signals | part.has_operands
    core = part.core[barriers[0]]
    steps = part.steps_of(core)[acts[part.steps_of(core)]]
    places = np.searchsorted(steps, barriers[part.core[barriers] == core])
    following = steps[places[places < len(steps)]]
    if not len(following) or signals[following].any():
        return []
    pipe = Pipe(part.pipe[following[0]])
    return [NOTHING] if pipe == Pipe.S else [NOTHING, barrier_instruction((pipe,))]


def advice(launch: Launch, changes: dict[int, Sync], gain: Gain) -> Advice:
    steps = np.array(list(changes))
    worst, *others = (int(mine[0]) for mine, _ in by_site(launch, steps, waited(launch, steps)))
    places: defaultdict[Sync, list[str]] = defaultdict(list)
    places[changes[worst]].append("here")
    for step in sorted(others):
        places[changes[step]].append(f"at {line_name(launch, step, worst)}")
    help = "; ".join(
        ("remove it " if instead is NOTHING else f"use PIPE_{instead.pipe.name} ") + " and ".join(where)
        for instead, where in places.items()
    )
    need = "nothing races without it" if changes[worst] is NOTHING else "only one needs to wait"
    return advice_at(launch, worst, "needless-barrier", gain, f"PIPE_ALL stops every pipe, and {need}", help)
