"""Binds a call to one of its forms by the types of its arguments, and says what is accepted when none fits."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from itertools import chain
from types import UnionType
from typing import Any, ParamSpec, Protocol, TypeVar, Union, get_args, get_origin, get_type_hints, overload

import numpy as np

from emulator.api.frontend import active
from emulator.trace.values import Handle

Form = Callable[..., Any]
# A tree: by the front end, then by each argument's keyword and type. The key None holds the form for those so far.
Choices = dict[Any, Any]
F = TypeVar("F", bound=Form)
R_co = TypeVar("R_co", covariant=True)
R = TypeVar("R")
P = ParamSpec("P")
Q = ParamSpec("Q")
S = ParamSpec("S")


class TwoForms(Protocol[P, Q, R_co]):
    """How a type checker and an editor see a call."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: Q.args, **kwargs: Q.kwargs) -> R_co: ...


class ThreeForms(Protocol[P, Q, S, R_co]):
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: Q.args, **kwargs: Q.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: S.args, **kwargs: S.kwargs) -> R_co: ...


@overload
def call(form: F, /, *, name: str | None = None) -> F: ...
@overload
def call(a: Callable[P, R], b: Callable[Q, R], /, *, name: str) -> TwoForms[P, Q, R]: ...
@overload
def call(a: Callable[P, R], b: Callable[Q, R], c: Callable[S, R], /, *, name: str) -> ThreeForms[P, Q, S, R]: ...
@overload
def call(*forms: Form, name: str) -> Form: ...
def call(*forms: Form, name: str | None = None) -> Any:
    """An API call whose forms are tried in order, by their annotations. Use it as a decorator for a single form.

    A parameter that is annotated `int` or `bool` arrives as a plain one. `float` takes any number, as it came.
    """
    title = name or forms[0].__name__
    chosen: Choices = {}

    @wraps(forms[0])
    def bound(*args: Any, **kwargs: Any) -> Any:
        frontend = active.frontend
        try:
            branch = chosen[frontend]
            for value in args:
                branch = branch[type(value)]
            for keyword in kwargs:
                branch = branch[keyword][type(kwargs[keyword])]
            form = branch[None]
        except KeyError:
            form = None
        if form is None:
            unwrap = frontend.unwrap
            if any(unwrap(value) is not value for value in (*args, *kwargs.values())):
                return bound(*map(unwrap, args), **{keyword: unwrap(value) for keyword, value in kwargs.items()})
            form, branch = choose(title, forms, args, kwargs), chosen
            for key in (frontend, *map(type, args), *chain(*zip(kwargs, map(type, kwargs.values()), strict=True))):
                branch = branch.setdefault(key, {})
            branch[None] = form
        return form(*args, **kwargs)

    bound.__name__ = bound.__qualname__ = title
    vars(bound)["forms"] = forms
    return bound


def forms_of(function: Form) -> tuple[Form, ...]:
    """A plain function is its own one form."""
    return getattr(function, "forms", (function,))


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
            plain_form = casting(form, list(signature.parameters), casts) if casts else form
            return active.frontend.adapt(title, plain_form, dict(given), frozenset(kwargs))
    given_text = [*map(type_name, args), *(f"{keyword}={type_name(value)}" for keyword, value in kwargs.items())]
    if "self" in inspect.signature(forms[0]).parameters:
        del given_text[0]
    if help := active.frontend.explain_arguments(title, [*args, *kwargs.values()]):
        raise TypeError(f"{title} does not take ({', '.join(given_text)}); {help}")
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
    if isinstance(value, Handle) and isinstance(value, int | float):  # A run-time scalar.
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
