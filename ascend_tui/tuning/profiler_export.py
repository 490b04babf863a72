"""A run in the formats of Huawei's profiler, msopprof: the simulator's trace.json, and its CSV tables."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from emulator.analysis.msprof_busy_times import cold_start_cycles, counted_cycles
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.sync import QueueCall, Sync
from emulator.trace.model import CoreInfo, Launch, Trace

# Each pipe's lane: its name, its place from the top, and its colour in Chrome's palette.
LANES = {
    Pipe.S: ("SCALAR", 1, "startup"),
    Pipe.MTE1: ("MTE1", 3, "thread_state_running"),
    Pipe.M: ("CUBE", 4, "background_memory_dump"),
    Pipe.FIX: ("FIXP", 5, "thread_state_unknown"),
    Pipe.MTE2: ("MTE2", 6, "thread_state_iowait"),
    Pipe.V: ("VECTOR", 7, "cq_build_failed"),
    Pipe.MTE3: ("MTE3", 8, "rail_response"),
}
# The pipes of PipeUtilization.csv, in its order.
UNITS = {
    "aic": {
        "cube": Pipe.M,
        "mte1": Pipe.MTE1,
        "mte2": Pipe.MTE2,
        "mte3": Pipe.MTE3,
        "fixpipe": Pipe.FIX,
        "scalar": Pipe.S,
    },
    "aiv": {"vec": Pipe.V, "mte2": Pipe.MTE2, "mte3": Pipe.MTE3, "scalar": Pipe.S},
}

Event = dict[str, Any]


def write_trace(trace: Trace, path: Path) -> None:
    """Chrome trace JSON, with the launches one after the other. It is streamed, as it can be large."""
    with path.open("w", encoding="utf-8") as file:
        # MindStudio Insight looks for profilingType in the text before the first array.
        file.write('{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":2,"traceEvents":[')
        encode = json.JSONEncoder(separators=(",", ":")).encode
        for i, event in enumerate(_events(trace)):
            file.write(f"{',' if i else ''}\n{encode(event)}")
        file.write("\n]}\n")


def _process(core: CoreInfo) -> tuple[str, int]:
    """Its name and its place."""
    if core.cube:
        return f"core{core.physical}.cubecore0", 3 * core.physical + 1
    group, sub = divmod(core.physical, 2)
    return f"core{group}.veccore{sub}", 3 * group + 2 + sub


def _events(trace: Trace) -> Iterator[Event]:
    processes = {_process(core): core.pipes for launch in trace.launches for core in launch.cores}
    for (pid, place), pipes in processes.items():
        yield {"name": "process_sort_index", "ph": "M", "pid": pid, "tid": "SCALAR", "args": {"sort_index": place}}
        for tid, place, _ in map(LANES.__getitem__, pipes):
            yield {"name": "thread_sort_index", "ph": "M", "pid": pid, "tid": tid, "args": {"sort_index": place}}
    origin, ids = 0, count(1)  # Perfetto drops an arrow whose id is not a number.
    for launch in trace.launches:
        yield from _launch_events(launch, origin, ids)
        origin += round(launch.schedule.time_us * 1000)


def _detail(instruction: Instruction) -> str:
    if not isinstance(instruction, Sync):
        return ", ".join(f"{operand.name}:{operand.space.name}" for operand in instruction.operands)
    parts = [f"CALL:{instruction.name}"]
    if instruction.event:
        parts += f"PIPE:{LANES[instruction.event[0]][0]}", f"TRIGGERPIPE:{LANES[instruction.event[1]][0]}"
    if instruction.flag_id is not None:
        parts.append(f"FLAGID:{instruction.flag_id}")
    if isinstance(instruction, QueueCall):
        parts.append(f"BUFFER:{instruction.buffer.owner}[{instruction.buffer.slot}]")
    return ",".join(parts)


def _launch_events(launch: Launch, origin: int, ids: Iterator[int]) -> Iterator[Event]:
    """Viewers keep whole nanoseconds, and drop a slice that partly overlaps another of its lane.

    So a slice begins no earlier than the one before it ends, and a flag takes one nanosecond, which can only nest.
    """
    schedule = launch.schedule
    cycles = schedule.issue, schedule.issue + schedule.scalar, schedule.start, schedule.end
    times = [(origin + np.rint(column * 1000 / launch.chip.mhz).astype(np.int64)).data for column in cycles]
    pids = [_process(core)[0] for core in launch.cores]
    details = [_detail(instruction) for instruction in launch.instructions]
    codes = [f"{site.file}:{site.line}" for site in launch.sites]
    sets = launch.column(lambda instruction: isinstance(instruction, Sync) and instruction.sets, bool)
    arrows: defaultdict[int, list[tuple[int, int, int]]] = defaultdict(list)  # (id, set, wait), under both steps.
    for wait, source in launch.links[sets[launch.links[:, 1]]].tolist():
        arrow = next(ids), source, wait
        arrows[source].append(arrow)
        arrows[wait].append(arrow)
    taken: defaultdict[tuple[str, Pipe], int] = defaultdict(int)  # Until when, by lane.

    columns = launch.core.data, launch.instruction.data, launch.site.data
    for step, (core, which, site, issue, issued, start, end) in enumerate(zip(*columns, *times, strict=True)):
        instruction, pid = launch.instructions[which], pids[core]
        pipe = instruction.pipe
        slices = [(instruction.name, Pipe.S, LANES[Pipe.S][2], issue, issued)]
        if sets[step]:
            slices.append(("SET_FLAG", pipe, "black", end, end))
        elif isinstance(instruction, Sync) and step in arrows:
            slices.append(("WAIT_FLAG", pipe, "yellow", start, end))
            if end - max(start, issued if pipe == Pipe.S else 0, taken[pid, pipe]) > 1:
                # Perfetto points an arrow at whichever slice starts later, so a long wait needs a mark at its end.
                slices.append(("released", pipe, "yellow", end, end))
        elif end > max(start, issued):
            slices.append((instruction.name, pipe, LANES[pipe][2], start, end))
        for name, lane, color, begin, until in slices:
            begin = max(begin, taken[pid, lane])
            if begin < until:
                taken[pid, lane] = until
            else:
                begin = max(until, 1) - 1
            yield {
                "name": name,
                "cname": color,
                "ph": "X",
                "ts": begin / 1000,
                "dur": max(until - begin, 1) / 1000,
                "pid": pid,
                "tid": LANES[lane][0],
                "args": {"code": codes[site], "detail": details[which]},
            }
        for number, source, wait in arrows.get(step, ()):
            yield {
                "name": "flow",
                "id": str(number),
                "ph": "s" if step == source else "t",
                "ts": (max(end, 1) - 1) / 1000,
                "pid": pid,
                "tid": LANES[pipe][0],
                "cat": "To".join(LANES[launch.instruction_at(each).pipe][0] for each in (source, wait)),
            }


def write_csv(trace: Trace, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    columns = ["block_id", "sub_block_id"]
    for kind, units in UNITS.items():
        columns += f"{kind}_time(us)", f"{kind}_total_cycles"
        columns += (f"{kind}_{unit}_{what}" for unit in units for what in ("time(us)", "ratio"))
    _write_table(folder / "PipeUtilization.csv", [*columns, "launch", "kernel"], _utilization(trace))
    _write_table(folder / "code_exe.csv", ["code", "call_count", "cycles", "running_time(us)"], _lines(trace))


def _write_table(path: Path, columns: list[str], rows: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.DictWriter(file, columns, restval="NA", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _utilization(trace: Trace) -> Iterator[dict[str, Any]]:
    for number, launch in enumerate(trace.launches, 1):
        yield from (row | {"launch": number, "kernel": launch.kernel} for row in utilization_rows(launch))


def utilization_rows(launch: Launch) -> Iterator[dict[str, Any]]:
    """One for each core, as the profiler counts. A block that a sample left out has the times of its stand-in."""
    schedule, mhz, cold_start = launch.schedule, launch.chip.mhz, cold_start_cycles(launch)
    subs: defaultdict[tuple[int, bool], int] = defaultdict(int)
    emulated = {schedule.physical[at]: at for at, core in enumerate(launch.cores) if core.group in launch.sample}
    for own, core in sorted(enumerate(launch.cores), key=lambda each: (each[1].group, not each[1].cube)):
        index = emulated.get(schedule.physical[own], own)
        steps = launch.steps_of(index)
        total = int(cold_start[index] + (schedule.end[steps].max() - schedule.issue[steps[0]] if len(steps) else 0))
        kind, name = ("aic", "cube") if core.cube else ("aiv", "vector")
        row = {"block_id": core.group, "sub_block_id": f"{name}{subs[core.group, core.cube]}"}
        subs[core.group, core.cube] += 1
        row |= {f"{kind}_time(us)": f"{total / mhz:.6f}", f"{kind}_total_cycles": total}
        for unit, pipe in UNITS[kind].items():
            busy = counted_cycles(launch)[index, pipe]
            row[f"{kind}_{unit}_time(us)"] = f"{busy / mhz:.6f}"
            row[f"{kind}_{unit}_ratio"] = f"{busy / max(total, 1):.6f}"
        yield row


def _lines(trace: Trace) -> Iterator[dict[str, Any]]:
    """Summed over cores and launches, dearest first."""
    totals: defaultdict[str, Any] = defaultdict(lambda: np.zeros(3))
    for launch in trace.launches:
        calls = np.bincount(launch.site, minlength=len(launch.sites))
        cycles = np.bincount(launch.site, launch.schedule.active + launch.schedule.scalar, len(launch.sites))
        for site in np.flatnonzero(calls):
            place = launch.sites[site]
            totals[f"{place.file}:{place.line}"] += calls[site], cycles[site], cycles[site] / launch.chip.mhz
    for code, (calls, cycles, us) in sorted(totals.items(), key=lambda item: -item[1][1]):
        yield {"code": code, "call_count": int(calls), "cycles": int(cycles), "running_time(us)": f"{us:.6f}"}
