"""Work costs what it touches, and what is remembered is never stale."""

import time
from unittest import mock

import pytest

from hutch_ls.history.following.ownership import Ownership
from hutch_ls.history.review import pending
from hutch_ls.history.review.book import Book
from tests.support import eventually, git


def calls_of(owner, name):
    return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


def test_blame_replays_history_once_for_each_state_of_it(project, hutch):
    project.turn({"f": "one\n"})
    with calls_of(Ownership, "replay") as replays:
        assert [line.turn for line in hutch.blame("f", text="one\n").lines] == [1]
        assert [line.turn for line in hutch.blame("f", text="").lines] == []
        assert [line.turn for line in hutch.blame("f", text="mine\none\n").lines] == [None, 1]
        assert [(line.line, line.turn) for line in hutch.blame_line("f", "mine\none\n", 2).lines] == [(2, 1)]
        assert replays.call_count == 1
    project.turn({"f": "mine\none\n"})
    assert [line.turn for line in hutch.blame("f", text="mine\none\n").lines] == [2, 1]


def test_a_files_hunks_are_worked_out_again_only_after_a_keep_a_commit_or_typing(project, hutch):
    def lines(text="A\nb\nc\nD\n"):
        return [hunk.new_lines for file in hutch.review_file("f", text).files for hunk in file.hunks]

    project.write({"f": "a\nb\nc\nd\n"})
    for command in (["init"], ["add", "f"], ["commit", "-m", "first"]):
        git(project.root, *command)
    project.turn({"f": "A\nb\nc\nD\n"})
    assert lines() == [["A"], ["D"]]
    with calls_of(Book, "get") as gets:
        assert lines() == [["A"], ["D"]]
        assert not gets.called
    assert lines("mine\nb\nc\nD\n") == [["D"]]
    hutch.keep(ids=[hutch.review().files[0].hunks[0].id])
    assert lines() == [["D"]]
    git(project.root, "commit", "-am", "second")
    assert lines() == []


def test_a_glance_after_a_flood_works_out_only_its_own_file(project, hutch, monkeypatch):
    monkeypatch.setattr(pending, "_FLOOD", 5)
    project.write({"old": "one\ntwo\nthree\nfour\n"})
    project.turn({"old": "ONE\ntwo\nthree\nfour\n"} | {f"many/{n}": f"{n}\n" for n in range(9)})
    project.turn({"old": None, "new": "ONE\ntwo\nthree\nfour\n"})
    assert hutch.waiting() is None
    glanced = hutch.review_file("new", project.read("new")).files[0].hunks
    assert glanced == hutch.review(paths=["new"]).files[0].hunks
    assert [hunk.kind for hunk in glanced] == ["rename", "lines"]
    assert len(hutch.waiting()) == 10


def test_a_huge_turn_is_counted_and_not_read(project, hutch):
    project.turn({f"many/{n}": f"{n}\n" for n in range(9)})
    project.turn({"f": "1"})

    def rows():
        return [(len(t.files), t.file_count, t.taken_back) for t in hutch.list(all=True, max_files=5).turns]

    assert rows() == [(0, 9, None), (1, None, None)]
    hutch.revert(1, paths=["many/1"])
    assert rows()[0] == (0, 9, "part")
    hutch.revert(1)
    assert rows()[0] == (0, 9, "all")


@pytest.mark.parametrize("event", ["end_action", "end_turn"])
@pytest.mark.parametrize("flaw", [None, "not finished", "written later", "missed"])
def test_a_checkpoint_that_outlasted_its_hook_spoils_no_turn_that_it_recorded(project, hutch, event, flaw):
    hutch.begin_turn("s", reports_actions=True)
    hutch.begin_action("s", tool="shell")
    project.write({"f": "1"})
    with mock.patch("hutch_ls.history.turns.failures._files", return_value=[]):  # It is noted meanwhile.
        hutch.record_failure("s", event, "Hutch did not answer in time.")
        if flaw == "written later":
            noted = time.time()
            eventually(lambda: project.write({"g": "1"}) or (project.root / "g").stat().st_ctime > noted)
        if flaw != "not finished":
            hutch.end_action("s")
    if flaw == "missed":
        project.write({"g": "1"})
    hutch.end_turn("s")
    assert bool(hutch.show(1).failure) == bool(flaw)
    if not flaw:
        assert hutch.undo().outcome == "applied"
        assert not (project.root / "f").exists()
