"""What stalls, the critical path, the profile and the verdict say about kernels whose behaviour is known."""

import pytest

from emulator.analysis.bottleneck import chain_of_waits, load, verdict, without_work_of
from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import busy_intervals
from emulator.analysis.profile import by_line, by_stage
from emulator.analysis.roofline import nearest_limit, rates
from emulator.analysis.stalls import Reason, explain, gap_at
from emulator.analysis.trials import excerpt
from emulator.analysis.usage import peak_bytes
from emulator.isa.hardware import Pipe, Space, Stage
from emulator.timing.overhead import overhead_of
from emulator.timing.scheduler import times_of
from emulator.timing.workload import workload_of
from tests.emulator.analysis.launches import launch_of, source_line


def stall_before(launch, core, pipe, work):
    """The cause of the last idle cycle before a lane's nth piece of work."""
    return gap_at(launch, core, pipe, int(busy_intervals(launch, core, pipe).start[work]) - 1)


def reasons(launch, core, pipe):
    stalls = (gap_at(launch, core, pipe, int(cycle)) for cycle in busy_intervals(launch, core, pipe).end)
    return {stall.reason: stall for stall in stalls if stall}


def test_a_wait_for_data_names_the_buffer_and_the_copy():
    launch = launch_of("tiled.py", CORES=1, TILES=4, BUFFERS=1)
    stall = stall_before(launch, 0, Pipe.V, 2)
    copy = launch.site_at(stall.ended_by)
    assert stall.reason is Reason.BUFFER and "data_copy(y_local" in source_line(copy)
    # Both copies come before the first enque, so the first deque waits for both.
    waited = f"add on Vector waited {stall.cycles:,} cycles"
    assert stall.text == f"{waited} for deque in_x #2, which waited for data_copy at line {copy.line}"


def test_the_chain_runs_back_through_each_tile_to_the_start():
    launch = launch_of("tiled.py", CORES=1, TILES=4, BUFFERS=1)
    step, chain = int(launch.schedule.end.argmax()), []
    while (step := explain(launch, step).ended_by) >= 0:
        chain.append((launch.instruction_at(step).name, launch.tile[step]))
    assert [tile for name, tile in chain if name == "add"] == [3, 2, 1, 0]


def test_a_wait_for_a_flag_names_it():
    stall = stall_before(launch_of("static_add.py 1 16 4096 1 l2 packed"), 0, Pipe.MTE2, 2)
    assert stall.reason is Reason.FLAG and "wait_flag V_MTE2 0, which waited for add at line" in stall.text


def test_a_barrier_holds_the_other_pipes_through_the_scalar_unit():
    stall = stall_before(launch_of("barriers.py"), 0, Pipe.MTE3, 1)
    assert stall.reason is Reason.BARRIER and "PIPE_ALL" in stall.text and "for mul at line" in stall.text


def test_a_full_queue_stops_the_scalar_unit():
    stall = reasons(launch_of("odd.py full_queue 2"), 0, Pipe.S)[Reason.FULL_QUEUE]
    assert "full queue of MTE2" in stall.text and stall.step - stall.ended_by == 32


def test_a_scalar_read_waits_for_the_vector_op_before_it():
    stall = reasons(launch_of("odd.py scalar_in_gm 1"), 0, Pipe.S)[Reason.DATA]
    assert stall.text.startswith("get_value on Scalar") and "for duplicate" in stall.text


def test_a_scalar_loop_starves_the_copies():
    launch = launch_of("prelu_scalar.py")
    stall = stall_before(launch, 0, Pipe.MTE3, 1)
    assert stall.reason is Reason.SCALAR and "et_value" in source_line(launch.site_at(stall.ended_by))


def test_a_wait_for_another_core_names_that_core():
    stall = reasons(launch_of("odd.py meeting 4"), 0, Pipe.S)[Reason.FLAG]
    assert stall.text.startswith("sync_all on Scalar") and stall.text.endswith("on core 3")


def test_a_block_waits_for_its_turn():
    stall = gap_at(launch_of("odd.py full_queue 50"), 49, Pipe.MTE2, 0)
    assert stall.reason is Reason.TURN and stall.text.endswith("with core 1")


def test_the_critical_path_leaves_out_work_that_is_hidden():
    launch = launch_of("tiled.py", CORES=1, TILES=16, ADDS=20)
    path = critical_path(launch)
    assert path.cycles[path.pipe == Pipe.V].sum() == launch.schedule.busy[0, Pipe.V]
    assert list(launch.tile[path.steps[path.pipe == Pipe.MTE3]]) == [15]


def test_the_profile_counts_by_line_and_by_stage():
    launch = launch_of("tiled.py", CORES=4, TILES=64)
    lines = {line: cost for (_, line), cost in by_line(launch).items()}
    (add,) = (lines[site.line] for site in launch.sites if "asc.add" in source_line(site))
    assert (add.steps, add.cores, add.pipe) == (64, 4, Pipe.V)
    assert add.cycles == pytest.approx(launch.schedule.busy[0, Pipe.V], rel=0.05)
    stages = by_stage(launch)
    assert [stages[stage].steps for stage in (Stage.CopyIn, Stage.Compute, Stage.CopyOut)] == [128, 64, 64]
    assert stages[Stage.CopyIn].critical > 0.8 * launch.schedule.cycles


def test_verdict_on_a_streaming_add():
    launch = launch_of("tiled.py")
    result, elements = load(launch), 384 * 4096
    assert (verdict(launch).bottleneck, result.bound_by, result.cores, result.balance) == (
        Pipe.MTE2,
        "memory bandwidth",
        48,
        pytest.approx(1, abs=0.01),
    )
    assert result.efficiency > 0.8
    seconds = launch.schedule.cycles / 1850e6
    assert nearest_limit(launch).least_us == pytest.approx(elements * 8 / 1.8e6)
    assert {rate.name: (rate.achieved * seconds, rate.limit) for rate in rates(launch)} == {
        "HBM": pytest.approx((elements * 8, 1.8e12)),  # The result stays in L2.
        "L2": pytest.approx((elements * 12, 8e12)),
        "Vector": pytest.approx((elements, 48 * 64 * 1850e6)),
    }


def test_verdict_on_a_matmul():
    launch = launch_of("api_matmul.py 128,256,2048 128,256 128,256,64 8,8,4,4 mdl nk float16")
    result = load(launch)
    cube = next(rate for rate in rates(launch) if rate.name == "Cube")
    assert cube.achieved * launch.schedule.cycles / 1850e6 == pytest.approx(2 * 128 * 256 * 2048)
    assert cube.limit == pytest.approx(24 * 8192 * 1850e6)
    assert (result.cores, result.chip_cores) == (1, 24) and Pipe.V not in result.busy_us


def test_a_mixed_kernel_averages_each_pipe_over_the_cores_that_have_it():
    launch = launch_of("matmul_fused.py")
    vector_cores = sum(not core.cube for core in launch.cores)
    expected = launch.schedule.busy[:, Pipe.V].sum() / vector_cores / launch.chip.mhz
    assert load(launch).busy_us[Pipe.V] == pytest.approx(expected)


def test_the_busiest_pipe_is_not_the_bottleneck_if_it_only_waits_out_latency():
    launch = launch_of("vector_pairs.py rows slow", COLS=64, CALLS=6)
    shares, result = load(launch).utilisation, verdict(launch)
    assert max(shares, key=shares.get) != Pipe.V and result.bottleneck == Pipe.V


def test_a_pipes_gain_is_what_a_kernel_without_its_work_saves():
    heavy, bare = (launch_of("tiled.py", CORES=4, TILES=64, ADDS=adds) for adds in (24, 1))
    saved = 1 - bare.schedule.time_us / heavy.schedule.time_us
    assert verdict(heavy).single and verdict(heavy).gains[Pipe.V].share == pytest.approx(saved, abs=0.03)


def test_pipes_that_take_turns_are_a_chain_of_waits_and_no_single_bottleneck():
    launch = launch_of("vector_pairs.py prefetch slow")
    assert not verdict(launch).single
    assert [link.pipe for link in chain_of_waits(launch)] == [Pipe.MTE2, Pipe.V, Pipe.S]


@pytest.mark.parametrize(
    ("command", "constants"),
    [
        ("tiled.py", {"TILES": 480, "TILE": 1024, "ADDS": 4}),
        ("tiled.py", {"CORES": 1, "TILES": 400, "TILE": 512, "BUFFERS": 1}),
        ("tiled.py", {"TILES": 288, "EXTRA": 20, "TILE": 2048}),
        ("matmul_fused.py", {"SYNC": True, "K": 768}),
    ],
)
def test_gains_from_an_excerpt_are_those_of_the_whole_launch(command, constants):
    launch = launch_of(command, **constants)
    schedule = launch.schedule
    whole = workload_of(launch, schedule.traffic, schedule.physical, schedule.weight)
    assert sum(len(part.work) for part in excerpt(launch).parts) < len(launch)
    for pipe, gain in verdict(launch).gains.items():
        times = times_of(without_work_of(pipe, whole))
        saved = 1 - overhead_of(launch).time_us(times.cycles, times.cycles_alone) / schedule.time_us
        assert gain.share == pytest.approx(saved, abs=0.05), pipe


def test_peak_bytes():
    assert peak_bytes(launch_of("tiled.py")) == {Space.UB: 6 * 4096 * 4}
    assert peak_bytes(launch_of("barriers.py")) == {Space.UB: 2 * 4096 * 4}


def test_the_lesson_of_double_buffering():
    single, double = (launch_of("sinh.py", BUFFER_NUM=count).schedule.cycles for count in (1, 2))
    assert double <= 0.85 * single


def test_the_lesson_of_the_scalar_loop():
    scalar, vector = launch_of("prelu_scalar.py"), launch_of("prelu_vector.py")
    shares = load(scalar).utilisation
    assert shares[Pipe.S] > 0.9 and shares[Pipe.V] == 0
    assert scalar.schedule.cycles >= 10 * vector.schedule.cycles
