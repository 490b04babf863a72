"""Happens-before: which steps have surely ended when another starts, whatever the timing."""

from functools import cached_property

import numpy as np

from emulator.checks.conflicts import Conflicts
from emulator.isa.hardware import Pipe, Space
from emulator.isa.layout import Array
from emulator.isa.sync import InitBuffer
from emulator.trace.model import Launch


def compiler_links(launch: Launch, pairs: Conflicts) -> Array:
    """The waits that `auto_sync` and `insert_sync` add on vector cores, as rows of `Launch.links`."""
    earlier, later = pairs.accesses.step[pairs.earlier], pairs.accesses.step[pairs.later]
    added = (launch.pipe[later] == Pipe.S) & (launch.auto_sync or launch.insert_sync)
    if launch.insert_sync:
        in_ub = np.array([each.space is Space.UB for each in pairs.accesses.operands], bool)[pairs.accesses.operand]
        address = pairs.accesses.address[pairs.later]
        declared = [each for each in launch.instructions if isinstance(each, InitBuffer)]
        managed = {b for each in declared for b in each.buffers if b.depth is not None or each.name != "init_buffer"}
        for buffer in managed:
            added |= in_ub[pairs.later] & (address >= buffer.address) & (address < buffer.address + buffer.size)
    on_vector = ~np.array([core.cube for core in launch.cores])[launch.core[later]]
    added &= on_vector & (launch.core[earlier] == launch.core[later]) & ~pairs.line_only
    earlier, later = earlier[added], later[added]
    # Keep a wait only if it is for a later step than that lane has waited for already.
    lane = (launch.core[later].astype(np.int64) * len(Pipe) + launch.pipe[later]) * len(Pipe) + launch.pipe[earlier]
    order = np.lexsort((-earlier, later, lane))
    reached = (lane * len(launch) + earlier)[order]
    needed = np.diff(np.maximum.accumulate(reached), prepend=-1) > 0
    return np.stack([later[order][needed], earlier[order][needed]], axis=1)


class Order:
    """A pipe's steps end in turn, so all that is known of a pipe is the last of its steps that has ended."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._lane = launch.core * len(Pipe) + launch.pipe
        self._by_lane = np.argsort(self._lane, kind="stable")
        self._keys = self._lane[self._by_lane].astype(np.int64) * (len(launch) + 1) + self._by_lane
        self._ended: dict[Pipe, Array] = {}
        self._crossing = launch.core[launch.links[:, 0]] != launch.core[launch.links[:, 1]]

    def _neighbour(self, steps: Array, pipe: Pipe, side: int) -> Array:
        """The step of a pipe that comes just before (-1) or just after (1) each of these on its core; or -1."""
        lane = self.launch.core[steps].astype(np.int64) * len(Pipe) + pipe
        place = np.searchsorted(self._keys, lane * (len(self.launch) + 1) + steps + (side > 0)) - (side < 0)
        found = self._by_lane[place % len(self._keys)]
        return np.where((self._lane[found] == lane) & ((found - steps) * side > 0), found, -1)

    @cached_property
    def _waits(self) -> Array:
        """Rows of (step, a step of its core that ends before it starts)."""
        launch = self.launch
        rows = [launch.links[~self._crossing]]
        for pipe in Pipe:
            if any(pipe in each.before for each in launch.instructions):
                steps = np.flatnonzero(launch.column(lambda each: pipe in each.before, bool))  # noqa: B023
                rows.append(np.stack([steps, self._neighbour(steps, pipe, -1)], axis=1))
            if any(pipe in each.after for each in launch.instructions):
                steps = np.flatnonzero(launch.column(lambda each: pipe in each.after, bool))  # noqa: B023
                rows.append(np.stack([self._neighbour(steps, pipe, 1), steps], axis=1))
        waits = np.concatenate(rows)
        return waits.compress(np.minimum(waits[:, 0], waits[:, 1]) >= 0, axis=0).astype(np.intp)

    @cached_property
    def _last_scalar_stall(self) -> Array:
        """Per step: the last one before it that held up the scalar unit, and so everything that is issued later."""
        launch = self.launch
        holds = launch.column(lambda each: each.pipe is Pipe.S or Pipe.S in each.after, bool)
        stall = np.empty(len(launch), np.intp)
        for core in range(len(launch.cores)):
            steps = launch.steps_of(core)
            stall[steps] = np.append(-1, np.maximum.accumulate(np.where(holds[steps], steps, -1)))[:-1]
        return stall

    def ended(self, pipe: Pipe) -> Array:
        """Per step: the last step of this pipe of its own core that has ended when it starts, or -1."""
        if pipe not in self._ended:
            count = len(self.launch)
            (waiter, source), stall = self._waits.T.copy(), self._last_scalar_stall
            own = np.append(self.launch.pipe == pipe, False)
            known = np.full(count + 1, -1, np.int32)  # The last row stands for "no step".
            np.maximum.at(known, waiter[own[source]], source[own[source]].astype(np.int32))
            if pipe is not Pipe.S:  # The scalar unit goes on before its own accesses have landed.
                known[:-1] = np.maximum(known[:-1], np.where(own[stall], stall, -1))
            floor = self._keys - self._by_lane + 1
            total, in_lanes = None, np.empty_like(floor)
            # A shortest path enters each pipe once, so this takes a few rounds.
            while total != (total := int(known.sum(dtype=np.int64))):
                np.add(known.take(self._by_lane), floor, out=in_lanes)
                np.subtract(np.maximum.accumulate(in_lanes, out=in_lanes), floor, out=in_lanes)
                known[self._by_lane] = in_lanes.astype(np.int32)
                np.maximum.at(known, waiter, known.take(source))
                np.maximum(known[:-1], known.take(stall), out=known[:-1])
            self._ended[pipe] = known
        return self._ended[pipe]

    def holds(self, earlier: Array, later: Array) -> Array:
        """For pairs of steps: whether the earlier has surely ended when the later starts."""
        launch = self.launch
        ordered = np.zeros(len(earlier), bool)
        same_core = launch.core[earlier] == launch.core[later]
        for pipe in np.unique(launch.pipe[earlier[same_core]]):
            rows = np.flatnonzero(same_core & (launch.pipe[earlier] == pipe))
            ordered[rows] = self.ended(Pipe(pipe))[later[rows]] >= earlier[rows]
        if self._crossing.any() and not ordered.all():
            ordered[~ordered] = self._holds_across_cores(earlier[~ordered], later[~ordered])
        return ordered

    def _holds_across_cores(self, earlier: Array, later: Array) -> Array:
        """Vector clocks, kept only for the steps that wait for another core, and only on the lanes in question."""
        launch = self.launch
        waiter, source = launch.links[self._crossing].T
        waits, first = np.unique(waiter, return_index=True)
        senders, sender = np.unique(source, return_inverse=True)
        lanes, column = np.unique(self._lane[earlier], return_inverse=True)
        lane_core, lane_pipe = np.divmod(lanes, len(Pipe))
        own = np.stack([np.where(launch.pipe[senders] == pipe, senders, self.ended(pipe)[senders]) for pipe in Pipe], 1)
        sent = np.where(launch.core[senders, None] == lane_core, own[:, lane_pipe], -1).astype(np.int32)
        before_sender = self._waits_passed(senders, waits)
        clocks = np.full((len(waits) + 1, len(lanes)), -1, np.int32)
        inherited = self._waits_passed(waits, waits, strictly=True)
        complete = np.zeros(len(senders), bool)
        for wait, its in enumerate(np.split(sender, first[1:])):
            for each in its[~complete[its]]:
                sent[each] = np.maximum(sent[each], clocks[before_sender[each]].max(axis=0))
            complete[its] = True
            clocks[wait] = np.maximum(sent[its].max(axis=0), clocks[inherited[wait]].max(axis=0))
        ordered: Array = clocks[self._waits_passed(later, waits), column[:, None]].max(axis=1) >= earlier
        return ordered

    def _waits_passed(self, steps: Array, waits: Array, strictly: bool = False) -> Array:
        """Per step and pipe: the last of `waits` on that pipe of its core that it comes after, as an index, or -1."""
        launch, width = self.launch, len(self.launch) + 1
        order = np.argsort(self._lane[waits], kind="stable")
        keys = self._lane[waits][order].astype(np.int64) * width + waits[order]
        columns = []
        for pipe in map(Pipe, np.unique(launch.pipe[waits])):
            in_line = (launch.pipe[steps] == pipe) | (pipe is Pipe.S)
            last = np.where(in_line, steps - strictly, self.ended(pipe)[steps])
            lane = launch.core[steps].astype(np.int64) * len(Pipe) + pipe
            place = np.searchsorted(keys, lane * width + last, "right") - 1
            columns.append(np.where((place >= 0) & (keys[place] // width == lane), order[place], -1))
        return np.stack(columns, axis=1)
