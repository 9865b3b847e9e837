"""One declaration serves Python, the language server, the link and the plugins' types."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

import pytest

from hutch_ls import HutchError, Workspace
from hutch_ls.model.as_json import camel_case
from hutch_ls.operations import describe, table
from hutch_ls.recorder import Recorder
from hutch_ls.server.rpc.params import parse, reader
from scripts import generate_types
from tests.support import write

CHECKOUT = Path(__file__).parents[2]


def test_the_plugins_types_are_up_to_date():
    stale = [path.name for path, text in generate_types.files().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `python scripts/generate_types.py`."


def test_every_declaration_is_whole():
    for operation in table(Recorder) + table(Workspace):
        assert operation.help, f"{operation.name} needs a docstring"
        assert set(operation.lsp_omits) <= operation.options.keys(), operation.name
    for operations in generate_types.TABLES.values():
        for operation in operations.values():
            for name, option in operation.options.items():
                assert callable(reader(camel_case(name), option.type))


def test_options_are_checked_by_their_annotations():
    def method(
        self, turn: int | str, *, at_most: int = 1, data: Literal["restore", "keep"] | None = None
    ) -> None:
        pass

    options = describe(method).options
    given = {"turn": 7, "atMost": "2", "data": "keep"}
    assert parse("it", given, options) == {"turn": "7", "atMost": 2, "data": "keep"}
    for bad, says in [
        ({"turn": None}, "it needs `turn`. Add it."),
        ({"atMost": -1}, "Bad `atMost` for it. It must be a whole number, 0 or more."),
        ({"data": ["keep"]}, "Bad `data` for it. It must be one of: restore, keep."),
        ({"at_most": 1}, "it has no option 'at_most'. Its options are: turn, atMost, data."),
    ]:
        with pytest.raises(HutchError) as raised:
            parse("it", given | bad, options, strict=True)
        assert f"{raised.value.message} {raised.value.hint}" == says


def apply_the_example(copy):
    page = (CHECKOUT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"^```python\n# (hutch_ls/\S+)\n(.*?)^```", page, re.M | re.S))
    assert len(blocks) == 3
    heading = "class Workspace(Recorder):\n"
    imports, method = blocks["hutch_ls/workspace.py"].split(heading)
    before = (copy / "hutch_ls/workspace.py").read_text(encoding="utf-8")
    blocks["hutch_ls/workspace.py"] = f"{before.replace(heading, imports + heading)}\n{method}"
    for path, text in blocks.items():
        (copy / path).write_text(text, encoding="utf-8")


def test_the_command_that_the_contributing_page_adds_works_everywhere(tmp_path, root, env, launch, turn):
    copy = tmp_path / "copy"
    for folder in ("hutch_ls", "scripts", "editors/vscode/src", "editors/nvim/lua"):
        shutil.copytree(CHECKOUT / folder, copy / folder)
    apply_the_example(copy)
    env["PYTHONPATH"] = str(copy)

    def run(*words):
        return subprocess.run(words, cwd=root, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    editor = launch().initialize(root)
    write(root, {"a": "0\n"})
    turn(editor, {"a": "1\n", "b": "1\n"})
    turn(editor, {"b": "2\n"})
    busiest = [{"path": "b", "turns": 2}]
    assert editor.command("busiest", atMost=1) == busiest
    assert json.loads(run("hutch", "busiest", "--at-most", "1", "--json")) == busiest
    assert run("hutch", "busiest").split() == ["TURNS", "FILE", "2", "b", "1", "a"]
    assert re.search(r"Look at history:\n(  .*\n)*  .*\bbusiest\b", run("hutch", "--help"))
    assert "List the files" in run("hutch", "busiest", "--help")
    program = "from hutch_ls import Workspace; print(Workspace().busiest(at_most=1))"
    assert run(sys.executable, "-c", program) == "[BusyFile(path='b', turns=2)]\n"

    run(sys.executable, copy / "scripts/generate_types.py")
    typescript, lua = (
        (copy / path.relative_to(CHECKOUT)).read_text("utf-8") for path in generate_types.files()
    )
    assert '"hutch.busiest": [BusiestParams, BusyFile[]];' in typescript
    assert "interface BusiestParams {\n  atMost?: number;" in typescript
    assert "interface BusyFile {\n  path: string;\n  turns: number;\n}" in typescript
    assert '["hutch.busiest"] fun(params: hutch.BusiestParams): hutch.BusyFile[]' in lua
    assert "---@class hutch.BusyFile\n---@field path string\n---@field turns integer\n" in lua
