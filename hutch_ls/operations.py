"""How an operation is declared: by marking its method, whose signature and docstring say the rest.

`@command()` marks a method of `Workspace`, and `@event()` one of `Recorder`. `table` lists them. The
language server, the link and the plugins' generated types all read that table, so a new argument of
a marked method needs no other declaration. Nothing here knows a protocol or calls a method.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

from hutch_ls.model.as_json import camel_case

_Method = TypeVar("_Method", bound=Callable[..., Any])


@dataclass
class Option:
    type: Any
    """Its annotation, without `None`: in a message, null counts as absent."""
    required: bool = False


Options = dict[str, Option]
"""By their Python names."""


@dataclass
class Operation:
    name: str
    options: Options
    result: Any
    help: str
    lsp_name: str = ""
    """Empty if the language server does not offer it."""
    lsp_omits: tuple[str, ...] = ()

    @property
    def lsp_options(self) -> Options:
        return {name: option for name, option in self.options.items() if name not in self.lsp_omits}


_MARKS: dict[object, tuple[str, str]] = {}


def command(*, lsp_omits: str = "") -> Callable[[_Method], _Method]:
    """The method is also the LSP command `hutch.NAME`, with all its options but those in `lsp_omits`."""
    return lambda method: _mark(method, f"hutch.{camel_case(method.__name__)}", lsp_omits)


def event(lsp_name: str = "", *, lsp_omits: str = "") -> Callable[[_Method], _Method]:
    """A hook may call the method through the link. With `lsp_name`, so may an LSP client."""
    return lambda method: _mark(method, lsp_name, lsp_omits)


def table(owner: type) -> list[Operation]:
    """The operations that a class itself declares, in its order."""
    rows = []
    for method in filter(inspect.isfunction, vars(owner).values()):
        if method in _MARKS:
            lsp_name, lsp_omits = _MARKS[method]
            rows.append(replace(describe(method), lsp_name=lsp_name, lsp_omits=tuple(lsp_omits.split())))
    return rows


def describe(function: Callable[..., Any]) -> Operation:
    """The first parameter is what the function works on. The others are its options."""
    types = get_type_hints(function)
    options: Options = {}
    for name, parameter in list(inspect.signature(function).parameters.items())[1:]:
        if parameter.kind is not parameter.VAR_KEYWORD:
            options[name] = Option(without_none(types[name]), parameter.default is parameter.empty)
        elif unpacked := get_args(types[name]):
            (keys,) = unpacked
            for key, kind in get_type_hints(keys).items():
                options[key] = Option(without_none(kind), key in keys.__required_keys__)
    return Operation(function.__name__, options, types["return"], inspect.getdoc(function) or "")


def alternatives(kind: Any) -> tuple[Any, ...]:
    """The members of a union, or else the type itself."""
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def without_none(kind: Any) -> Any:
    return reduce(or_, [each for each in alternatives(kind) if each is not NoneType])


def _mark(method: _Method, lsp_name: str, lsp_omits: str) -> _Method:
    _MARKS[method] = lsp_name, lsp_omits
    return method
