"""Advice on matrix products, and on how the cube core works with its vector cores."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, by_site, costliest, pays, steps_where, waited
from emulator.analysis.critical_path import critical_path
from emulator.analysis.trials import gain_of
from emulator.analysis.words import spelled
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import CubeInstruction, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.timing.memory import copy_addresses, copy_shapes
from emulator.timing.overhead import uses_matmul
from emulator.timing.workload import Kind, Workload
from emulator.trace.model import Launch, gm_array

GOOD_M, GOOD_N = 128, 256  # The base block that fills L0C.
# Vector work that the cube core can do on the way, and how.
EPILOGUES = {
    frozenset({"add"}): "give a bias to the product itself, sum products in L0C, or add to GM with an atomic write",
    frozenset({"mul", "muls", "cast", "relu"}): "let the fixpipe scale, convert and apply ReLU as it writes the result",
}


def _on_cube(launch: Launch, steps: Array) -> Array:
    cube: Array = np.array([core.cube for core in launch.cores])[launch.core[steps]]
    return cube


def small_blocks(launch: Launch) -> Iterator[Advice]:
    """A larger tile of C needs fewer loads of A and B for the same products."""
    mmads = steps_where(launch, lambda each: isinstance(each, CubeInstruction))
    if not len(mmads) or not uses_matmul(launch):
        return
    step = costliest(launch, mmads)
    mmad = launch.instruction_at(step)
    assert isinstance(mmad, CubeInstruction)
    stores = launch.schedule.traffic["step"]
    stores = stores[(launch.pipe[stores] == Pipe.FIX) & (launch.core[stores] == launch.core[step])]
    shapes, address = copy_shapes(launch)[launch.instruction[stores]], copy_addresses(launch, stores)
    if len(stores) < 2 or shapes["pitch"][0] <= 0:
        return
    down, across = (len(np.unique(each)) for each in np.divmod(address - address.min(), shapes["pitch"][0]))
    m, n = max(mmad.m, min(GOOD_M, mmad.m * down)), max(mmad.n, min(GOOD_N, mmad.n * across))
    calls, loads = mmad.m * mmad.n / (m * n), (1 / m + 1 / n) / (1 / mmad.m + 1 / mmad.n)
    if calls > 1 / 2 or m * n > GOOD_M * GOOD_N:
        return

    def enlarged(work: Workload) -> Workload:
        rows = np.flatnonzero(_on_cube(launch, work.step))
        moves = rows[np.isin(work.costs["pipe"][rows], (Pipe.MTE1, Pipe.MTE2))]
        fewer = work.scaled(rows, scalar=calls, latency=calls, latencies=calls)
        return fewer.scaled(moves, hold=loads, requests=loads, moved=loads)

    if pays(launch, gain := gain_of(launch, enlarged)):
        message = (
            f"the Matmul's base block is only {mmad.m} x {mmad.n}, so it loads A and B {1 / loads:.1f} times as often"
        )
        help = (
            f"set {launch.language.field('base_m')} to {m} and {launch.language.field('base_n')} to {n} in its tiling"
        )
        yield advice_at(launch, step, "small-base-block", gain, f"{message} as it has to", help)


def unit_flags(launch: Launch) -> Iterator[Advice]:
    events = (Pipe.M, Pipe.FIX), (Pipe.FIX, Pipe.M)
    flags = np.array([isinstance(each, Sync) and each.event in events for each in launch.instructions])
    path = critical_path(launch)
    if np.count_nonzero(flags[launch.instruction[path.waits]]) < 4:
        return

    def overlapped(work: Workload) -> Workload:
        links, pipes = work.links.copy(), work.costs["pipe"]
        chosen = np.flatnonzero(flags[launch.instruction[work.step[links[:, 0]]]])
        lane = (work.core.astype(np.int64) * len(Pipe) + pipes) * len(work)
        rows = np.flatnonzero((work.costs["kind"] >= Kind.WORK) & np.isin(pipes, events[0]))
        keys = np.sort(lane[rows] + rows)
        if not len(keys):
            return work
        # A wait stands for the next work of its pipe, and a set for the work before it.
        places = np.searchsorted(keys, lane[links[chosen]] + links[chosen]) - (0, 1)
        found = keys[places.clip(0, len(keys) - 1)] - lane[links[chosen]]
        valid = (found[:, 0] > links[chosen, 0]) & (found[:, 0] < len(work)) & (found[:, 1] >= 0)
        valid &= found[:, 1] < links[chosen, 1]
        links[chosen[valid]] = found[valid]
        return work.with_costs(rows, unit_flag=True).with_links(links)

    if pays(launch, gain := gain_of(launch, overlapped)):
        step = costliest(launch, steps_where(launch, lambda each: each.pipe == Pipe.FIX and each.operands))
        help = "give the mmad and the fixpipe unit flags in place of M_FIX and FIX_M, or use two buffers in L0C"
        if uses_matmul(launch):
            help = f"set {launch.language.field('en_unit_flag')} in the Matmul's config"
        message = "Cube and FIX take turns on L0C: each waits until the other has finished the whole tile"
        yield advice_at(launch, step, "unit-flag", gain, message, help)


def vector_epilogues(launch: Launch) -> Iterator[Advice]:
    ops = {op for each in launch.instructions if isinstance(each, VectorInstruction) for op, _, _ in each.passes}
    help = next((how for possible, how in EPILOGUES.items() if ops and ops - {"copy"} <= possible), None)
    if not help:
        return
    copies = launch.schedule.traffic["step"]
    arrays, pipes = gm_array(copy_addresses(launch, copies)), launch.pipe[copies]
    if not np.isin(arrays[(pipes == Pipe.MTE2) & ~_on_cube(launch, copies)], arrays[pipes == Pipe.FIX]).any():
        return

    def cube_alone(work: Workload) -> Workload:
        return work.take(np.flatnonzero(_on_cube(launch, work.step)))

    if pays(launch, gain := gain_of(launch, cube_alone)):
        step = costliest(launch, steps_where(launch, lambda each: isinstance(each, VectorInstruction)))
        names = ", ".join(sorted(spelled(launch, op) for op in ops))
        message = f"the product goes through GM to the vector cores, only for {names}"
        yield advice_at(launch, step, "vector-epilogue", gain, message, help)


def waits_for_requests(launch: Launch) -> Iterator[Advice]:
    """A synchronous `iterate` asks for each tile only when the vector core is done with the last."""
    asks = np.array(
        [isinstance(each, Sync) and each.cross_core and each.name == "iterate" for each in launch.instructions]
    )
    waits = critical_path(launch).waits
    waits = waits[asks[launch.instruction[waits]] & _on_cube(launch, waits)]
    if len(waits) < 2:
        return

    def ahead(work: Workload) -> Workload:
        step, source = work.step[work.links].T
        return work.with_links(work.links[~(_on_cube(launch, step) & ~_on_cube(launch, source))])

    if pays(launch, gain := gain_of(launch, ahead)):
        step = next(by_site(launch, waits, waited(launch, waits)))[0][0]
        name = spelled(launch, "iterate")
        message = f"the cube core waits for a request before each tile, as {name} is synchronous"
        help = (
            f"call {name} and {spelled(launch, 'get_tensor_c')} with sync off, after {spelled(launch, 'set_workspace')}"
        )
        yield advice_at(launch, step, "synchronous-iterate", gain, message, help)


def single_slots(launch: Launch) -> Iterator[Advice]:
    """A cube core that waits for its vector cores before each result, as it writes them all to one place in GM."""
    path = critical_path(launch)
    flags = np.array([each.name == "cross_core_wait_flag" for each in launch.instructions])
    waits = path.waits[flags[launch.instruction[path.waits]] & _on_cube(launch, path.waits)]
    if len(waits) < 2:
        return
    mine, _ = next(by_site(launch, waits, waited(launch, waits)))
    step, stores = int(mine[0]), launch.schedule.traffic["step"]
    stores = stores[(launch.core[stores] == launch.core[step]) & (launch.pipe[stores] == Pipe.FIX)]
    places = np.searchsorted(stores, mine[launch.core[mine] == launch.core[step]])
    following = stores[places[places < len(stores)]]
    if len(following) < 2 or len(np.unique(copy_addresses(launch, following))) > 1:
        return
    if pays(launch, gain := gain_of(launch, lambda work: _with_second_slot(launch, work, step))):
        message = "the cube core writes every result to the same place in GM, so it waits until that has been read"
        help = "alternate between two or more places in the workspace, and wait only before one is used again"
        yield advice_at(launch, step, "single-buffer", gain, message, help)


def _with_second_slot(launch: Launch, work: Workload, wait: int) -> Workload:
    """Models a second slot for results.

    On each core, each wait of that statement waits for what the previous one waited for, and the first for nothing.
    """
    rows = np.flatnonzero((launch.site[work.step] == launch.site[wait]) & (work.costs["kind"] == Kind.WAIT))
    rows = rows[np.argsort(work.core[rows], kind="stable")]
    moved = np.arange(len(work))
    moved[rows] = np.where(np.diff(work.core[rows], append=-1) == 0, np.roll(rows, -1), -1)
    links = np.stack([moved[work.links[:, 0]], work.links[:, 1]], axis=1)
    return work.with_links(links[links[:, 0] >= 0])
