"""Whose change it is, with actions, several sessions and lost events."""

import os
import subprocess
import sys

import pytest

from hutch_ls import HutchError
from tests.support import paths


def test_outside_its_actions_a_reporting_agent_owns_nothing(project, hutch):
    project.write({"f": "a\nb\nc\n"})
    hutch.begin_turn("s", reports_actions=True)
    project.action({"f": "A\nb\nc\n"})
    project.write({"f": "A\nmine\nc\n", "mine": "1"})
    project.action({"f": "A\nmine\nC\n"})
    hutch.end_turn("s")
    assert (hutch.show(1).touched_via, paths(hutch.show(1).files)) == ("structured", ["f"])
    assert [hunk.new_lines for hunk in hutch.diff(1).files[0].hunks] == [["A"], ["C"]]
    hutch.undo()
    assert project.files() == {"f": "a\nmine\nc\n", "mine": "1"}


def test_rewinding_to_an_action_cuts_files_and_conversation(project, hutch):
    hutch.begin_turn("s", reports_actions=True, conversation=[])
    project.action({"a": "1"}, message_count=1)
    project.action({"d/b": "1"}, named=False, message_count=3)
    project.action({"c": "1"}, message_count=5)
    hutch.end_turn("s", conversation=list("uvwxyz"))
    assert hutch.show(1).touched_via == "shell-diff"
    assert hutch.rewind("1.2").conversation == list("uvw")
    assert (project.files(), project.active()) == ({"a": "1"}, [1])
    assert (hutch.rewind(1).conversation, project.files(), project.active()) == ([], {}, [])
    assert hutch.redo().conversation == list("uvw")


def test_work_before_an_action_stays_when_the_agent_reports_only_some(project, hutch):
    hutch.begin_turn("s")
    project.write({"before": "1"})
    project.action({"a": "1"})
    hutch.end_turn("s")
    hutch.rewind("1.1")
    assert project.files() == {"before": "1"}


def test_a_late_end_event_ends_no_other_turn(hutch):
    hutch.begin_turn("s", id="first")
    hutch.begin_turn("s", prompt="second")
    assert (hutch.end_turn("s", id="first").turn, hutch.status().open_turns) == (None, [2])


def test_parallel_and_never_ended_actions(project, hutch):
    hutch.begin_turn("s", reports_actions=True)
    for name in "abc":
        hutch.begin_action("s", tool="edit", id=name, paths=[name])
    project.write({"a": "1", "b": "1", "c": "1"})
    hutch.end_action("s", id="a")
    hutch.end_action("s", tool="edit", paths=["b"])
    hutch.end_turn("s")
    assert [(paths(action.files), action.open) for action in hutch.show(1).actions] == [
        ([n], False) for n in "abc"
    ]
    hutch.revert("1.2")
    assert project.files() == {"a": "1", "c": "1"}


def test_two_shell_calls_at_once_are_certain_only_together(project, hutch):
    hutch.begin_turn("s", reports_actions=True)
    hutch.begin_action("s", tool="sh")
    hutch.begin_action("s", tool="sh")
    project.write({"f": "1"})
    hutch.end_turn("s")
    assert hutch.revert("1.1").outcome == "conflict"
    assert hutch.rewind(1).outcome == "applied"


def test_an_action_gets_an_ignored_path_captured_first(project, hutch, tmp_path):
    project.write({".gitignore": "build/\n*.log\n", ".hutchignore": "secret\n"})
    project.write({"build/x": "1", "build/other": "1", "a.log": "1", "secret": "1"})
    hutch.begin_turn("s", reports_actions=True)
    outside = str(tmp_path / "outside")
    project.action({"build/x": "2", "build/new": "2", "a.log": None, "secret": "2", outside: "2"})
    project.action({"build/x": "3"}, named=False)
    hutch.end_turn("s")
    assert paths(hutch.undo().skipped) == [outside, "secret"]
    expected = {"build/x": "1", "build/other": "1", "a.log": "1", "secret": "2"}
    assert {path: text for path, text in project.files().items() if path[0] != "."} == expected
    assert (tmp_path / "outside").read_text() == "2"


def test_sessions_rewind_apart_and_undo_asks_which(project, hutch):
    for session in "AB":
        hutch.begin_turn(session, reports_actions=True)
    hutch.begin_action("B", tool="sh")
    project.action({"a": "1"}, "A")
    project.write({"b": "1"})
    for session in "AB":
        hutch.end_turn(session)
    with pytest.raises(HutchError) as caught:
        hutch.undo()
    assert (caught.value.kind, sorted(caught.value.choices)) == ("ambiguous-session", ["A", "B"])
    hutch.rewind(1)
    assert (project.files(), project.active()) == ({"b": "1"}, [2])
    hutch.undo()
    with pytest.raises(HutchError, match="Several sessions"):
        hutch.redo()
    hutch.redo(session="A")
    assert project.files() == {"a": "1"}


def test_undo_does_not_ask_about_a_session_that_ended_earlier(project, hutch):
    project.turn({"a": "1"}, "A")
    hutch.end_session("A")
    project.turn({"b": "1"}, "B")
    assert hutch.undo().turns == [2]


def test_what_two_sessions_could_have_written_is_uncertain(project, hutch):
    hutch.begin_turn("A")
    project.turn({"f": "1"}, "B")
    hutch.end_turn("A")
    assert [turn.files[0].uncertain for turn in hutch.list().turns] == [True, True]
    assert hutch.rewind(1).outcome == "conflict"
    hutch.rewind(1, uncertain="undo")
    assert project.files() == {}


def test_a_fork_continues_its_parent(project, hutch):
    project.turn({"a": "1"}, "parent")
    hutch.continue_session("fork", "parent")
    project.turn({"b": "1"}, "fork")
    assert (hutch.rewind(1).turns, project.files()) == ([1, 2], {})


CLOSERS = {
    "a rewind": lambda hutch, later: None,
    "the next turn": lambda hutch, later: (hutch.begin_turn("s", prompt="next"), hutch.end_turn("s")),
    "the session's end": lambda hutch, later: hutch.end_session("s"),
    "silence": lambda hutch, later: (later(hours=2), hutch.init()),
    "a rewind, after a save": lambda hutch, later: hutch.save("x"),
}


@pytest.mark.parametrize("closer", CLOSERS)
def test_after_a_lost_end_event_changes_are_uncertain(project, hutch, later, closer):
    hutch.begin_turn("s", reports_actions=True)
    project.action({"sure": "1"})
    hutch.begin_action("s", tool="sh")
    project.write({"unsure": "1"})
    CLOSERS[closer](hutch, later)
    for options in ({}, {"on_conflict": "overwrite"}):
        result = hutch.undo(**options)
        assert (result.outcome, paths(result.uncertain)) == ("conflict", ["unsure"])
    assert hutch.show(1).state == "interrupted"
    hutch.undo(uncertain="keep")
    assert project.files() == {"unsure": "1"}
    hutch.undo(uncertain="undo")
    assert project.files() == {}


def test_the_death_of_its_process_interrupts_a_turn(project, hutch):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as agent:
        hutch.begin_turn("s", pid=agent.pid, supervised=True)
        project.write({"f": "1"})
        with pytest.raises(HutchError) as caught:
            hutch.undo(uncertain="undo")
        assert (caught.value.kind, hutch.status().open_turns) == ("agent-running", [1])
        agent.communicate(b"\n")
    assert (hutch.status().open_turns, hutch.show(1).state) == ([], "interrupted")
    assert hutch.undo(uncertain="undo").outcome == "applied"


def test_a_rewind_warns_of_an_agent_that_may_be_at_work(project, hutch):
    hutch.begin_turn("s", pid=os.getpid())
    assert "may still be at work" in hutch.rewind(1).warnings[0]


def test_a_long_turn_that_ends_properly_is_certain(project, hutch, later):
    project.turn(lambda: (project.write({"f": "1"}), later(hours=2)))
    assert (hutch.show(1).state, hutch.undo().outcome) == ("done", "applied")


def test_events_delivered_twice_count_once(project, hutch):
    assert [hutch.begin_turn("s", prompt="p").turn for _ in range(2)] == [1, 1]
    for _ in range(2):
        hutch.begin_action("s", tool="edit", id="call")
        hutch.end_action("s", id="call")
    assert [hutch.end_turn("s").turn for _ in range(2)] == [1, None]
    project.turn({"f": "1"}, id="t2")
    assert (hutch.begin_turn("s", id="t2").turn, hutch.status().open_turns) == (2, [])
    assert len(hutch.show(1).actions) == 1


def test_a_failed_checkpoint_is_loud_and_never_stands_for_an_older_state(project, hutch):
    project.turn({"f": "1"})
    project.write({"mine": "1"})
    hutch.record_failure("s", "begin_turn", "the disk is full", prompt="lost")
    assert [failure.message for failure in hutch.status(scan=False).failures] == ["the disk is full"]
    project.write({"f": "2"})
    hutch.end_turn("s")
    assert (hutch.show(2).prompt, hutch.show(2).failure) == ("lost", "the disk is full")
    with pytest.raises(HutchError, match="not rewindable"):
        hutch.undo()
    assert paths(hutch.rewind(1).uncertain) == ["f", "mine"]
    assert project.files() == {"f": "2", "mine": "1"}
