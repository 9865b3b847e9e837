import pytest

from hutch_ls import HutchError
from tests.history.conftest import Project
from tests.support import git, paths

TEXT = "".join(f"line {n}\n" for n in range(20))


@pytest.fixture
def project(root):
    git(root, "init")
    git(root, "config", "user.name", "Me")
    git(root, "config", "user.email", "me@example.invalid")
    project = Project(root, watch=False)
    project.write({"f": TEXT, "g": "g\n"})
    git(root, "add", ".")
    git(root, "commit", "-m", "start")
    with project.hutch:
        yield project


def edit(project, old, new):
    return {"f": project.read("f").replace(f"{old}\n", f"{new}\n")}


def changed(root, *what):
    lines = git(root, "diff", "-U0", *what).splitlines()
    return [line for line in lines if line[0] in "+-" and line[:3] not in ("+++", "---")]


def committed(hutch):
    return [turn.turn for turn in hutch.list().turns if turn.committed]


def test_only_the_turn_is_committed_and_the_rest_stays(project, hutch, root):
    project.write(edit(project, "line 1", "staged"))
    git(root, "add", "f")
    project.turn(edit(project, "line 5", "first"))
    project.turn(
        edit(project, "line 10", "second") | {"d/new é": "new\n", "g": None}, prompt="# Do it\n\nWell"
    )
    project.write(edit(project, "line 15", "mine"))
    before = project.files()
    assert paths(hutch.commit(2).files) == ["d/new é", "f", "g"]
    assert git(root, "log", "-1", "--format=%an %B") == "Me # Do it\n\nWell"
    assert changed(root, "HEAD~", "HEAD") == ["+new", "-line 10", "+second", "-g"]
    assert changed(root, "--cached") == ["-line 1", "+staged"]
    assert changed(root) == ["-line 5", "+first", "-line 15", "+mine"]
    assert (project.files(), committed(hutch), hutch.commit(2).commit) == (before, [2], None)
    git(root, "reset", "HEAD~")
    assert committed(hutch) == []


def test_the_turn_that_it_builds_on_is_named(project, hutch, root):
    project.turn(edit(project, "line 1", "apart"))
    project.turn(edit(project, "line 9", "one"), prompt="Lay the ground")
    project.turn(edit(project, "one", "two"))
    with pytest.raises(HutchError, match=r"Turn 3 builds on turn 2 \('Lay the ground'\), not yet"):
        hutch.commit(3)
    assert hutch.commit("2..3", message="Both").turns == [2, 3]
    assert changed(root, "HEAD~", "HEAD") == ["-line 9", "+two"]


def test_my_own_edit_is_never_committed(project, hutch):
    project.write(edit(project, "line 9", "mine"))
    project.turn(edit(project, "mine", "agent"))
    with pytest.raises(HutchError, match="does not fit the last commit in f"):
        hutch.commit(1)


def test_a_file_does_not_displace_one_that_another_turn_removed(project, hutch):
    project.turn({"g": None})
    project.turn({"g/inner": "x\n"})
    with pytest.raises(HutchError, match="does not fit"):
        hutch.commit(2)
    assert paths(hutch.commit("1..2").files) == ["g", "g/inner"]


def test_hooks_apply_and_can_refuse(project, hutch, root):
    project.turn({"g": "G\n"})
    project.write({".git/hooks/pre-commit": "#!/bin/sh\necho no $(git diff --cached --name-only); exit 1\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    index = (root / ".git/index").read_bytes()
    with pytest.raises(HutchError, match="Git did not commit: no g"):
        hutch.commit(1)
    assert ((root / ".git/index").read_bytes(), committed(hutch)) == (index, [])


def test_line_ends_modes_links_and_reverted_hunks(project, hutch, root):
    git(root, "config", "core.autocrlf", "true")
    project.write({"f": TEXT.replace("\n", "\r\n")})

    def work():
        project.write({"f": project.read("f").replace("line 3", "three").replace("line 17", "no")})
        (root / "g").chmod(0o755)
        (root / "link").symlink_to("g")

    project.turn(work)
    hutch.revert(1, paths=["f"], hunks=[2])
    hutch.commit(1)
    assert changed(root, "HEAD~", "HEAD", "--", "f") == ["-line 3", "+three"]
    assert git(root, "status", "--porcelain") == ""


def test_ignored_files_and_doubtful_changes_are_not_slipped_in(project, hutch):
    project.write({".gitignore": "*.env\n"})
    hutch.begin_turn("s")
    project.action({"a.env": "SECRET\n", "g": "G\n"})
    hutch.end_turn("s")
    assert paths(hutch.commit(1).files) == ["g"]
    hutch.begin_turn("other")
    project.turn({"h": "whose?\n"})
    with pytest.raises(HutchError, match="may be someone else's"):
        hutch.commit(3)
    assert paths(hutch.commit(3, uncertain="commit").files) == ["h"]


def test_my_own_commits_show_too(project, hutch, root):
    project.turn({"g": "1\n"})
    project.turn({"g": "2\n"})
    git(root, "commit", "-am", "by hand")
    project.turn({"g": "3\n"})
    assert committed(hutch) == [1, 2]


def test_the_first_commit_and_no_repository(root):
    project = Project(root, watch=False)
    project.turn({"a": "a\n"})
    with pytest.raises(HutchError, match="Git cannot commit"):
        project.hutch.commit(1)
    git(root, "init")
    git(root, "config", "user.name", "Me")
    git(root, "config", "user.email", "me@example.invalid")
    assert project.hutch.commit(1).message == "Turn 1"
    assert git(root, "status", "--porcelain") == ""


def test_a_file_that_was_only_announced_to_git_leaves_nothing_staged(project, hutch, root):
    project.turn({"new": "text\n"})
    git(root, "add", "-N", "new")
    hutch.commit(1)
    assert git(root, "status", "--short") == ""


def test_a_range_may_be_left_open(project, hutch):
    for name in "xyz":
        project.turn({name: name})
    assert [hutch.commit(turns).turns for turns in ("2..", "..3")] == [[2, 3], [1]]
