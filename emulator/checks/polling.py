"""Cores that wait by hand: one writes a flag to GM, and another reads it in a loop, past its cache or by a copy."""

import re
from collections.abc import Mapping
from math import inf

import numpy as np

from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Instruction, Transfer
from emulator.isa.layout import Array
from emulator.isa.scalar import FLUSH
from emulator.machine.signals import MAX_FLAG_BYTES
from emulator.trace.accesses import array_accesses, uses
from emulator.trace.model import Launch, gm_array
from emulator.trace.scalar_sources import is_scalar_read

OPEN_LOOP = re.compile(r"\s*(\}\s*)?(while\b|do\b|for\s*\(\s*;\s*;)")
LOOP = re.compile(r"\s*(\}\s*)?(while|do|for)\b")
COUNTER = re.compile(r"\s*while[\s(]+(\w+)\s*<=?[^&|]*$")
BREAK = re.compile(r"\bbreak\b")
MAX_LOOP_LINES = 20


def polls(launch: Launch, sources: Mapping[str, str]) -> Array:
    """The steps that fetch a flag from GM in a loop that has no count or may break off."""
    if len(launch.cores) < 2 or not any(map(is_scalar_read, launch.instructions)):
        return np.zeros(0, np.int64)
    flushes = launch.column(lambda each: each.name == FLUSH.name, bool)
    reads, loads = launch.column(is_scalar_read, bool), launch.column(_is_small_load, bool)
    in_gm = launch.column(lambda each: Space.GM in each.spaces, bool)
    # Vector calls may sum the flags on their way to the scalar unit.
    steps = np.flatnonzero(flushes | reads | in_gm)
    steps = steps[np.argsort(launch.core[steps], kind="stable")]
    before, after = steps[:-1], steps[1:]
    read_next = reads[after] & (launch.core[before] == launch.core[after])
    found = np.append(
        after[read_next & in_gm[after] & flushes[before]], before[read_next & ~in_gm[after] & loads[before]]
    )
    sites, first = np.unique(launch.site[found], return_index=True)
    waiting = [site for site, step in zip(sites, found[first].tolist(), strict=True) if _waits(launch, step, sources)]
    return np.sort(found[np.isin(launch.site[found], waiting)])


def _is_small_load(each: Instruction) -> bool:
    return (
        isinstance(each, Transfer)
        and each.pipe is Pipe.MTE2
        and Space.UB in each.spaces
        and 0 < each.rows * each.row_bytes <= MAX_FLAG_BYTES
    )


def _waits(launch: Launch, step: int, sources: Mapping[str, str]) -> bool:
    """Whether a step, or a call of its function, is in such a loop, and that moves no other data."""
    site = launch.site_at(step)
    lines, name = sources.get(site.file, "").expandtabs().split("\n"), site.function.rpartition("::")[2]
    call = re.compile(rf"\b{re.escape(name)}\s*(<.*>)?\(")
    moves = launch.column(lambda each: isinstance(each, Transfer) and not _is_small_load(each), bool)
    moving = [launch.sites[each] for each in np.unique(launch.site[moves])]
    for line in (site.line, *(number for number, text in enumerate(lines, 1) if name in text and call.search(text))):
        if loop := _open_loop(lines, line):
            called = re.findall(r"(\w+)\s*(?:<.*>)?\(", "\n".join(lines[loop.start - 1 : loop.stop - 1]))
            return launch.pipe[step] == Pipe.S or not any(
                (each.file == site.file and each.line in loop)
                or (each.function.rpartition("::")[2] in called and each.function != launch.kernel)
                for each in moving
            )
    return False


def _open_loop(lines: list[str], line: int) -> range:
    """The lines of the one around a line, counted from 1.

    They go by indentation, which serves both languages. The loop may have ended at its first pass, and left no record.
    """

    def indent_of(at: int) -> float:
        return inf if lines[at].strip() in ("", "{") else len(lines[at]) - len(lines[at].lstrip())

    least = inf
    for start in range(min(line, len(lines)) - 1, max(line - 1 - MAX_LOOP_LINES, -1), -1):
        if indent_of(start) < least:
            least = indent_of(start)
            if LOOP.match(lines[start]):
                end = next((at for at in range(start + 1, len(lines)) if indent_of(at) <= least), len(lines))
                is_open = OPEN_LOOP.match(lines[start]) and not _counts(lines[start], lines[start + 1 : end])
                if is_open or any(map(BREAK.search, lines[start:end])):
                    return range(start + 1, end + 1)
    return range(0)


def _counts(head: str, body: list[str]) -> bool:
    """Whether a `while` loop runs up to a bound, by a step that each pass takes."""
    if not (counter := COUNTER.match(head)):
        return False
    indent = min((line[: -len(line.lstrip())] for line in body if line.strip() not in ("", "{")), key=len, default="")
    step = re.compile(rf"{indent}(\+\+{counter[1]}\b|{counter[1]}\s*(\+\+|\+=\s*\w+\s*;?\s*$))")
    return any(map(step.match, body))


def poll_links(launch: Launch, steps: Array) -> Array:
    """A poll comes after each other core's last write that it sees. These are rows for `Launch.links`."""
    links, seen, writers = [], set(), {}
    for step in steps.tolist():
        flag, core = uses(launch, step)[-1], int(launch.core[step])
        key = flag.address, flag.operand.layout.extent
        if key not in writers:
            writes = array_accesses(launch, gm_array(flag.address)).writes()
            writers[key] = writes.step[(writes.address < sum(key)) & (writes.end > flag.address)]
        earlier = writers[key][writers[key] < step]
        for other, writer in dict(zip(launch.core[earlier].tolist(), earlier.tolist(), strict=True)).items():
            if other != core and (core, writer) not in seen:
                seen.add((core, writer))
                links.append((step, writer))
    return np.array(links, np.int32).reshape(-1, 2)
