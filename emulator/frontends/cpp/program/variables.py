"""Turns the bytes of variables into the values of the variable log."""

import struct
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from emulator.frontends.cpp.compiler.debug_info import Shape
from emulator.frontends.cpp.compiler.instrument_ir import DIRECT, NoteInfo, Variable
from emulator.frontends.cpp.program.calls import Handler, Thread
from emulator.frontends.cpp.program.objects import Objects, Unusable
from emulator.isa.dtype import BY_NAME, DataType, uint8
from emulator.trace.recorder import recorder
from emulator.trace.values import Fields, Note, Opaque, Scalar, Site, snapshot
from emulator.trace.variables import THIS

UNINITIALISED = Opaque("uninitialised")
FRESH = b"\xaa" * 4  # What the compiler fills a new variable with. For a float it is a NaN of all ones.
TWO_WORDS = struct.Struct("2q")
MAX_REMEMBERED = 4096

Pointers = Callable[[int, DataType], object]  # What a device pointer points at, or None.
Reader = Callable[[list[int], int, Thread], Any]


def number(shape: Shape, data: bytes) -> Any:
    if shape.name.startswith(("int", "uint")):
        value = int.from_bytes(data, "little", signed=shape.name[0] == "i")
        return UNINITIALISED if data == FRESH or data == 2 * FRESH else Scalar(value, shape.name)
    if data.count(0xFF) == len(data):
        return UNINITIALISED
    return Scalar(float(np.frombuffer(data, BY_NAME[shape.name].numpy)[0]), shape.name)


def tensor(handle: int, offset: int, objects: Objects) -> Any:
    found = objects[handle]
    return found.snapshot() if type(found) is Unusable else found.reference(offset)


class VariableLog:
    def __init__(self, sites: Mapping[int, Site], pointers: Pointers) -> None:
        self._sites, self._pointers = sites, pointers
        self._remembered: list[dict[bytes, Any]] = []

    def forget(self) -> None:
        """The same pointer means another array in the next launch."""
        for values in self._remembered:
            values.clear()

    def handler(self, info: NoteInfo) -> Handler:
        members = tuple(name for each in info.variables if each.name == THIS for name, _, _ in each.shape.parts)
        names = (*(each.name for each in info.variables), *dict(info.constants))
        note = Note(info.action, info.function, names, members)
        sites, log, constants = self._sites, recorder.note_plain, [value for _, value in info.constants]
        readers, length = [], 2
        for variable in info.variables:
            readers.append((self._reader(variable), length))
            length += words_of(variable)

        # A loop logs more often than it steps, so the usual kinds of entry each have a short way.
        def run(words: list[int], at: int, thread: Thread) -> int:
            log(note, sites[words[at + 1]], [read(words, at + offset, thread) for read, offset in readers] + constants)
            return at + length

        def run_for_none(words: list[int], at: int, thread: Thread) -> int:
            log(note, sites[words[at + 1]], constants)
            return at + length

        def run_for_one(words: list[int], at: int, thread: Thread) -> int:
            log(note, sites[words[at + 1]], (readers[0][0](words, at + 2, thread), *constants))
            return at + length

        def run_for_tensor(words: list[int], at: int, thread: Thread) -> int:
            log(note, sites[words[at + 1]], (tensor(words[at + 2], words[at + 3], thread.objects),))
            return at + length

        if length == 4 and len(names) == 1 and info.variables[0].shape.kind == "tensor":
            return run_for_tensor
        return (run_for_none, run_for_one, run)[min(len(readers), 2)]

    def _reader(self, variable: Variable) -> Reader:
        shape, size, indirect = variable.shape, variable.size, variable.access != DIRECT
        remembered: dict[bytes, Any] = {}
        self._remembered.append(remembered)

        def read(words: list[int], at: int, thread: Thread) -> Any:
            if indirect:
                if words[at] != -1:
                    return self._pointer(words[at], shape)
                at += 1
            if shape.kind == "tensor":
                return tensor(words[at], words[at + 1], thread.objects)
            data = thread.data[8 * at : 8 * at + size]
            value = remembered.get(data)
            if value is None:
                if len(remembered) > MAX_REMEMBERED:
                    remembered.clear()
                value = remembered[data] = self.value(shape, data, thread.objects)
            return value

        return read

    def _pointer(self, address: int, target: Shape) -> Any:
        if address.to_bytes(8, "little", signed=True) == 2 * FRESH:
            return UNINITIALISED
        found = self._pointers(address, BY_NAME[target.name] if target.kind == "number" else uint8)
        return found or Opaque(f"{target.name}*" if address else "nullptr")

    def value(self, shape: Shape, data: bytes, objects: Objects) -> Any:
        match shape.kind:
            case "number":
                return number(shape, data)
            case "bool":
                return bool(data[0]) if data[0] <= 1 else UNINITIALISED
            case "enum":
                whole = int.from_bytes(data, "little", signed=True)
                return Opaque(dict(shape.members).get(whole, f"{shape.name}({whole})"))
            case "tensor":
                handle, offset = TWO_WORDS.unpack(data)
                return tensor(handle, offset, objects)
            case "object":
                found = objects.get(int.from_bytes(data, "little", signed=True))
                return Opaque(shape.name) if found is None else snapshot(found, 0)
            case "pointer" | "reference":
                return self._pointer(int.from_bytes(data, "little", signed=True), shape.parts[0][2])
            case "struct" | "array":
                parts = [
                    (name, self.value(part, data[offset : offset + part.size], objects))
                    for name, offset, part in shape.parts
                    if offset + part.size <= len(data)
                ]
                return Fields(shape.name, dict(parts)) if shape.kind == "struct" else [value for _, value in parts]
        return Opaque(shape.name)


def words_of(variable: Variable) -> int:
    return (variable.access != DIRECT) + (variable.size + 7) // 8
