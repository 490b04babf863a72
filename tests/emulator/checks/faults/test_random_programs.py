"""On random programs, a race is reported exactly when the per-byte reference finds one."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator.checks import conflicts
from emulator.frontends.pyasc import asc
from emulator.run.launch import KernelType
from tests.emulator.checks.faults.reference import problems
from tests.support import emulated, serious

EVENTS = [event for event in asc.HardEvent if set(event.name.split("_")) <= {"S", "V", "MTE2", "MTE3"}]
block = st.integers(0, 7)
operation = st.one_of(
    st.tuples(st.sampled_from(["load", "store", "masked", "strided"]), block, block),
    st.tuples(st.sampled_from(["get", "set"]), block),
    st.tuples(st.just("flag"), st.sampled_from(EVENTS)),
    st.tuples(st.just("flag"), st.sampled_from(EVENTS)),
    st.tuples(
        st.just("barrier"), st.sampled_from([asc.PipeID[f"PIPE_{name}"] for name in ("V", "MTE2", "MTE3", "ALL")])
    ),
)
across = st.one_of(
    st.tuples(st.sampled_from(["load_shared", "store_shared"]), block, st.integers(0, 3)),
    st.tuples(st.just("barrier"), st.just(asc.PipeID.PIPE_ALL)),
    st.tuples(st.just("sync_all")),
    st.tuples(st.just("cross"), st.sampled_from([asc.PipeID.PIPE_MTE2, asc.PipeID.PIPE_MTE3]), st.integers(0, 1)),
)


class Program:
    def __init__(self, operations):
        self.operations = operations

    def run(self, x):
        core = int(asc.get_block_idx())
        gm, ub = asc.GlobalTensor(), asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 256)
        gm.set_global_buffer(x)
        asc.duplicate(ub, 0.0, 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        for operation in self.operations:
            match operation:
                case "load", to, of:
                    asc.data_copy(ub[8 * to :], gm[128 * core + 8 * of :], 16)
                case "store", to, of:
                    asc.data_copy(gm[128 * core + 8 * to :], ub[8 * of :], 16)
                case "load_shared", at, who if who == core:
                    asc.data_copy(ub[8 * at :], gm[8 * (at % 2) :], 8)
                case "store_shared", at, who if who == core:
                    asc.data_copy(gm[8 * (at % 2) :], ub[128:], 8)
                case "masked", at, _:
                    asc.duplicate(ub[8 * at :], 1.0, [0x0F00FF, 0], 1, 1, 8)
                case "strided", at, _:
                    asc.adds(ub[128:], ub[8 * at :], 1.0, 8, 2, asc.UnaryRepeatParams(1, 1, 1, 3))
                case "get", at:
                    ub.get_value(8 * at + 5)
                case "set", at:
                    ub.set_value(8 * at + 5, 2.0)
                case "flag", event:
                    asc.set_flag(event, 0)
                    asc.wait_flag(event, 0)
                case "barrier", pipe:
                    asc.pipe_barrier(pipe)
                case ("sync_all",):
                    asc.sync_all()
                case "cross", pipe, mode:
                    asc.cross_core_set_flag(3, mode, pipe)
                    asc.cross_core_wait_flag(3, mode, pipe)


@asc.jit
def kernel(x, program: asc.ConstExpr):
    program.run(x)


def verdicts(operations, cores, crowded, **options):
    """In crowded memory, one race may hide another behind it."""
    with emulated() as trace, patch.object(conflicts, "FEW_PAIRS", -np.inf if crowded else np.inf):
        kernel[cores](np.zeros(512, np.float32), Program(operations), **options)
    return set(serious(trace)), problems(trace)


@settings(max_examples=400)
@given(st.lists(operation, max_size=14), st.booleans(), st.booleans())
def test_within_a_core(operations, auto_sync, crowded):
    found, expected = verdicts(operations, 1, crowded, auto_sync=auto_sync)
    assert (found <= expected and bool(found) == bool(expected)) if crowded else found == expected


@settings(max_examples=300)
@given(st.lists(across, min_size=3, max_size=14), st.booleans())
def test_between_cores(operations, crowded):
    found, expected = verdicts(operations, 4, crowded, kernel_type=KernelType.MIX_AIV_1_0)
    if "cross-core-race" in found:  # It stands for a race between one core's stores.
        expected -= {"race"} - found
    assert (found <= expected and bool(found) == bool(expected)) if crowded else found == expected
