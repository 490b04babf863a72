"""What the calls ask of the front end whose kernel is running."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import index
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, int1
from emulator.trace.language import Language
from emulator.trace.recorder import recorder
from emulator.trace.values import Site


class Subclasses(dict[type, Any]):
    """By a class of the API, the one that a kernel gets instead."""

    def __missing__(self, kind: type) -> type:
        self[kind] = kind
        return kind


class Frontend:
    """These defaults serve a front end whose values are plain numbers."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.subclasses = Subclasses()

    def scalar(self, value: Any, dtype: DataType) -> Any:
        """A call's result, wrapped or rounded to its type."""
        if dtype is int1:
            return bool(value)
        if isinstance(value, int) and dtype.is_int():
            value = np.uint64(value % (1 << 64))
        with np.errstate(all="ignore"):
            return (int if dtype.is_int() else float)(np.asarray(value).astype(dtype.numpy))

    def convert(self, value: Any, dtype: DataType) -> Any:
        """A scalar argument in the type that the call needs."""
        return self.scalar(value, dtype)

    def index(self, value: Any) -> int:
        """An offset or an index, in elements."""
        return index(value)

    def unwrap(self, value: Any) -> Any:
        """An argument without the wrapper that marks it as a compile-time value."""
        return value

    def template_argument(self, name: str, value: Any) -> int:
        """A number that must be known at compile time."""
        return index(value)

    def name_of(self, owner: object) -> str:
        """What the user calls a queue, a TBuf or a pool."""
        return type(owner).__name__

    def calling_site(self) -> Site:
        """The user's statement, also on the host."""
        return recorder.site

    def explain_arguments(self, call: str, values: Sequence[Any]) -> str:
        """The cause and the fix, where arguments that fit none of a call's forms are a common mistake."""
        return ""

    def adapt(
        self, call: str, form: Callable[..., Any], given: dict[str, Any], keywords: frozenset[str]
    ) -> Callable[..., Any]:
        """A call's form with the language's own checks added. It is asked once for each mix of argument types."""
        return form


class Active:
    def __init__(self) -> None:
        self.frontend = Frontend(Language())


active = Active()


@contextmanager
def using(frontend: Frontend) -> Iterator[None]:
    before, active.frontend = active.frontend, frontend
    try:
        yield
    finally:
        active.frontend = before
