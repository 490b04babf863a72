"""Small runs that the debugger's tests share."""

from functools import cache

import numpy as np

from ascend_tui.debugger.breakpoints import parse
from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.inspector import Inspector
from ascend_tui.debugger.session import Session
from tests.support import KERNELS, run_file, run_source

# Each core makes 4 steps to set up, then 12 for each of its 3 tiles.
DOUBLE = """\
import asc
import numpy as np

TILE = 16


@asc.jit
def double(x: asc.GlobalAddress, z: asc.GlobalAddress, tiles: int):
    offset = asc.get_block_idx() * tiles * TILE
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, tiles * TILE)
    z_gm.set_global_buffer(z + offset, tiles * TILE)
    pipe = asc.TPipe()
    in_queue, out_queue = asc.TQue(asc.TPosition.VECIN, 2), asc.TQue(asc.TPosition.VECOUT, 2)
    pipe.init_buffer(in_queue, 2, TILE * 4)
    pipe.init_buffer(out_queue, 2, TILE * 4)
    for i in range(tiles):
        start = i * TILE
        fetch(x_gm[start:], in_queue)
        work(in_queue, out_queue)
        z_local = out_queue.deque(asc.float32)
        asc.data_copy(
            z_gm[start:], z_local, TILE
        )
        out_queue.free_tensor(z_local)


@asc.jit
def fetch(source, queue):
    x_local = queue.alloc_tensor(asc.float32)
    asc.data_copy(x_local, source, TILE)
    queue.enque(x_local)


@asc.jit
def work(in_queue, out_queue):
    x_local = in_queue.deque(asc.float32)
    z_local = out_queue.alloc_tensor(asc.float32)
    asc.muls(z_local, x_local, 2.0, TILE)
    asc.adds(z_local, z_local, 1.0, TILE)
    out_queue.enque(z_local)
    in_queue.free_tensor(x_local)


x = np.arange(96, dtype=np.float32)
z = np.zeros_like(x)
double[2](x, z, 3)
"""
X = np.arange(96, dtype=np.float32)
Z = 2 * X + 1
SET_UP, PER_TILE = 4, 12


def line_of(words, text=DOUBLE):
    return next(number for number, line in enumerate(text.split("\n"), 1) if words in line)


@cache
def doubled(*edits):
    """`edits` are pairs of old and new text."""
    text = DOUBLE
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return run_source(text)


@cache
def gallery(name, **constants):
    return run_file(KERNELS / name, constants=constants)


def opened(trace):
    session = Session(trace.script)
    session.load(trace)
    return session


def found(trace, spec, *expressions):
    """The cursor and the values at each stop, worked out in this process."""
    with np.printoptions():
        hits = Inspector(trace, lambda: None).all_hits([parse(spec)], expressions)
    assert not any(hit.problem for hit, _ in hits)
    return [(hit.cursor(trace), values) for hit, values in hits]


def first(trace, spec) -> Cursor:
    return found(trace, spec)[0][0]


def values(trace, spec, expression):
    return [texts[0] for _, texts in found(trace, spec, expression)]
