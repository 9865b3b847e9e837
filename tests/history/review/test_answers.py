"""Keeping and rejecting."""

import pytest

from hutch_ls import HutchError, Workspace
from tests.history.review.conftest import hunks, ids, pending, text
from tests.support import tree


def test_keeps_are_a_stack_that_survives_a_restart(project, hutch):
    project.turn({"f": text("A b c d E"), "g": "G\n"})
    first, second, third = ids(hutch)
    before = tree(project.root)
    assert hutch.keep(ids=[first]).summary == "Kept 1 hunk of f"
    assert hutch.keep(all=True).ids == [second, third]
    assert tree(project.root) == before
    with Workspace(project.root) as again:
        assert pending(again) == {}
        assert again.keep(undo=True).ids == ids(again) == [second, third]
        assert again.keep(undo=True).ids == [first]
        assert again.keep(undo=True).outcome == "nothing"


def test_the_same_text_twice_has_two_ids(project, hutch):
    project.turn({"f": text("a X b c d X e"), "g": "X\n"})
    first, *others = ids(hutch)
    hutch.keep(ids=[first])
    assert ids(hutch) == others
    assert hutch.reject(ids=[first]).outcome == "stale"


@pytest.mark.parametrize("answer", ["keep", "reject"])
def test_a_stale_id_stops_everything_and_brings_the_present_hunks(project, hutch, answer):
    project.turn({"f": text("A b c d E")})
    seen = ids(hutch)
    project.turn({"f": text("A b c d X")})
    result = getattr(hutch, answer)(ids=seen)
    assert result.outcome == "stale"
    assert [hunk.id for hunk in result.review.files[0].hunks] == ids(hutch)
    assert (project.read("f"), pending(hutch)) == (text("A b c d X"), {"f": ["a > A", "e > X"]})


@pytest.mark.parametrize(
    ("answer", "turn", "left", "file"),
    [
        ("keep", 1, ["A > X", "d > D"], "X B c D e"),
        ("keep", 2, [], "X B c D e"),
        ("reject", 1, ["d > D"], "a b c D e"),
        ("reject", 2, ["a b > A B"], "A B c d e"),
    ],
)
def test_choosing_a_turn(project, hutch, answer, turn, left, file):
    project.turn({"f": text("A B c d e")})
    project.turn({"f": text("X B c D e")})
    getattr(hutch, answer)(turn=turn)
    assert (pending(hutch).get("f", []), project.read("f")) == (left, text(file))


@pytest.mark.parametrize(
    "choice", [{}, {"all": True, "turn": 1}, {"turn": "1.2"}, {"all": True, "undo": True}]
)
def test_a_choice_must_be_clear(project, hutch, choice):
    project.turn({"f": "A\n"})
    with pytest.raises(HutchError) as caught:
        hutch.keep(**choice)
    assert caught.value.kind == "usage"


@pytest.mark.parametrize("target", ["1", "1.1", "1.2", "2"])
@pytest.mark.parametrize("operation", ["revert", "rewind"])
def test_what_was_rejected_does_not_conflict_later(project, hutch, operation, target):
    hutch.begin_turn("s", reports_actions=True)
    project.action({"f": text("A b c d e"), "one": "1\n"})
    project.action({"f": text("AA b C d e")})
    hutch.end_turn("s")
    project.turn({"f": text("AAA b C d E")})
    hutch.reject(ids=ids(hutch)[:1])
    result = getattr(hutch, operation)(target)
    assert (result.outcome, result.warnings) == ("applied", [])
    assert project.read("f").startswith("a\nb\n")
    hutch.rewind(1)
    assert (project.files(), pending(hutch)) == ({"f": text("a b c d e")}, {})


def test_a_rejected_turn_can_be_reapplied(project, hutch):
    project.turn({"f": text("A b c d E")})
    before = ids(hutch)
    hutch.reject(ids=before[:1])
    hutch.reapply(1)
    assert ids(hutch) == before
    hutch.undo()
    assert project.read("f") == text("a b c d e")


def test_rejecting_stops_no_turn_and_the_agent_is_told(project, hutch):
    hutch.begin_turn("s", supervised=True, conversation=["hello"])
    project.write({"f": text("a B c d E")})
    result = hutch.reject(ids=ids(hutch)[:1])
    assert (result.summary, result.conversation, hutch.show().state) == ("Rejected 1 hunk of f", None, "open")
    project.write({"f": text("a b c D E")})
    hutch.end_turn("s")
    assert pending(hutch) == {"f": ["d e > D E"]}
    _, note = hutch.take_notices("s")
    assert "rejected" in note and "f:2" in note and "-b\n+B\n" in note
    assert hutch.take_notices("s") == []


def test_a_reject_that_was_redone_is_not_told(project, hutch):
    project.turn({"f": text("a B c d e")})
    hutch.reject(all=True)
    hutch.redo()
    assert hutch.take_notices("s") == []


def test_the_agent_is_not_told_the_secret_that_a_reject_put_back(project, hutch):
    project.write({".env": "KEY=hunter2\n"})
    project.turn({".env": "KEY=example\n", "f": text("a B c d e")})
    hutch.reject(all=True)
    told = "".join(hutch.take_notices("s"))
    assert (".env: the change" in told, "+B" in told, "hunter2" in told) == (True, True, False)


def test_what_may_be_mine_is_rejected_only_by_its_id_or_when_i_say(project, hutch):
    for session in "st":
        hutch.begin_turn(session)
    project.write({"f": text("A b c d e")})
    for session in "st":
        hutch.end_turn(session)
    assert [hunk.uncertain for hunk in hunks(hutch)] == [True]
    assert hutch.reject(all=True).outcome == "conflict"
    assert hutch.reject(all=True, uncertain="keep").outcome == "nothing"
    assert hutch.reject(all=True, uncertain="undo", dry_run=True).outcome == "planned"
    assert hutch.reject(ids=ids(hutch)).outcome == "applied"


def test_an_old_name_that_is_taken(project, hutch):
    project.turn({"g": project.read("f"), "f": None})
    project.write({"f": "mine\n"})
    assert hutch.reject(all=True).outcome == "conflict"
    assert project.files() == {"f": "mine\n", "g": text("a b c d e")}


def test_a_rewind_says_that_it_takes_kept_work(project, hutch):
    project.turn({"f": text("A b c d e"), "g": "G\n"})
    hutch.keep(paths=["g"])
    result = hutch.undo()
    assert [(caution.code, caution.paths) for caution in result.cautions] == [("kept-work", ["g"])]
    assert project.files() == {"f": text("a b c d e")}


def test_unsaved_typing_is_mine_and_stays(project, hutch):
    project.turn({"f": text("A B c d E")})
    project.editor.type("f", text("m A n B c d E"))
    (file,) = hutch.review().files
    assert (file.unsaved, [hunk.line for hunk in file.hunks]) == (True, [2, 4, 7])
    first, second, _ = ids(hutch)
    assert [h.id for h in hutch.review_file("f", project.editor.unsaved["f"]).files[0].hunks] == ids(hutch)
    hutch.reject(ids=[second])
    hutch.keep(ids=[first])
    assert (project.read("f"), project.editor.unsaved) == (text("A b c d E"), {"f": text("m A n b c d E")})
    project.editor.save("f")
    assert pending(hutch) == {"f": ["e > E"]}


def test_a_change_under_unsaved_text_is_still_listed(project, hutch):
    project.editor.type("f", text("m b c d e"))
    project.turn({"f": text("a b c d E")})
    assert pending(hutch) == {"f": ["e > E"]}
    hutch.reject(all=True)
    assert (project.read("f"), project.editor.unsaved) == (text("a b c d e"), {"f": text("m b c d e")})


@pytest.mark.parametrize("then", ["save", "discard", "reject", "reject and redo"])
def test_an_agent_that_edits_the_buffer(project, hutch, then):
    project.editor.type("f", text("m b c d e"))
    project.turn(lambda: project.editor.type("f", text("m b C d e")), edits_buffers=True)
    assert pending(hutch) == {"f": ["c > C"]}
    if then == "save":
        project.editor.save("f")
    elif then == "discard":
        project.editor.load("f")
    else:
        hutch.reject(all=True)
        assert (project.read("f"), project.editor.unsaved) == (text("a b c d e"), {"f": text("m b c d e")})
        if "redo" in then:
            hutch.redo()
    assert pending(hutch) == ({} if then in ("discard", "reject") else {"f": ["c > C"]})
