"""`undo` takes the turn that was meant, or says why it cannot."""

import os
import shutil

import pytest

from hutch_ls import HutchError, places
from tests.support import git, paths


def fail_a_checkpoint(project):
    for event in ("begin_turn", "end_turn"):
        project.hutch.record_failure("s", event, "the disk is full")


def fill_the_disk(project):
    """Only the names of the notes could be written."""
    fail_a_checkpoint(project)
    for note in os.scandir(os.path.join(places.store_folder(str(project.root)), "failures")):
        os.truncate(note, 0)


def write_outside(project):
    project.hutch.begin_turn("s", reports_actions=True)
    project.action({"../outside": "1"})
    project.hutch.end_turn("s")


def switch_branch(project):
    project.turn(lambda: git(project.root, "checkout", "other"))


def commit(project):
    project.turn(lambda: git(project.root, "commit", "-am", "2"))


def beside_a_log(project, deed):
    """The ignored folder is the turn's change, but no work."""
    project.write({".git/info/exclude": "tmp/"})
    project.hutch.begin_turn("s")
    project.write({"tmp/run.log": "1"})
    (project.root / "tmp/empty").mkdir()
    deed()
    project.hutch.end_turn("s")


BEYOND_REACH = {
    "git reset --soft": commit,
    "git's state": lambda project: beside_a_log(project, lambda: git(project.root, "branch", "-D", "other")),
    "checkpoint failed": lambda project: beside_a_log(
        project, lambda: project.hutch.record_failure("s", "begin_action", "no luck")
    ),
    "the disk is full": fail_a_checkpoint,
    "no room": fill_the_disk,
    "max_file_size": lambda project: project.turn({"large": "2" * 2000}),
    "not captured": lambda project: project.turn({"new/large": "2" * 2000}),
    "outside": write_outside,
    "git": switch_branch,
}


@pytest.fixture
def good_turn(project):
    project.write({"a": "old", "b": "1", "large": "1" * 2000, ".hutch.toml": 'max_file_size = "1 KiB"'})
    for words in (
        "init",
        "add .",
        "commit -m 1",
        "checkout -b other",
        "rm b",
        "commit -m 2",
        "checkout main",
    ):
        git(project.root, *words.split())
    project.turn({"a": "good"}, prompt="The good one")


@pytest.mark.parametrize("why", BEYOND_REACH)
def test_undo_stops_at_a_turn_that_it_cannot_take_back(project, hutch, good_turn, why):
    BEYOND_REACH[why](project)
    for _ in range(2):
        result = hutch.undo()
        assert (result.outcome, result.target, project.read("a")) == ("nothing", "2", "good")
        assert any(why in each.reason for each in result.skipped)
        assert result.summary.startswith("Stopped at turn 2")
    assert "`hutch rewind 1`" in result.warnings[-1]
    [offer] = result.questions
    assert "The good one" in offer.choices[1].effect
    assert hutch.undo(**{offer.option: offer.choices[0].value}).outcome == "nothing"
    assert hutch.undo(**{offer.option: offer.choices[1].value}).turns == [1, 2]
    assert project.read("a") == "old"


def test_undo_stops_where_only_a_bare_folder_could_come_back(project, hutch, good_turn):
    project.write({"videos/large": "1" * 2000})
    project.turn(lambda: shutil.rmtree(project.root / "videos"))
    assert [hutch.undo().outcome for _ in range(2)] == ["nothing", "nothing"]
    assert project.read("a") == "good"


def test_undo_stops_at_new_data_beside_an_empty_folder(project, hutch, good_turn):
    beside_a_log(project, lambda: project.write({"tmp/upload": "1"}))
    assert paths(hutch.undo().skipped) == ["tmp"]
    assert (hutch.undo(data="keep").turns, project.read("a")) == ([2], "good")


def test_a_commit_does_not_stop_undo_once_it_is_undone(project, hutch, good_turn):
    commit(project)
    git(project.root, *hutch.undo().skipped[0].reason.split("`")[1].split()[1:])
    assert (project.read("a"), hutch.undo().turns, project.read("a")) == ("good", [1, 2], "old")


def test_the_persons_commit_does_not_stop_undo(project, hutch, good_turn):
    hutch.begin_turn("s", reports_actions=True)
    git(project.root, "commit", "-am", "2")
    hutch.end_turn("s")
    assert hutch.undo().turns == [1, 2]


def test_undo_says_that_recording_fails_where_there_is_no_history(hutch):
    hutch.record_failure("s", "begin_turn", "too many files (max_files)")
    result = hutch.undo()
    assert (result.summary, "max_files" in result.skipped[0].reason) == ("Nothing was recorded", True)


def test_undo_says_that_recording_is_off(project, hutch):
    project.turn({"a": "1"})
    hutch.configure({"auto_checkpoints": False})
    assert [each.code for each in hutch.undo(dry_run=True).cautions] == ["recording-off"]


def test_nothing_to_redo_names_the_command_that_still_works(project, hutch):
    project.turn({"a": "1"})
    hutch.undo()
    project.turn({"b": "1"})
    assert "`hutch revert r1`" in hutch.redo().warnings[0]
    hutch.revert("r1")
    assert project.files() == {"a": "1", "b": "1"}


def test_a_rewind_names_the_later_turns_of_other_sessions(project, hutch):
    project.turn({"lib": "1"}, "before")
    project.turn({}, "reader")
    project.turn({"app": "1"}, "after")
    planned = hutch.rewind(1, dry_run=True)
    assert (planned.later_turns, paths(planned.files)) == ([3], ["lib"])
    assert "--all-sessions" in planned.warnings[0]
    assert (hutch.rewind(1, all_sessions=True).later_turns, project.files(), project.active()) == ([], {}, [])
    hutch.redo()
    assert project.active() == [1, 2, 3]


def test_a_chat_that_had_stopped_is_no_rival_of_the_next(project, hutch):
    def chat(session, name):
        project.turn({name: "1"}, session, anchor={"folder": "."})

    chat("one", "a")
    chat("two", "b")
    assert hutch.undo(dry_run=True).turns == [2]
    chat("one", "c")
    with pytest.raises(HutchError, match="Several sessions"):
        hutch.undo()
