"""A slow and obvious checker: a vector clock per pipe, and a record per byte.

It takes from a launch only which steps ran, and the bytes of each. It pairs flags and queue calls itself, by the
rules of Huawei's documentation, and uses the launch's links only between cores.
"""

from collections import defaultdict, deque

import numpy as np

from emulator.isa.hardware import CAPACITY, Pipe, Space
from emulator.isa.instruction import CubeInstruction
from emulator.isa.sync import InitBuffer, QueueCall, Sync
from emulator.trace.model import gm_array


def merge(clock, other):
    for lane, step in other.items():
        clock[lane] = max(clock.get(lane, -1), step)


def bytes_of(operand, address):
    layout = operand.layout
    return (address + layout.offsets()[layout.enabled()][:, None] + np.arange(layout.dtype.itemsize)).ravel()


class Reference:
    def __init__(self, launch):
        self.launch = launch
        self.problems = set()
        self.clocks = defaultdict(dict)  # By (core, pipe): the last step of each lane that is known to have ended.
        self.last = {}  # By lane: its latest step.
        self.signals = defaultdict(deque)  # Clocks that sets have left for waits.
        self.sent = {}
        self.buffers = defaultdict(list)
        self.held = set()
        self.shadow = defaultdict(dict)  # By memory, then (lane, writes): the last such step at each byte.
        for step in range(len(launch)):
            self.take(step)
        if self.held or any(queue for key, queue in self.signals.items() if key[1] != "free"):
            self.problems.add("unbalanced")

    def ended(self, lane):
        return self.clocks[lane] | {lane: self.last.get(lane, -1)}

    def take(self, step):
        launch = self.launch
        core, instruction = int(launch.core[step]), launch.instruction_at(step)
        lane = core, instruction.pipe
        clock = self.clocks[lane]
        merge(clock, self.clocks[core, Pipe.S])  # The scalar unit issues everything.
        for pipe in instruction.before:
            merge(clock, self.ended((core, pipe)))
        for source in launch.links[launch.links[:, 0] == step, 1]:
            if launch.core[source] != core or getattr(instruction, "cross_core", False):
                merge(clock, self.sent[source])
        if isinstance(instruction, InitBuffer):
            self.buffers[core] += instruction.buffers
        self.last[lane] = step
        if isinstance(instruction, Sync) and instruction.event:
            self.signal(instruction, lane)
        touched = list(zip(instruction.operands, launch.addresses_at(step), strict=True))
        for operand, address in touched:
            self.access(step, lane, operand, bytes_of(operand, address))
        self.sent[step] = self.ended(lane)
        for pipe in instruction.after:
            merge(self.clocks[core, pipe], self.ended(lane))

    def signal(self, call, lane):
        if isinstance(call, QueueCall):
            forward = call.name in ("enque", "deque")
            key = (lane[0], "queue", call.buffer.owner) if forward else (lane[0], "free", call.buffer)
            if call.name == "alloc_tensor":
                self.held.add(key)
            elif call.name == "free_tensor":
                self.held.discard(key)
        else:
            key = lane[0], "flag", call.event, call.flag_id
        if call.sets:
            self.signals[key].append(self.ended(lane))
        elif self.signals[key]:
            merge(self.clocks[lane], self.signals[key].popleft())
        elif key[1] != "free":
            self.problems.add("unbalanced")

    def access(self, step, lane, operand, where):
        launch, core = self.launch, lane[0]
        if not len(where):
            return
        if operand.space is Space.GM:
            array = launch.arrays[gm_array(int(where[0]))]
            memory, size, where = array.name, array.nbytes, where - array.base
        else:
            memory, size = (core, operand.space), CAPACITY[operand.space]
            owned = [(b.address, b.address + b.size) for b in self.buffers[core] if b.space is operand.space]
            if owned and not any(start <= where.min() and where.max() < end for start, end in owned):
                self.problems.add("out-of-bounds")
        if where.min() < 0 or where.max() >= size:
            self.problems.add("out-of-bounds")
            return
        for (other, writes), steps in self.shadow[memory].items():
            if not (writes or operand.access.writes):
                continue
            for earlier in np.unique(steps[where]):
                if self.clocks[lane].get(other, -1) < earlier < step and not self.is_exempt(earlier, step):
                    self.problems.add("race" if other[0] == core else "cross-core-race")
        self.shadow[memory].setdefault((lane, operand.access.writes), np.full(size, -1, np.int32))[where] = step

    def is_exempt(self, earlier, later):
        launch = self.launch
        first, second = launch.instruction_at(earlier), launch.instruction_at(later)
        core = int(launch.core[later])
        if first.atomic and first.atomic == second.atomic:
            return True
        if launch.core[earlier] != core:
            return False
        if first.pipe is second.pipe is Pipe.S:
            return True
        if isinstance(first, CubeInstruction) and second.pipe is Pipe.M:
            return first.m * first.n >= 10 * 16 * 16
        if launch.auto_sync and not launch.cores[core].cube:
            if second.pipe is Pipe.S:  # The compiler makes the scalar unit wait.
                merge(self.clocks[core, Pipe.S], self.sent[earlier])
            return Pipe.S in (first.pipe, second.pipe) or first.pipe is second.pipe is Pipe.V
        return False


def problems(trace):
    return {problem for launch in trace.launches for problem in Reference(launch).problems}
