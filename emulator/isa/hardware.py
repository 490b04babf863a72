"""The parts of an AI Core, by the vendor's names."""

from enum import IntEnum

BLOCK = 32  # Bytes: the unit of on-chip addresses and of most strides.
L2_LINE = 512  # Bytes: the unit in which GM is read.
REPEAT = 8 * BLOCK  # Bytes that a vector instruction covers in one repeat.


class Pipe(IntEnum):
    S = 0
    V = 1
    M = 2
    MTE1 = 3
    MTE2 = 4
    MTE3 = 5
    FIX = 6


VECTOR_PIPES = (Pipe.S, Pipe.MTE2, Pipe.V, Pipe.MTE3)
CUBE_PIPES = (Pipe.S, Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.FIX, Pipe.MTE3)


class Space(IntEnum):
    """A physical memory."""

    GM = 0
    UB = 1
    L1 = 2
    L0A = 3
    L0B = 4
    L0C = 5
    BT = 6
    FB = 7  # The fixpipe's buffer, for its quantisation parameters.


CAPACITY = {
    Space.UB: 192 * 1024,
    Space.L1: 512 * 1024,
    Space.L0A: 64 * 1024,
    Space.L0B: 64 * 1024,
    Space.L0C: 128 * 1024,
    Space.BT: 1024,
    Space.FB: 2048,
}
L1_RESERVED = 128  # Bytes at its top, which the library keeps.
ALIGNMENT = {
    Space.GM: 1,
    Space.UB: 32,
    Space.L1: 32,
    Space.L0A: 512,
    Space.L0B: 512,
    Space.L0C: 64,
    Space.BT: 64,
    Space.FB: 128,
}


class Stage(IntEnum):
    CopyIn = 0
    Split = 1
    Compute = 2
    Aggregate = 3
    CopyOut = 4
