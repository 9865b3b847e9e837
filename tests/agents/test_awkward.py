"""Queued prompts, subagents, dialogs and background commands, for each agent that has them."""

import subprocess
import time

import pytest

from hutch_ls import Workspace
from tests.agents.hooks import call_here, turns
from tests.agents.players import (
    PLAYERS,
    Claude,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
    Pi,
    Player,
    Qwen,
    VSCode,
)
from tests.support import eventually, git, write


def played_by(*kinds):
    return pytest.mark.parametrize("player", kinds, indirect=True, ids=lambda kind: kind.__name__)


@pytest.fixture
def player(request, root):
    write(root, {"mine": "old"})
    return request.param(root)


def files(root):
    return [(prompt, changed) for prompt, _, _, changed in turns(root)]


def shown(root, turn=1):
    with Workspace(root) as workspace:
        return workspace.show(turn)


@played_by(*PLAYERS)
def test_a_turn_keeps_its_commands_and_its_reply(player, root):
    player.prompt("Go on")
    player.run("make \ud800", {"made": "1"})
    if not isinstance(player, VSCode):  # It does not say.
        player.fail(player.begin("make test"))
    player.stop("One test fails. \ud800")
    turn = shown(root)
    told = [(action.command[:5], action.failed) for action in turn.actions]
    assert told == [("make ", False), ("make ", True)][: 1 if isinstance(player, VSCode) else 2]
    assert (turn.reply[:15], files(root)) == ("One test fails.", [("Go on", "made")])


@played_by(Claude, Codex, Gemini, Copilot, Opencode)
def test_a_call_outlives_a_queued_prompt(player, root):
    player.prompt("Earlier")
    player.stop()
    player.prompt("First")
    player.run("generate", {"one": "1"})
    call = player.begin("generate")
    player.turn -= isinstance(player, Codex)  # It gives both prompts one id.
    player.prompt("Second")
    write(root, {"two": "2"})
    player.end(call)
    player.run("generate", {"three": "3"})
    player.stop()
    assert files(root)[1:] == [("First", "one two"), ("Second", "three")]
    assert {state for _, state, _, _ in turns(root)} == {"done"}


@played_by(Claude, Codex, Opencode)
def test_the_stop_after_a_queued_prompt_reaches_another_repository(player, root):
    other = root.parent / "other"
    other.mkdir()
    git(other, "init")
    player.prompt("First")
    call = player.begin_edit("../other/a")
    player.turn -= isinstance(player, Codex)
    player.prompt("Second")
    write(other, {"a": "a"})
    player.end(call)
    player.stop()
    assert [(prompt, state, changed) for prompt, state, _, changed in turns(other)] == [
        ("First", "done", "a")
    ]


@played_by(Claude, Codex, Copilot, Opencode, Qwen)
def test_a_subagent_works_for_the_turn_that_started_it(player, root):
    player.prompt("First")
    subagent = player.subagent()
    call = player.begin("generate", **subagent)
    player.stop("Started it.")
    write(root, {"one": "1"})
    player.end(call)
    player.prompt("Second")
    player.run("generate", {"two": "2"}, **subagent)
    player.end_subagent(subagent)
    player.edit("three", "3")
    player.stop()
    assert files(root) == [("First", "one two"), ("Second", "three")]
    assert (shown(root).reply, shown(root, 2).reply) == ("Started it.", None)
    assert shown(root).session == shown(root, 2).session


def test_a_subagents_subagent_in_copilot(root):
    player = Copilot(root)
    player.prompt("Work")
    player.subagent("a1")
    player.run("make", {"made": "1"}, **player.subagent("a2", parent="a1"))
    player.stop()
    assert files(root) == [("Work", "made")]


def test_a_subagents_prompt_in_vs_code_is_no_turn_but_the_persons_is(root):
    player = VSCode(root)
    player.prompt("Work")
    player.subagent()
    player.edit("a", "a")
    player.stop()
    player.prompt("Help")
    assert files(root) == [("Work", "a"), ("Help", "")]


@played_by(Claude, Codex, Gemini, Copilot, VSCode, Cursor, Qwen)
def test_work_after_a_blocked_stop(player, root):
    for prompt in ("Earlier", "Work"):
        player.prompt(prompt)
        player.edit(prompt, "1")
        player.stop("Done.")
    if type(player) in (Gemini, Copilot, Cursor, Qwen):
        player.prompt("The tests fail")
    player.edit("more", "2")
    player.stop(
        "Now done.", **({"loop_count": 1} if isinstance(player, Cursor) else {"stop_hook_active": True})
    )
    assert files(root) == [("Earlier", "Earlier"), ("Work", "Work more")]
    assert shown(root, 2).reply == "Now done."


def test_cursors_count_of_blocked_stops_may_last_into_the_next_turn(root):
    player = Cursor(root)
    for prompt in ("First", "Second"):
        player.prompt(prompt)
        player.stop(loop_count=1)
    assert files(root) == [("First", ""), ("Second", "")]


@played_by(Claude, Codex, Gemini, Copilot, VSCode, Opencode, Pi)
def test_a_denied_command_claims_nothing_for_certain(player, root):
    player.prompt("Tidy")
    call = player.begin("rm -r build")
    player.ask(call)
    write(root, {"mine": "new"})
    player.deny(call)
    player.edit("a", "a")
    player.stop()
    player.prompt("Yes, do")
    player.run("rm -r build", {"b": "b"})
    player.stop()
    says_so = isinstance(player, Opencode | Pi)
    assert files(root) == [("Tidy", "a" if says_so else "a mine?"), ("Yes, do", "b")]


def test_a_denial_in_claudes_auto_mode(root):
    player = Claude(root)
    player.prompt("Tidy")
    call = player.begin("rm -r build")
    player.send("PermissionDenied", reason="Blocked", **call)
    write(root, {"mine": "new"})
    player.stop()
    assert (files(root), shown(root).actions[0].failed) == ([("Tidy", "")], True)


@played_by(Claude, Codex, Gemini, Copilot, Opencode, Pi)
def test_what_i_change_while_a_dialog_waits(player, root, monkeypatch):
    player.prompt("Build")
    call = player.begin("make")
    player.ask(call)
    write(root, {"mine": "new"})
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 10)
    player.grant(call)
    player.end(call)
    player.stop()
    tells_when_it_ran = not isinstance(player, Gemini)
    assert files(root) == [("Build", "" if tells_when_it_ran else "mine?")]


@played_by(Claude, Codex, Copilot, Opencode)
def test_an_approved_command_is_certain(player, root):
    player.prompt("Build")
    call = player.begin("make")
    player.ask(call)
    player.grant(call)
    write(root, {"made": "1"})
    player.end(call)
    player.stop()
    assert files(root) == [("Build", "made")]


def test_copilots_automatic_approval_is_no_dialog_and_no_call(root):
    player = Copilot(root)
    player.prompt("Build")
    call = player.begin("make")
    request = {"hookName": "permissionRequest", "sessionId": "s1", "timestamp": 1, "cwd": str(root)}
    call_here("claude", {**request, "toolName": "bash", "toolInput": call["tool_input"]})
    write(root, {"made": "1"})
    player.end(call)
    player.stop()
    assert turns(root) == [("Build", "done", "Bash", "made")]


@played_by(Claude, Codex, Gemini, Copilot, VSCode, Qwen)
def test_a_background_command_casts_doubt_only_while_it_runs(player, root):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as process:
        player.pid = process.pid
        player.prompt("Run the codemod")
        call = player.begin("codemod")
        player.leave_running(call)
        player.stop()
        write(root, {"rewritten": "1"})
    if not isinstance(player, Gemini | Qwen):  # They do not say, so Hutch looks for the process.
        player.finish(call)
    player.stop()
    write(root, {"mine": "new"})
    player.prompt("Next")
    assert files(root) == [("Run the codemod", "rewritten?"), ("Next", "")]


@played_by(Claude, Copilot, Opencode, Qwen, Pi)
def test_work_after_a_notification_belongs_to_the_persons_turn(player, root):
    player.prompt("Build")
    player.leave_running(player.begin("make"))
    player.stop()
    player.prompt("", synthetic=True) if isinstance(player, Opencode | Pi) else player.finish()
    player.edit("a", "a")
    player.stop("It built.")
    assert (files(root), shown(root).state, shown(root).reply) == ([("Build", "a")], "done", "It built.")


def test_a_patch_that_codex_sends_through_the_shell_leaves_nothing_running(root):
    player = Codex(root)
    player.prompt("Patch")
    outer = player.begin("apply_patch <<EOF")
    patch = {"command": "*** Begin Patch\n*** Add File: a\n*** End Patch"}
    inner = player.announce("apply_patch", patch, parent_tool_use_id=outer["tool_use_id"])
    write(root, {"a": "a", "mine": "1"})
    player.end(inner)
    player.stop()
    write(root, {"mine": "2"})
    player.prompt("Next")
    assert files(root) == [("Patch", "a"), ("Next", "")]


@played_by(Claude, Codex, VSCode)
def test_a_call_whose_begin_was_lost(player, root):
    player.prompt("Build")
    write(root, {"made": "1"})
    player.end({"tool_name": player.shell, "tool_input": {"command": "make"}, "tool_use_id": "lost"})
    player.stop()
    [action] = shown(root).actions
    assert (action.command, [file.path for file in action.files]) == ("make", ["made"])


@played_by(Copilot, Cursor)
def test_a_reply_that_comes_after_the_stop(player, root):
    player.prompt("Work")
    player.stop()
    player.note({"type": "assistant.message", "data": {"content": "Late."}})
    player.send("afterAgentResponse", text="Late.")
    player.prompt("Next")
    assert (shown(root).reply, shown(root, 2).reply) == ("Late.", None)


@played_by(Gemini, Copilot)
def test_a_denied_command_that_is_tried_again_under_the_same_name(player, root):
    player.prompt("Build")
    player.begin("make")
    write(root, {"mine": "new"})
    player.run("make", {"made": "1"})
    player.stop()
    assert files(root) == [("Build", "made mine?")]


def test_gemini_reports_its_actions_though_its_start_was_missed(root):
    player = Gemini(root)
    player.turn = 1
    player.prompt("Work")
    write(root, {"before": "1"})
    player.edit("a", "a")
    player.begin("rm -r build")
    write(root, {"denied": "1"})
    player.stop()
    player.prompt("Explain")
    write(root, {"after": "1"})
    player.stop()
    assert files(root) == [("Work", "a denied?"), ("Explain", "")]


@pytest.mark.parametrize("is_edit", [True, False])
def test_i_edit_the_very_file_before_i_allow_the_call(root, is_edit):
    write(root, {"a": "1\n2\n3\n"})
    player = Opencode(root)
    player.prompt("Work")
    call = player.begin_edit("a") if is_edit else player.begin("sed -i s/3/agent/ a")
    player.ask(call)
    write(root, {"a": "mine\n2\n3\n"})
    eventually(lambda: time.time() > (root / "a").stat().st_ctime + 0.05)
    player.grant(call)
    write(root, {"a": "mine\n2\nagent\n"})
    player.end(call)
    player.stop()
    with Workspace(root) as workspace:
        workspace.undo(scope="code")
    assert (root / "a").read_text() == "mine\n2\n3\n"


def test_qwens_prompt_hook_with_a_tool_result_or_an_attached_file(root):
    player = Qwen(root)
    player.send("UserPromptSubmit", prompt="Fix @.env\nKEY=secret", submitted_prompt="Fix @.env")
    player.edit("a", "a")
    player.prompt('<teammate_message from="tester">Done</teammate_message>')
    player.edit("b", "b")
    player.stop()
    assert files(root) == [("Fix @.env", "a b")]


@pytest.mark.parametrize(("given", "written"), [("@a", "a"), ("a\u202fb", "a b"), ("file://{root}/a", "a")])
def test_a_path_that_pi_respells(root, given, written):
    player = Pi(root)
    player.prompt("Work")
    call = player.announce("write", {"path": given.format(root=root)})
    write(root, {written: "1"})
    player.end(call)
    player.stop()
    assert files(root) == [("Work", written)]


def test_a_command_that_ends_just_after_an_abort(root):
    player = Opencode(root)
    player.prompt("Build")
    call = player.begin("make")
    write(root, {"one": "1"})
    player.publish("session.error", error={"name": "MessageAbortedError"})
    player.stop()
    write(root, {"two": "2"})
    player.end(call)
    write(root, {"mine": "new"})
    player.prompt("Next")
    assert turns(root)[0] == ("Build", "interrupted", "bash", "one two")


def test_a_copilot_subagent_whose_id_is_not_its_sessions(root):
    player = Copilot(root)
    player.prompt("Work")
    fields = {"session_id": "child", "agent_id": "a1", "parent_agent_id": "s1"}
    player.send("UserPromptSubmit", prompt="Help", **fields)
    player.run("make", {"made": "1"}, **fields)
    player.end_subagent(fields)
    player.edit("a", "a")
    player.stop()
    assert files(root) == [("Work", "a made")]


def test_the_prompt_that_follows_a_subagents_start_in_vs_code(root):
    player = VSCode(root)
    player.prompt("Work")
    player.send("SubagentStart", agent_id="a1")
    player.prompt("Help")
    player.edit("a", "a")
    player.send("SubagentStart", agent_id="a2")
    player.send("SubagentStop", agent_id="a2")
    player.prompt("Typed after a cancel")
    assert files(root) == [("Work", "a"), ("Typed after a cancel", "")]


@played_by(Claude, Gemini, Copilot)
def test_a_background_command_that_is_known_only_by_its_arguments(player, root):
    asks = {Claude: {"run_in_background": True}, Gemini: {"is_background": True}, Copilot: {"mode": "async"}}
    player.prompt("Run the codemod")
    Player.end(player, player.announce(player.shell, {"command": "codemod", **asks[type(player)]}))
    write(root, {"rewritten": "1"})
    if isinstance(player, Claude):
        player.prompt("<task-notification>done</task-notification>")
    elif isinstance(player, Copilot):
        player.send("Notification", notification_type="shell_completed")
    else:
        player.send("SessionEnd")
    write(root, {"mine": "new"})
    player.prompt("Next")
    assert files(root) == [("Run the codemod", "rewritten?"), ("Next", "")]


def test_a_background_process_that_is_out_of_sight_may_still_run(root):
    player = Gemini(root)
    player.pid = 999_999_999
    player.prompt("Run the codemod")
    player.leave_running(player.begin("codemod"))
    player.stop()
    write(root, {"rewritten": "1"})
    player.prompt("Next")
    assert files(root) == [("Run the codemod", "rewritten?"), ("Next", "")]
