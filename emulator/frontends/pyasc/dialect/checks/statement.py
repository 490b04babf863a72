"""What is known at a statement that is about to run, found without running any code of the user's."""

import ast
import builtins
import inspect
import operator
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from types import FrameType, FunctionType, MemberDescriptorType, MethodDescriptorType, ModuleType
from typing import Any, NamedTuple

from emulator.api.scalars import plain
from emulator.frontends.pyasc.dialect.ast_queries import last_name
from emulator.frontends.pyasc.dialect.checks.scope import Scope
from emulator.frontends.pyasc.dialect.function_facts import CALLER, Body, places
from emulator.frontends.pyasc.dialect.scalars import ConstExpr, is_runtime
from emulator.isa import dtype as dtypes
from emulator.isa.dtype import DataType
from emulator.machine.tensor import FIELDS, Tensor

UNKNOWN: Any = object()
ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


DEVICE_MODULES = ("emulator.api.", "emulator.frontends.pyasc.asc.")


def is_ours(value: Any) -> bool:
    """Whether a function, a class or an object is part of `asc`."""
    kind = value if isinstance(value, type | FunctionType) else type(value)
    return str(kind.__module__).startswith("emulator.")


def is_device_value(value: Any) -> bool:
    """Whether pyasc holds it in a variable on the device: a run-time scalar, a tensor, a queue, a struct."""
    if isinstance(value, Enum | DataType | type | FunctionType | ConstExpr):
        return False
    module = type(value).__module__
    return is_runtime(value) or module.startswith(DEVICE_MODULES) or hasattr(type(value), "struct_fields")


def default_dtype(value: int | float) -> DataType:
    return dtypes.int1 if isinstance(value, bool) else dtypes.int32 if isinstance(value, int) else dtypes.float32


def device_type(value: Any) -> str:
    """The type of a device value or of a number, in words. Values of one type get the same words."""
    if isinstance(value, int | float):
        return (value.dtype if is_runtime(value) else default_dtype(value)).name
    words = type(value).__name__.removesuffix("Auto")
    if is_ours(value) and isinstance(dtype := getattr(value, "dtype", None), DataType):
        return f"{dtype.name} {words}"
    if is_ours(value) and isinstance(position := getattr(value, "position", None), Enum):
        depth = f", {value.depth}" if hasattr(value, "depth") else ""
        return f"{words}({position.name}{depth})"
    return words


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, ModuleType):
        return vars(owner).get(name, UNKNOWN)
    found = inspect.getattr_static(owner, name, UNKNOWN)
    if isinstance(found, staticmethod | classmethod):
        return found.__func__
    is_field = isinstance(found, MemberDescriptorType) or (isinstance(owner, Tensor) and name in FIELDS)
    if is_field or (isinstance(owner, type) and issubclass(owner, Enum)):
        return getattr(owner, name, UNKNOWN)
    computed = hasattr(type(found), "__get__") and not isinstance(found, FunctionType | MethodDescriptorType)
    return UNKNOWN if computed else found


class StaticNumber(NamedTuple):
    """A number, as pyasc sees it."""

    dtype: DataType | None  # None at compile time.
    value: Any = None  # At run time, None unless pyasc folds it to a constant.


def _computed(compute: Callable[[Any, Any], Any], left: StaticNumber, right: StaticNumber) -> Any:
    if left.value is None or right.value is None:
        return None
    if left.dtype or right.dtype:  # Only where C and Python agree.
        if not all(isinstance(each.value, int) and each.value >= 0 for each in (left, right)):
            return None
        compute = operator.floordiv if compute is operator.truediv else compute
    try:
        return compute(left.value, right.value)
    except (ArithmeticError, TypeError, ValueError):
        return None


def calling_statement(frame: FrameType) -> "Statement | None":
    """The statement that called a rewritten function."""
    place, outer = places.get(frame.f_locals[CALLER]), frame.f_back
    while outer and CALLER not in outer.f_code.co_varnames:
        outer = outer.f_back
    return Statement(*place, outer) if place and outer and outer.f_code.co_name == place[0].code.co_name else None


class Statement:
    def __init__(self, body: Body, node: ast.stmt, frame: FrameType) -> None:
        self.body = body
        self.node = node
        self.frame = frame
        self.locals = dict(frame.f_locals)
        self.globals = frame.f_globals

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.body, self.node)

    def peek(self, node: ast.expr) -> Any:
        """The value of a constant, a name, an attribute or an item; otherwise UNKNOWN."""
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name in self.body.locals or name in self.locals:
                return ConstExpr.unwrap(self.locals.get(name, UNKNOWN))
            case ast.Name(name):
                return ConstExpr.unwrap(self.globals.get(name, vars(builtins).get(name, UNKNOWN)))
            case ast.Attribute(owner, name) if (found := self.peek(owner)) is not UNKNOWN:
                return attribute(found, name)
            case ast.Subscript(owner, index) if type(items := self.peek(owner)) in (list, tuple):
                if type(at := self.peek(index)) is int and -len(items) <= at < len(items):
                    return items[at]
        return UNKNOWN

    def static_number(self, node: ast.expr) -> StaticNumber | None:
        """None if it is not a number, or if only running it would tell."""
        match node:
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
                if (a := self.static_number(left)) and (b := self.static_number(right)):
                    return StaticNumber(a.dtype or b.dtype, _computed(ARITHMETIC[type(op)], a, b))
                return StaticNumber(a.dtype) if a and a.dtype else None
            case ast.Compare(left, [op], [right]) if type(op) in COMPARISONS:
                if (a := self.static_number(left)) and (b := self.static_number(right)):
                    return StaticNumber(
                        dtypes.int1 if a.dtype or b.dtype else None, _computed(COMPARISONS[type(op)], a, b)
                    )
                return None
            case ast.UnaryOp(ast.USub(), operand):
                return self.static_number(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
            case ast.IfExp(test, yes, no):
                if (known := self.static_number(test)) and known.value is not None:
                    chosen = self.static_number(yes if known.value else no)
                    return chosen and self.materialized(chosen)
                chosen = self.static_number(yes)
                return chosen and StaticNumber(self.materialized(chosen).dtype)
            case ast.Call():
                return self._result(node)
        value = self.peek(node)
        if not is_runtime(value):
            return StaticNumber(None, value) if isinstance(value, int | float) else None
        binding = self.scope.names.get(node.id) if isinstance(node, ast.Name) else None
        return StaticNumber(value.dtype, binding.folded if binding and binding.folded == plain(value) else None)

    def conversion(self, node: ast.expr) -> tuple[ast.expr, DataType] | None:
        """The operand and the type of `x.cast(dtype)` or `asc.number(x, dtype)`."""
        match node:
            case ast.Call(ast.Attribute(value, "cast"), [target]):
                pass
            case ast.Call(function, [value, target]) if last_name(function) == "number":
                if not is_ours(self.peek(function)):
                    return None
            case _:
                return None
        return (value, dtype) if isinstance(dtype := self.peek(target), DataType) else None

    def _result(self, node: ast.Call) -> StaticNumber | None:
        if conversion := self.conversion(node):
            source, dtype = self.static_number(conversion[0]), conversion[1]
            return StaticNumber(
                dtype, source.value if source and isinstance(source.value, int) and dtype.is_int() else None
            )
        if isinstance(node.func, ast.Attribute) and node.func.attr == "get_value":
            tensor = self.peek(node.func.value)
            if is_ours(tensor) and isinstance(element := getattr(tensor, "dtype", None), DataType):
                return StaticNumber(element)
        return None

    @staticmethod
    def materialized(number: StaticNumber) -> StaticNumber:
        return (
            number if number.dtype or number.value is None else StaticNumber(default_dtype(number.value), number.value)
        )
