"""Serves the tools on standard input and output. Their options are declared and checked as LSP's are."""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hutch_ls import __version__
from hutch_ls.link.connect import open_workspace
from hutch_ls.link.explain import explain
from hutch_ls.mcp import tools
from hutch_ls.mcp.pages import Json, clipped
from hutch_ls.model.as_json import camel_case
from hutch_ls.model.errors import HutchError
from hutch_ls.operations import describe
from hutch_ls.server.rpc.params import keywords, parse

_INSTRUCTIONS = (
    "Hutch records every change to this project's files, and who made it. Each prompt is a turn, and each "
    "tool call an action. To take back a mistake, find its action with `show` and `revert` it. "
    "A long answer has `pages`; ask for the next with `page`."
)
_SCHEMAS: dict[Any, Json] = {
    str: {"type": "string"},
    int | str: {"type": "string"},  # As a number, action 7.10 would be 7.1.
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    Sequence[str]: {"type": "array", "items": {"type": "string"}},
}
_TOOLS: dict[str, Callable[..., Json]] = {
    tool.__name__: tool for tool in (*tools.READING, tools.save, tools.revert)
}


def serve(folder: str) -> None:
    server = server_for(folder)

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(run())


def server_for(folder: str) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_declaration, _TOOLS.values())))

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await asyncio.to_thread(_call, folder, call.name, call.arguments)
        except Exception as error:
            return _answer(clipped(explain(error).to_json(), 1_000), is_error=True)
        return _answer(result, is_error=False)

    return Server(
        "hutch",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _declaration(tool: Callable[..., Json]) -> types.Tool:
    operation = describe(tool)
    options = {camel_case(name): option for name, option in operation.options.items()}
    schema = {
        "type": "object",
        "properties": {name: _SCHEMAS[option.type] for name, option in options.items()},
        "required": [name for name, option in options.items() if option.required],
        "additionalProperties": False,
    }
    annotations = types.ToolAnnotations(
        read_only_hint=tool in tools.READING,
        destructive_hint=tool is tools.revert,
        idempotent_hint=True,
        open_world_hint=False,
    )
    return types.Tool(
        name=operation.name, description=operation.help, input_schema=schema, annotations=annotations
    )


def _call(folder: str, name: str, arguments: object) -> Json:
    if name not in _TOOLS:
        raise HutchError("usage", f"There is no tool {name!r:.80}.", f"The tools are: {', '.join(_TOOLS)}.")
    options = keywords(parse(name, arguments, describe(_TOOLS[name]).options, strict=True))
    with open_workspace(folder) as workspace:
        return _TOOLS[name](workspace, **options)


def _answer(result: Json, *, is_error: bool) -> types.CallToolResult:
    text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=result, is_error=is_error)
