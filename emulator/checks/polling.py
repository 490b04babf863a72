"""Cores that wait by hand: one writes a flag to GM, and another flushes its cache and reads it in a loop."""

import re
from collections.abc import Mapping

import numpy as np

from emulator.isa.hardware import Space
from emulator.isa.layout import Array
from emulator.isa.scalar import FLUSH
from emulator.trace.accesses import Element, last_writer
from emulator.trace.model import Launch
from emulator.trace.scalar_sources import is_scalar_read
from emulator.trace.values import Site

OPEN_LOOP = re.compile(r"\s*(\}\s*)?(while\b|do\b|for\s*\(\s*;\s*;)")
MAX_LOOP_LINES = 20


def polls(launch: Launch, sources: Mapping[str, str]) -> Array:
    """The steps that read GM straight after a flush, in a loop without a count."""
    flushes = launch.column(lambda each: each.name == FLUSH.name, bool)
    if not flushes.any() or len(launch.cores) < 2:
        return np.zeros(0, np.int64)
    reads = launch.column(lambda each: is_scalar_read(each) and Space.GM in each.spaces, bool)
    steps = np.flatnonzero(flushes | launch.column(lambda each: bool(each.operands), bool))
    steps = steps[np.argsort(launch.core[steps], kind="stable")]
    steps = steps[1:][reads[steps[1:]] & flushes[steps[:-1]] & (np.diff(launch.core[steps]) == 0)]
    sites = [site for site in np.unique(launch.site[steps]) if _in_open_loop(launch.sites[site], sources)]
    return np.sort(steps[np.isin(launch.site[steps], sites)])


def _in_open_loop(site: Site, sources: Mapping[str, str]) -> bool:
    """By indentation, which serves both languages. The loop may have ended at its first pass, and left no record."""
    lines = sources.get(site.file, "").expandtabs().split("\n")[: site.line][: -MAX_LOOP_LINES - 1 : -1]
    least = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if line.strip() not in ("", "{") and (least is None or indent < least):
            if OPEN_LOOP.match(line):
                return True
            least = indent
    return False


def poll_links(launch: Launch, steps: Array) -> Array:
    """A poll comes after the write that it sees. These are rows for `Launch.links`."""
    links, seen = [], set()
    for step in steps.tolist():
        (address,), core = launch.addresses_at(step), int(launch.core[step])
        writer = last_writer(launch, Element(Space.GM, core, address, 1), step)
        if writer is not None and launch.core[writer] != core and (core, writer) not in seen:
            seen.add((core, writer))
            links.append((step, writer))
    return np.array(links, np.int32).reshape(-1, 2)
