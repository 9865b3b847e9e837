"""Surgical undo, exact restores and branches."""

import pytest

from hutch_ls import HutchError

LINES = "a\nb\nc\nd\ne\n"


def test_reverting_a_middle_turn_keeps_the_later_ones(project, hutch):
    project.write({"f": LINES})
    for text in ("A\nb\nc\nd\ne\n", "A\nB\nc\nd\ne\n", "A\nB\nC\nd\ne\n"):
        project.turn({"f": text})
    hutch.revert(2)
    assert (project.read("f"), project.active()) == ("A\nb\nC\nd\ne\n", [1, 3])
    assert hutch.revert(2).outcome == "nothing"
    hutch.redo()
    assert (project.read("f"), project.active()) == ("A\nB\nC\nd\ne\n", [1, 2, 3])


def test_a_reverted_change_is_not_undone_twice(project, hutch):
    project.write({"f": LINES})
    project.turn({"g": "1"})
    project.turn({"f": "A\nb\nc\nd\ne\n"})
    hutch.revert(2)
    project.write({"f": "A\nb\nc\nd\ne\n"})
    hutch.rewind(1)
    assert project.files() == {"f": "A\nb\nc\nd\ne\n"}


def test_a_restore_is_not_reversed_twice(project, hutch):
    project.turn({"f": "1"}, conversation=[])
    for step in (hutch.undo, hutch.redo, hutch.undo):
        step()
    assert (hutch.revert("r1").outcome, project.files(), project.active()) == ("nothing", {}, [])


def test_hunks_are_reverted_one_by_one_wherever_they_have_moved(project, hutch):
    project.write({"f": LINES})
    project.turn({"f": "A\nb\nC\nd\nE\n"})
    project.write({"f": "top\nA\nb\nC\nd\nE\n"})
    hutch.revert(1, paths=["f"], hunks=[2])
    assert project.read("f") == "top\nA\nb\nc\nd\nE\n"
    assert [(h.hunk, h.line) for h in hutch.annotate("f", project.read("f")).hunks] == [(1, 2), (3, 6)]
    project.write({"f": "top\nA\nb\nmine\nd\nE\n"})
    assert hutch.revert(1, hunks=[2]).outcome == "nothing"
    hutch.revert(1, hunks=[3])
    assert hutch.rewind(1).outcome == "applied"
    assert (project.read("f"), project.active()) == ("top\na\nb\nmine\nd\ne\n", [])


def test_a_line_that_the_person_rewrote_mid_turn_is_no_hunk_of_the_turn(project, hutch):
    project.write({"f": "a\n-\nb\n"})
    hutch.begin_turn("s", reports_actions=True)
    project.action({"f": "A\n-\nb\n"})
    project.write({"f": "mine\n-\nb\n"})
    project.action({"f": "mine\n-\nB\n"})
    hutch.end_turn("s")
    assert [hutch.revert(1, hunks=[hunk]).outcome for hunk in (1, 2)] == ["conflict", "conflict"]
    assert (hutch.rewind(1).outcome, project.read("f")) == ("conflict", "mine\n-\nB\n")


def test_a_hunk_that_went_with_its_action_is_not_undone_twice(project, hutch):
    project.write({"f": "a\n-\nb\n"})
    hutch.begin_turn("s", reports_actions=True)
    project.action({"f": "A\n-\nb\n"})
    project.action({"f": "A\n-\nB\n"})
    hutch.end_turn("s")
    hutch.revert("1.2")
    project.turn({"f": "A\n-\nlater\n"})
    assert [hutch.revert(1, hunks=[hunk]).outcome for hunk in (2, 1)] == ["nothing", "applied"]
    assert project.read("f") == "a\n-\nlater\n"


def test_reverting_every_hunk_undoes_the_turn(project, hutch):
    project.write({"f": LINES})
    project.turn({"f": "A\nb\nc\nd\nE\n"})
    hutch.revert(1, hunks=[1])
    hutch.revert(1, hunks=[2])
    assert (project.read("f"), project.active()) == (LINES, [])
    hutch.redo()
    assert (project.read("f"), project.active()) == ("a\nb\nc\nd\nE\n", [1])


def test_a_hunk_needs_one_file_and_a_number_that_exists(project, hutch):
    project.turn({"f": "1\n", "g": "1\n"})
    with pytest.raises(HutchError, match="within one file"):
        hutch.revert(1, hunks=[1])
    with pytest.raises(HutchError, match="no hunk 2"):
        hutch.revert(1, paths=["f"], hunks=[2])


def test_an_exact_restore_undoes_everyone_and_can_be_redone(project, hutch):
    project.write({"f": "1"})
    hutch.save("before refactor")
    project.turn({"f": "2"})
    project.write({"f": "mine", "g": "mine"})
    hutch.restore("before refactor")
    assert (project.files(), project.active()) == ({"f": "1"}, [])
    hutch.redo()
    assert (project.files(), project.active()) == ({"f": "mine", "g": "mine"}, [1])


def test_abandoned_branches_can_be_listed_diffed_and_restored(project, hutch):
    project.turn({"f": "1\n"})
    project.turn({"f": "2\n"}, conversation=["one"], after=["one", "two"])
    hutch.rewind(2)
    project.turn({"f": "3\n"})
    assert [(t.turn, t.active, t.parent) for t in hutch.list(all=True).turns] == [
        (1, True, None),
        (2, False, 1),
        (3, True, 1),
    ]
    assert hutch.diff(2).files[0].new_text == "2\n"
    assert hutch.restore("2.end").conversation == ["one", "two"]
    assert (project.read("f"), project.active()) == ("2\n", [1, 2])
    hutch.undo()
    assert (project.read("f"), project.active()) == ("1\n", [1])
    hutch.restore("3.end")
    assert (project.read("f"), project.active()) == ("3\n", [1, 3])


def test_every_version_in_the_log_can_be_brought_back(project, hutch):
    project.write({"f": "first", "g": "1"})
    hutch.begin_turn("s", reports_actions=True)
    project.action({"f": "second"})
    project.action({"f": "third", "g": "2"})
    hutch.end_turn("s")
    project.write({"f": "mine"})
    project.turn({"f": None})
    versions = hutch.log("f").versions
    assert [(v.author, v.turn, v.change) for v in versions] == [
        ("first", None, "added"),
        ("agent", 1, "modified"),
        ("agent", 1, "modified"),
        ("person", None, "modified"),
        ("agent", 2, "deleted"),
    ]
    for version, text in zip(versions, ["first", "second", "third", "mine", None], strict=True):
        hutch.restore(version.checkpoint, paths=["f"])
        assert (project.files().get("f"), project.read("g")) == (text, "2")


@pytest.mark.parametrize("name", ["7", "7.end", "r1", "now", "", " ", "v1.new"])
def test_names_that_would_be_ambiguous_are_refused(hutch, name):
    with pytest.raises(HutchError) as caught:
        hutch.save(name)
    assert caught.value.kind == "usage"


def test_a_name_is_not_overwritten_until_forgotten(hutch):
    hutch.save("x")
    with pytest.raises(HutchError, match="already"):
        hutch.save("x")
    hutch.forget("x")
    assert hutch.list().checkpoints == []


def test_diffs_between_checkpoints_and_to_now(project, hutch):
    project.write({"f": "a b\n"})
    project.turn({"f": "a c\n"})
    project.write({"g": "mine\n"})
    assert [(f.path, f.change) for f in hutch.diff(1, to="now").files] == [("f", "modified"), ("g", "added")]
    [back] = hutch.diff("1.end", to="1").files
    assert (back.new_text, [(w.line, w.start, w.end) for w in back.hunks[0].new_words]) == (
        "a b\n",
        [(1, 2, 3)],
    )


def test_a_restore_off_the_redo_stack_is_reversed_half_by_half_and_only_once(project, hutch):
    project.turn({"f": "1"}, conversation=[], after=["one"])
    hutch.rewind(1)
    project.turn({"g": "2"}, conversation=[])
    hutch.revert("r1", scope="code")
    assert project.files() == {"f": "1", "g": "2"}
    assert hutch.revert("r1", scope="conversation").conversation == ["one"]
    hutch.rewind(1)
    assert (hutch.revert("r1").outcome, project.active()) == ("nothing", [])
