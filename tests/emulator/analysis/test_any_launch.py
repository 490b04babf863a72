"""What holds for every launch, however odd: of its schedule, and of all that explains it."""

import numpy as np
import pytest

from emulator.analysis.advice import advise
from emulator.analysis.bottleneck import chain_of_waits, load, verdict
from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import busy_intervals
from emulator.analysis.profile import by_line, by_stage
from emulator.analysis.roofline import rates
from emulator.analysis.stalls import Reason, explain, gap_at
from emulator.analysis.usage import peak_bytes
from emulator.isa.hardware import CAPACITY
from tests.emulator.analysis.launches import trace_of

COMMANDS = [
    *("hello.py", "add.py", "sinh.py", "softmax.py", "prelu_scalar.py", "barriers.py"),
    *("matmul_basic.py", "matmul_fused.py", "flash_attention.py"),
    *("bugs/forgotten_free.py", "bugs/missing_sync.py", "bugs/ub_overflow.py", "bugs/unaligned_tail.py"),
    *("odd.py nothing 3", "odd.py nothing 2 MIX_AIC_1_2", "odd.py only_flags 1", "odd.py full_queue 2"),
    *("odd.py full_queue 50", "odd.py some_blocks 101", "odd.py some_blocks 30 MIX_AIC_1_2", "odd.py meeting 4"),
    *("odd.py meeting 50", "odd.py half_met 3", "odd.py scalar_in_gm 1", "odd.py wild_copy 1", "odd.py raises 4"),
]


@pytest.fixture(params=COMMANDS)
def launch(request):
    return trace_of(request.param).launches[0]


def some(items, count):
    """At most so many, evenly spread, with the first and the last."""
    return [items[at] for at in np.unique(np.linspace(0, len(items) - 1, min(count, len(items))).astype(int))]


def test_no_step_goes_before_those_that_it_waits_for(launch):
    schedule = launch.schedule
    step, source = launch.links.T
    assert (schedule.end[source] <= schedule.end[step]).all()
    assert (schedule.issue <= schedule.start).all() and (schedule.start <= schedule.end).all()
    assert schedule.cycles == schedule.end.max(initial=0)


def test_a_lane_adds_up_to_its_busy_time(launch):
    for core, info in enumerate(launch.cores):
        for pipe in info.pipes:
            lane = busy_intervals(launch, core, pipe)
            assert (lane.end[:-1] <= lane.start[1:]).all()
            assert (lane.end - lane.start).sum() == launch.schedule.busy[core, pipe]


def test_every_gap_has_a_cause(launch):
    cycles = launch.schedule.cycles
    for core in some(range(len(launch.cores)), 6):
        for pipe in launch.cores[core].pipes:
            lane = busy_intervals(launch, core, pipe)
            assert all(gap_at(launch, core, pipe, int(cycle)) is None for cycle in some(lane.start, 3))
            gaps = [gap for gap in zip([0, *lane.end], [*lane.start, cycles], strict=True) if gap[0] < gap[1]]
            for start, end in some(gaps, 12):
                for cycle in some(range(start, end), 3):
                    stall = gap_at(launch, core, pipe, cycle)
                    assert stall.text and start <= stall.start <= cycle < stall.end <= end, (core, pipe, cycle, stall)
                    if stall.reason is Reason.IDLE:
                        assert end == cycles
                    elif "unit flags" in stall.text:
                        assert launch.schedule.start[stall.ended_by] < stall.end
                    elif stall.reason is not Reason.SCALAR:
                        assert launch.schedule.end[stall.ended_by] <= stall.end and stall.ended_by >= 0


def test_every_chain_of_causes_ends(launch):
    for step in some(range(len(launch)), 150):
        stall = explain(launch, step)
        assert stall.text and -1 <= stall.ended_by < step and 0 <= stall.start <= stall.end, (step, stall)


def test_the_critical_path_covers_the_launch(launch):
    path, schedule = critical_path(launch), launch.schedule
    assert [0, *path.end] == [*path.start, schedule.cycles]
    assert (schedule.issue[path.steps] <= path.start).all() and (path.end <= schedule.end[path.steps]).all()
    for costs in (by_line(launch), by_stage(launch)):
        assert sum(cost.critical for cost in costs.values()) == schedule.cycles
        assert sum(cost.steps for cost in costs.values()) == len(launch)


def test_verdict_and_advice_stay_within_the_launch(launch):
    result, cycles = load(launch), launch.schedule.cycles
    assert all(0 <= share <= 1 for share in result.utilisation.values())
    assert 0 < result.balance <= 1 and 0 <= result.lower_bound <= cycles and result.cores <= result.chip_cores
    assert all(0 < rate.share <= 1 for rate in rates(launch)) or "wild" in launch.kernel
    assert all(0 <= gain.share < 1 and gain.cycles <= cycles for gain in verdict(launch).gains.values())
    assert sum(link.share for link in chain_of_waits(launch)) <= 1.001
    assert all(0 < advice.gain < 1 for advice in advise(launch))
    assert launch.finished or not advise(launch)
    assert all(0 <= size <= CAPACITY[space] for space, size in peak_bytes(launch).items())
