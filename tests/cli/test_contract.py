"""What holds for every command: statuses, one JSON value, safe text, a light start, and the manual."""

import json
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from hutch_ls import __version__
from hutch_ls.cli.app import hutch as group
from tests.support import write
from tests.systems import not_on_windows

MANUAL = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")


def every_command(command=group, words=("hutch",)):
    yield " ".join(words), command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name), (*words, name))


def test_the_manual_names_every_command_and_option_and_no_other():
    options = {"--help", "-h"}
    for name, command in every_command():
        assert re.search(rf"`{name}\b", MANUAL), name
        options |= {flag for item in command.params if isinstance(item, click.Option) for flag in item.opts}
    assert set(re.findall(r"(?<=[` ])(--[a-z][a-z-]+|-[a-zA-Z]\b)", MANUAL)) == options


def test_every_command_that_reports_takes_json():
    without = {
        name for name, command in every_command() if not any("--json" in p.opts for p in command.params)
    }
    assert without == {
        "hutch run",
        "hutch demo",
        "hutch comment",
        "hutch turn",
        "hutch action",
        "hutch session",
    }


def test_help_names_every_command_on_one_screen(hutch, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    listed = hutch("--help").out
    assert set(group.list_commands(click.Context(group))) <= set(re.split(r"[ ,\n]", listed))
    assert re.search(r"^Take work back:\n  undo +Take back .*[^.]\.$", listed, re.MULTILINE)
    assert len(listed.splitlines()) < 24
    assert max(map(len, listed.splitlines())) <= 80
    assert hutch("--version").out == f"hutch {__version__}\n"


@pytest.mark.parametrize(
    "words",
    [
        "nonsense",
        "turn",
        "rewind",
        "list --nonsense",
        "list --limit -1",
        "list --since soon",
        "rewind 1 --on-conflict maybe",
        "rewind 1 --force --on-conflict skip",
        "rewind 1 --scope everything",
        "rewind 1 --resolve a.py",
        "rewind 1 --resolve a.py=maybe",
        "rewind 1 --path=",
        "revert 1 --hunk 0",
        "handoff set",
        "export",
        "-C missing list",
    ],
)
def test_wrong_usage_exits_2(hutch, words):
    answer = hutch(*words.split(), status=2)
    assert answer.out == ""
    assert answer.err
    assert hutch.json(*words.split(), status=2)["error"]["kind"] == "usage"


def test_a_misspelt_command_gets_a_guess(hutch):
    assert "Did you mean `rewind`?" in hutch("rewnd", status=2).err


@pytest.mark.parametrize(
    "words", ["show 9", "diff 9", "rewind 9", "revert r9", "restore nothing", "forget x"]
)
def test_an_error_exits_1(hutch, words):
    hutch.turn({"a": "1"})
    error = hutch.json(*words.split(), status=1)["error"]
    assert error.keys() == {"kind", "message", "hint"}
    assert error["kind"] != "internal"
    answer = hutch(*words.split(), status=1)
    assert (answer.out, answer.err.splitlines()[0]) == ("", f"error: {error['message']}")


def test_an_unexpected_exception_is_one_json_value(hutch, monkeypatch):
    monkeypatch.setattr("hutch_ls.cli.commands.look.status.residents", lambda root: 1 / 0)
    answer = hutch("status", "--json", status=1)
    assert json.loads(answer.out)["error"]["kind"] == "internal"
    assert answer.err == ""
    monkeypatch.setenv("HUTCH_TRACEBACK", "1")
    assert "Traceback" in hutch("status", status=1).err


def test_json_is_a_flag_only_where_it_is_one(hutch):
    assert hutch("turn", "begin", "--prompt", "--json").out == "Turn 1 began.\n"
    assert json.loads(hutch("--json", "list").out)["turns"][0]["prompt"] == "--json"


@pytest.mark.parametrize(
    "words",
    [
        "",
        "list",
        "list --all",
        "status",
        "undo",
        "redo",
        "recover",
        "session list",
        "handoff",
        "check",
        "prune",
    ],
)
def test_a_folder_with_no_history_is_not_an_error_and_gets_no_store(hutch, words):
    assert hutch(*words.split()).out.strip()
    hutch.json(*words.split())
    assert hutch.json("status")["store"] is None


@not_on_windows("it removes the folder in which it runs")
def test_paths_are_relative_to_the_current_folder(hutch, root, monkeypatch):
    hutch("init")
    hutch.turn({"a": "top\n", "sub/a": "inner\n", "b": "other\n"})
    monkeypatch.chdir(root / "sub")
    assert [file["path"] for file in hutch.json("diff", 1, "--path", "a", "--path", "../b")["files"]] == [
        "b",
        "sub/a",
    ]
    assert "--path a`" in hutch("log", "a").out
    monkeypatch.chdir(root.parent)
    hutch("-C", "project/sub", "revert", 1, "--path", "a")
    assert [(root / path).exists() for path in ("a", "sub/a")] == [True, False]


@not_on_windows("no name can hold these characters")
def test_outside_text_stays_text(hutch, root):
    evil = "\x1b]0;title\x07[bold]\u202e"
    name = f"{evil}\n\udcff"
    hutch("turn", "begin", "--session", "s\u202e", "--agent", "a\u202e", "--prompt", f"{evil}\r")
    hutch("action", "begin", "--session", "s\u202e", "--tool", "t\u202e")
    write(root, {name: f"{evil}\n"})
    hutch("action", "end", "--session", "s\u202e")
    hutch("turn", "end", "--session", "s\u202e")
    hutch("handoff", "set", "--notes", evil)
    views = [["list", "--all"], ["show", 1], ["diff", 1, "--numbered"], ["blame", name], ["log", name]]
    for words in [*views, ["session", "list"], ["handoff"], ["undo", "--diff"]]:
        shown = hutch(*words).out
        assert "\\u202e" in shown
        assert shown.replace("\n", "").isprintable()
    assert hutch.json("show", 1)["files"][0]["path"] == name


def test_a_checkpoint_imports_nothing_heavy(root):
    code = "import sys; from hutch_ls.cli import main; main(['turn', 'begin']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Turn 1 began.")
    heavy = {"rich", "pygls", "lsprotocol", "rapidfuzz", "diff_match_patch", "hutch_ls.agents"}
    assert not heavy & set(done.stdout.split())


@not_on_windows("it has no `head`")
def test_a_reader_that_leaves_early_causes_no_traceback(hutch, root):
    hutch.turn({"long": "line\n" * 100_000})
    done = subprocess.run("hutch diff 1 | head -n 1", shell=True, cwd=root, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("diff --git a/long b/long\n", "")


def test_an_ascii_terminal_still_gets_its_table(hutch, root, monkeypatch):
    hutch.turn({"a": "1"}, "修理")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = subprocess.run(["hutch", "list", "--all"], cwd=root, capture_output=True, check=True)
    assert b"\\u4fee\\u7406" in done.stdout
