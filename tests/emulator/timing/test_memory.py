"""Copies, L2 and the shared buses."""

import numpy as np
import pytest

from emulator.isa.hardware import Pipe
from emulator.timing.bus import SLOT, Bus
from emulator.timing.cache import Cache
from tests.support import run_source

MIB = 1 << 20
COPIES = """
import asc
import numpy as np

CORES, COPIES, PASSES, SHARED = 1, 16, 1, False
ROWS, ROW, PITCH, OFFSET = 1, 32768, 32768, 0  # In bytes.
HOW, BYPASS, WAIT = "load", False, False
SHARE = COPIES * ROWS * PITCH


@asc.jit
def copies(x: asc.GlobalAddress):
    gm = asc.GlobalTensor()
    gm.set_global_buffer(x + (0 if SHARED else asc.get_block_idx() * SHARE) + OFFSET)
    if BYPASS:
        gm.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
    on_cube = HOW in ("to_l1", "to_nz")
    local = asc.LocalTensor(asc.int8, asc.TPosition.A1 if on_cube else asc.TPosition.VECIN, 0, ROWS * ROW)
    for copy in range(PASSES * COPIES):
        place = gm[copy % COPIES * ROWS * PITCH :]
        if HOW == "load":
            shape = asc.DataCopyExtParams(ROWS, ROW, PITCH - ROW, 0)
            asc.data_copy_pad(local, place, shape, asc.DataCopyPadExtParams(asc.int8))
        elif HOW == "to_nz":
            asc.data_copy(local, place, asc.Nd2NzParams(1, ROWS, ROW, 0, PITCH, ROWS, 1, 0))
        elif HOW == "to_l1":
            asc.data_copy(local, place, ROWS * ROW)
        else:
            if HOW == "add":
                asc.set_atomic_add(asc.int8)
            asc.data_copy(place, local, ROWS * ROW)
            asc.set_atomic_none()
        if WAIT:
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)


kinds = asc.runtime.config.KernelType
kind = kinds.AIC_ONLY if HOW in ("to_l1", "to_nz") else kinds.AIV_ONLY
copies[CORES](np.zeros(CORES * SHARE + OFFSET, np.int8), kernel_type=kind)
"""


def timed(l2=True, platform=None, **constants):
    values = {name: repr(value) for name, value in constants.items()}
    trace = run_source(COPIES, constants=values, l2=l2, platform=platform, replayable=False)
    assert trace.failure is None, trace.failure
    return trace.launches[0].schedule


def test_one_core_streams_at_the_published_rates():
    """The microbenchmarks level off at 78 GiB/s, and at 187 on the curve that is taken for L2 hits."""
    once, twice = timed(COPIES=64), timed(COPIES=64, PASSES=2)
    assert 2 * MIB / (once.cycles / 1850e6) == pytest.approx(78 * 2**30, rel=0.05)
    assert 2 * MIB / ((twice.cycles - once.cycles) / 1850e6) == pytest.approx(187 * 2**30, rel=0.2)


def test_the_latency_of_queued_copies_overlaps():
    small = {"ROW": 1024, "PITCH": 1024}
    assert timed(**small, WAIT=True).cycles > 5 * timed(**small).cycles


def test_cores_share_hbm():
    four, all_cores = timed(CORES=4), timed(CORES=48)
    assert four.cycles == pytest.approx(timed().cycles, rel=0.02)
    assert 0.7 * 1.8e12 < all_cores.hbm_bytes / (all_cores.cycles / 1850e6) < 1.8e12


def test_a_chip_with_slower_hbm_takes_longer():
    assert timed(CORES=40, platform="Ascend910B4").time_us > 1.5 * timed(CORES=40).time_us


@pytest.mark.parametrize(("change", "fetches"), [({}, 1), ({"BYPASS": True}, 3), ({"l2": False}, 3)])
def test_l2_serves_later_passes_unless_it_is_bypassed_or_off(change, fetches):
    assert timed(PASSES=3, **change).hbm_bytes == fetches * 16 * 32768


def test_data_that_is_larger_than_l2_is_fetched_again():
    large = {"CORES": 8, "ROW": 131072, "PITCH": 131072, "PASSES": 2, "platform": "Ascend910B4"}  # It has 96 MiB.
    assert timed(**large, COPIES=80).hbm_bytes == 80 * MIB
    assert timed(**large, COPIES=112).hbm_bytes == 2 * 112 * MIB


def test_writes_reach_hbm_only_without_l2():
    assert timed(HOW="store").hbm_bytes == 0
    assert timed(HOW="store", l2=False).hbm_bytes == 16 * 32768


def test_cores_that_read_one_place_fetch_it_once_but_queue_for_it():
    shared = timed(CORES=48, SHARED=True, PASSES=8)
    assert shared.hbm_bytes == pytest.approx(16 * 32768, rel=1e-4)
    assert shared.cycles > 1.5 * timed(PASSES=8).cycles


def test_narrow_and_unaligned_rows_cost_more_for_the_same_bytes():
    wide = timed(ROWS=64, ROW=512, PITCH=1024)
    assert timed(ROWS=256, ROW=128, PITCH=1024).cycles > 3 * wide.cycles
    assert timed(ROWS=64, ROW=512, PITCH=1024, OFFSET=2).cycles > 1.5 * wide.cycles


def test_nd_to_nz_is_slower_than_a_plain_copy_and_slowest_on_short_rows():
    def busy(how, row):
        return timed(HOW=how, ROWS=32768 // row, ROW=row, PITCH=row, COPIES=1, PASSES=32).busy[0, Pipe.MTE2]

    assert busy("to_l1", 512) < 0.7 * busy("to_nz", 512) < 0.5 * busy("to_nz", 128)


def test_starting_the_cores_takes_what_huawei_publishes():
    """Under a microsecond more than the core's time on a few cores, and 20 to 21 for a whole chip."""
    tiny = {"COPIES": 1, "ROW": 512, "PITCH": 512}
    few, all_cores = timed(**tiny, CORES=4), timed(**tiny, CORES=48)
    assert 0.5 < few.time_us - few.core_time_us < 0.8
    assert 20 < all_cores.time_us - all_cores.cycles / 1850 < 21


def test_a_launch_that_waits_for_hbm_hides_part_of_its_start():
    schedule = timed(CORES=48, COPIES=64)
    assert 6 < schedule.time_us - schedule.cycles / 1850 < 14


def test_a_miss_takes_longer_while_hbm_is_loaded():
    waiting = {"ROW": 4096, "PITCH": 4096, "COPIES": 64, "WAIT": True}
    loaded = timed(**waiting, CORES=48)
    assert loaded.memory_cycles < 0.7 * loaded.cycles and loaded.cycles > 1.15 * timed(**waiting).cycles


def test_an_atomic_write_fetches_its_line_and_takes_longer():
    plain, atomic = timed(HOW="store"), timed(HOW="add")
    assert atomic.hbm_bytes == 16 * 32768 and atomic.cycles > 1.5 * plain.cycles


def test_the_cache_drops_the_least_recently_used_lines_and_writes_back_the_dirty_ones():
    cache = Cache(capacity=4, lines=8, batches=5)

    def access(lines, writes=False):
        missed, written_back = cache.access(np.array(lines), np.full(len(lines), writes))
        return missed.tolist(), written_back

    assert access([0, 1, 1]) == ([True, True, False], 0)
    assert access([2, 3], writes=True) == ([True, True], 0)
    assert access([0, 1]) == ([False, False], 0)
    assert access([4, 5]) == ([True, True], 2)
    assert access([0, 2]) == ([False, True], 0)


def test_a_bus_queues_its_users_and_keeps_free_time_for_an_earlier_one():
    bus = Bus()
    assert [bus.book(10 * SLOT, 300), bus.book(10 * SLOT, 300)] == [10 * SLOT + 300, 10 * SLOT + 600]
    assert bus.book(0, 50) == 50
