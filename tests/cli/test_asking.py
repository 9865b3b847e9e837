import pytest

from tests.support import git, write

HOSTILE = "key \x1b]0;title\x07\r\n"


def test_history_is_exact_when_piped_and_text_at_a_terminal(hutch, root, terminal):
    write(root, {"a": HOSTILE})
    hutch.turn({"a": None}, prompt=HOSTILE)
    assert hutch("cat", 1, "a").data == HOSTILE.encode()
    listed = hutch("grep", "key").out
    assert "\x1b" not in listed
    assert "`hutch revert 1 --path a`" in listed
    shown = terminal("cat", 1, "a")
    shown.expect("title")
    assert "key \\x1b]0;title\\x07" in shown.text


def test_arguments_as_git_takes_them(hutch, root, monkeypatch):
    git(root, "init")
    for key, value in (("name", "Me"), ("email", "me@example.invalid")):
        git(root, "config", f"user.{key}", value)
    hutch.turn({"src/a": "1\n", "b": "1\n"})
    hutch("commit", 1, "-m", "Title", "-m", "Body")
    assert git(root, "log", "--format=%B").strip() == "Title\n\nBody"
    hutch.turn({"src/a": "2\n", "b": "2\n"})
    monkeypatch.chdir(root / "src")
    assert hutch("cat", "2:a").out == "1\n"
    [file] = hutch.json("review", "a")["files"]
    assert hutch.json("keep", file["hunks"][0]["id"].upper())["outcome"] == "kept"
    for command in ("revert", "restore"):
        assert [file["path"] for file in hutch.json(command, 2, "a", "--dry-run")["files"]] == ["src/a"]


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("grep 1 *.py", 1, "There is no *.py"),
        ("grep 1 src/a", 1, "Did you mean `a`?"),
        ("cat 1.end src/a", 1, "Did you mean `a`?"),
        ("cat 1 ../b", 1, "There is no ../b at"),
        ("cat a", 2, "`hutch cat 7 app.py`"),
        ("diff 1 2", 2, "`hutch diff 1..2`"),
        ("keep ../b", 2, "`--path ../b`"),
        ("reject 1", 2, "`--turn 1`"),
        ("keep 3f9c2", 2, "only part of an id"),
    ],
)
def test_a_slip_is_named_from_where_i_stand(hutch, root, monkeypatch, words, status, said):
    hutch.turn({"src/a": "1\n", "b": "1\n"})
    monkeypatch.chdir(root / "src")
    assert said in hutch(*words.split(), status=status).err
