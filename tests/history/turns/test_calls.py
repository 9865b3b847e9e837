"""Whose change it is when prompts are queued, calls wait or are denied, and work is left running."""

import time

import pytest

from hutch_ls.history.turns import evidence
from hutch_ls.history.turns.output import is_background_output
from tests.support import eventually, paths

SERVER = [{"id": "b1", "kind": "command"}]


class Chat:
    """An agent whose calls can be denied, as those of hooks can."""

    def __init__(self, project):
        self.project, self.hutch, self.calls = project, project.hutch, 0

    def prompt(self, text="go", **more):
        return self.hutch.begin_turn("s", prompt=text, reports_actions=True, **more)

    def begin(self, command="./run", **more):
        self.calls += 1
        self.hutch.begin_action(
            "s", tool="t", id=str(self.calls), command=command, may_be_denied=True, **more
        )
        return str(self.calls)

    def end(self, call, **more):
        self.hutch.end_action("s", id=call, **more)

    def run(self, files, command="./run", **more):
        call = self.begin(command, **more)
        self.project.write(files)
        self.end(call)

    def stop(self, **more):
        self.hutch.end_turn("s", **more)

    def owners(self):
        """For each turn its files, with `?` after an uncertain one."""
        turns = self.hutch.list(all=True).turns
        return [" ".join(file.path + "?" * file.uncertain for file in turn.files) for turn in turns]


@pytest.fixture
def chat(project):
    chat = Chat(project)
    chat.prompt(id="p1")
    return chat


@pytest.fixture
def pause(monkeypatch):
    """Waits for longer than a hook takes to start, which is made short."""
    monkeypatch.setattr(evidence, "_HOOK_SECONDS", 0.03)

    def pause():
        until = time.time() + 0.08
        eventually(lambda: time.time() > until)

    return pause


def test_a_call_outlives_a_queued_prompt(project, hutch, chat):
    call = chat.begin()
    project.write({"early": "1"})
    chat.prompt("and then")
    project.write({"late": "1"})
    chat.end(call)
    chat.run({"second": "1"})
    chat.stop()
    assert (chat.owners(), hutch.show(1).state) == (["early late", "second"], "done")


def test_a_queued_prompt_under_the_same_id_is_a_turn(hutch, chat):
    assert [chat.prompt(text, id="p1").turn for text in ("go", "more", "more", "go")] == [1, 2, 2, 2]
    chat.stop(id="p1")
    assert [turn.state for turn in hutch.list().turns] == ["done", "done"]


def test_a_call_that_was_cut_off_casts_no_doubt_on_the_next_turn(project, hutch, chat):
    chat.begin()
    chat.prompt("instead")
    chat.run({"a": "1"})
    assert (hutch.undo().outcome, project.files()) == ("applied", {})


def test_a_subagent_works_for_the_turn_that_started_it(project, hutch, chat):
    running = [{"id": "a1", "kind": "subagent"}]
    chat.stop(running=running)
    chat.prompt("meanwhile")
    call = chat.begin(subagent="a1")
    chat.stop(running=running)
    project.write({"by-subagent": "1"})
    chat.end(call)
    project.write({"mine": "1"})
    hutch.resume_turn("s", id="note", task="a1")
    chat.run({"after": "1"}, turn="note")
    chat.stop(id="note", running=[])
    assert (chat.owners(), hutch.status().open_turns) == (["after by-subagent", ""], [])


@pytest.mark.parametrize("how", [{"turn": "p1"}, {"resumes": True}])
def test_work_after_a_blocked_stop_joins_its_turn(chat, how):
    chat.run({"a": "1"})
    chat.stop()
    chat.run({"b": "1"}, **how)
    chat.stop()
    assert chat.owners() == ["a b"]


def test_a_blocked_stops_reason_is_not_a_turn(hutch, chat):
    chat.run({"a": "1"})
    chat.stop()
    chat.prompt("the tests fail")
    chat.run({"b": "1"})
    for _ in range(2):
        chat.stop(continued=True)
    assert chat.owners() == ["a b"]
    assert [paths(action.files) for action in hutch.show(1).actions] == [["a"], ["b"]]


@pytest.mark.parametrize("named", [[], ["a", "mine"]])
@pytest.mark.parametrize(("reported", "owners"), [(False, "a mine?"), (True, "a")])
def test_a_denied_call_claims_nothing_for_certain(project, hutch, chat, named, reported, owners):
    call = chat.begin(paths=named)
    project.write({"mine": "1"})
    if reported:
        hutch.note_permission("s", answer="denied", id=call)
    chat.run({"a": "1"})
    chat.stop()
    assert chat.owners() == [owners]


@pytest.mark.parametrize(("named", "owners"), [([], "a"), (["a"], "a?")])
def test_a_failed_command_has_run_but_a_failed_edit_may_not_have(project, chat, named, owners):
    call = chat.begin(paths=named)
    project.write({"a": "1"})
    chat.end(call, failed=True)
    chat.stop()
    assert chat.owners() == [owners]


@pytest.mark.parametrize("told", ["duration", "reply", "nothing"])
def test_what_changes_while_a_dialog_waits(project, hutch, chat, pause, told):
    project.write({"old/moved": "1", "gone/x": "1"})
    pause()
    call = chat.begin()
    hutch.note_permission("s", answer="asked", tool="t")
    project.write({"mine": "1", "gone/x": None})
    pause()
    if told == "reply":
        hutch.note_permission("s", answer="granted", id=call)
    started = time.time()
    project.write({"made": "1"})
    (project.root / "old").rename(project.root / "new")
    ended = (project.root / "new").stat().st_ctime
    chat.end(
        call, at=ended, duration_ms=max(0, int(1000 * (ended - started))) if told == "duration" else None
    )
    chat.stop()
    expected = "gone/x? made mine? new/moved old/moved" if told == "nothing" else "made new/moved old/moved"
    assert chat.owners() == [expected]


@pytest.mark.parametrize(("duration", "owners"), [(None, "a?"), (7_200_000, "a")])
def test_an_end_after_hours_is_certain_only_if_the_call_ran_so_long(project, chat, later, duration, owners):
    call = chat.begin()
    project.write({"a": "1"})
    later(hours=2)
    chat.end(call, duration_ms=duration)
    chat.stop()
    assert chat.owners() == [owners]


def test_an_end_after_the_stop_makes_what_came_between_uncertain(project, hutch, chat):
    call = chat.begin()
    chat.stop()
    project.write({"between": "1"})
    hutch.save("seen")
    project.write({"last": "1"})
    chat.end(call)
    assert chat.owners() == ["between? last?"]


def test_a_call_whose_begin_was_lost(project, hutch, chat):
    project.write({"a": "1"})
    for _ in range(2):
        chat.end("lost", tool="t", unannounced=True)
    chat.stop()
    assert (chat.owners(), len(hutch.show(1).actions)) == (["a?"], 1)


def test_a_dev_server_makes_only_its_own_turn_uncertain(project, hutch, chat):
    chat.end(chat.begin("npm run dev"), background=True)
    chat.stop(running=SERVER)
    project.write({"routes": "1"})
    chat.prompt("edit")
    chat.run({"a": "1"})
    chat.stop(running=SERVER)
    chat.prompt("look")
    chat.run({"routes": "2"}, "git log | head")
    chat.stop(running=SERVER)
    assert chat.owners() == ["routes?", "a", ""]
    undone = hutch.undo()
    assert (paths(undone.files), [each.code for each in undone.cautions]) == (["a"], ["background-output"])
    assert "`npm run dev` running" in hutch.undo(dry_run=True).warnings[0]


def test_a_conflict_with_a_dev_server_points_to_the_setting(project, hutch, chat):
    chat.stop(running=SERVER)
    chat.prompt("edit")
    chat.run({"routes": "1"})
    chat.stop()
    project.write({"routes": "2"})
    assert "`generated`" in hutch.undo().warnings[0]


@pytest.mark.parametrize("end", ["unlisted", "reported", "session", "silence"])
def test_once_a_background_command_is_over_changes_are_the_persons(project, hutch, chat, later, end):
    chat.stop(running=SERVER)
    project.write({"during": "1"})
    {
        "unlisted": lambda: (chat.prompt("next"), chat.stop(running=[])),
        "reported": lambda: hutch.end_task("s", id="b1"),
        "session": lambda: hutch.end_session("s"),
        "silence": lambda: (later(hours=2), hutch.init()),
    }[end]()
    project.write({"after": "1"})
    hutch.save("seen")
    assert chat.owners()[0] == "during?"


def test_a_call_that_lingers_counts_as_a_background_command(project, hutch, chat):
    call = chat.begin()
    chat.stop(lingering=True)
    project.write({"during": "1"})
    chat.end(call)
    project.write({"after": "1"})
    hutch.save("seen")
    assert chat.owners() == ["during?"]


@pytest.mark.parametrize(
    ("command", "before", "is_output"),
    [
        ("cat a | grep -n x 2>/dev/null && git status", 0, True),
        ("sed -n 1,5p a; curl -s localhost", 0, True),
        *(
            (command, 0, False)
            for command in ("cat a > b", "sed -i s/a/b/ x", "git checkout .", "ls $(./gen)")
        ),
        *(
            (command, 0, False)
            for command in ("find . -delete", "curl -o x y", "ls; make", "echo 'a", "pytest")
        ),
        ("pytest -q", 1, True),
        ("./build", 1, False),
        ("./build", 2, True),
        ("prettier -w src/routes.ts", 9, False),
        (None, 9, False),
    ],
)
def test_what_is_taken_for_a_background_commands_output(command, before, is_output):
    assert is_background_output(command, "src/routes.ts", before) == is_output


@pytest.mark.parametrize("kept", [True, False])
def test_commands_and_replies_are_kept_within_bounds(hutch, chat, kept):
    hutch.configure({"commands_and_replies": kept})
    chat.end(chat.begin("x" * 9000), failed=True)
    chat.stop(reply="y" * 9000)
    turn = hutch.show(1)
    [action] = turn.actions
    expected = ("x" * 1999 + "…", "y" * 3999 + "…") if kept else (None, None)
    assert (action.command, turn.reply, action.failed) == (*expected, True)


def test_a_command_that_only_the_stop_shows_to_be_running(project, chat):
    project.write({"mine": "1"})
    chat.run({"early": "1"}, "./codemod")
    project.write({"late": "1"})
    chat.stop(running=[{"id": "b1", "kind": "command", "command": "./codemod"}])
    assert chat.owners() == ["early late?"]


def test_a_denied_command_does_not_claim_a_servers_output(project, chat):
    chat.end(chat.begin("npm run dev"), background=True, task="b1")
    for number in "12":
        chat.stop(running=SERVER)
        project.write({"server.log": number})
        chat.prompt(number)
    chat.begin("rm -r build")
    project.write({"server.log": "3"})
    chat.stop(running=SERVER)
    assert chat.owners() == ["server.log?", "", ""]


def test_a_servers_output_asks_until_it_is_listed_as_generated(project, hutch, chat):
    chat.run({"a": "1"})
    chat.end(chat.begin("npm run dev"), background=True, task="b1")
    chat.stop(running=SERVER)
    project.write({"server.log": "1"})
    asking = hutch.undo(dry_run=True)
    assert [each.path for each in asking.conflicts] == ["server.log"]
    assert any("`generated`" in warning for warning in asking.warnings)
    project.write({".hutch.toml": 'generated = ["*.log"]'})
    undone = hutch.undo()
    assert (undone.outcome, undone.questions, undone.conflicts) == ("applied", [], [])
    assert not (project.root / "a").exists() and not (project.root / "server.log").exists()


def test_a_duration_that_the_files_bear_out_shows_an_unreported_dialog(project, chat, pause):
    call = chat.begin()
    project.write({"mine": "1"})
    for _ in range(3):
        pause()
    project.write({"made": "1"})
    chat.end(call, duration_ms=100, at=(project.root / "made").stat().st_ctime + 0.05)
    assert chat.owners() == ["made"]


def test_a_late_edit_may_have_written_its_files_other_names(project):
    project.write({"a": "old"})
    (project.root / "b").hardlink_to(project.root / "a")
    chat = Chat(project)
    chat.prompt()
    call = chat.begin(paths=["a"])
    chat.stop()
    (project.root / "a").write_text("new")
    chat.prompt("next")
    chat.end(call)
    assert chat.owners() == ["a? b?", ""]


def test_a_deletion_during_a_dialog_is_not_dated_by_the_commands_new_file(project, hutch, chat, pause):
    project.write({"mine": "1", "old name": "2", "build/a": "3", "build/b": "4"})
    call = chat.begin()
    hutch.note_permission("s", answer="asked", id=call)
    (project.root / "mine").unlink()
    for _ in range(3):
        pause()
    began = time.time()
    (project.root / "old name").rename(project.root / "new name")
    (project.root / "build/a").unlink()
    chat.end(call, duration_ms=10, at=began)
    assert chat.owners() == ["build/a mine? new name old name"]
