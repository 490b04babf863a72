"""Puts probes into a module of LLVM IR: for statements, calls, assignments, scalar work and device pointers.

The module is unoptimised, so each variable has a slot and the instructions are in the order of the source.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from emulator.frontends.cpp.compiler.debug_info import DebugInfo, Shape, without_template
from emulator.frontends.cpp.compiler.generated import TYPES
from emulator.frontends.cpp.statements import Statement, Statements
from emulator.trace.values import Action

NAME = r'(?:[\w.$-]+|"[^"]*")'
FUNCTION = re.compile(rf"^define [^@\n]*@({NAME})\(.*\{{\n(?:.*\n)*?\}}$", re.MULTILINE)
ANNOTATION = re.compile(rf"\{{ ptr @({NAME}), ptr @({NAME}), ptr @{NAME}, i32 \d+, ptr (?:null|@({NAME})) \}}")
ATTACHMENTS = re.compile(r" ![\w.]+ !\d+(?:, ![\w.]+ !\d+)*(?=( \{)?$)", re.MULTILINE)
DECLARE = re.compile(rf"#dbg_declare\(ptr (%{NAME}), (!\d+), !DIExpression\(([^)]*)\), (!\d+)\)")
INSTRUCTION = re.compile(rf"  (?:(%{NAME}) = )?(?:tail )?(\w+)")
LOAD = re.compile(rf"  %{NAME} = load (?:volatile )?(<[^>]*>|\w+), ptr (%{NAME})")
STORE = re.compile(rf"  store (?:volatile )?(<[^>]*>|\w+) .*, ptr (%{NAME}), align")
ELEMENT = re.compile(rf"= getelementptr .*?, ptr ([%@]{NAME})")
COPY = re.compile(rf"@llvm\.mem(?:cpy|move)\S*\(ptr[^%@]*([%@]{NAME}), ptr[^%@]*([%@]{NAME}), i64 (\S+),")
GLOBAL = re.compile(rf"^@({NAME}) = .* !dbg (!\d+)$", re.MULTILINE)
KERNEL_TYPE = re.compile(r"@emu_kernel_type\(i32 noundef (\d+)\)")
FOR_KEY = 0x1000  # Added to the type for one tiling key, which wins over the default.
OPERATIONS = {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor", "icmp"}
OPERATIONS |= {"fcmp", "fadd", "fsub", "fmul", "fdiv", "fneg", "sitofp", "uitofp", "fptosi", "fptoui"}
TERMINATORS = {"br", "switch", "ret", "unreachable", "resume"}
UNWINDING = ("lpad", "ehcleanup", "eh.", "terminate.", "catch")
IR_TYPES = {"half": "float16", "bfloat": "bfloat16", "float": "float32", "double": "float64", "ptr": "uint64"}
IR_TYPES |= {"i8": "uint8", "i16": "int16", "i32": "int32", "i64": "int64"}
CODES = {
    ir: (code, dtype.size) for ir, name in IR_TYPES.items() for code, dtype in enumerate(TYPES) if dtype.name == name
}
PROBES = {
    "emu_at": "void (i32, i32)",
    "emu_loop": "void ()",
    "emu_enter": "void (i32, i32, ...)",
    "emu_enter_kernel": "void (i32, i32, ...)",
    "emu_table": "void (ptr, i64)",
    "emu_leave": "void (i32)",
    "emu_assigned": "void (i32, ptr, i32, i32)",
    "emu_compare": "void ()",
    "emu_load": "ptr (ptr, i32, i32)",
    "emu_store": "ptr (ptr)",
    "emu_stored": "void (ptr, i32, i32)",
    "emu_copy": "void (ptr, ptr, i64)",
    "emu_printf": "i32 (ptr, ...)",
}
DIRECT, REFERENCE, POINTER = range(3)  # As in probes.cpp.
MAX_VARIABLE_BYTES = 4096
UNIT_SHIFT = 20  # The ids of a unit's sites and notes begin at its number, shifted by this.


class Variable(NamedTuple):
    name: str
    shape: Shape  # Of what it refers to, unless its access is DIRECT.
    access: int

    @property
    def size(self) -> int:
        return min(self.shape.size, MAX_VARIABLE_BYTES)


class NoteInfo(NamedTuple):
    action: Action
    function: str
    variables: tuple[Variable, ...] = ()
    constants: tuple[tuple[str, int], ...] = ()  # Template parameters.


class Kernel(NamedTuple):
    symbol: str
    type: int  # A KernelMetaType, or 0 if the source does not say.
    uses: str  # The linker's names of all functions that it reaches.
    tables: tuple[str, ...]  # The `__gm__` arrays of the source that those use.


@dataclass
class Symbols:
    """What the ids in a program's records stand for."""

    sites: dict[int, Statement] = field(default_factory=dict)
    notes: dict[int, NoteInfo] = field(default_factory=dict)
    kernels: dict[int, Kernel] = field(default_factory=dict)  # By the note of their entry.
    constants: dict[str, tuple[Shape, int]] = field(default_factory=dict)
    tilings: dict[str, Shape] = field(default_factory=dict)  # The structs that GET_TILING_DATA reads, by name.

    def update(self, other: "Symbols") -> None:
        for name, table in vars(other).items():
            getattr(self, name).update(table)


class Probed(NamedTuple):
    module: str  # Without debug information.
    symbols: Symbols
    device_functions: set[str]


def add_probes(module: str, sources: Mapping[str, str], unit: int) -> Probed:
    """`sources` has the user's files."""
    code, _, metadata = module.partition("\n!llvm.")
    probed = Module(code, DebugInfo(metadata), sources, unit)
    code = ATTACHMENTS.sub("", FUNCTION.sub(probed.function, code)).replace(",\n", "\n")
    code = re.sub(r'(?m)^(?:    #dbg_.*|@llvm\.global\.annotations .*|@.*, section "llvm\.metadata")\n', "", code)
    declared = set(re.findall(r"\ndeclare [^@\n]*@(emu_\w+)", code))
    declarations = [
        f"declare {kind.replace(' ', f' @{name}', 1)}" for name, kind in PROBES.items() if name not in declared
    ]
    return Probed(
        "\n".join([code, "@emu_site = external global i32", *declarations, ""]), probed.symbols, probed.device
    )


class Module:
    def __init__(self, code: str, info: DebugInfo, sources: Mapping[str, str], unit: int) -> None:
        self.info, self.sources, self.symbols = info, sources, Symbols()
        self.bodies = {found[1]: found[0] for found in FUNCTION.finditer(code)}
        self.marks: dict[str, dict[str, list[int]]] = {}
        self._statements: dict[str, Statements] = {}
        self._site_ids: dict[Statement, int] = {}
        self._first_id = (unit << UNIT_SHIFT) + 1
        values = dict(re.findall(rf'(?m)^@({NAME}) = (.*), section "llvm\.metadata"$', code))
        for function, mark, arguments in ANNOTATION.findall(values.get("llvm.global.annotations", "")):
            numbers = map(int, re.findall(r"i\d+ (\d+)", values.get(arguments, "")))
            self.marks.setdefault(function, {})[values[mark].partition('c"')[2].removesuffix('\\00"')] = list(numbers)
        self.device = self.called_from(set(self.marks))
        self.symbols.tilings = {shape.name: shape for shape in info.type_arguments("ReadTiling")}
        for variable, bits in info.constants:
            if info.file(variable) in sources:
                self.symbols.constants[info.name(variable)] = info.shape(info[variable].get("type")), bits
        self.tables: dict[str, tuple[str, int]] = {}  # By symbol: the name and the size.
        for symbol, node in GLOBAL.findall(code):
            variable = info[node].get("var", "")
            if (text := sources.get(info.file(variable))) and "__gm__" in text and info.name(variable):
                line = "".join(text.split("\n")[int(info[variable].get("line", 1)) - 1 :][:1])
                if "__gm__" in line and (shape := info.shape(info[variable].get("type"))).kind == "array":
                    self.tables[symbol] = info.name(variable), shape.size

    def called_from(self, roots: set[str]) -> set[str]:
        called_functions, pending = set(roots), list(roots)
        while pending:
            called = (
                set(re.findall(rf"@({NAME})", self.bodies.get(pending.pop(), ""))) & self.bodies.keys()
            ) - called_functions
            called_functions |= called
            pending += called
        return called_functions

    def site(self, location: str, function: str) -> int:
        """The id of the statement at a location, or 0 if that is not in the user's files."""
        fields = self.info[location]
        file, line = self.info.file(fields.get("scope", "")), int(fields.get("line", 0))
        if not line or file not in self.sources:
            return 0
        if file not in self._statements:
            self._statements[file] = Statements(file, self.sources[file])
        statement = self._statements[file].at(line, int(fields.get("column", 0)), function)
        number = self._site_ids.setdefault(statement, self._first_id + len(self._site_ids))
        self.symbols.sites[number] = statement
        return number

    def note(self, note: NoteInfo) -> int:
        number = self._first_id + len(self.symbols.notes)
        self.symbols.notes[number] = note
        return number

    def function(self, found: re.Match[str]) -> str:
        symbol, text = found[1], found[0]
        scope = "".join(re.findall(r"!dbg (!\d+) \{$", text[: text.index("\n")]))
        is_users = self.info.file(scope) in self.sources and "Artificial" not in self.info[scope].get("flags", "")
        if not is_users and symbol not in self.device:
            return text
        name = without_template(self.info.name(scope)).replace("operator()", "lambda")
        lines = re.sub(r"\n(?: {4,}(?![ #])|  (?=\]))", " ", text).split("\n")
        if symbol not in self.device:
            return "\n".join(self._on_host(lines, name))
        if is_users:
            lines = DeviceFunction(self, symbol, scope, name, lines).lines
        return "\n".join(through_pointers(lines))

    def _on_host(self, lines: list[str], name: str) -> Iterator[str]:
        """The host only keeps its line, for the acl calls and for a crash."""
        site = 0
        for line in lines:
            parsed, location = INSTRUCTION.match(line), re.search(r"!dbg (!\d+)", line)
            if not parsed:
                site = 0
            elif location and parsed[2] not in ("phi", "landingpad", "br") and (here := self.site(location[1], name)):
                if here != site:
                    yield f"  store i32 {here}, ptr @emu_site"
                site = 0 if parsed[2] == "call" else here
            yield line


class DeviceFunction:
    """One of the user's functions that a core can run."""

    def __init__(self, module: Module, symbol: str, scope: str, name: str, lines: list[str]) -> None:
        self.module, self.name = module, name
        self.lines: list[str] = []
        self.variables: dict[str, tuple[int, Variable]] = {}  # By slot: the note of an assignment, and what it holds.
        self.roots: dict[str, str] = {}  # For each address inside a variable: its slot.
        # The statement that the lines so far end in.
        self.site = 0
        self.assigned: dict[str, None] = {}
        self.may_change = False
        self.exit: int | None = None  # Where its last block ends, if that is not the present one.
        self.probe: tuple[int, int] | None = None  # The line of its emu_at in this block, and the work so far.
        self.label = ""
        self._left = module.note(NoteInfo(Action.LEAVE, name))
        body = self._enter(symbol, scope, lines)
        for line in lines[body:]:
            self._add(line)

    def _enter(self, symbol: str, scope: str, lines: list[str]) -> int:
        """Copies the lines that make the slots and store the parameters, and says how many those are."""
        info, module = self.module.info, self.module
        end, parameters = 2, []
        for index, line in enumerate(lines):
            if (declared := DECLARE.search(line)) and "arg" in info[declared[2]]:
                end = index + 1
                parameters += [declared[1]] * self._declare(declared)
            elif " = alloca " in line and "!dbg" not in line and not parameters:
                end = index + 1
        constants = info.template_numbers(info[scope].get("scope", "")) | info.template_numbers(scope)
        variables = tuple(self.variables[slot][1] for slot in parameters)
        note = module.note(NoteInfo(Action.ENTER, self.name, variables, tuple(constants.items())))
        marks, tables = module.marks.get(symbol, {}), {}
        if "kernel" in marks:
            called_functions = sorted(module.called_from({symbol}))
            outside = [name for name in module.bodies if name.startswith("__cxx_global_var_init")]
            kinds = [
                int(kind) for each in (*called_functions, *outside) for kind in KERNEL_TYPE.findall(module.bodies[each])
            ]
            (declared_type,) = marks.get("type") or [max(kinds, key=lambda kind: kind // FOR_KEY, default=0) % FOR_KEY]
            used = {name for each in called_functions for name in re.findall(rf"@({NAME})", module.bodies[each])}
            tables = {each: table for each, table in module.tables.items() if each in used}
            names = tuple(name for name, _ in tables.values())
            module.symbols.kernels[note] = Kernel(symbol, declared_type, " ".join(called_functions), names)
        arguments = "".join(f", {self._describe(slot)}" for slot in parameters)
        probe = "emu_enter_kernel" if "kernel" in marks else "emu_enter"
        self.lines += [
            *lines[:end],
            *(f"  call void @emu_table(ptr @{each}, i64 {size})" for each, (_, size) in tables.items()),
            f"  call void (i32, i32, ...) @{probe}(i32 {note}, i32 {len(parameters)}{arguments})",
        ]
        return end

    def _declare(self, declared: re.Match[str]) -> bool:
        info = self.module.info
        slot, node, expression, _ = declared.groups()
        name, shape, access = info.name(node), info.shape(info[node].get("type")), DIRECT
        if not name or name.startswith("__") or expression not in ("", "DW_OP_deref"):
            return False
        if expression:
            access = REFERENCE
        elif shape.kind == "reference" or (name == "this" and shape.parts):
            shape, access = shape.parts[0][2], REFERENCE
        elif shape.kind == "pointer" and shape.parts[0][2].kind == "struct":
            shape, access = shape.parts[0][2], POINTER
        variable = Variable(name, shape, access)
        self.variables[slot] = self.module.note(NoteInfo(Action.ASSIGN, self.name, (variable,))), variable
        self.roots["%this1" if name == "this" else slot] = slot
        return True

    def _describe(self, slot: str) -> str:
        note, variable = self.variables[slot]
        return f"i32 {note}, ptr {slot}, i32 {variable.size}, i32 {variable.access}"

    def _add(self, line: str) -> None:
        parsed, declared = INSTRUCTION.match(line), DECLARE.search(line)
        if not parsed and not declared:
            if line[:1] not in " }":
                self.label, self.probe = line, None
            self.lines.append(line)
            return
        opcode = parsed[2] if parsed else "declare"
        if self.label.startswith(UNWINDING) or opcode in ("phi", "landingpad") or "!annotation" in line:
            pass
        elif opcode in TERMINATORS:
            self._end_block(opcode, line)
        else:
            location = declared[4] if declared else "".join(re.findall(r"!dbg (!\d+)", line))
            if location and (site := self.module.site(location, self.name)):
                self._enter_statement(site)
            if declared:
                if self._declare(declared):
                    self.assigned[declared[1]] = None
            elif parsed:
                self._work(opcode, parsed[1], line)
                return
        self.lines.append(line)

    def _enter_statement(self, site: int) -> None:
        if site != self.site:
            self._end_statement()
        if site != self.site or not self.probe:
            self.probe = len(self.lines), 0
            self.lines.append(f"  call void @emu_at(i32 {site}, i32 0)")
        self.site, self.exit = site, None

    def _work(self, opcode: str, result: str | None, line: str) -> None:
        self.lines += _on_device(line, len(self.lines)) if "@printf(" in line else [line]
        # A loop's own test and increment count as one pass, as in Python.
        counts = (
            opcode in OPERATIONS
            and "!nosanitize" not in line
            and not (opcode == "icmp" and self.label.startswith("for.cond"))
        )
        if (counts or ".with.overflow." in line) and self.probe and not self.label.startswith("for.inc"):
            self.probe = self.probe[0], self.probe[1] + 1
            self.lines[self.probe[0]] = f"  call void @emu_at(i32 {self.site}, i32 {self.probe[1]})"
        elif result and (element := ELEMENT.search(line)):
            if element[1] in self.roots:
                self.roots[result] = self.roots[element[1]]
        elif written := STORE.match(line) or COPY.search(line):
            target = written[2] if opcode == "store" else written[1]
            if opcode == "store" and target in self.variables:
                self.assigned.pop(target, None)
                self.lines.append(f"  call void @emu_assigned({self._describe(target)})")
            elif target in self.roots:
                self.assigned[self.roots[target]] = None
            else:
                self.may_change = True
        elif opcode in ("call", "invoke") and "!nosanitize" not in line:
            self.may_change = True

    def _end_block(self, opcode: str, line: str) -> None:
        if opcode == "ret":
            self._end_statement()
            self.lines.append(f"  call void @emu_leave(i32 {self._left})")
        elif self.exit is None:
            self.exit = len(self.lines)
        if "!llvm.loop" in line:
            self.lines.append("  call void @emu_loop()")

    def _end_statement(self) -> None:
        """Logs what it has assigned, where it ends."""
        probes = [f"  call void @emu_assigned({self._describe(slot)})" for slot in self.assigned]
        probes += ["  call void @emu_compare()"] * self.may_change
        at = len(self.lines) if self.exit is None else self.exit
        self.lines[at:at] = probes
        self.assigned, self.may_change, self.exit, self.probe = {}, False, None, None


def _on_device(printf: str, number: int) -> Iterator[str]:
    """The device's printf also takes the 16-bit floats, which C does not promote."""
    for index, small in enumerate(re.findall(r", ((?:half|bfloat) (?:noundef )?[^ ,)]+)", printf)):
        wide = f"%emu.wide.{number}.{index}"
        yield f"  {wide} = fpext {small.replace('noundef ', '')} to double"
        printf = printf.replace(f", {small}", f", double {wide}", 1)
    yield printf.replace("@printf(", "@emu_printf(")


def through_pointers(lines: list[str]) -> Iterator[str]:
    """Sends each access that may reach the device's memory to the runtime, which tells by the address."""
    own = {"%this1", "%agg.result"}  # Addresses on the stack.
    for number, line in enumerate(lines):
        parsed = INSTRUCTION.match(line)
        result, opcode = parsed.groups() if parsed else ("", "")
        if opcode == "alloca" or (opcode == "getelementptr" and (base := ELEMENT.search(line)) and base[1] in own):
            own.add(result)
        elif (access := LOAD.match(line) or STORE.match(line)) and access[2] not in own and (kind := _kind(access[1])):
            pointer, stand_in = access[2], f"%emu.{number}"
            line = f"{line[: access.start(2)]}{stand_in}{line[access.end(2) :]}"
            if opcode == "load":
                yield f"  {stand_in} = call ptr @emu_load(ptr {pointer}, {kind})"
            else:
                yield from (f"  {stand_in} = call ptr @emu_store(ptr {pointer})", line)
                line = f"  call void @emu_stored(ptr {pointer}, {kind})"
        elif (copy := COPY.search(line)) and any(end[0] == "%" and end not in own for end in copy.groups()[:2]):
            line = "  call void @emu_copy(ptr {}, ptr {}, i64 {})".format(*copy.groups())
        yield line


def _kind(ir_type: str) -> str:
    """An access's size and the code of its type, as a probe's arguments."""
    count, element = vector.groups() if (vector := re.fullmatch(r"<(\d+) x (\w+)>", ir_type)) else (1, ir_type)
    if element not in CODES:
        return ""
    code, size = CODES[element]
    return f"i32 {int(count) * size}, i32 {code}"
