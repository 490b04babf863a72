"""Picks a few places where a tile is shorter than the one before it in the same buffer."""

from typing import NamedTuple

import numpy as np

from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Access, Instruction
from emulator.isa.layout import Array
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

MIN_PIECES = 3  # Of a whole tile.
MAX_PAIRS = 12  # Of statements. The first and the last short tile of each are picked...
MAX_SIZES = 3  # ...and the first of each of the smallest sizes.


class ShortTile(NamedTuple):
    long: int  # The step that wrote a whole tile...
    short: int  # ...and the later one that wrote less, at the same address.
    # If a loop writes a tile in pieces, those two are the short tile's last piece, and these steps wrote the rest.
    rest: tuple[int, ...] = ()


def _kind(instruction: Instruction) -> tuple[str, Space] | None:
    """Instructions of one kind may write the same tensor for different tiles. Fills and updates have none."""
    target, *sources = instruction.operands or (None,)
    if not target or not sources or target.access is not Access.WRITE or target.space is Space.GM:
        return None
    if not 0 < target.layout.nbytes <= MAX_STRAY_BYTES:
        return None
    return "load" if sources[0].space is Space.GM else instruction.name, target.space


@per_launch
def short_tiles(launch: Launch) -> list[ShortTile]:
    sizes = {(kind, each.operands[0].layout.nbytes) for each in launch.instructions if (kind := _kind(each))}
    has_sizes = len(sizes) > len({kind for kind, _ in sizes})
    if not has_sizes and np.bincount(launch.site).max(initial=0) <= MIN_PIECES:
        return []
    numbers = {kind: number for number, kind in enumerate(dict.fromkeys(map(_kind, launch.instructions)), 1) if kind}
    kinds = launch.column(lambda each: numbers.get(_kind(each) or ("", Space.GM), 0), np.int32)
    # The Matmul library minds its own tails. Only a call of it both loads from GM and multiplies.
    multiplies, loads = np.zeros((2, len(launch.sites)), bool)
    multiplies[launch.site[launch.pipe == Pipe.M]] = loads[launch.site[launch.pipe == Pipe.MTE2]] = True
    steps = np.flatnonzero((kinds > 0) & ~(multiplies & loads)[launch.site])
    first, after = launch.first_address[steps], launch.first_address[steps + 1]
    target, source, last = (launch.addresses[index] for index in (first, first + 1, after - 1))
    in_place = (launch.pipe[steps] == Pipe.V) & ((source == target) | (last == target))
    steps, target = steps[~in_place], target[~in_place]
    smaller = _smaller_writes(launch, steps, target, kinds) if has_sizes else []
    return sorted([*smaller, *_fewer_pieces(launch, steps, target)])


def _smaller_writes(launch: Launch, steps: Array, target: Array, kinds: Array) -> list[ShortTile]:
    order = np.lexsort((target, kinds[steps], launch.core[steps]))
    steps, target = steps[order], target[order]
    size = launch.column(lambda each: each.operands[0].layout.nbytes if _kind(each) else 0, np.int64)[steps]
    same = (np.diff(target) == 0) & (np.diff(kinds[steps]) == 0) & (np.diff(launch.core[steps]) == 0)
    shorter = np.flatnonzero(same & (np.diff(size) < 0))
    long, short = steps[shorter], steps[shorter + 1]
    return [ShortTile(int(long[row]), int(short[row])) for row in _picked(launch, long, short, size[shorter + 1])]


def _fewer_pieces(launch: Launch, steps: Array, target: Array) -> list[ShortTile]:
    """A statement writes at even distances, and stops sooner than it did the time before."""
    lane = launch.core[steps].astype(np.int64) * len(launch.sites) + launch.site[steps]
    order = np.argsort(lane, kind="stable")
    steps, target, lane = steps[order], target[order], lane[order]
    distance = np.append(np.where(np.diff(lane) == 0, np.diff(target), 0), 0)  # To the statement's next write.
    if not ((distance[1:] == distance[:-1]) & (distance[1:] > 0)).any():
        return []  # Two buffers that take turns are not pieces.
    order = np.lexsort((target, lane))
    before, now = order[:-1], order[1:]
    stops = (lane[before] == lane[now]) & (target[before] == target[now]) & (distance[before] != distance[now])
    stops &= (distance[before] > 0) & (
        (distance[before - 1] == distance[before]) | (distance[(before + 1) % len(steps)] == distance[before])
    )
    before, now = before[stops], now[stops]
    tiles = []
    for row in _picked(launch, steps[before], steps[now], target[now]):
        following = distance[before[row] : now[row]]
        rest = steps[before[row] + 1 :][: int(np.argmax(following != following[0]))]
        tiles.append(ShortTile(int(steps[before[row]]), int(steps[now[row]]), tuple(rest.tolist())))
    return [tile for tile in tiles if tile.rest]


def _picked(launch: Launch, long: Array, short: Array, size: Array) -> list[int]:
    order = np.argsort(short)
    pair = (launch.site[long].astype(np.int64) * len(launch.sites) + launch.site[short])[order]
    picked = set()
    for first in np.sort(np.unique(pair, return_index=True)[1])[:MAX_PAIRS]:
        rows = order[pair == pair[first]]
        picked |= {*rows[[0, -1]].tolist(), *rows[np.unique(size[rows], return_index=True)[1][:MAX_SIZES]].tolist()}
    return list(picked)
