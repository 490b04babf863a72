"""One vector core to call by hand, and a slow model of where its lanes lie."""

import pickle
import threading
from contextlib import contextmanager

import numpy as np

from emulator.api.frontend import using
from emulator.api.tensor import place
from emulator.frontends.pyasc.asc.frontend import PYASC
from emulator.frontends.pyasc.dialect import portability
from emulator.isa.chips import CHIPS
from emulator.isa.dtype import from_numpy
from emulator.isa.execute import execute
from emulator.isa.hardware import Space
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.grid import Grid, plan_cores
from emulator.machine.guards.unwritten import mark_bytes
from emulator.trace.recorder import recorder

SPAN = 16384  # Bytes: room for any random iteration.


class Bench:
    def __init__(self, core):
        self.core = core
        self.memory = core.memory(Space.UB)
        self.before = self.memory.data.copy()
        self.top = 0
        self.chunks = []

    def empty(self, dtype, count):
        """A tensor that nothing has written."""
        size = count * np.dtype(dtype).itemsize
        tensor = place(from_numpy(np.dtype(dtype)), self.memory, "VECCALC", self.top, size)
        self.top += -(-size // 32) * 32
        return tensor

    def tensor(self, values, dtype=None, room=0):
        """A tensor that starts with these values. Up to `room` elements, the rest is unwritten."""
        values = np.asarray(values, dtype).ravel()
        tensor = self.empty(values.dtype, max(len(values), room))
        span = slice(tensor.address, tensor.address + values.nbytes)
        self.memory.data[span] = self.before[span] = values.view(np.uint8)
        mark_bytes(self.memory)[span] = 0
        return tensor

    def read(self, tensor, dtype=None):
        return self.memory.data[tensor.address : tensor.end].view(dtype or tensor.dtype.numpy).copy()

    def unwritten(self, tensor):
        """Which elements hold unwritten data, or something computed from them."""
        return (mark_bytes(self.memory)[tensor.address : tensor.end : tensor.dtype.size] != 0).tolist()

    @property
    def findings(self):
        return list(recorder.findings.values())

    @property
    def codes(self):
        return [finding.code for finding in self.findings]

    def check_replay(self):
        """The recording alone, after pickling, must give the same memory."""
        recorder.flush()
        chunks = pickle.loads(pickle.dumps(self.chunks))
        instructions = [instruction for chunk in chunks for instruction in chunk.instructions]
        values = {step: value for chunk in chunks for step, value in chunk.values.items()}
        addresses = (address for chunk in chunks for address in chunk.addresses.tolist())
        for step, number in enumerate(number for chunk in chunks for number in chunk.steps[1]):
            instruction = instructions[number]
            execute(instruction, [(self.before, next(addresses)) for _ in instruction.operands], values.get(step))
        assert np.array_equal(self.before, self.memory.data)


@contextmanager
def running_bench():
    chip = CHIPS["Ascend910B1"]
    device.start_launch(Grid(chip, 1, plan_cores(chip, 1, 0, 1)))
    bench = Bench(device.grid.cores[0])
    recorder.start(bench.chunks.append, PYASC.language, replayable=True, max_steps=10_000)
    portability.given.clear()
    running.core, running.thread = bench.core, threading.get_ident()
    try:
        with using(PYASC), np.errstate(all="ignore"):
            yield bench
    finally:
        del running.core
        device.end_launch()
        recorder.reset()


def random_values(rng, dtype, count=None):
    dtype = np.dtype(dtype)
    count = count or SPAN // dtype.itemsize
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)
    return (rng.standard_normal(count) * 4).astype(dtype)


def random_strides(rng):
    """Block and repeat strides whose blocks never coincide."""
    block = int(rng.integers(1, 4))
    return block, 8 * block + int(rng.integers(0, 5))


def element(dtype, strides, repeat, lane):
    """Block b of repeat r starts r repeat strides and b block strides from the base."""
    per_block = 32 // np.dtype(dtype).itemsize
    return (repeat * strides[1] + lane // per_block * strides[0]) * per_block + lane % per_block


MASK_KINDS = ("length", "bits", "counter")


def random_mask(rng, kind, lanes, repeats):
    """A call's mask argument, and the pairs of repeat and lane that take part. Sets counter mode if need be."""
    if kind == "counter":
        running.core.registers.counter_mode = True
        count = int(rng.integers(1, lanes * repeats + 1))
        return count, [divmod(index, lanes) for index in range(count)]
    if kind == "length":
        mask = int(rng.integers(1, lanes + 1))
        active = range(mask)
    else:
        active = sorted({int(lane) for lane in rng.integers(0, lanes, rng.integers(1, lanes))})
        bits = sum(1 << lane for lane in active)
        mask = [bits % 2**64, bits >> 64]
    return mask, [(repeat, lane) for repeat in range(repeats) for lane in active]
