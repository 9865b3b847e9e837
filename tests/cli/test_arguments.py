"""Arguments as in git, and paths that can be pasted."""

import json
import shutil
import subprocess
import time

import pytest

from hutch_ls import HutchError, Workspace
from hutch_ls.history.query.selecting import time_of
from tests.cli.terminal import Terminal
from tests.support import git, write

LINES = "".join(f"{number}\n" for number in range(1, 10))


def numbers(history):
    return [turn["turn"] for turn in history["turns"]]


def test_a_range_holds_only_the_agents_standing_changes(hutch, root, tmp_path):
    write(root, {"a": LINES})
    copy = shutil.copytree(root, tmp_path / "copy")
    hutch.turn({"a": LINES.replace("1", "one")})
    write(root, {"a": LINES.replace("1", "one").replace("5", "mine"), "mine": "x"})
    hutch.turn({"undone": "x"})
    hutch("undo")
    hutch.turn({"a": LINES.replace("1", "one").replace("5", "mine").replace("9", "nine"), "b": "new\n"})
    for turns in ("1..3", "1..", "..3"):
        assert hutch.json("diff", turns, "--stat")["stat"] == [
            {"path": "a", "addedLines": 2, "removedLines": 2},
            {"path": "b", "addedLines": 1, "removedLines": 0},
        ]
    [file] = hutch.json("diff", "1..3", "a")["files"]
    assert [hunk["newLines"] for hunk in file["hunks"]] == [["one"], ["nine"]]
    assert [file["path"] for file in hutch.json("diff", "1..2")["files"]] == ["a", "undone"]
    subprocess.run(["git", "apply"], input=hutch("diff", "1..3").data, cwd=copy, check=True)
    assert (copy / "a").read_text() == LINES.replace("1", "one").replace("9", "nine")
    assert "1..3" in hutch("diff", "3..1", status=2).err
    hutch("diff", "1..9", status=1)


def test_no_number_means_the_newest_active_turn(hutch):
    hutch("save", "a")
    assert "no turns yet" in hutch("diff", status=1).err
    hutch.turn({"a": "1\n", "7": "x\n"})
    hutch.turn({"b": "2\n"})
    assert hutch.json("diff") == hutch.json("diff", 2)
    hutch("undo")
    assert hutch.json("show")["turn"] == 1
    assert [file["path"] for file in hutch.json("diff", "./7")["files"]] == ["7"]
    assert len(hutch.json("diff", "a", "--to", "now")["files"]) == 2


def test_list_takes_files_folders_and_times(hutch, root):
    hutch.turn({"src/old": LINES})
    hutch.turn({"src2/other": "x"})
    hutch.turn({"src/old": None, "new": LINES})
    hutch.turn({"new": LINES + "more\n"})
    assert numbers(hutch.json("list", "new")) == [1, 3, 4]
    assert numbers(hutch.json("list", "src")) == [1, 3]
    limited = hutch.json("list", "new", "src2", "-n", 2)
    assert (numbers(limited), limited["earlier"]) == ([3, 4], 2)
    assert numbers(hutch.json("list", "--since", "1h")) == [1, 2, 3, 4]
    assert numbers(hutch.json("list", "--since", hutch.json("show", 3)["startedAt"])) == [3, 4]
    assert "No active turn matches" in hutch("list", "--since", "2999-01-01").out


@pytest.mark.parametrize(
    ("text", "age"), [("90s", 90), ("30m", 1800), ("1.5h", 5400), ("2 days ago", 172800), ("1w", 604800)]
)
def test_ages(text, age):
    assert time.time() - time_of(text) == pytest.approx(age, abs=20)


@pytest.mark.parametrize("text", ["", "5", "-1h", "2 months", "1ms", "2026-13-01"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(HutchError, match="not a time"):
        time_of(text)


def test_everywhere_adds_the_other_worktrees(hutch, root, tmp_path, monkeypatch):
    git(root, "init")
    git(root, "commit", "--allow-empty", "-m", "First")
    other = tmp_path / "other"
    git(root, "worktree", "add", str(other))
    git(root, "worktree", "add", str(tmp_path / "unused"))
    hutch.turn({"a": "1"}, "Here")
    with Workspace(other) as workspace:
        workspace.begin_turn("there", prompt="There")
    assert numbers(hutch.json("list")) == [1]
    assert f"`hutch -C {other}`" in hutch("list", "--everywhere", "--all").out
    assert len(hutch.json("list", "--everywhere", "--session", "there")["turns"]) == 1
    monkeypatch.chdir(other)
    turns = hutch.json("list", "--everywhere")["turns"]
    assert [(turn["prompt"], turn["root"]) for turn in turns] == [("Here", str(root)), ("There", str(other))]


def test_the_start_of_a_session_id_will_do(hutch, root):
    first, second = "3f2a9c1e-7b44-4c1d-9e10-0123456789ab", "3f2a0000-7b44-4c1d-9e10-0123456789ab"
    for name, session in enumerate((first, second, "agent-10", "work-two")):
        hutch.turn({str(name): "x"}, session=session)
    assert numbers(hutch.json("list", "--session", "3f2a9")) == [1]
    assert hutch.json("list", "--session", "3f2a", status=1)["error"]["choices"] == [first, second]
    assert hutch.json("undo", "--session", "agent-1", status=1)["error"]["kind"] == "no-such-session"
    assert hutch.json("handoff", "--session", "3f2a9")["session"] == first
    assert hutch.json("handoff", "set", "--session", "work", "--task", "x")["session"] == "work"
    hutch("undo", "--session", "3f2a0")
    assert not (root / "1").exists()
    assert second in hutch("session", "end", "3f2a0").out


def test_an_unknown_path_gets_a_suggestion(hutch, root, monkeypatch):
    write(root, {"services/api/gone.py": "x", "README.md": "x"})
    hutch("init")
    hutch.turn({"services/api/app.py": "1\n", "services/api/gone.py": None})
    monkeypatch.chdir(root / "services/api")
    for words in ("diff 1 --path", "diff 1", "diff", "list", "log", "blame", "revert 1 --path"):
        assert "Did you mean `app.py`?" in hutch(*words.split(), "services/api/app.py", status=1).err
    assert "`app.py`" in hutch("diff", "ap.py", status=1).err
    assert "`../../README.md`" in hutch("log", "README.md", status=1).err
    assert "gone.py" in hutch("diff", "gone.py").out
    assert hutch.json("diff", 1, "--path", "services/api/app.py") == {"files": [], "skipped": []}


def test_no_turns_says_what_is_true(hutch):
    assert "`hutch install`" in hutch("list").out
    hutch("install", "gemini")
    for words in (["list"], ["list", "--all"], []):
        assert "`hutch install`" not in hutch(*words).out
        assert "next prompt to Gemini" in hutch(*words).out
    hutch.turn({"a": "1"})
    hutch("undo")
    assert "Every turn has been taken back" in hutch("list").out
    assert json.loads(hutch("--json").out)["status"]["redo"]


def test_bash_completes_turns_with_their_prompts(hutch, root):
    hutch.turn({"alpha.py": "1"}, "Add * a $(touch bad) retry")
    hutch.turn({"b": "1"}, "Tidy up")
    hutch("save", "before it's done")
    write(root, {"b": "2"})
    shell = Terminal(["bash", "--norc", "--noprofile"], root, PS1="ready> ", INPUTRC="/dev/null")
    try:
        shell.answer("ready> ", 'eval "$(hutch completion bash)"')
        shell.expect("ready> ")
        shell.type("hutch rewi\t\t\t")
        assert "2  Tidy up" in shell.expect("1  Add * a $(touch bad) retry")
        shell.type("\x15hutch diff 1 alp\t")
        shell.expect("alpha.py")
        shell.type("\x15hutch restore bef\t--dry-run\n")
        shell.expect("exactly as at 'before it's done'")
    finally:
        shell.close()
    assert not (root / "bad").exists()


def test_the_paths_in_a_plan_work_from_here_but_not_in_json(hutch, root, monkeypatch):
    write(root, {".gitignore": "*.db\n", "api/a.py": "1\n", "top.py": "1\n"})
    hutch.turn({"api/a.py": "2\n", "top.py": "2\n", "api/new.db": "x"})
    write(root, {"top.py": "3\n"})
    monkeypatch.chdir(root / "api")
    words = ["revert", 1, "--path", ".", "--path", "../top.py"]
    shown = hutch(*words, status=3).out
    assert all(part in shown for part in ("Revert ., ../top.py from", "  ../top.py:1", "place: new.db."))
    assert "api" not in shown
    plan = hutch.json(*words, status=3)
    assert plan["title"] == "Revert api, top.py from turn 1"
    assert plan["questions"][0]["text"].startswith("top.py: ")
    assert plan["warnings"][0].endswith("place: api/new.db.")
