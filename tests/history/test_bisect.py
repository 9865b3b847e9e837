import json
import os
import signal
import subprocess
import sys

import pytest

from hutch_ls import HutchError
from tests.history.conftest import Project
from tests.support import eventually, git, tree
from tests.systems import not_on_windows

CHECK = ["sh", "-c", "grep -q skip f && exit 125; ! grep -q bug f"]


@pytest.fixture
def project(root):
    project = Project(root, watch=False)
    project.write({"f": "fine\n", "notes": "n\n"})
    with project.hutch:
        yield project


@pytest.mark.parametrize("in_place", [False, True])
def test_the_turn_and_then_the_action(project, hutch, root, in_place):
    project.turn(lambda: (project.action({"f": "bug at first\n"}), project.action({"f": "mended\n"})))
    project.turn(lambda: (project.action({"d/e": "e"}), project.action({"f": "a bug\n"})), prompt="Break")
    project.turn({"notes": None})
    before = tree(root)
    found = hutch.bisect(CHECK, in_place=in_place)
    assert (found.turn, found.action, found.author, found.prompt) == (2, 2, "agent", "Break")
    assert (tree(root), project.active(), hutch.status().redo) == (before, [1, 2, 3], [])
    assert [line.turn for line in hutch.blame("f").lines] == [2]
    assert hutch.redo().warnings == []
    hutch.revert(found.revert)
    assert project.read("f") == "mended\n"


def test_my_edit_and_a_pull(project, hutch, root):
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "start")
    git(root, "clone", ".", "../other")
    project.write({"../other/f": "pulled bug\n"})
    git(root / "../other", "commit", "-am", "theirs")
    project.turn(lambda: (git(root, "pull", "../other"), project.write({"notes": "agent\n"})))
    assert (hutch.bisect(CHECK).author, hutch.bisect(CHECK).turn) == ("git", None)
    project.turn({"f": "ok\n"})
    project.write({"f": "my bug\n"})
    found = hutch.bisect(CHECK, good="2.end")
    assert (found.author, hutch.cat(found.before["f"], "f").text) == ("person", "ok\n")


@pytest.mark.parametrize("later_turns", [0, 3])
def test_a_fault_that_was_undone_is_not_the_answer(project, hutch, later_turns):
    project.turn({"f": "an early bug\n"})
    for number in range(4):
        project.turn({"notes": f"{number}\n"})
    hutch.revert(1)
    project.turn({"f": "a later bug\n"})
    for number in range(later_turns):
        project.turn({"other": f"{number}\n"})
    assert hutch.bisect(CHECK, good=1).turn == 6


@not_on_windows("making a link needs a privilege")
def test_dependencies_that_lead_back_to_the_real_files_are_named(project, hutch, root):
    record = json.dumps({"url": root.as_uri(), "dir_info": {"editable": True}})
    files = {".venv/lib/python3.11/site-packages/app-1.dist-info/direct_url.json": record}
    files |= {"node_modules/@app/readme": "", "web/node_modules/.pnpm/a/index.js": "", "core/index.js": ""}
    project.write(files | {".gitignore": ".venv\nnode_modules\n"})
    (root / "node_modules/@app/core").symlink_to("../../core")
    (root / "web/node_modules/a").symlink_to(".pnpm/a")
    project.turn({"f": "bug\n"})
    assert hutch.bisect(CHECK).leaks == [".venv", "node_modules"]


def test_skipped_states(project, hutch):
    for text in ("skip", "fine too", "skip again", "bug"):
        project.turn({"f": text})
    found = hutch.bisect(CHECK)
    assert (found.author, found.suspects) == (None, ["turn 3", "turn 4"])


def test_a_command_that_reads_the_real_workspace_needs_in_place(project, hutch, root):
    project.turn({"f": "bug"})
    command = ["sh", "-c", '! grep -q bug "$0"', str(root / "f")]
    with pytest.raises(HutchError, match="fails at both ends") as raised:
        hutch.bisect(command)
    assert "--in-place" in raised.value.hint
    assert hutch.bisect(command, in_place=True).turn == 1


def test_dependencies_are_at_hand_and_no_link_is_written_through(project, hutch, root, tmp_path):
    project.write({"node_modules/x": "x", "d/g": "old", "../outside/g": "theirs"})
    project.turn({"d/g": "newer"})
    project.turn({"f": "bug"})
    before = tree(tmp_path)
    script = 'test -f node_modules/x -a -f d/g -a ! -L d || exit 125; rm -r d; ln -s "$0" d; ! grep -q bug f'
    assert hutch.bisect(["sh", "-c", script, str(tmp_path / "outside")]).turn == 2
    assert tree(tmp_path) == before


def test_the_bytecode_cache_does_not_mislead(project, hutch):
    project.write({"m.py": "x = 1\n"})
    project.turn({"m.py": "x = 2\n"})
    assert hutch.bisect([sys.executable, "-Sc", "import m; assert m.x == 1"]).turn == 1


@not_on_windows("it has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_in_place_comes_back(project, hutch, root, tmp_path, name):
    number = signal.Signals[name]
    project.turn({"f": "bug", "d/new": "new"})
    script = 'grep -q bug f && exit 1; touch "$0"; exec sleep 60'
    command = ["hutch", "bisect", "--in-place", "--", "sh", "-c", script, tmp_path / "away"]
    # A shell's background job inherits an ignored SIGINT.
    reset = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, cwd=root, start_new_session=True, preexec_fn=reset) as process:
        eventually((tmp_path / "away").exists)
        assert (hutch.recover().outcome, project.read("f")) == ("nothing", "fine\n")
        project.write({"notes": "typed meanwhile"})
        os.killpg(process.pid, number)
    if number == signal.SIGKILL:
        assert "hutch recover" in hutch.status().warnings[-1]
        assert hutch.recover().outcome == "applied"
    assert project.files() == {"f": "bug", "d/new": "new", "notes": "typed meanwhile"}
    assert hutch.recover().outcome == "nothing"
