"""Claude Code, Cursor and Copilot, on payloads built from their documentation."""

import json

import pytest

from tests.agents.hooks import Claude, call, hutch, turns
from tests.support import write

pytestmark = pytest.mark.usefixtures("resident")


def cursor(roots, event, generation="g1", hook="cursor", **fields):
    common = {"conversation_id": "c1", "generation_id": generation, "cursor_version": "3.0.0"}
    common |= {"workspace_roots": list(map(str, roots)), "user_email": "someone@example.invalid"}
    return call(hook, {**common, "transcript_path": None, "hook_event_name": event, **fields})


def copilot(root, event, hook="copilot", **fields):
    common = {"session_id": "p1", "timestamp": "2026-01-01T00:00:00Z", "cwd": str(root)}
    return call(hook, {**common, "hook_event_name": event, **fields})


def test_claude_turn(root):
    write(root, {"n.ipynb": "{}"})
    claude = Claude(root)
    claude.prompt("Work")
    claude.tool("Read", {"file_path": str(root / "n.ipynb")}, {"typed meanwhile": "mine"})
    claude.tool("NotebookEdit", {"notebook_path": str(root / "n.ipynb")}, {"n.ipynb": "[]", "also": "mine"})
    claude.send("PreToolUse", tool_name="Agent", tool_input={"prompt": "Help"}, tool_use_id="agent")
    claude.write("child.txt", "child", agent_id="a1", agent_type="general-purpose")
    claude.send("SubagentStop", agent_id="a1")
    claude.tool("mcp__files__save", {"path": "elsewhere"}, {"mcp.txt": "mcp"})
    failing = {"tool_name": "Bash", "tool_input": {"command": "false"}, "tool_use_id": "failing"}
    claude.send("PreToolUse", **failing)
    write(root, {"half.txt": "half"})
    claude.send("PostToolUseFailure", error="Exit code 1", **failing)
    write(root, {"after": "mine"})
    claude.send("Stop")
    claude.prompt("Again")
    claude.send("StopFailure", error="rate_limit")
    assert turns(root) == [
        ("Work", "done", "NotebookEdit Write mcp__files__save Bash", "child.txt half.txt mcp.txt n.ipynb"),
        ("Again", "interrupted", "", ""),
    ]


def test_claude_is_told_which_prompt_to_pick_and_what_was_taken_back(root):
    claude = Claude(root)
    claude.turn("Go on \x1b[2J", "a.txt", "a")
    claude.turn("Go on \x1b[2J", "b.txt", "b")
    undone = hutch(root, "undo")
    [directions] = undone["warnings"]
    assert undone["resume"] is None
    assert '/rewind, pick the prompt "Go on ' in directions
    assert "number 2 of the 2" in directions
    assert "\x1b" not in directions
    notes = claude.turn("Next", "c.txt", "c")
    assert ("b.txt" in notes, "a.txt" in notes) == (True, False)
    assert claude.prompt("And again") is None


def test_cursor_turn_in_two_roots(root, tmp_path, monkeypatch):
    monkeypatch.setenv("HUTCH_RESIDENT", "0")
    roots = [root, tmp_path / "other"]
    roots[1].mkdir()
    assert cursor(roots, "beforeSubmitPrompt", prompt="Work", attachments=[]) == {}
    for each in roots:
        write(each, {"a.txt": "a"})
    cursor(roots, "stop", status="completed", loop_count=0)
    assert turns(roots[0]) == turns(roots[1]) == [("Work", "done", "", "a.txt")]
    assert 'the prompt "Work"' in hutch(root, "undo")["warnings"][0]
    assert cursor(roots, "beforeSubmitPrompt", "g2", prompt="Next") == {}
    assert "a.txt" in cursor(roots, "postToolUse", "g2", tool_name="Read")["additional_context"]
    assert cursor(roots, "postToolUse", "g2", tool_name="Read") == {}
    cursor(roots, "stop", "g2", status="aborted")
    assert turns(root)[-1] == ("Next", "interrupted", "", "")


def test_cursor_running_claudes_hooks_as_well(root):
    for event, fields in [("beforeSubmitPrompt", {"prompt": "Work"}), ("stop", {"status": "completed"})]:
        for hook in ("claude", "cursor"):
            cursor([root], event, hook=hook, **fields)
        write(root, {"a.txt": "a"})
    assert turns(root) == [("Work", "done", "", "a.txt")]
    assert hutch(root, "list")["turns"][0]["agent"] == "cursor"


@pytest.mark.parametrize("hooks", [["copilot"], ["claude", "copilot"]])
def test_copilot_cli_turn(root, hooks):
    def send(event, **fields):
        answers = [copilot(root, event, hook, **fields) for hook in hooks]
        return answers[0]

    patch = "*** Begin Patch\n*** Add File: p.txt\n+p\n*** End Patch"
    send("UserPromptSubmit", prompt="Work")
    for tool, arguments, files in [
        ("Write", {"path": "a.txt", "file_text": "a"}, {"a.txt": "a", "mine": "1"}),
        ("Edit", patch, {"p.txt": "p", "mine": "2"}),
        ("Bash", {"command": "make"}, {"b.txt": "1"}),
        ("Bash", {"command": "make"}, {"c.txt": "2"}),
    ]:
        send("PreToolUse", tool_name=tool, tool_input=arguments)
        write(root, files)
        send("PostToolUse", tool_name=tool, tool_input=arguments, tool_result={"result_type": "success"})
    send("Stop", stop_reason="end_turn")
    assert turns(root) == [("Work", "done", "Write Edit Bash Bash", "a.txt b.txt c.txt p.txt")]
    assert "in Copilot" in hutch(root, "undo")["warnings"][0]
    assert send("UserPromptSubmit", prompt="Next") == {}
    assert "p.txt" in send("PostToolUse", tool_name="Read", tool_input={})["additionalContext"]


def test_copilot_in_its_camel_case_dialect(root):
    def send(**fields):
        call("copilot", {"sessionId": "p1", "timestamp": 1, "cwd": str(root), **fields})

    tool = {"toolName": "create", "toolArgs": json.dumps({"path": "a.txt"})}
    send(prompt="Work")
    send(source="new", initialPrompt="Work")
    send(**tool)
    write(root, {"a.txt": "a", "mine": "mine"})
    send(**tool, toolResult={"resultType": "success"})
    send(stopReason="end_turn", agentName="explore")
    assert turns(root)[0][1] == "open"
    send(stopReason="end_turn")
    assert turns(root) == [("Work", "done", "create", "a.txt")]


def test_copilot_in_vs_code(root):
    edits = {"replacements": [{"filePath": str(root / name)} for name in ("a.txt", "b.txt")]}
    tool = {"tool_name": "multi_replace_string_in_file", "tool_input": edits, "tool_use_id": "t1"}
    copilot(root, "UserPromptSubmit", prompt="Work")
    copilot(root, "PreToolUse", **tool)
    write(root, {"a.txt": "a", "b.txt": "b", "mine": "mine"})
    copilot(root, "PostToolUse", **tool)
    copilot(root, "Stop")
    assert turns(root) == [("Work", "done", "multi_replace_string_in_file", "a.txt b.txt")]
    hutch(root, "undo")
    # It does not wait for the hook after a tool.
    answer = copilot(root, "UserPromptSubmit", prompt="Next", transcript_path="/nowhere")[
        "hookSpecificOutput"
    ]
    assert (answer["hookEventName"], "b.txt" in answer["additionalContext"]) == ("UserPromptSubmit", True)
    assert copilot(root, "PostToolUse", tool_name="read_file", tool_input={}) == {}
