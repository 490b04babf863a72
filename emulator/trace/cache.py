"""Indexes of a launch are built once, when first needed, and go when it does."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

from emulator.trace.model import Launch

P = ParamSpec("P")
T = TypeVar("T")


def per_launch(build: Callable[Concatenate[Launch, P], T]) -> Callable[Concatenate[Launch, P], T]:
    """Cache by launch and positional arguments. A result that held its launch would keep it for ever."""
    built: WeakKeyDictionary[Launch, dict[tuple[Any, ...], T]] = WeakKeyDictionary()

    @wraps(build)
    def cached(launch: Launch, /, *args: P.args, **kwargs: P.kwargs) -> T:
        results = built.setdefault(launch, {})
        if args not in results:
            results[args] = build(launch, *args, **kwargs)
        return results[args]

    return cast(Callable[Concatenate[Launch, P], T], cached)
