"""Hook calls recorded from the real agents, replayed over the files that each call found."""

import json
from pathlib import Path

import pytest

from tests.agents.hooks import call_here, hutch, turns
from tests.support import write

PASSED_ON = ("session.created", "session.idle", "session.error")
# Scenarios joined by `+` were one session. Turns are (prompt, state, actions, files).
CASES = {
    "copilot": {
        "subagent": [("DO_subagent", "done", "Bash Write", "c.txt child.txt")],
        "failtool": [("DO_failtool", "done", "Edit Bash", "f.txt")],
        "background": [("DO_background", "done", "Bash Bash", "after.txt")],
        "blocked": [("DO_blocked", "done", "Bash Bash", "one.txt two.txt")],
        "bgagent": [("DO_bgagent", "done", "Bash Bash", "x.txt")],
    },
    "codex": {
        "turn1-edit+turn2-shell": [
            ("DO_edit", "done", "apply_patch", "a.txt"),
            ("DO_shell", "done", "Bash", "b.txt"),
        ],
        "write": [("DO_write", "done", "apply_patch", "c.txt gone.txt moved.txt old.txt")],
        "failtool": [("DO_failtool", "done", "apply_patch Bash", "f.txt")],
        "apierror": [("DO_apierror", "interrupted", "Bash", "e.txt")],
        "parallel": [("DO_parallel", "done", "Bash Bash", "p1.txt p2.txt")],
        "subagent": [("DO_subagent", "done", "Bash", "child.txt")],
        "shellpatch": [("DO_shellpatch", "done", "Bash apply_patch", "sp.txt")],
        "background": [("DO_background", "done", "Bash", "")],
        "sigint-in-tool": [("DO_slowtool", "interrupted", "Bash", "p.txt?")],
    },
    "gemini": {
        "turn1-edit+turn2-shell": [
            ("DO_edit", "done", "replace", "a.txt"),
            ("DO_shell", "done", "run_shell_command", "b.txt"),
        ],
        "write": [("DO_write", "done", "write_file", "c.txt")],
        "failtool": [("DO_failtool", "done", "replace run_shell_command", "f.txt")],
        "apierror": [("DO_apierror", "interrupted", "run_shell_command", "e.txt")],
        "parallel": [("DO_parallel", "done", "run_shell_command run_shell_command", "p1.txt p2.txt")],
        "subagent": [("DO_subagent", "done", "run_shell_command", "child.txt")],
        "sigint-in-tool": [("DO_slowtool", "interrupted", "run_shell_command", "p.txt?")],
        "project-and-user-hooks": [("DO_text", "done", "", "")],
        "tui-turn1+tui-esc-slowtool+tui-turn-after-esc-slowtool+tui-quit": [
            ("DO_edit", "done", "replace", "a.txt"),
            ("DO_slowtool", "interrupted", "run_shell_command", "p.txt"),
            ("DO_shell", "done", "run_shell_command", "b.txt"),
        ],
        "acp-edit+acp-shell": [("DO_edit", "done", "", "a.txt"), ("DO_shell", "done", "", "b.txt")],
    },
    "opencode": {
        "turn1-edit+turn2-shell": [
            ("DO_edit", "done", "edit", "a.txt"),
            ("DO_shell", "done", "bash", "b.txt"),
        ],
        "apply-patch": [("DO_patch", "done", "apply_patch", "a.txt")],
        "write": [("DO_write", "done", "write", "c.txt")],
        "failtool": [("DO_failtool", "done", "edit bash", "f.txt")],
        "apierror": [("DO_apierror", "interrupted", "bash", "e.txt")],
        "parallel": [("DO_parallel", "done", "bash bash", "p1.txt p2.txt")],
        "subagent": [("DO_subagent", "done", "bash", "child.txt")],
        "sigint-in-tool": [("DO_slowtool", "open", "bash", "")],
        "serve-abort-in-tool": [("DO_slowtool", "interrupted", "bash", "p.txt")],
        "acp-edit+acp-shell": [("DO_edit", "done", "edit", "a.txt"), ("DO_shell", "done", "bash", "b.txt")],
        "user-and-project-plugin": [("DO_text", "done", "", "")],
    },
}


def recording(agent):
    lines = (Path(__file__).parent / "recorded" / f"{agent}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def replay(agent, scenarios, root, times=1):
    rows = [row for row in recording(agent) if row["scenario"] in scenarios.split("+")]
    present = {}
    for index, row in enumerate(rows):
        # opencode's events were recorded without the files. The next call that has them is the best guess.
        files = next((later["files"] for later in rows[index:] if later.get("files")), present)
        write(
            root, {path: files.get(path) for path in present | files if present.get(path) != files.get(path)}
        )
        present = files
        payload = json.loads(json.dumps(row["payload"]).replace('"/workspace', f'"{root}'))
        # Hutch's plugin passes on no other events.
        if payload.get("event", {}).get("type", "session.idle") in PASSED_ON:
            for _ in range(times):
                assert call_here(agent, payload, root) == []


@pytest.mark.parametrize("agent", CASES)
def test_every_scenario_has_a_case(agent):
    assert {row["scenario"] for row in recording(agent)} == set("+".join(CASES[agent]).split("+"))


@pytest.mark.parametrize(("agent", "scenarios"), [(a, s) for a, cases in CASES.items() for s in cases])
def test_replay(agent, scenarios, root):
    replay(agent, scenarios, root)
    assert turns(root) == CASES[agent][scenarios]
    assert [session["agent"] for session in hutch(root, "session", "list")["sessions"]] == [agent]


@pytest.mark.parametrize(
    ("agent", "scenarios"),
    [
        (agent, scenarios)
        for agent, cases in CASES.items()
        for scenarios in ("turn1-edit+turn2-shell", "parallel", "subagent", "blocked")
        if scenarios in cases
    ],
)
def test_each_event_delivered_twice_counts_once(agent, scenarios, root):
    replay(agent, scenarios, root, times=2)
    assert turns(root) == CASES[agent][scenarios]
