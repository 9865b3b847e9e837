"""Handoff, the turn log, notices to agents, and settings."""

import json
import os
from pathlib import Path

import pytest

from hutch_ls import HutchError
from tests.support import git, write

EXPORTED = {
    "molecule_id": "mol-1",
    "current_step": "2",
    "step_title": "Café",
    "hooked_bead": "item-9",
    "modified_files": ["a b.py"],
    "last_commit": "abc123",
    "branch": "topic",
    "timestamp": "2026-01-31T12:00:00.000Z",
    "session_id": "old",
    "notes": "half done",
}
AS_SAVED = {
    "clean": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
}


def test_the_handoff_is_kept_current(project, hutch, later):
    root = project.root
    git(root, "init")
    project.turn({"a": "1"}, prompt="start")
    assert (hutch.handoff().branch, hutch.handoff().last_commit) == ("main", "")
    git(root, "add", ".")
    git(root, "commit", "-m", "one")
    git(root, "checkout", "--detach")
    hutch.set_handoff(task="ship", notes="careful")
    hutch.begin_turn("s", prompt="go on")
    git(root, "mv", "a", "renamed")
    project.write({'odd "\n漢': "1"})
    handoff = hutch.handoff()
    assert (handoff.task, handoff.last_prompt, handoff.died, handoff.stale) == ("ship", "go on", True, False)
    assert (handoff.branch, handoff.last_commit) == ("", git(root, "rev-parse", "HEAD"))
    assert handoff.modified_files == ["a", 'odd "\n漢', "renamed"]
    assert sorted(hutch.export_handoff()) == sorted(
        ["molecule_id", "modified_files", "last_commit", "timestamp", "session_id", "notes"]
    )
    later(hours=25)
    assert hutch.handoff().stale
    hutch.clear_handoff()
    assert hutch.handoff() is hutch.export_handoff() is None


def test_without_git_the_modified_files_come_from_history(project, hutch):
    project.turn({"a": "1"}, "A")
    project.turn({"b": "1"}, "B")
    assert (hutch.handoff().modified_files, hutch.handoff("A").modified_files) == (["b"], ["a"])


@pytest.mark.parametrize("form", AS_SAVED)
def test_an_import_exports_the_same(hutch, tmp_path, form):
    write(tmp_path, {"h.json": AS_SAVED[form](json.dumps(EXPORTED, indent=2, ensure_ascii=False))})
    assert hutch.import_handoff(tmp_path / "h.json").stale
    assert hutch.export_handoff() == EXPORTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"notes": }', "line 2"),
        ("[]", "no handoff fields"),
        ('{"modified_files": "a"}', "modified_files"),
        ('{"timestamp": "yesterday"}', "RFC 3339"),
        ("[" * 100_000, "nested"),
        (b"\xff{}", "UTF-8"),
    ],
    ids=range(6),
)
def test_a_broken_handoff_file_is_explained(hutch, tmp_path, text, cause):
    write(tmp_path, {"h.json": text})
    with pytest.raises(HutchError, match=rf"h\.json.*{cause}"):
        hutch.import_handoff(tmp_path / "h.json")


def test_the_turn_log(project, hutch):
    project.turn({"other": "1"}, "other")
    for name in "abc":
        project.turn({name: "1"})
    hutch.rewind(4)
    lines = hutch.export("s")
    assert all(type(line.pop(key)) is int for line in lines for key in ("started_at", "finished_at"))
    assert lines == [
        {"turn": 0, "pre": "2", "post": "2.end", "touched_files": ["a"], "touched_via": "shell-diff"},
        {"turn": 1, "pre": "3", "post": "3.end", "touched_files": ["b"], "touched_via": "shell-diff"},
    ]


def test_a_conversation_hears_once_of_a_restore_that_it_missed(project, hutch):
    project.turn({"f": "1"})
    hutch.undo()
    hutch.continue_session("fork", "s")
    assert hutch.take_notices("fork") == []
    [notice] = hutch.take_notices("s")
    assert ("f (deleted)" in notice, hutch.take_notices("s")) == (True, [])


@pytest.mark.parametrize(("hours", "setting", "told"), [(0, True, 1), (25, True, 0), (0, False, 0)])
def test_a_new_session_hears_of_one_that_died(project, hutch, later, hours, setting, told):
    hutch.configure({"handoff_notes": setting})
    hutch.begin_turn("dead", prompt="port the parser")
    later(hours=hours)
    hutch.begin_turn("new")
    assert ["port the parser" in notice for notice in hutch.take_notices("new")] == [True] * told
    assert hutch.take_notices("new") == []


@pytest.mark.parametrize("form", AS_SAVED)
def test_settings_come_from_the_user_the_root_and_the_editor(project, hutch, env, form):
    write(Path(env["HUTCH_HOME"]), {"config.toml": "max_turns = 1\nmax_files = 1\nmax_age_days = 1\n"})
    project.write({".hutch.toml": AS_SAVED[form]("max_turns = 2\nmax_files = 2\n")})
    hutch.configure({"maxTurns": 3})
    assert (hutch.settings.max_age_days, hutch.settings.max_files, hutch.settings.max_turns) == (1, 2, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("max_turns = -1", "max_turns"),
        ("enabled = 1", "enabled"),
        ("colour = 1", "colour"),
        ("\n= 1", "line 2"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(project, hutch, text, cause):
    project.write({".hutch.toml": text})
    with pytest.raises(HutchError, match=cause) as caught:
        hutch.begin_turn()
    assert str(project.root / ".hutch.toml") in caught.value.message


def test_checkpoints_can_be_turned_off(project, hutch, env):
    hutch.configure({"enabled": False})
    assert (project.turn({"f": "1"}).turn, os.path.exists(env["HUTCH_HOME"])) == (None, False)
    with pytest.raises(HutchError, match="turned off"):
        hutch.save("x")
    hutch.configure({"auto_checkpoints": False})
    hutch.save("x")
    assert (project.turn({"f": "2"}).turn, hutch.list().turns) == (None, [])
