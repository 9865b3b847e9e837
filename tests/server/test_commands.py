import json
import os
import subprocess

import pytest

from hutch_ls import open_workspace
from tests.server.editor import Refused
from tests.support import tree, write
from tests.systems import only_on_linux


def test_the_main_job(editor, root, turn):
    write(root, {"a.txt": "one\ntwo\nthree\n", "gone.txt": "x\n"})
    before = tree(root)
    assert turn(editor, {"a.txt": "ONE\ntwo\nthree\n", "gone.txt": None, "new/b": "b"}, prompt="Shout") == 1
    after = tree(root)
    (listed,) = editor.command("list", stats=True)["turns"]
    assert (listed["prompt"], listed["addedLines"], listed["removedLines"]) == ("Shout", 2, 2)
    (diff,) = editor.command("diff", turn=1, path="a.txt")["files"]
    assert diff["hunks"][0]["newWords"] == [{"line": 1, "start": 0, "end": 3}]

    plan = editor.command("rewind", turn=1, dryRun=True, diffs=True)
    assert (plan["outcome"], plan["diffs"][0]["newText"], tree(root)) == (
        "planned",
        "one\ntwo\nthree\n",
        after,
    )
    rewound = editor.command("rewind", turn=1)
    assert tree(root) == before
    assert editor.all_of("hutch/didRestore") == [rewound]
    assert editor.wait_for("hutch/didChangeHistory", root.as_uri()) == {"workspace": root.as_uri()}
    editor.wait_for("workspace/codeLens/refresh")
    editor.command("redo")
    assert tree(root) == after


def test_commands_answer_as_the_command_line_does(plain, root, turn):
    write(root, {"a.txt": "one\n"})
    turn(plain, {"a.txt": "two\n"})
    plain.command("save", name="mine")
    for words, command, options in [
        ("list --all", "list", {"all": True}),
        ("session list", "sessions", {}),
        ("export --session s", "export", {"session": "s"}),
        ("blame a.txt", "blame", {"path": (root / "a.txt").as_uri()}),
        ("log a.txt", "log", {"paths": [str(root / "a.txt")]}),
        ("rewind 1 --scope CODE --dry-run", "rewind", {"turn": "1", "scope": "CODE", "dryRun": True}),
    ]:
        printed = subprocess.run(
            ["hutch", *words.split(), "--json"], cwd=root, capture_output=True, check=True
        )
        assert plain.command(command, **options) == json.loads(printed.stdout), words


def test_upkeep_and_named_checkpoints(plain, root, turn):
    write(root, {"a": "1\n"})
    assert plain.command("status")["store"] is None
    assert plain.command("init")["capturedFiles"] == 1
    plain.command("save", name="first")
    turn(plain, {"a": "2\n"})
    assert plain.command("show", turn=1)["files"][0]["path"] == "a"
    plain.command("restore", checkpoint="first")
    assert (root / "a").read_text() == "1\n"
    assert plain.command("forget", name="first")["name"] == "first"
    assert plain.command("list")["checkpoints"] == []
    assert plain.command("recover")["outcome"] == "nothing"
    assert plain.command("prune", dryRun=True)["dryRun"]
    assert plain.command("check", full=True)["ok"]


def test_handoff(plain, root, turn):
    assert plain.command("handoff") is None
    turn(plain, {"a": "1\n"})
    assert plain.command("handoff", action="set", task="Ship", stepTitle="Test")["stepTitle"] == "Test"
    write(root, {"handoff.json": json.dumps(plain.command("handoff", action="export"))})
    plain.command("handoff", action="clear")
    assert plain.command("handoff", action="import", file="handoff.json")["task"] == "Ship"


@pytest.mark.parametrize(
    ("options", "outcome", "a", "b"),
    [
        ({}, "conflict", "mine\n", "mine\n"),
        ({"force": True}, "applied", "old\n", "old\n"),
        ({"onConflict": "skip", "resolutions": {"a": "overwrite"}}, "applied", "old\n", "mine\n"),
        ({"force": True, "resolutions": [{"path": "a", "choice": "skip"}]}, "applied", "mine\n", "old\n"),
        ({"force": True, "path": "b", "resolutions": [], "session": None}, "applied", "mine\n", "old\n"),
    ],
)
def test_a_conflict_is_a_result_and_can_be_settled(plain, root, turn, options, outcome, a, b):
    write(root, {"a": "old\n", "b": "old\n"})
    turn(plain, {"a": "agent\n", "b": "agent\n"})
    write(root, {"a": "mine\n", "b": "mine\n"})
    assert plain.command("undo", **options)["outcome"] == outcome
    assert ((root / "a").read_text(), (root / "b").read_text()) == (a, b)


@pytest.mark.parametrize(
    ("command", "options", "says"),
    [
        ("rewind", {}, "needs `turn`"),
        ("rewind", {"turn": 1, "dry_run": True}, "no option 'dry_run'"),
        ("rewind", {"turn": 1, "dryRun": "false"}, "true or false"),
        ("rewind", {"turn": True}, "Bad `turn`"),
        ("undo", {"force": True, "onConflict": "skip"}, "contradicts"),
        ("undo", {"path": "a", "paths": ["b"]}, "two spellings"),
        ("undo", {"path": "untitled://a"}, "not a path"),
        ("explode", {}, "no command"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(plain, root, turn, command, options, says):
    turn(plain, {"a": "agent\n"})
    with pytest.raises(Refused, match=says) as refused:
        plain.command(command, **options)
    assert (refused.value.code, refused.value.data["kind"]) == (-32602, "usage")
    assert (root / "a").exists()


def test_an_action_rewinds_with_its_conversation(plain, root):
    messages = [{"jsonrpc": "2.0", "type_name": "x", "a-b": "\ud83d"}, {"n": 2}, {"n": 3}]
    plain.notify("hutch/turnBegin", {"session": "s", "conversation": messages[:1], "reportsActions": True})
    for count, name in ((1, "a"), (2, "b")):
        action = {"session": "s", "id": count, "tool": "write", "paths": [(root / name).as_uri()]}
        assert plain.request("hutch/actionBegin", {**action, "messageCount": count})["action"] == count
        write(root, {name: "agent\n"})
        plain.notify("hutch/actionEnd", {"session": "s", "id": count})
    plain.notify("hutch/turnEnd", {"session": "s", "conversation": messages})
    assert plain.command("rewind", turn="1.2", conversation=messages)["conversation"] == messages[:2]
    assert os.listdir(root) == ["a"]
    assert plain.command("redo")["conversation"] == messages
    plain.notify("hutch/sessionEnd", {"session": "s"})
    assert not plain.command("sessions")["sessions"][0]["live"]


def test_messages_sent_without_waiting_take_effect_in_order(plain):
    for number in range(20):
        plain.notify("hutch/turnBegin", {"session": "s", "prompt": str(number)})
        plain.notify("hutch/turnEnd", {"session": "s"})
    turns = plain.command("list")["turns"]
    assert [(each["prompt"], each["state"]) for each in turns] == [(str(n), "done") for n in range(20)]


def test_each_root_has_its_history(plain, root, tmp_path):
    other = tmp_path.resolve() / "other"
    write(other, {"deep/b": "b\n"})
    plain.change_folders(added=[other])
    try:
        with pytest.raises(Refused) as refused:
            plain.command("list")
        assert refused.value.data["choices"] == [root.as_uri(), other.as_uri()]
        plain.request("hutch/turnBegin", {"session": "s", "workspace": (other / "deep/b").as_uri()})
        assert plain.command("list", workspace=root.as_uri())["turns"] == []
        assert plain.command("log", path=str(other / "deep/b"))["path"] == "deep/b"
        states = plain.request("hutch/state")["workspaces"][:2]
        assert [(each["workspace"], each["openTurns"]) for each in states] == [
            (root.as_uri(), []),
            (other.as_uri(), [1]),
        ]
    finally:
        plain.change_folders(removed=[other])
    assert plain.command("list")["turns"] == []


def test_a_folder_behind_a_link_keeps_its_spelling(plugin, root, tmp_path, turn):
    link = tmp_path / "link"
    link.symlink_to(root)
    write(root, {"a": "old\n\nend\n"})
    plugin.change_folders(added=[link], removed=[root])
    try:
        turn(plugin, {"a": "new\n\nend\n"})
        plugin.open(link / "a")
        plugin.type(link / "a", "new\n\nmine\n")
        assert plugin.command("undo")["workspace"] == link.as_uri()
        assert plugin.text(link / "a") == "old\n\nmine\n"
    finally:
        plugin.change_folders(removed=[link])


@only_on_linux("only there can a name be any bytes")
def test_a_name_that_is_not_utf8_travels_both_ways(plain, root, turn):
    name = os.fsdecode(b"caf\xe9 #1?;%41.txt")
    turn(plain, {name: "agent\n", "other": "agent\n"}, prompt="half \ud83d")
    (listed,) = plain.command("list")["turns"]
    assert listed["files"][0]["path"] == "caf\uefe9 #1?;%41.txt"
    listed["prompt"].encode()
    assert (0, "Reject") in plain.lenses(root / name)
    plain.command("revert", turn=1, path=listed["files"][0]["path"])
    assert os.listdir(root) == ["other"]


def test_a_failed_event_is_shown_and_kept(plain, root):
    plain.command("init")
    write(root, {".hutch.toml": "max_turns = 'many'"})
    plain.notify("hutch/turnBegin", {"session": "s"})
    assert plain.wait_for("window/showMessage", "A checkpoint failed")["type"] == 1
    with pytest.raises(Refused, match="max_turns"):
        plain.command("save", name="x")
    write(root, {".hutch.toml": None})
    (failure,) = plain.request("hutch/state", {"workspace": root.as_uri()})["workspaces"][0]["failures"]
    assert (failure["session"], failure["event"]) == ("s", "begin_turn")


@pytest.mark.parametrize("settings", ["", "max_turns = 'many'"])
def test_a_hooks_failure_is_shown_too(plain, root, settings):
    with open_workspace(root) as workspace:
        workspace.init()
        write(root, {".hutch.toml": settings})
        workspace.record_failure("s", "begin_turn", f"The disk is full. [Click](command:evil) {settings}")
    assert "](" not in plain.wait_for("window/showMessage", "The disk is full.")["message"]


def test_settings_overrule_the_files_and_a_bad_one_changes_nothing(plain, root):
    write(root, {".hutch.toml": "auto_checkpoints = true"})
    plain.configure(autoCheckpoints=False)
    plain.configure(autoCheckpoints="sometimes")
    plain.notify("workspace/didChangeConfiguration", {"settings": {"python": {"lint": True}}})
    assert plain.request("hutch/turnBegin", {"session": "s"})["turn"] is None
    (shown,) = plain.all_of("window/showMessage")
    assert "auto_checkpoints" in shown["message"]
    plain.notify("workspace/didChangeConfiguration", {"settings": {"autoCheckpoints": True}})
    assert plain.request("hutch/turnBegin", {"session": "s"})["turn"] == 1


def test_settings_changed_while_a_file_is_broken_hold_once_it_is_mended(plain, root):
    plain.command("init")
    write(root, {".hutch.toml": "broken ="})
    plain.configure(autoCheckpoints=False)
    assert plain.request("hutch/state")["workspaces"][0]["error"]["kind"] == "bad-setting"
    write(root, {".hutch.toml": None})
    assert plain.request("hutch/turnBegin", {"session": "s"})["turn"] is None
