"""Writes the plugins' types from the declared operations. Run it with `python scripts/generate_types.py`."""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from hutch_ls.model.as_json import IF_SET, camel_case
from hutch_ls.operations import Operation, alternatives, without_none
from hutch_ls.server.features.commands import COMMANDS, is_restore
from hutch_ls.server.features.turn_events import EVENTS
from hutch_ls.server.features.views import REQUESTS
from hutch_ls.server.rpc.params import OTHER_FORMS, SPELLINGS

HEADER = "Written by `python scripts/generate_types.py`. Do not edit. Lines, turns and hunks count from 1."
TABLES = {"Commands": COMMANDS, "Requests": REQUESTS | EVENTS}
WIDTH = 110


@dataclass
class Field:
    name: str
    type: Any
    optional: bool = False
    doc: str = ""


@dataclass
class Record:
    name: str
    fields: list[Field]
    doc: str = ""


def main() -> None:
    for path, text in files().items():
        path.write_text(text, encoding="utf-8", newline="\n")


def files() -> dict[Path, str]:
    editors = Path(__file__).parents[1] / "editors"
    found = records()
    return {
        editors / "vscode/src/protocol.generated.ts": "\n".join(typescript(found)) + "\n",
        editors / "nvim/lua/hutch/generated_types.lua": "\n".join(lua(found)) + "\n",
    }


# What there is to write.


def records() -> list[Record]:
    """Every dataclass that an operation leads to, then each operation's params."""
    seen: dict[type, Record] = {}

    def visit(kind: Any) -> None:
        if is_dataclass(kind) and kind not in seen:
            seen[kind] = record_of(kind)
            for field in seen[kind].fields:
                visit(field.type)
        for inner in get_args(kind):
            visit(inner)

    params = []
    for table in TABLES.values():
        for name, operation in table.items():
            params.append(params_of(name, operation))
            for kind in (operation.result, *(field.type for field in params[-1].fields)):
                visit(kind)
    found = [*sorted(seen.values(), key=lambda record: record.name), *params]
    names = [record.name for record in found]
    if twice := {name for name in names if names.count(name) > 1}:
        raise SystemExit(f"Two types are called {', '.join(sorted(twice))}. Rename one.")
    return found


def record_of(kind: Any) -> Record:
    """As `to_json` gives it."""
    types, docs = get_type_hints(kind), {}
    for base in reversed(kind.__mro__[:-1]):
        (source,) = ast.parse(inspect.getsource(base)).body
        for first, second in pairwise(source.body):
            match first, second:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(doc))):
                    docs[name] = doc
    shown = {each.name: each.metadata == IF_SET for each in fields(kind) if each.repr}
    return Record(
        kind.__name__,
        [
            Field(camel_case(name), types[name], optional, docs.get(name, ""))
            for name, optional in shown.items()
        ],
        ast.get_docstring(source) or "",
    )


def params_of(name: str, operation: Operation) -> Record:
    found = []
    for key, option in operation.options.items():
        kind = option.type | OTHER_FORMS.get(key, option.type)
        found.append(Field(camel_case(key), kind, not option.required))
        if get_origin(option.type) is Sequence:
            item = get_args(option.type)[0]
            found += [Field(one, item, optional=True) for one, many in SPELLINGS.items() if many == key]
    return Record(params_name(name), found)


def params_name(name: str) -> str:
    """`hutch.blame` takes `BlameParams`, and `hutch/blame` takes `BlameRequest`."""
    short = name[len("hutch.") :]
    return short[0].upper() + short[1:] + ("Params" if name in COMMANDS else "Request")


def summary(doc: str) -> list[str]:
    return textwrap.wrap(" ".join(doc.partition("\n\n")[0].split()), WIDTH - 9)


# TypeScript, laid out as Prettier would.


def typescript(found: list[Record]) -> Iterator[str]:
    yield f"// {HEADER}"
    for record in found:
        yield ""
        yield from ts_comment(record.doc, "")
        yield f"export interface {record.name} {{"
        for field in record.fields:
            yield from ts_comment(field.doc, "  ")
            yield ts_statement(f"  {field.name}{'?' * field.optional}:", ts_union(field.type))
        yield "}"
    for title, table in TABLES.items():
        yield from ("", "/** The params and the result of each. */", f"export interface {title} {{")
        for name, operation in table.items():
            yield from ts_comment(operation.help, "  ")
            yield f'  "{name}": [{params_name(name)}, {ts_type(operation.result)}];'
        yield "}"
    yield ""
    restores = [f'"{name}"' for name, command in COMMANDS.items() if is_restore(command)]
    yield ts_statement("export type RestoreCommand =", restores)


def ts_comment(doc: str, indent: str) -> list[str]:
    lines = summary(doc.replace("*/", r"*\/"))
    if len(lines) < 2:
        return [f"{indent}/** {line} */" for line in lines]
    return [f"{indent}/**", *(f"{indent} * {line}" for line in lines), f"{indent} */"]


def ts_statement(start: str, union: list[str]) -> str:
    indent = "\n  " + start.removesuffix(start.lstrip())
    for gap in (" ", indent):
        text = f"{start}{gap}{' | '.join(union)};"
        if len(text.splitlines()[-1]) <= WIDTH:
            return text
    return start + "".join(f"{indent}| {each}" for each in union) + ";"


def ts_type(kind: Any) -> str:
    return " | ".join(ts_union(kind))


def ts_union(kind: Any) -> list[str]:
    origin, inner = get_origin(kind), get_args(kind)
    if len(alternatives(kind)) > 1:
        return [name for each in inner for name in ts_union(each)]
    if origin is Literal:
        return [json.dumps(each) for each in inner]
    if origin in (list, Sequence):
        return [f"({ts_type(inner[0])})[]" if ts_union(inner[0])[1:] else f"{ts_type(inner[0])}[]"]
    if origin in (dict, Mapping):
        return [f"Record<string, {ts_type(inner[1])}>"]
    if origin is tuple:
        return [f"[{', '.join(map(ts_type, inner))}]"]
    return [kind.__name__ if is_dataclass(kind) else SCALARS[kind][0]]


# Lua, as annotations for lua-language-server.


def lua(found: list[Record]) -> Iterator[str]:
    yield from ("---@meta", f"--- {HEADER}", "--- A null arrives as nil.")
    for record in found:
        yield ""
        yield from lua_comment(record.doc)
        yield f"---@class hutch.{record.name}"
        for field in record.fields:
            optional = field.optional or NoneType in alternatives(field.type)
            yield from lua_comment(field.doc)
            yield f"---@field {field.name}{'?' * optional} {lua_type(without_none(field.type))}"
    for title, table in TABLES.items():
        yield from ("", f"---@class hutch.Server{title}")
        for name, operation in table.items():
            yield from lua_comment(operation.help)
            yield f'---@field ["{name}"] fun(params: hutch.{params_name(name)}): {lua_type(operation.result)}'


def lua_comment(doc: str) -> list[str]:
    return [f"--- {line}" for line in summary(doc)]


def lua_type(kind: Any) -> str:
    origin, inner = get_origin(kind), get_args(kind)
    if len(alternatives(kind)) > 1:
        return "|".join(map(lua_type, inner))
    if origin is Literal:
        return "|".join(map(json.dumps, inner))
    if origin in (list, Sequence):
        item = lua_type(inner[0])
        return f"({item})[]" if "|" in item else f"{item}[]"
    if origin in (dict, Mapping):
        return f"table<string, {lua_type(inner[1])}>"
    if origin is tuple:
        return f"[{', '.join(map(lua_type, inner))}]"
    return f"hutch.{kind.__name__}" if is_dataclass(kind) else SCALARS[kind][1]


SCALARS = {
    str: ("string", "string"),
    datetime: ("string", "string"),
    int: ("number", "integer"),
    float: ("number", "number"),
    bool: ("boolean", "boolean"),
    NoneType: ("null", "nil"),
    Any: ("unknown", "any"),
}
"""Each in TypeScript and in Lua."""

if __name__ == "__main__":
    main()
