"""Events that come late, twice, at once or from another folder, and the notes that go back."""

import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hutch_ls import Workspace, places
from tests.agents.hooks import Claude, call, hutch, turns
from tests.support import git, write
from tests.systems import not_on_windows


@pytest.fixture(params=["../sibling", ".claude/worktrees/inner", "../clone"])
def worktree(request, root):
    write(root, {"a.txt": "one\n"})
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "First")
    git(root, *(["clone", "."] if "clone" in request.param else ["worktree", "add"]), request.param)
    return (root / request.param).resolve()


def test_a_late_stop_does_not_end_the_next_turn(root):
    claude = Claude(root)
    claude.prompt("First")
    claude.write("a.txt", "a")
    late = claude.payload("Stop")
    claude.prompt("Second")
    call("claude", late)
    claude.write("b.txt", "b")
    assert turns(root) == [("First", "interrupted", "Write", "a.txt"), ("Second", "open", "Write", "b.txt")]


def test_tools_without_a_prompt_still_make_a_turn(root):
    claude = Claude(root)
    claude.write("a.txt", "a")
    claude.send("Stop")
    assert turns(root) == [("", "done", "Write", "a.txt")]


def test_ends_alone_make_no_store(root):
    for event in ("PostToolUse", "Stop", "SessionEnd"):
        Claude(root).send(event, tool_name="Bash" * (event == "PostToolUse"))
    assert not places.has_store(str(root))


def test_calls_at_once(root):
    claude = Claude(root)
    names = [f"{number}.txt" for number in range(4)]

    def everyone(event):
        tools = [{"tool_name": "Write", "tool_input": {"file_path": n}, "tool_use_id": n} for n in names * 2]
        list(pool.map(lambda tool: claude.send(event, **tool), tools))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: claude.send("UserPromptSubmit", prompt="Work"), range(2)))
        everyone("PreToolUse")
        write(root, dict.fromkeys(names, "new"))
        everyone("PostToolUse")
    claude.send("Stop")
    assert turns(root) == [("Work", "done", "Write Write Write Write", " ".join(names))]


def test_an_edit_in_another_worktree_or_repository_is_recorded_there(root, worktree):
    claude = Claude(root)
    claude.prompt("Work")
    claude.write(worktree / "a.txt", "there\n")
    claude.write("a.txt", "here\n")
    claude.send("Stop")
    assert turns(root) == turns(worktree) == [("Work", "done", "Write", "a.txt")]
    hutch(worktree, "undo")
    assert ((worktree / "a.txt").read_text(), (root / "a.txt").read_text()) == ("one\n", "here\n")


def test_an_agent_that_moves_into_a_worktree(root, worktree):
    claude = Claude(root)
    claude.prompt("Move")
    claude.cwd = worktree
    claude.shell({"built.txt": "built"})
    claude.send("Stop")
    claude.turn("Stay", "a.txt", "two\n")
    claude.send("SessionEnd")
    assert turns(root) == [("Move", "done", "Bash", "")]
    assert turns(worktree) == [("Move", "done", "Bash", "built.txt"), ("Stay", "done", "Write", "a.txt")]
    assert [hutch(each, "session", "list")["sessions"][0]["live"] for each in (root, worktree)] == [False] * 2


def test_a_worktree_removed_during_the_turn_is_no_failure(root, worktree, env):
    claude = Claude(root)
    claude.prompt("Work")
    claude.write(worktree / "a.txt", "there\n")
    shutil.rmtree(worktree)
    claude.send("Stop")
    claude.send("SessionEnd")
    assert [turns(each)[0][1] for each in (root, worktree)] == ["done", "done"]
    assert not Path(env["HUTCH_HOME"], "logs", "hook.log").exists()


def test_the_turn_that_removes_a_worktree_gives_it_back(root, worktree):
    write(worktree, {"mine": "uncommitted"})
    claude = Claude(root)
    claude.prompt("Work")
    claude.write(worktree / "a.txt", "there\n")
    tool = {"tool_name": "Bash", "tool_input": {"command": "git worktree remove -f"}, "tool_use_id": "t"}
    claude.send("PreToolUse", **tool)
    shutil.rmtree(worktree)
    claude.send("PostToolUse", **tool)
    claude.send("Stop")
    with Workspace(worktree) as workspace:
        assert workspace.undo().outcome == "applied"
    assert [(worktree / name).read_text() for name in ("mine", "a.txt")] == ["uncommitted", "one\n"]


@pytest.mark.parametrize("is_git", [True, False])
@pytest.mark.parametrize("command", ["rm -r apps", "mv apps/shop apps/store"])
def test_the_agent_removes_the_folder_that_it_works_in(root, command, is_git):
    write(root, {"apps/shop/a": "a"})
    git(root, "init") if is_git else hutch(root, "init")
    claude = Claude(root / "apps/shop")
    claude.prompt("Clear up")
    tool = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t"}
    claude.send("PreToolUse", **tool)
    subprocess.run(command, shell=True, cwd=root, check=True)
    claude.send("PostToolUse", **tool)
    claude.send("Stop")
    claude.turn("Go on", root / "b", "b")
    assert [(state, "?" in files) for _, state, _, files in turns(root)] == [("done", False)] * 2
    hutch(root, "rewind", 1)
    assert (root / "apps/shop/a").read_text() == "a"
    assert not (root / "apps/store").exists()


def test_a_project_that_was_removed_still_gets_the_end_of_its_turn(root):
    write(root, {"a": "a"})
    claude = Claude(root)
    claude.prompt("Clear up")
    tool = {"tool_name": "Bash", "tool_input": {"command": "rm -r ../project"}, "tool_use_id": "t"}
    claude.send("PreToolUse", **tool)
    shutil.rmtree(root)
    claude.cwd = root.parent
    claude.send("PostToolUse", **tool)
    claude.send("Stop")
    assert turns(root) == [("Clear up", "done", "Bash", "a")]


def test_cd_does_not_move_the_history(root, tmp_path):
    write(root, {"node_modules/x/index.js": "", "../elsewhere/.git/not a repository": ""})
    claude = Claude(root)
    claude.prompt("First")
    claude.cwd = tmp_path / "elsewhere"
    claude.shell({"../project/a.txt": "a"})
    claude.cwd = root / "node_modules/x"
    claude.send("Stop")
    claude.turn("Second", root / "b.txt", "b")
    assert turns(root) == [("First", "done", "Bash", "a.txt"), ("Second", "done", "Write", "b.txt")]
    assert len(list(Path(places.stores_folder()).iterdir())) == 1


@pytest.mark.parametrize("path", ["../unrelated/x.txt", "link/x.txt", ".git/hooks/pre-commit"])
def test_a_path_in_no_project_or_in_git_is_left_out(root, path):
    write(root, {"../unrelated/keep": ""})
    git(root, "init")
    (root / "link").symlink_to("../unrelated")
    Claude(root).turn("Work", path, "written")
    assert len(hutch(root, "rewind", 1, status=4)["skipped"]) == 1
    assert (root / path).read_text() == "written"
    assert len(list(Path(places.stores_folder()).iterdir())) == 1


def test_gemini_may_edit_another_file_than_it_named(root):
    write(root, {"src/a.py": "one\n"})
    common = {"session_id": "g1", "cwd": str(root)}
    tool = {**common, "tool_name": "replace", "tool_input": {"file_path": "a.py"}}
    call("gemini", {**common, "hook_event_name": "SessionStart"})
    prompt = "<hook_context>From another hook</hook_context>\n\nWork"
    call("gemini", {**common, "hook_event_name": "BeforeAgent", "prompt": prompt})
    call("gemini", {**tool, "hook_event_name": "BeforeTool"})
    write(root, {"src/a.py": "two\n"})
    call("gemini", {**tool, "hook_event_name": "AfterTool"})
    assert turns(root) == [("Work", "open", "replace", "src/a.py")]


@pytest.mark.parametrize("is_on", [True, False])
def test_a_session_that_follows_one_that_died_gets_the_handoff(root, tmp_path, is_on):
    write(root, {".hutch.toml": f"handoff_notes = {str(is_on).lower()}"})
    # A process named like the agent, which dies with its turn open.
    (tmp_path / "claude").symlink_to(shutil.which("sh"))
    dying = Claude(root, "dead").payload("UserPromptSubmit", prompt="Port the parser")
    call("claude", dying, command=[tmp_path / "claude", "-c", "sh -c 'hutch-hook claude || true'; true"])
    claude = Claude(root)
    assert ("Port the parser" in (claude.prompt("Go on") or "")) == is_on
    assert claude.prompt("More") is None
    assert turns(root)[0][:2] == ("Port the parser", "interrupted")


def test_the_note_on_restores_can_be_turned_off(root):
    write(root, {".hutch.toml": "restore_notes = false"})
    claude = Claude(root)
    claude.turn("Work", "a.txt", "a")
    hutch(root, "undo")
    assert claude.prompt("Next") is None


@not_on_windows("there a hook also needs ctypes and psutil")
def test_the_hook_imports_next_to_nothing(root, resident):
    """Python's start is half of its time, and imports are most of the rest."""
    claude = Claude(root)
    claude.prompt("Start the resident")
    resident()

    def imported(*arguments, payload=None):
        command = [sys.executable, "-X", "importtime", *arguments]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, check=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    # Not through `hutch-hook`, since the launcher that an old pip writes imports `re`.
    hook = "from hutch_ls.agents.hook import main; main()"
    floor = imported("-c", "import __future__, _json, _socket, zlib")
    link = r"link(\.(client|registry|transport|wire))?"
    modules = rf"model(\.errors)?|places|quick_json|spelling|{link}|agents(\.\w+|\.adapters\.claude)?"
    allowed = rf"hutch_ls(\.({modules}))?"
    for payload in (
        claude.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "a"}, tool_use_id="t"),
        claude.payload("UserPromptSubmit", prompt="Work"),
    ):
        added = imported("-c", hook, "claude", payload=payload) - floor
        assert "hutch_ls.link.client" in added
        assert [name for name in added if not re.fullmatch(allowed, name)] == []
    assert turns(root)[0][2] == "Write"


def test_a_hook_that_works_alone_imports_nothing_slow(root):
    claude = Claude(root)
    claude.prompt("Work")
    payload = claude.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "a"}, tool_use_id="t")
    command = [sys.executable, "-X", "importtime", shutil.which("hutch-hook"), "claude"]
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, check=True)
    after_start = done.stderr.partition("| site\n")[2]
    imported = {line.rpartition("|")[2].strip() for line in after_start.splitlines()}
    assert "hutch_ls.history.capture" in imported
    assert not imported & {"hutch_ls.workspace", "hutch_ls.history.restore", "rapidfuzz", "click", "pygls"}
