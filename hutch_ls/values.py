"""Classes of named fields. `dataclasses` would do, but importing and applying it is a quarter of a hook."""

from collections.abc import Callable
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

_REQUIRED: Any = object()


class _Field(NamedTuple):
    default: Any
    default_factory: Callable[[], Any] | None
    shown: bool


def field(
    *, default: Any = _REQUIRED, default_factory: Callable[[], Any] | None = None, shown: bool = True
) -> Any:
    """A field that is not `shown` stays out of `repr` and of JSON."""
    return _Field(default, default_factory, shown)


@dataclass_transform(field_specifiers=(field,))
class Value:
    """A subclass's annotations are its fields. `vars` gives them in that order."""

    _fields: ClassVar[dict[str, _Field]]

    def __init_subclass__(cls) -> None:
        given = {name: vars(cls).get(name, _REQUIRED) for name in cls.__annotations__}
        cls._fields = {
            name: each if isinstance(each, _Field) else field(default=each) for name, each in given.items()
        }

    def __init__(self, *values: Any, **named: Any) -> None:
        self.__dict__ = own = dict(zip(self._fields, values, strict=False))
        if not named and len(values) == len(self._fields):
            return
        for name, (default, default_factory, _) in islice(self._fields.items(), len(values), None):
            if name in named:
                own[name] = named.pop(name)
            elif default_factory:
                own[name] = default_factory()
            elif default is _REQUIRED:
                raise TypeError(f"{type(self).__name__} needs `{name}`")
            else:
                own[name] = default
        if named or len(values) > len(own):
            raise TypeError(f"{type(self).__name__} takes only {', '.join(own)}, each once")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            getattr(self, name) == getattr(other, name) for name in self._fields
        )

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in shown_fields(type(self)))
        return f"{type(self).__name__}({', '.join(shown)})"

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**({name: getattr(self, name) for name in self._fields} | changes))


def shown_fields(kind: type[Value]) -> list[str]:
    return [name for name, each in kind._fields.items() if each.shown]
