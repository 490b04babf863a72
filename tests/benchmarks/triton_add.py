"""The tiling of add.py in Triton's interpreter. Prints the seconds that the launch takes."""

import os
import sys
import time

os.environ["TRITON_INTERPRET"] = "1"

import torch
import triton
import triton.language as tl

TILES, CORES, LAUNCHES = map(int, [*sys.argv[1:], 8, 1][:3])
TILE = 1024


@triton.jit
def add(x, y, z, TILES_PER_CORE: tl.constexpr, TILE: tl.constexpr):
    offset = tl.program_id(0) * TILES_PER_CORE * TILE
    for i in range(TILES_PER_CORE):
        at = offset + i * TILE + tl.arange(0, TILE)
        tl.store(z + at, tl.load(x + at) + tl.load(y + at))


x, y = torch.full((TILES * TILE,), 1.5), torch.full((TILES * TILE,), 2.0)
z = torch.zeros_like(x)
start = time.perf_counter()
for _ in range(LAUNCHES):
    add[(CORES,)](x, y, z, TILES // CORES, TILE)
print((time.perf_counter() - start) / LAUNCHES)
assert z.min() == z.max() == 3.5
