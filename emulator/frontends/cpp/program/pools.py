"""A pool of the user's own class, which gives each buffer of a queue its address."""

from typing import Any

from emulator.api.pipe import TBufPool, declare, name_of
from emulator.api.queues import TBuf, TQueBind
from emulator.api.tensor import space_of
from emulator.isa.copy import whole_blocks
from emulator.isa.sync import Buffer
from emulator.machine.core import running
from emulator.machine.guards.report import stop
from emulator.machine.queue import Queue
from emulator.trace.recorder import recorder


def next_address(pool: TBufPool) -> int:
    arena = pool.arena(pool.space)
    return arena.start + arena.used


def set_next_address(pool: TBufPool, address: int) -> None:
    arena = pool.arena(pool.space)
    arena.used = address - arena.start


def begin(owner: Any, count: int, length: int) -> None:
    owner.name, owner.origin = name_of(owner), recorder.site
    owner.to_place = count, whole_blocks(length), {}


def place(pool: TBufPool, owner: TQueBind | TBuf, index: int, address: int) -> None:
    if "to_place" not in vars(owner):
        stop("queue-misuse", "InitBufHandle comes before InitStartBufHandle", "call InitStartBufHandle first")
    (count, size, placed), arena = vars(owner)["to_place"], pool.arena(space_of(owner.position))
    if not arena.start <= address <= arena.start + arena.size - size:
        message = f"{owner.name} takes bytes {address:,} to {address + size:,}, which are not all in {arena.name}"
        stop("capacity", message, f"{arena.name} has {arena.size:,} bytes, from {arena.start:,} on")
    depth = None if isinstance(owner, TBuf) else owner.depth
    placed[index] = Buffer(owner.name, index, owner.position.name, pool.space, address, size, depth)
    if len(placed) == count:
        buffers = tuple(placed[slot] for slot in sorted(placed))
        pool.owners.append(owner)
        declare("init_buffer", buffers)
        if isinstance(owner, TBuf):
            owner.buffer = buffers[0]
        else:
            owner.queue = Queue(running.core, buffers, owner.depth, owner.event, recorder.site)
