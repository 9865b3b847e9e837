import json
import os
import re
import shutil
import subprocess

from hutch_ls import Workspace
from hutch_ls.cli.rpc import language_server
from tests.cli.terminal import Terminal
from tests.support import git, tree, write
from tests.systems import not_on_windows


def drawing(hutch, *words):
    return [re.match(r"\D*?r?\d+", line)[0] for line in hutch("list", "--all", *words).out.splitlines()[1:-1]]


def test_list_shows_the_active_branch_and_all_draws_the_rest(hutch):
    for number in range(1, 4):
        hutch.turn({f"f{number}": "x"})
    hutch("rewind", 3)
    hutch.turn({"f4": "x"})
    hutch("rewind", 2)
    hutch.turn({"f5": "x"}, "two\nlines")
    assert hutch("list").out.splitlines() == [
        "TURN  WHEN      FILES  PROMPT",
        "1     just now  1",
        "5     just now  1      two lines",
    ]
    assert drawing(hutch) == [
        "●      1",
        "├─○    2",
        "│ ├─○  3",
        "│ │ ↶  r1",
        "│ ○    4",
        "│ ↶    r2",
        "●      5",
    ]
    hutch("restore", "3.end")
    assert [row for row in drawing(hutch) if "r" not in row] == [
        "●    1",
        "├─○  5",
        "●    2",
        "├─○  4",
        "●    3",
    ]


def test_list_filters_and_counts(hutch):
    hutch.turn({"a": "1\n2\n"}, session="one")
    hutch.turn({"a": "1\n3\n"}, session="two")
    hutch("turn", "begin", "--session", "one", "--agent", "bot")
    assert [turn["turn"] for turn in hutch.json("list", "--session", "one")["turns"]] == [1, 3]
    shown = hutch("list", "--stats", "-n", 2).out
    assert all(part in shown for part in ("1 earlier turn", "+1 -1", "bot", "open"))
    assert [row.split()[1] for row in drawing(hutch)] == ["1", "3", "2"]


def test_only_a_terminal_gets_a_page(hutch, root, terminal):
    with Workspace(root) as workspace:
        for number in range(1, 24):
            workspace.begin_turn(prompt=f"prompt {number} " + "長" * 80)
    assert len(hutch("list").out.splitlines()) == 24
    screen = terminal("list", columns=70)
    assert screen.wait() == 0
    assert "3 earlier turns" in screen.text
    assert re.findall(r"prompt (\d+)", screen.text) == [str(number) for number in range(4, 24)]
    assert max(len(line) + line.count("長") for line in screen.text.splitlines()) == 70
    screen = terminal("list", "--json")
    assert screen.wait() == 0
    assert len(json.loads(screen.text)["turns"]) == 23
    screen = terminal("list", "--limit", 0, rows=10, PAGER="sed s/^/paged:/")
    assert screen.wait() == 0
    assert screen.text.count("paged:") == 24


@not_on_windows("no name can hold these characters")
def test_git_applies_a_piped_diff(hutch, root, tmp_path):
    before = {
        "crlf": b"a\r\nb\r\n",
        "latin": b"caf\xe9\n",
        "gone": "x\n",
        "bin": b"\0\1",
        "run": "#!",
        "bare": "1",
    }
    write(root, before)
    copy = shutil.copytree(root, tmp_path / "copy")
    hutch("turn", "begin")
    write(root, {"crlf": b"a\r\nc\r\n", "latin": b"th\xe9\n", "gone": None, "bin": b"\0\2", "bare": "2"})
    write(root, {'new/"é" b': "\x1b[31mred\n", "empty": ""})
    (root / "run").chmod(0o755)
    (root / "link").symlink_to("crlf")
    hutch("turn", "end")
    subprocess.run(["git", "apply"], input=hutch("diff", 1).data, cwd=copy, check=True)
    assert tree(copy) == tree(root)
    headings = hutch("diff", 1, "--numbered").out
    assert "bin  modified  binary 2 B → 2 B" in headings
    assert "run  modified  mode 100644 → 100755" in headings


def test_numbered_hunks_share_no_context(hutch, root):
    write(root, {"a": "a\nb\nc\nd\ne\nf\ng\nh\ni\n"})
    hutch.turn({"a": "b\nc\nd\nnew\tline\ne\nf\ng\nh\nI\n"})
    assert hutch("diff", 1, "--numbered").out.splitlines() == [
        "a  modified",
        "── hunk 1 ──",
        " 1 - a",
        " 1   b",
        " 2   c",
        " 3   d",
        "── hunk 2 ──",
        " 4 + new    line",
        " 5   e",
        " 6   f",
        " 7   g",
        "── hunk 3 ──",
        " 8   h",
        " 9 - i",
        " 9 + I",
    ]
    write(root, {"b": "later\n"})
    assert [file["path"] for file in hutch.json("diff", "1.end", "--to", "now")["files"]] == ["b"]


def test_a_terminal_gets_colour_and_changed_words(hutch, root, terminal):
    write(root, {"a": "wait 10 seconds\n"})
    hutch.turn({"a": "wait 25 seconds\n"})
    screen = terminal("diff", 1)
    assert screen.wait() == 0
    assert re.findall(r"\x1b\[(\d+)m\x1b\[7m(\w+)", screen.raw) == [("31", "10"), ("32", "25")]
    screen = terminal("diff", 1, NO_COLOR="1")
    assert screen.wait() == 0
    assert "hunk 1" in screen.raw
    assert "\x1b" not in screen.raw


def test_a_long_snapshot_draws_a_bar_at_a_terminal_only(root):
    write(root, {f"d{number % 30}/f{number}": str(number) for number in range(1500)})
    # Every snapshot counts as long, so that the test does not depend on the machine's speed.
    code = "import sys, hutch_ls.cli.opening as o; o._QUIET_SECONDS = 0; hutch_ls = sys.modules['hutch_ls']"
    command = ["python", "-c", f"{code}; sys.exit(hutch_ls.cli.main(['init']))"]
    piped = subprocess.run(
        command, cwd=root, capture_output=True, env={**os.environ, "HUTCH_HOME": f"{root}-home"}
    )
    assert (piped.returncode, piped.stderr) == (0, b"")
    screen = Terminal(command, root)
    try:
        assert screen.wait() == 0
        assert "━" in screen.text.split("Hutch holds 1,500 files")[0]
        assert "\x1b[?25h" in screen.raw
    finally:
        screen.close()


def test_blame_and_log(hutch, root):
    write(root, {"a": "mine\n"})
    hutch.turn({"a": "mine\nagent's\n"}, "Add a line")
    assert [line["turn"] for line in hutch.json("blame", "a")["lines"]] == [None, 1]
    blamed = hutch("blame", "a").out
    assert blamed.startswith("·  1 │ mine\n1  2 │ agent's\n")
    assert "Add a line" in blamed
    hutch.turn({"a": None})
    rows = hutch("log", "a").out.splitlines()[1:-1]
    assert [row.split()[3] for row in rows] == ["added", "modified", "deleted"]
    hutch("restore", rows[1].split()[0], "--path", "a")
    assert (root / "a").read_text() == "mine\nagent's\n"


def test_status(hutch, root):
    hutch.turn({"a": "1"})
    hutch("undo")
    hutch("turn", "begin", "--session", "other")
    write(root, {f"f{number:02}": "" for number in range(25)})
    shown = hutch("status").out
    for part in (
        str(root),
        "At work      turn 2",
        "(r1)",
        "added  f00",
        "and 5 more",
        "Editor       none connected",
    ):
        assert part in shown
    status = hutch.json("status")
    assert (len(status["changes"]), status["residents"]) == (25, [])


def test_status_names_a_running_server(hutch, root):
    with language_server(root) as server:
        server.request("hutch/turnBegin", {"session": "s"})
        (resident,) = hutch.json("status")["residents"]
        assert f"process {resident['pid']}" in hutch("status").out


def test_sessions_and_their_export(hutch):
    hutch.turn({"other": "1"}, session="other")
    hutch.turn({"a": "1"}, session="s")
    hutch.turn({"b": "1"}, session="s")
    lines = [json.loads(line) for line in hutch("export", "--session", "s").out.splitlines()]
    assert [(line["turn"], line["touched_files"]) for line in lines] == [(0, ["a"]), (1, ["b"])]
    assert hutch.json("export", "--session", "s") == lines
    hutch("session", "end", "s")
    sessions = hutch.json("session", "list")["sessions"]
    assert {item["session"]: item["live"] for item in sessions} == {"other": True, "s": False}
    assert re.search(r"^s +2 +just now +ended$", hutch("session", "list").out, re.MULTILINE)
    assert "no session typo" in hutch("session", "end", "typo").out


def test_handoff(hutch, root, tmp_path):
    git(root, "init")
    hutch.turn({"a": "1"}, "Port it", "one")
    hutch.turn({"b": "1"}, session="two")
    hutch("handoff", "--session", "one", "set", "--task", "Port", "--step", "2", "--notes", "first\nsecond")
    assert hutch.json("handoff", "--session", "two")["task"] == ""
    shown = hutch("handoff", "--session", "one").out
    assert all(part in shown for part in ("just now", "Port it", "main", "first\n", " second\n"))
    exported = json.loads(hutch("handoff", "export", "--session", "one").out)
    assert (exported["molecule_id"], exported["session_id"]) == ("Port", "one")
    hutch("handoff", "clear", "--session", "one")
    assert hutch.json("handoff", "show", "--session", "one") is None
    assert hutch("handoff", "export", "--session", "one").out == ""
    (tmp_path / "saved.json").write_text(json.dumps({**exported, "timestamp": "2020-01-01T00:00:00Z"}))
    assert "(stale)" in hutch("handoff", "import", "../saved.json").out
    assert hutch.json("handoff", "--session", "one")["notes"] == "first\nsecond"
