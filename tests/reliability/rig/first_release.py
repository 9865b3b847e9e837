"""Runs the first release, taken from this repository's history."""

import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

COMMIT = "8651712f37aa61fb5d9d44317a88053d55c00072"
CHECKOUT = Path(__file__).parents[3]

RICH_HISTORY = """
import os, random
from pathlib import Path
from hutch_ls import Workspace
from hutch_ls.editors import Buffer, EditorState, NoEditors

class Editor(NoEditors):
    buffers = []
    def collect(self):
        return [EditorState("editor", self.buffers)]

def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)

lines = "".join(f"line {number}\\n" for number in range(30))
talk = [{"role": "user", "content": "Go"}, {"role": "assistant", "content": "Done"}]
write("a.txt", lines), write("notes", "saved\\n"), write(".gitignore", "*.o\\n")
write("gone.o", "o"), write("moved.o", "m")
write(".hutch.toml", 'max_file_size = "6 MiB"')
Path("large").write_bytes(random.Random(1).randbytes(99) * 50_000)
Path("huge").write_bytes(bytes(7 << 20))
with Workspace(".", editors=Editor()) as hutch:
    Editor.buffers = [Buffer("notes", "unsaved\\n", "saved\\n"), Buffer("fresh", "no file yet\\n", "")]
    hutch.save("start")
    Editor.buffers = []
    with hutch.turn("Two hunks", session="s", conversation=talk[:1]):
        write("a.txt", lines.replace("line 2\\n", "two\\n").replace("line 20", "twenty"))
    with hutch.turn("Ignored things", session="other"):
        os.remove("gone.o"), os.rename("moved.o", "moved"), os.truncate("huge", 8 << 20)
    with hutch.turn("Large", session="s", conversation=talk):
        Path("large").write_bytes(Path("large").read_bytes() + b"more"), write("new/b", "b\\n")
    hutch.set_handoff("s", task="Hunks", notes="Half done")
    hutch.revert(1, paths=["a.txt"], hunks=[2])
    hutch.rewind(3)
"""


@cache
def _source():
    folder = tempfile.TemporaryDirectory()
    archive = subprocess.check_output(
        ["git", "-c", "safe.directory=*", "archive", COMMIT, "hutch_ls"], cwd=CHECKOUT
    )
    subprocess.run(["tar", "x", "-C", folder.name], input=archive, check=True)
    return folder


def command(program, *arguments):
    return [
        sys.executable,
        "-P",
        "-c",
        f"import sys; sys.path.insert(0, {_source().name!r})\n{program}",
        *map(str, arguments),
    ]


def run(root, program, *arguments):
    return subprocess.run(
        command(program, *arguments), cwd=root, env=os.environ, capture_output=True, text=True
    )


def hutch(root, *words):
    return json.loads(run(root, "from hutch_ls.cli import main; main()", *words, "--json").stdout)


def make_rich_history(root):
    done = run(root, RICH_HISTORY)
    assert done.returncode == 0, done.stderr
