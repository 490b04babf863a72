"""A launch that the host has asked for: its arrays, its kind of cores, and their batches."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NoReturn, Protocol

import numpy as np

from emulator.api.tensor import GlobalAddress
from emulator.frontends.cpp.compiler.debug_info import Shape
from emulator.frontends.cpp.compiler.generated import TYPES
from emulator.frontends.cpp.compiler.instrument_ir import DIRECT, Kernel, NoteInfo, Symbols
from emulator.frontends.cpp.program import host
from emulator.frontends.cpp.program.acl import Acl
from emulator.frontends.cpp.program.allocations import Allocation
from emulator.frontends.cpp.program.calls import Thread
from emulator.frontends.cpp.program.channel import ENDED, FULL, START, Batch, encode
from emulator.frontends.cpp.program.device import FRONTEND
from emulator.frontends.cpp.program.objects import Objects
from emulator.frontends.cpp.program.pointers import ALLOCATE, NEVER_SET, Pointers
from emulator.frontends.cpp.program.variables import VariableLog, words_of
from emulator.isa.dtype import BY_NAME, uint8
from emulator.machine.core import running
from emulator.machine.device import SYSTEM_WORKSPACE_BYTES, device
from emulator.machine.grid import plan_cores
from emulator.run.launch import CORES, MAX_BLOCKS, DeviceArray, KernelType, Spec, launch
from emulator.run.run import Interrupted, Run
from emulator.trace.model import CoreInfo
from emulator.trace.program_order import MODULE
from emulator.trace.recorder import NOWHERE, recorder
from emulator.trace.values import Action, Note, Scalar

# A kernel that does not say which cores it has gets those that its calls need. These match the linker's names.
CUBE_CALLS = re.compile(r"7AscendC\d+(?:Mmad|Fixpipe|LoadData)|3emu\d+UsesCube")
VECTOR_CALLS = re.compile(r"9TPositionE(?:9|10|11)E|8HardwareE1E|3emu\d+UsesVector")  # Buffers in UB.
SYNC_CALLS = re.compile(r"SyncAll|CrossCore|ffts_cross_core_sync")
WORKSPACE_CALLS = re.compile(r"GetSysWorkSpacePtr|3emu\d+UsesWorkspace")
KERNEL_TYPES = {  # By KernelMetaType.
    0x01: KernelType.AIV_ONLY,
    0x10: KernelType.AIC_ONLY,
    0x101: KernelType.MIX_AIV_1_0,
    0x110: KernelType.MIX_AIC_1_0,
    0x111: KernelType.MIX_AIC_1_1,
    0x112: KernelType.MIX_AIC_1_2,
}
KERNEL_MODES = (0x112, 0x110, 0x101, 0x111)  # By the CPU twin's KernelMode.
TABLE_BYTES = 4096  # How far into an array we look for pointers to others.
STEPS_PER_PASS = 5  # A loop is endless after a fifth as many passes as a launch may have steps.


class Connection(Protocol):
    def exchange(self, who: int, reply: bytes) -> Batch: ...
    def ask_ahead(self, core: int) -> None: ...
    def play(self, batch: Batch, thread: Thread) -> None: ...


def pointers_in(name: str, shape: Shape, data: bytes) -> Iterator[tuple[str, int, Shape]]:
    if shape.kind == "pointer" and len(data) == 8:
        yield name, int.from_bytes(data, "little"), shape.parts[0][2]
    elif shape.kind in ("struct", "array"):
        for index, (field, offset, part) in enumerate(shape.parts):
            yield from pointers_in(
                f"{name}.{field}" if field else f"{name}[{index}]", part, data[offset : offset + part.size]
            )


class Launcher:
    def __init__(
        self, connection: Connection, symbols: Symbols, acl: Acl, pointers: Pointers, log: VariableLog, auto_sync: bool
    ) -> None:
        self._connection, self._symbols, self._acl, self._pointers, self._log = connection, symbols, acl, pointers, log
        self._auto_sync = auto_sync
        self._described: tuple[int, bytes] | None = None
        self._tables: list[tuple[int, bytes]] = []
        self._mode = 0
        self._workspace: Allocation | None = None
        self._first_batches: dict[int, Batch] = {}
        self.failed_at = NOWHERE
        self.constants: dict[str, object] = {}
        for name, (shape, bits) in symbols.constants.items():
            value = log.value(shape, bits.to_bytes(8, "little")[: shape.size], Objects()) if shape.size <= 8 else bits
            self.constants[name] = value.value if isinstance(value, Scalar) else value

    def describe(self, note: int, words: list[int], at: int, thread: Thread) -> int:
        """The kernel's entry, as the host sends it before `start`."""
        end = at + 2 + sum(map(words_of, self._symbols.notes[note].variables))
        self._described = note, thread.data[8 * (at + 2) : 8 * end]
        return end

    def table(self, pointer: int, data: bytes) -> None:
        """Each of the kernel's tables, before its entry."""
        self._tables.append((pointer, data))

    def set_kernel_mode(self, mode: int) -> None:
        self._mode = KERNEL_MODES[mode]

    def kernel_called(self) -> NoReturn:
        host.stop(
            "bad-parameter",
            "the host calls a kernel as a plain function",
            "launch it: kernel<<<blocks, nullptr, stream>>>(...)",
        )

    def not_found(self, name: str, parameters: int, given: int) -> NoReturn:
        if parameters < 0:
            host.stop("bad-parameter", f"no file defines the kernel {name}", "add the file that does to the command")
        host.stop(
            "bad-parameter", f"{name} takes {parameters} arguments, and the launch gives {given}", "give one for each"
        )

    def start(self, blocks: int, stream: int) -> None:
        described, tables, self._described, self._tables = self._described, self._tables, None, []
        if described is None:
            host.stop("bad-parameter", "this launches a function that is no kernel", "declare it __global__")
        if not 0 < blocks <= MAX_BLOCKS:
            host.stop("bad-parameter", f"this launch asks for {blocks:,} blocks", f"a launch takes 1 to {MAX_BLOCKS:,}")
        entry, kernel, site = self._symbols.notes[described[0]], self._symbols.kernels[described[0]], recorder.site
        work = self._acl.on_stream(stream, entry.function)
        names = self._arrays(entry, described[1])
        for name, (pointer, data) in zip(kernel.tables, tables, strict=True):
            if table := self._acl.memory.table(pointer, data, site, name):
                names[table] = name
        if WORKSPACE_CALLS.search(kernel.uses):
            self._workspace = self._workspace or self._acl.memory.allocate(
                SYSTEM_WORKSPACE_BYTES, "", site, "system workspace"
            )
            names |= {self._workspace: self._workspace.name} if self._workspace else {}
        kernel_type = self._kernel_type(kernel)
        self._learn_array_types(plan_cores(device.chip, 1, *CORES[kernel_type]), blocks)
        arrays = [self._device_array(allocation, name, index) for index, (allocation, name) in enumerate(names.items())]
        memories = self._pointers.arrays = {
            allocation: array.memory for allocation, array in zip(names, arrays, strict=True)
        }
        workspace = memories.get(self._workspace) if self._workspace else None
        self._log.forget()
        spec = Spec(
            kernel=entry.function,
            frontend=FRONTEND,
            blocks=blocks,
            arrays=arrays,
            kernel_type=kernel_type,
            auto_sync=self._auto_sync,
            cube_only=kernel_type is KernelType.AIC_ONLY,
            workspace=GlobalAddress(workspace, workspace.base, uint8) if workspace else None,
        )
        entered, left = Note(Action.ENTER, MODULE, tuple(self.constants)), Note(Action.LEAVE, MODULE)

        def body() -> None:
            recorder.note(entered, *self.constants.values())
            try:
                self._run_core(blocks)
            except (Exception, Interrupted):
                self.failed_at = recorder.site
                raise
            recorder.note(left)

        launch(Run.current(), spec, body)
        recorder.site, self.failed_at = site, NOWHERE  # A second run for --hardware-order may have failed.
        for allocation, memory in memories.items():
            if memory.written:
                allocation.mark_filled(*(address - memory.base for address in memory.written))
            if allocation is not self._workspace:
                self._acl.use(allocation, work, "writes" if memory.written else "reads")

    def _kernel_type(self, kernel: Kernel) -> KernelType:
        if kernel.type and kernel.type not in KERNEL_TYPES:
            help = "__mix__ takes (1, 2), (1, 1), (1, 0) and (0, 1)"
            host.stop("bad-parameter", "the chip has no blocks of these cores", help)
        cube, vector, syncs = (bool(calls.search(kernel.uses)) for calls in (CUBE_CALLS, VECTOR_CALLS, SYNC_CALLS))
        by_calls = 0x112 if cube and vector else 0x100 * syncs + (0x10 if cube else 0x01)
        return KERNEL_TYPES[kernel.type or self._mode or by_calls]

    def _arrays(self, entry: NoteInfo, data: bytes) -> dict[Allocation, str]:
        """The allocations that the arguments lead to, each with a name."""
        memory, at = self._acl.memory, 0
        found: list[tuple[str, int, Shape]] = []
        for variable in entry.variables:
            if variable.access == DIRECT:
                found += pointers_in(variable.name, variable.shape, data[at : at + variable.size])
            else:
                found.append((variable.name, int.from_bytes(data[at : at + 8], "little"), variable.shape))
            at += 8 * words_of(variable)
        names: dict[Allocation, str] = {}
        for name, pointer, target in found:
            allocation = memory.at(pointer) if memory.on_device(pointer) else None
            if pointer not in (0, NEVER_SET) and not allocation and name.isidentifier():
                what = (
                    "an address that was never allocated"
                    if memory.on_device(pointer)
                    else "a pointer to the host's memory"
                )
                host.report("wrong-memory", f"{entry.function} gets {what} for {name}", ALLOCATE)
            elif allocation and allocation not in names:
                self._acl.check_alive(allocation, f"{entry.function} gets")
                names[allocation] = name
                if any(other.site is allocation.site and other is not allocation for other in memory.slots.values()):
                    allocation.name = name  # One line has made several, so the name in it says little.
                if target.kind == "number" and target.size > 1 and allocation.shape is None:
                    allocation.dtype = BY_NAME[target.name]
                table = allocation.bytes_at(allocation.address, min(allocation.size // 8 * 8, TABLE_BYTES)).view(
                    np.int64
                )
                inner = table[(table >= memory.base) & (table < memory.end)].tolist()
                found += [(f"{name}[{index}]", each, Shape("opaque", 0, "")) for index, each in enumerate(inner)]
        return names

    def _device_array(self, allocation: Allocation, name: str, index: int) -> DeviceArray:
        data = allocation.bytes_at(allocation.address, allocation.size)
        typed = data if allocation.size % allocation.dtype.size else data.view(allocation.dtype.numpy)
        array = DeviceArray.of(typed.reshape(allocation.shape or -1), name, index)
        array.memory.borrowed = False
        return replace(array, unfilled=tuple(map(tuple, allocation.unfilled.tolist())))

    def _learn_array_types(self, first_block: list[CoreInfo], blocks: int) -> None:
        """Starts the first block's cores early. Their SetGlobalBuffer calls say what each GM_ADDR holds."""
        vectors = sum(not info.cube for info in first_block)
        self._first_batches = {
            index: self._connection.exchange(START - index, self._identity(info, blocks, vectors))
            for index, info in enumerate(first_block)
        }
        declared = [
            line[1:].split() for batch in self._first_batches.values() for line in batch.declarations if line[0] == "@"
        ]
        for pointer, code in reversed(declared):
            if (allocation := self._acl.memory.at(self._acl.memory.in_gm(int(pointer)))) and allocation.shape is None:
                allocation.dtype = TYPES[int(code)]

    def _identity(self, info: CoreInfo, blocks: int, vectors: int) -> bytes:
        run, alike = Run.current(), 1 if info.cube else vectors
        settings = (run.folder is not None, run.max_steps // STEPS_PER_PASS)
        return encode((info.block, blocks, info.group, info.block % alike, alike, info.cube, *settings))

    def _run_core(self, blocks: int) -> None:
        core, thread, connection = running.core, Thread(), self._connection
        vectors = sum(not other.info.cube for other in device.grid.group(0))
        batch = self._first_batches.pop(core.index, None) or connection.exchange(
            START - core.index, self._identity(core.info, blocks, vectors)
        )
        while True:
            if batch.state == FULL:
                connection.ask_ahead(core.index)
            connection.play(batch, thread)
            if batch.state == ENDED:
                return
            batch = connection.exchange(core.index, thread.reply)
