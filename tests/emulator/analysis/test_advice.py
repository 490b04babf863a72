"""Each kind of advice is given where it applies, and following it saves what it promised."""

import re
from dataclasses import replace

import pytest

from emulator.analysis.advice import advise
from emulator.frontends.cpp.language import CPP
from emulator.timing.schedule import schedule
from tests.emulator.analysis.launches import launch_of, source_line
from tests.support import run_body

FEW = {"CORES": 4, "TILES": 64}  # So few cores that HBM is no limit.
MATMUL = "api_matmul.py {} nk float16"


def kinds(launch):
    return {advice.code for advice in advise(launch)}


def given(launch, code):
    (advice,) = (advice for advice in advise(launch) if advice.code == code)
    return advice


def check_gain(before, after, code):
    saved = 1 - after.schedule.time_us / before.schedule.time_us
    assert saved > 0.03 and given(before, code).gain == pytest.approx(saved, abs=0.1)
    assert code not in kinds(after)


def blocks_in(advice):
    return int(re.search(r"(\d+) blocks?", advice.help)[1])


def offset_in(advice):
    name, shift = re.match(r"move (\w+) up by ([\d,]+) bytes", advice.help).groups()
    return name, int(shift.replace(",", ""))


@pytest.mark.parametrize(
    "command",
    [
        "tiled.py",
        "static_add.py 48 768 16256 2 bypass spread",
        "gm_read.py l1 1024 256 1 1",
        "api_matmul.py 512,1536,4096 128,256 128,256,64 16,8,8,4 mdl nk float16",
    ],
)
def test_a_well_tuned_kernel_gets_none(command):
    assert advise(launch_of(command)) == []


def test_scalar_loop():
    before = launch_of("prelu_scalar.py")
    advice = advise(before)[0]
    assert advice.code == "scalar-loop" and "et_value" in source_line(advice)
    check_gain(before, launch_of("prelu_vector.py"), "scalar-loop")


def test_single_buffer_in_a_queue():
    before = launch_of("tiled.py", **FEW, BUFFERS=1)
    advice = given(before, "single-buffer")
    assert "init_buffer(in_" in source_line(advice) and "in_x" in advice.help
    check_gain(before, launch_of("tiled.py", **FEW), "single-buffer")


def test_single_buffer_says_when_a_second_will_not_fit():
    assert "halve the tile" in given(launch_of("tiled.py", **FEW, BUFFERS=1, TILE=14336), "single-buffer").help


def test_single_buffer_behind_flags():
    before = launch_of("static_add.py 1 16 4096 1 l2 packed")
    assert "wait_flag" in source_line(given(before, "single-buffer"))
    check_gain(before, launch_of("static_add.py 1 16 4096 2 l2 packed"), "single-buffer")


def test_single_buffer_in_a_matmul_names_the_tiling():
    command = "api_matmul.py 128,256,2048 128,256 128,256,64 {0},{0},1,1 norm nk float16"
    before = launch_of(command.format(1))
    assert given(before, "single-buffer").help == "double depth_a1, depth_b1 in the Matmul's tiling"
    check_gain(before, launch_of(command.format(2)), "single-buffer")


def test_small_copies():
    before = launch_of("tiled.py", CORES=4, TILES=512, TILE=128)
    advice = given(before, "small-copies")
    assert "data_copy" in source_line(advice) and "512 bytes" in advice.message
    check_gain(before, launch_of("tiled.py", CORES=4, TILES=16), "small-copies")


def test_small_copies_of_many_blocks_that_make_one_each():
    before = launch_of("tiled.py", CORES=768, TILES=768, TILE=128)
    check_gain(before, launch_of("tiled.py", TILES=48, TILE=2048), "small-copies")


def test_narrow_rows():
    before = launch_of("gm_read.py l1 1024 64 1 1")
    assert "rows of 128 bytes" in given(before, "small-copies").message
    check_gain(before, launch_of("gm_read.py l1 1024 256 1 1"), "small-copies")


def test_narrow_rows_in_a_matmul_name_the_tiling():
    before = launch_of("api_matmul.py 128,256,2048 128,256 128,256,64 2,2,1,1 norm nk float16")
    assert "MDL" in given(before, "small-copies").help
    after = launch_of("api_matmul.py 128,256,2048 128,256 128,256,64 8,8,4,4 mdl nk float16")
    check_gain(before, after, "small-copies")


def test_unaligned_rows():
    before = launch_of("gm_read.py l1 1023 256 1 1")
    assert "to 2,048 bytes" in given(before, "unaligned-copies").help
    check_gain(before, launch_of("gm_read.py l1 1024 256 1 1"), "unaligned-copies")


@pytest.mark.parametrize(("y", "z"), [(0x4000, 0x10000), (0x10100, 0x4020), (0x4000, 0x8000)])
def test_bank_conflict_at_fixed_addresses(y, z):
    before = launch_of(f"bank_add.py {y} {z} 1 8")
    advice = given(before, "bank-conflict")
    name, shift = offset_in(advice)
    moved = {"uy": y, "uz": z}[name]
    y, z = (at + shift * (at == moved or (at > moved and "above it" in advice.help)) for at in (y, z))
    after = launch_of(f"bank_add.py {y} {z} 1 8")
    check_gain(before, after, "bank-conflict")
    assert after.schedule.cycles == launch_of("bank_add.py 0x10100 0x20000 1 8").schedule.cycles


def test_bank_conflict_between_queues():
    busy = {**FEW, "TILE": 2048, "ADDS": 20}
    before = launch_of("tiled.py", **busy)
    advice = given(before, "bank-conflict")
    name, shift = offset_in(advice)
    assert name == "y_local" and "TBuf" in advice.help
    check_gain(before, launch_of("tiled.py", **busy, PAD_Y=shift), "bank-conflict")


def test_bank_conflict_by_a_stride():
    before = launch_of("strided.py")
    assert "for a stride of 17" in given(before, "bank-conflict").help
    check_gain(before, launch_of("strided.py", STRIDE=17), "bank-conflict")


def test_needless_barrier_among_queues():
    before = launch_of("tiled.py", **FEW, BARRIER=True)
    advice = given(before, "needless-barrier")
    assert "PIPE_ALL" in source_line(advice) and advice.help == "remove it here"
    check_gain(before, launch_of("tiled.py", **FEW), "needless-barrier")


def test_barriers_that_prevent_a_race_stay():
    before = launch_of("barriers.py")
    advice = given(before, "needless-barrier")
    assert "after the store" in source_line(advice)
    assert advice.help == f"remove it here; use PIPE_V at line {advice.line - 5}"
    check_gain(before, launch_of("barriers.py", AFTER_STORE=False, AFTER_ADD="asc.PipeID.PIPE_V"), "needless-barrier")


def test_a_barrier_and_a_single_buffer_that_hide_each_other():
    assert kinds(launch_of("tiled.py", **FEW, BARRIER=True, BUFFERS=1)) >= {"needless-barrier", "single-buffer"}


def test_idle_cores():
    before = launch_of("tiled.py", CORES=2)
    advice = advise(before)[-1]
    assert advice.code == "idle-cores" and "2 of the chip's 48" in advice.message
    blocks = blocks_in(advice)
    after = launch_of("tiled.py", CORES=blocks, TILES=-(-384 // blocks) * blocks)
    check_gain(before, after, "idle-cores")
    assert after.schedule.time_us < before.schedule.time_us / 2


def test_no_more_cores_for_work_that_is_shorter_than_their_start():
    assert "idle-cores" not in kinds(launch_of("tiled.py", CORES=1, TILES=2))


def test_uneven_shares():
    before = launch_of("tiled.py", TILES=96, EXTRA=48)
    assert "core 0 has" in given(before, "uneven-cores").message
    check_gain(before, launch_of("tiled.py", TILES=144), "uneven-cores")


def test_blocks_that_leave_a_last_round():
    busy = {"TILE": 1024, "ADDS": 10}
    before = launch_of("tiled.py", **busy, CORES=49, TILES=49 * 12)
    assert "a multiple of 48" in given(before, "uneven-cores").help
    check_gain(before, launch_of("tiled.py", **busy, TILES=48 * 13), "uneven-cores")


def test_work_that_every_core_repeats_is_not_counted_as_shared_out():
    before = launch_of("vector_pairs.py shared_first slow", ROWS=72)
    blocks = blocks_in(given(before, "idle-cores"))
    after = launch_of("vector_pairs.py shared_first slow", ROWS=-(-4 * 72 // blocks), CORES=blocks)
    check_gain(before, after, "idle-cores")


def test_too_many_cores_for_a_tiny_launch():
    before = launch_of("tiled.py", TILES=48, TILE=128)
    blocks = blocks_in(given(before, "too-many-cores"))
    check_gain(before, launch_of("tiled.py", CORES=blocks, TILES=-(-48 // blocks) * blocks, TILE=128), "too-many-cores")


def test_rows_are_batched_as_many_as_the_advice_says():
    before = launch_of("vector_pairs.py rows slow", COLS=64)
    batch = re.search(r"(\d+) rows", given(before, "short-vectors").help)[1]
    check_gain(before, launch_of("vector_pairs.py rows slow", COLS=64, BATCH=batch), "short-vectors")


@pytest.mark.parametrize(
    ("kernel", "constants", "code", "call"),
    [
        ("prefetch", {}, "late-load", "data_copy"),
        ("strided", {}, "small-copies", "row * 128"),
        ("round_trip", {"COLS": 4096}, "gm-round-trip", "data_copy"),
        ("weights", {}, "repeated-load", "data_copy"),
        ("total", {"COLS": 8192}, "slow-reduction", "whole_reduce_sum"),
        ("move", {"COLS": 16384}, "needless-copy", "z_local, x_local"),
    ],
)
def test_vector_kernels_from_the_best_practices(kernel, constants, code, call):
    before, after = (launch_of(f"vector_pairs.py {kernel} {way}", **constants) for way in ("slow", "fast"))
    assert call in source_line(given(before, code))
    check_gain(before, after, code)


def test_a_flag_that_waits_for_data_in_gm_is_no_single_buffer():
    assert "single-buffer" not in kinds(launch_of("vector_pairs.py round_trip slow", COLS=4096))


def test_loads_of_single_fractals():
    before = launch_of("cube_pairs.py", REPEATS=1)
    assert advise(before)[0].code == "many-loads" and "load_data" in source_line(advise(before)[0])
    check_gain(before, launch_of("cube_pairs.py"), "many-loads")


def test_vector_work_that_the_fixpipe_can_do():
    shape = {"TILES": 4, "STEPS": 2}
    before = launch_of("cube_pairs.py", **shape, SCALE_ON_VECTOR=True)
    check_gain(before, launch_of("cube_pairs.py", **shape), "vector-epilogue")


def test_a_small_base_block():
    before = launch_of(MATMUL.format("256,512,1024 256,512 64,64,64 2,2,1,1 norm"))
    assert "base_m to 128 and base_n to 256" in given(before, "small-base-block").help
    check_gain(before, launch_of(MATMUL.format("256,512,1024 256,512 128,256,64 2,2,1,1 norm")), "small-base-block")


def test_unit_flags():
    command = "api_matmul.py 128,2048,64 128,2048 128,256,64 2,2,1,1 mdl kn float16"
    check_gain(launch_of(command), launch_of(command, UNIT_FLAG=True), "unit-flag")


def test_a_synchronous_iterate():
    check_gain(launch_of("matmul_fused.py", SYNC=True), launch_of("matmul_fused.py"), "synchronous-iterate")


def test_one_slot_between_the_cube_and_the_vector_core():
    shape = {"TILES": 8, "STEPS": 2, "SCALE_ON_VECTOR": True}
    before, after = (launch_of("cube_pairs.py", **shape, SLOTS=slots) for slots in (1, 2))
    check_gain(before, after, "single-buffer")


def test_a_matrix_that_could_stay_in_l1():
    command = MATMUL.format("128,1024,512 128,1024 128,128,64 {},2,1,1 norm")
    before = launch_of(command.format(2))
    assert "depth_a1" in given(before, "repeated-load").help
    check_gain(before, launch_of(command.format(8)), "repeated-load")


def test_matmuls_that_read_the_same_lines_together():
    command = MATMUL.format("1536,256,1024 64,256 64,256,64 8,4,4,2 mdl")
    check_gain(launch_of(command), launch_of(command, STAGGER=True), "same-address")


def test_data_that_leaves_l2_before_its_next_use():
    before, after = (launch_of(f"gm_read.py ub 4096 2048 {slices} 2", ROWS=1536, TILE_ROWS=32) for slices in (1, 2))
    for launch in (before, after):  # A small L2 keeps the data small.
        launch.chip = replace(launch.chip, l2_mib=8)
        launch.schedule = schedule(launch)
    check_gain(before, after, "l2-misses")


def test_advice_is_spelled_in_the_kernels_language():
    launch = launch_of("api_matmul.py 128,256,2048 128,256 128,256,64 2,2,1,1 norm nk float16")
    in_cpp = replace(launch, language=CPP)
    in_cpp.schedule = launch.schedule
    advice = given(in_cpp, "small-copies")
    assert advice.message.startswith("DataCopy moves") and "stepKa and stepKb" in advice.help


def test_a_load_behind_the_flag_of_the_store_before():
    assert "has a buffer of its own" in given(launch_of("by_hand.py"), "late-load").message
    check_gain(launch_of("by_hand.py"), launch_of("by_hand.py", AHEAD=1), "late-load")


def test_loads_of_two_fractals_can_be_folded_too():
    check_gain(launch_of("cube_pairs.py", REPEATS=2), launch_of("cube_pairs.py"), "many-loads")


def test_scalar_steps_in_a_loop_are_shared_among_the_new_cores_too():
    before = launch_of("by_hand.py", CORES=1, TILES=240, TILE=256)
    advice = given(before, "idle-cores")
    blocks = min((each for each in range(2, 49) if 240 % each == 0), key=lambda each: abs(each - blocks_in(advice)))
    after = launch_of("by_hand.py", CORES=blocks, TILES=240, TILE=256)
    assert advice.gain == pytest.approx(1 - after.schedule.time_us / before.schedule.time_us, abs=0.03)


def test_loads_without_strides_get_no_advice_on_repeats():
    body = """
    l1, l0a = (asc.LocalTensor(asc.half, position, 0, 4096) for position in (TPosition.A1, TPosition.A2))
    asc.init_const_value(l1, asc.InitConstValueParams(1, 256, 0, 1.0))
    fence()
    for i in range(64):
        params = asc.LoadData3DParamsV2(l1_w=32, channel_size=16, k_extension=16, m_extension=32)
        asc.load_data(l0a[512 * (i % 8) :], l1[512 * (i % 8) :], params)
    asc.load_data(l0a, l1, asc.LoadData2DParams(repeat_times=1, src_stride=1))
    """
    (launch,) = run_body(body, options="kernel_type=config.KernelType.AIC_ONLY").launches
    assert launch.schedule.cycles > 200 and "many-loads" not in kinds(launch)
