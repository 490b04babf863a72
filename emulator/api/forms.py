"""Binds a call to one of its forms by the types of its arguments, and says what is accepted when none fits."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from emulator.frontends.pyasc.dialect.scalars import ConstExpr

Form = Callable[..., Any]


def call(*forms: Form, name: str | None = None) -> Form:
    """An API call whose forms are tried in order, by their annotations. Use it as a decorator for a single form.

    A parameter that is annotated `int` or `bool` arrives as a plain one. `float` takes any number, as it came.
    """
    title = name or forms[0].__name__
    chosen: dict[tuple[Any, ...], Form] = {}

    @wraps(forms[0])
    def bound(*args: Any, **kwargs: Any) -> Any:
        key = (*map(type, args), *kwargs, *map(type, kwargs.values())) if kwargs else tuple(map(type, args))
        form = chosen.get(key)
        if form is None:
            if ConstExpr in key:
                unwrap = ConstExpr.unwrap
                return bound(*map(unwrap, args), **{keyword: unwrap(value) for keyword, value in kwargs.items()})
            form = chosen[key] = choose(title, forms, args, kwargs)
        return form(*args, **kwargs)

    bound.__name__ = bound.__qualname__ = title
    vars(bound)["forms"] = forms
    return bound


@cache
def hints(form: Form) -> dict[str, Any]:
    return get_type_hints(form)


def accepts(hint: Any, value: Any) -> bool:
    if get_origin(hint) in (Union, UnionType):
        return any(accepts(option, value) for option in get_args(hint))
    if hint in (int, bool):
        return isinstance(value, int | np.integer | np.bool_)
    if hint is float:
        return isinstance(value, int | float | np.generic)
    if get_origin(hint) is list:
        return isinstance(value, list | tuple)
    return hint is Any or isinstance(value, get_origin(hint) or hint)


def choose(title: str, forms: tuple[Form, ...], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Form:
    for form in forms:
        signature = inspect.signature(form)
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError:
            continue
        kinds = {name: hints(form).get(name, Any) for name in given}
        if all(accepts(kinds[name], value) for name, value in given.items()):
            casts = {name: cast for name, value in given.items() if (cast := plain_type(kinds[name], value))}
            return casting(form, list(signature.parameters), casts) if casts else form
    given_text = [*map(type_name, args), *(f"{keyword}={type_name(value)}" for keyword, value in kwargs.items())]
    if "self" in inspect.signature(forms[0]).parameters:
        del given_text[0]
    accepted = "".join(f"\n    {title}({parameters_text(form)})" for form in forms)
    raise TypeError(f"{title} does not take ({', '.join(given_text)}). It takes:{accepted}")


def plain_type(hint: Any, value: Any) -> type | None:
    """The type to convert an argument to, if it is a run-time scalar, an enum member or a numpy number."""
    for plain in (int, bool):
        if plain in (hint, *get_args(hint)) and accepts(int, value) and get_origin(hint) is not list:
            return None if type(value) is plain else plain
    return None


def casting(form: Form, parameters: list[str], casts: dict[str, type]) -> Form:
    plan = [(parameters.index(name), name, cast) for name, cast in casts.items()]

    def cast_and_call(*args: Any, **kwargs: Any) -> Any:
        values = list(args)
        for position, name, cast in plan:
            if name in kwargs:
                kwargs[name] = cast(kwargs[name])
            else:
                values[position] = cast(values[position])
        return form(*values, **kwargs)

    return cast_and_call


def type_name(value: Any) -> str:
    kind = type(value)
    if kind.__module__.startswith("emulator.frontends.pyasc.dialect") and isinstance(value, int | float):
        return "float" if isinstance(value, float) else "int"
    return "None" if value is None else kind.__name__


def hint_text(hint: Any) -> str:
    if get_origin(hint) in (Union, UnionType):
        return " | ".join(map(hint_text, get_args(hint)))
    return "None" if hint is type(None) else str(getattr(hint, "__name__", hint))


def parameters_text(form: Form) -> str:
    """A form's parameters as a user would write them."""
    parts = []
    for name, parameter in inspect.signature(form).parameters.items():
        if name != "self":
            hint = hints(form).get(name, Any)
            default = getattr(parameter.default, "name", parameter.default)
            parts.append(
                ("*" if parameter.kind is parameter.VAR_POSITIONAL else "")
                + (name if hint is Any else f"{name}: {hint_text(hint)}")
                + ("" if parameter.default is parameter.empty else f" = {default}")
            )
    return ", ".join(parts)
