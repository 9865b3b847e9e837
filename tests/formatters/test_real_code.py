"""Real formatters on real code: Python's own library, and this project's extension.

A turn edits some statements, the person edits another, and a formatter runs with settings that the code was
not written for. An undo must then give what the formatter makes of the person's edit alone.
"""

import ast
import random
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

from hutch_ls import Workspace

_LIBRARY = Path(sysconfig.get_path("stdlib"))
_EXTENSION = Path(__file__).parents[2] / "editors/vscode/src"
_MODULES = (
    "bisect cmd fnmatch glob heapq netrc queue sched shlex string textwrap json/decoder json/encoder wave"
)
PYTHON = [path for name in _MODULES.split() if (path := _LIBRARY / f"{name}.py").exists()]
TYPESCRIPT = sorted(path for path in _EXTENSION.rglob("*.ts") if "generated" not in path.name)[:20]
FORMATTERS = {
    "ruff": (["ruff", "format", "-q", "--no-cache", "--line-length=60", "--config=indent-width=2"], PYTHON),
    "black": (["black", "-q", "--line-length=70"], PYTHON),
    "prettier": (["prettier", "--write", "--print-width=60", "--single-quote", "--use-tabs"], TYPESCRIPT),
    "prettier-no-semi": (["prettier", "--write", "--no-semi", "--trailing-comma=none"], TYPESCRIPT),
}


def statements(path, lines):
    """The numbers of lines that are a whole, simple statement in a block."""
    if path.suffix == ".ts":
        whole = re.compile(r" +(const \w+ = |await |return )[^`?]*;\n")
        return [
            n for n, line in enumerate(lines) if whole.fullmatch(line) and lines[n - 1][-2:] in ("{\n", ";\n")
        ]
    simple = (
        node for node in ast.walk(ast.parse("".join(lines))) if isinstance(node, ast.Assign | ast.Return)
    )
    return sorted(
        node.lineno - 1
        for node in simple
        if node.lineno == node.end_lineno and not lines[node.lineno - 1][: node.col_offset].strip()
    )


def edited(lines, edits):
    return "".join(edits.get(number, line) for number, line in enumerate(lines))


def story(path):
    """The file before the turn, after it, with the person's edit too, and with that edit alone."""
    lines = path.read_text().splitlines(keepends=True)
    places = statements(path, lines)
    if len(places) < 4:
        return None
    replaced, extended, removed, mine = random.Random(path.name).sample(places, 4)
    end, comment = (";", "//") if path.suffix == ".ts" else ("", "#")

    def beside(number, code):
        return re.match(r"\s*", lines[number])[0] + code + "\n"

    named = "{a:1}" if end else "{'a':1}"
    call = f"agent_wrote({named},'a long argument, to be wrapped',[first_item,second_item]){end}"
    agent = {replaced: beside(replaced, call), extended: beside(extended, call) + lines[extended]}
    agent[removed] = beside(removed, f"agent_wrote( ){end}")
    person = {mine: beside(mine, f"person_wrote( 1 ){end} {comment} and why") + lines[mine]}
    return [edited(lines, edits) for edits in ({}, agent, agent | person, person)]


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)


def formatted(command, folder):
    subprocess.run([*command, "."], cwd=folder, check=True, capture_output=True)
    return {path.name: path.read_text() for path in folder.iterdir()}


def meaning(name, text):
    """Layout is compared with other means than Hutch's own."""
    if name.endswith(".py"):
        return ast.dump(ast.parse(text)), re.findall(r"#.*", text)
    return re.sub(r"\s+|,(?=\s*[]})])", "", text)


@pytest.mark.parametrize("formatter", FORMATTERS)
def test_a_formatter_between_a_turn_and_its_undo(root, tmp_path, formatter):
    command, paths = FORMATTERS[formatter]
    stories = {f"f{number}{path.suffix}": told for number, path in enumerate(paths) if (told := story(path))}
    assert len(stories) >= 8
    before, after, both, mine = ({name: told[stage] for name, told in stories.items()} for stage in range(4))
    write(root, before)
    with Workspace(root) as hutch:
        hutch.begin_turn("s", prompt="edit")
        write(root, after)
        hutch.end_turn("s")
        write(root, both)
        present = formatted(command, root)

        for name, text in present.items():
            blamed = {line.text.strip(): line.turn for line in hutch.blame(name).lines}
            assert {turn for line, turn in blamed.items() if re.search("agent_wrote|second_item", line)} == {
                1
            }, name
            assert {turn for line, turn in blamed.items() if "person_wrote" in line} == {None}, name
            shown = [
                text.split("\n")[hunk.line - 1 :][: hunk.lines] for hunk in hutch.annotate(name, text).hunks
            ]
            assert str(shown).count("agent_wrote") == 3, name

        result = hutch.undo()
        assert (result.outcome, result.conflicts, result.warnings) == ("applied", [], [])
        write(tmp_path / "undone", {name: (root / name).read_text() for name in stories})
        write(tmp_path / "wanted", mine)
        undone, wanted = (formatted(command, tmp_path / folder) for folder in ("undone", "wanted"))
        for name in stories:
            assert meaning(name, undone[name]) == meaning(name, wanted[name]), name

        hutch.redo()
        assert {name: (root / name).read_text() for name in stories} == present


@pytest.mark.parametrize("formatter", FORMATTERS)
def test_a_formatter_over_new_files(root, formatter):
    command, paths = FORMATTERS[formatter]
    name = f"new{paths[0].suffix}"
    code = {
        ".py": "import a,b\ndef f(x): return {'a':x}\n"
        "class C:\n  y=[f(1),f('a rather long string'),f('and another one, as long')]\n",
        ".ts": "export function f(x:number){return {a:x,b:'a rather long string',"
        "c:[1,2].map(n=>n+x)}}\nf(1)\n",
    }
    with Workspace(root) as hutch:
        hutch.begin_turn("s", prompt="add")
        write(root, {name: code[paths[0].suffix]})
        hutch.end_turn("s")
        assert formatted(command, root)[name] != code[paths[0].suffix]
        assert {line.turn for line in hutch.blame(name).lines} == {1}
        assert hutch.undo().outcome == "applied"
    assert list(root.iterdir()) == []
