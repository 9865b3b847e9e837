"""What the server tells an editor about a turn, once restores and people have been at it."""

import os
import subprocess

import pytest

from hutch_ls import Workspace
from tests.server.editor import Refused
from tests.support import write

OLD = "a\nb\nc\nd\ne\n"
NEW = "A\nb\nc\nd\nE\n"


def amounts(records):
    return [record.get("takenBack") for record in records]


def test_what_was_taken_back_is_marked_and_each_restore_has_its_own_name(plugin, root, turn):
    write(root, {"one": OLD, "two": OLD, "three": OLD})
    turn(plugin, {"one": NEW, "two": NEW, "three": NEW}, conversation=[])
    plugin.command("revert", turn=1, path="one", hunk=1)
    plugin.command("revert", turn=1, path="two")
    one, three, two = plugin.command("diff", turn=1)["files"]
    assert amounts([one, two, three, *one["hunks"]]) == ["part", "all", None, "all", None]
    assert one["standingText"] == "a\nb\nc\nd\nE\n"
    shown = plugin.command("show", turn=1)
    assert amounts([shown, *shown["files"]]) == ["part", "part", None, "all"]

    plugin.command("revert", turn=1)
    history = plugin.command("list", all=True)
    assert [(each["active"], each["takenBack"]) for each in history["turns"]] == [(True, "all")]
    assert plugin.command("status", scan=False)["takenBack"] == "all"
    titles = ["Revert hunk 1 of one from turn 1", "Revert two from turn 1", "Revert turn 1"]
    assert [restore["title"] for restore in history["restores"]] == titles
    plugin.command("reapply", turn=1)
    assert amounts([plugin.command("show"), *plugin.command("diff")["files"]]) == [None] * 4


def test_an_action_that_was_taken_back_is_marked_in_its_turn(plugin, root):
    write(root, {"f": OLD})
    plugin.request("hutch/turnBegin", {"session": "s"})
    for text in ("A\nb\nc\nd\ne\n", NEW):
        plugin.request("hutch/actionBegin", {"session": "s", "tool": "edit", "paths": ["f"]})
        write(root, {"f": text})
        plugin.request("hutch/actionEnd", {"session": "s"})
    plugin.request("hutch/turnEnd", {"session": "s"})
    plugin.command("revert", turn="1.1")
    (file,) = plugin.command("diff", turn=1)["files"]
    assert (file["standingText"], amounts(file["hunks"])) == ("a\nb\nc\nd\nE\n", ["all", None])
    assert [amounts(action["files"]) for action in plugin.command("show")["actions"]] == [["all"], [None]]


def test_lines_and_edits_keep_their_authors(plugin, root, turn):
    write(root, {"f": OLD, "g": OLD})
    turn(plugin, {"f": "x\ny\n" + OLD, "g": "x\n" + OLD})
    turn(plugin, {"f": "x\ny\n" + OLD + "z\n", "g": "x\n" + OLD + "z\n"})
    asked = {"uri": (root / "f").as_uri(), "turn": 1, "text": "x\nmine\ny\n" + OLD}
    assert [hunk["otherLines"] for hunk in plugin.request("hutch/hunks", asked)["hunks"]] == [[2]]
    assert plugin.request("hutch/baseText", asked)["text"] == "mine\n" + OLD

    plugin.open(root / "g")
    plugin.type(root / "g", "x\na\nb\nmine\nd\ne\nz\n")
    plan = plugin.command("revert", turn=1, dryRun=True)
    both = "your edits and turn 2's changes stay"
    assert [note["text"] for note in plan["keptNotes"]] == ["turn 2's changes stay", both]
    assert plan["keptSummary"] == both


def test_changes_that_two_texts_do_not_show_have_a_note(plugin, root):
    write(root, {"bom": OLD, "dos": OLD, "plain": OLD, "script": OLD})
    (root / "script").chmod(0o644)
    plugin.request("hutch/turnBegin", {"session": "s"})
    write(root, {"bom": "\ufeff" + OLD, "dos": OLD.replace("\n", "\r\n").encode(), "plain": "é\n"})
    (root / "script").chmod(0o755)
    assert len(plugin.command("show", scan=True)["files"]) == 4
    assert [file.get("note") for file in plugin.command("diff")["files"]] == [
        "encoding UTF-8 → UTF-8 with BOM",
        "line ends LF → CRLF",
        None,
        "mode 100644 → 100755",
    ]


@pytest.mark.parametrize("saved, shown", [("latin-1", "utf-8"), ("latin-1", "latin-1"), ("cp1251", "cp1251")])
def test_a_changed_line_in_a_legacy_encoding_has_a_hunk_and_blame(plugin, root, turn, saved, shown):
    word = "привет" if saved == "cp1251" else "café"
    write(root, {"f": f"{word} 0\nb\n{word} 1\n".encode(saved)})
    data = f"{word} 0\nb\n{word} 2\n".encode(saved)
    turn(plugin, {"f": data})
    asked = {"uri": (root / "f").as_uri(), "text": "mine\n" + data.decode(shown, "replace")}
    assert [hunk["line"] for hunk in plugin.request("hutch/hunks", asked)["hunks"]] == [4]
    assert [line["turn"] for line in plugin.request("hutch/blame", asked)["lines"]] == [None, None, None, 1]


def test_the_hunks_of_all_a_files_turns_can_be_had(plugin, root, turn):
    for number in range(1, 8):
        turn(plugin, {"f": "".join(f"{line}\n" for line in range(number))})
    asked = {"uri": (root / "f").as_uri()}
    assert len(plugin.request("hutch/hunks", asked)["turns"]) == 5
    assert [h["turn"] for h in plugin.request("hutch/hunks", asked | {"all": True})["hunks"]] == [
        *range(1, 8)
    ]
    at = {"line": 1, "character": 0}
    place = {"textDocument": asked, "range": {"start": at, "end": at}, "context": {"diagnostics": []}}
    offered = plugin.request("textDocument/codeAction", place)
    assert "Revert this hunk (turn 2, line 2)" in [
        action["title"].replace("\u200b", "") for action in offered
    ]


def test_a_redo_that_names_its_restore_reverses_that_one_once(plugin, root, turn):
    turn(plugin, {"a": "1"}, session="one")
    turn(plugin, {"b": "1"}, session="two")
    first = plugin.command("revert", turn=1)["checkpoint"]
    plugin.command("revert", turn=2)
    assert [plugin.command("redo", restore=first)["outcome"] for _ in range(2)] == ["applied", "nothing"]
    assert sorted(os.listdir(root)) == ["a"]
    with pytest.raises(Refused, match="is not a restore"):
        plugin.command("redo", restore="1")


def test_a_live_run_is_refused_before_anything_is_asked(plain, root):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent, Workspace(root) as workspace:
        workspace.begin_turn("s", pid=agent.pid, supervised=True)
        write(root, {"f": "1"})
        assert "still running" in plain.command("undo", dryRun=True)["refusal"]
        with pytest.raises(Refused, match="still running"):
            plain.command("undo", confirm=True)
    assert plain.all_of("window/showMessageRequest") == []


@pytest.mark.parametrize("command, target", [("rewind", {"turn": 1}), ("restore", {"checkpoint": "1"})])
def test_any_plan_can_leave_files_out(plugin, root, turn, command, target):
    write(root, {"clash": OLD, "goes": OLD})
    turn(plugin, {"clash": NEW, "goes": NEW, "new/stays": "1", "new/goes": "1"})
    write(root, {"clash": "mine\n"})
    result = plugin.command(command, **target, exclude=[(root / "clash").as_uri(), "new/stays"])
    assert (result["outcome"], result["questions"], result["skipped"]) == ("applied", [], [])
    assert result["summary"].endswith("leaving out clash, new/stays")
    assert [(root / name).read_text() for name in ("clash", "goes")] == ["mine\n", OLD]
    assert os.listdir(root / "new") == ["stays"]
    assert amounts(plugin.command("show", turn=1)["files"]) == [None, "all", "all", None]

    plugin.command("redo", exclude="goes")
    assert ((root / "goes").read_text(), (root / "new/goes").exists()) == (OLD, True)
    plugin.command("redo")
    assert (root / "goes").read_text() == NEW


def test_markers_are_announced(plain, root, turn):
    write(root, {"f": OLD})
    turn(plain, {"f": NEW})
    write(root, {"f": NEW.replace("A", "mine")})
    plain.choices.append("Mark")
    assert plain.command("undo", confirm=True)["marked"] == ["f"]
    plain.wait_for("window/showMessage", "Conflict markers were written in f")


def test_a_checkpoints_name_has_no_twin_and_is_not_taken_for_a_turn(plugin):
    assert plugin.command("save", name=" before refactor ")["name"] == "before refactor"
    with pytest.raises(Refused, match="already a checkpoint"):
        plugin.command("save", name="before refactor ")
    with pytest.raises(Refused, match="hutch restore 'before refactor'"):
        plugin.command("revert", turn="before refactor")
    assert plugin.command("forget", name="before refactor ")["name"] == "before refactor"


def test_a_file_with_changes_that_cannot_be_recorded_is_named_and_left(plugin, root, turn, monkeypatch):
    write(root, {"book.ipynb": OLD, "f": OLD})
    turn(plugin, {"book.ipynb": NEW, "f": NEW})
    monkeypatch.setattr(plugin, "unrecordable", [(root / "book.ipynb").as_uri(), 7, "untitled:1"])
    assert [each["path"] for each in plugin.command("status")["unprotected"]] == ["book.ipynb"]
    undo = subprocess.run(["hutch", "undo"], cwd=root, capture_output=True, text=True, input="")
    assert (undo.returncode, "unsaved changes that Hutch cannot record" in undo.stdout) == (4, True)
    assert [(root / name).read_text() for name in ("book.ipynb", "f")] == [NEW, OLD]


def test_a_client_that_declares_no_versioned_edits_gets_plain_ones(launch, root, turn):
    editor = launch().initialize(root, capabilities={"workspace": {"applyEdit": True}})
    write(root, {"f": OLD})
    turn(editor, {"f": NEW})
    editor.open(root / "f")
    editor.type(root / "f", NEW.replace("c", "mine"))
    editor.command("undo")
    assert list(editor.wait_for("workspace/applyEdit")["edit"]) == ["changes"]
    assert editor.text(root / "f") == OLD.replace("c", "mine")
