"""Seeded fuzzing of the parsers: hook payloads, patch paths and settings with comments."""

import io
import json
import os
import random
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hutch_ls.agents import TITLES
from hutch_ls.agents.adapters import caller
from hutch_ls.agents.paths import MAX_PATHS, named_paths, patch_paths
from hutch_ls.agents.payload import read_payload
from hutch_ls.agents.routing import route
from hutch_ls.agents.setup import jsonc
from hutch_ls.link.calls import check_calls
from hutch_ls.model.errors import HutchError
from tests.agents.players import PLAYERS
from tests.agents.test_recorded import recording

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
ODD_VALUES = [None, True, -1, 2**70, 1.5, [], {}, [[]], [None, "x"], {"filePath": 3}, "", " ", "\0", "\ud800"]
ODD_VALUES += ["../" * 50, "/", "x" * 5000, "a/" * 2000, "{", "*** Add File: \0", "*** Move to:", "\udcff"]
OTHERS = [
    {"conversation_id": "c", "generation_id": "g", "hook_event_name": hook, "workspace_roots": ["/workspace"]}
    for hook in ("beforeSubmitPrompt", "postToolUse", "stop", "sessionEnd")
] + [{"sessionId": "p", "cwd": "/workspace", "toolName": "edit", "toolArgs": '{"path": "a"}'}]


def awkward_payloads(agent):
    payloads = []
    for kind in (kind for kind in PLAYERS if kind.agent == agent):
        player = kind(Path("/workspace"))
        player.deliver, player.note = payloads.append, lambda _: None
        player.prompt("Work")
        call = player.begin("make")
        for step in (player.ask, player.grant, player.deny, player.fail, player.leave_running):
            step(call)
        player.stop("Done")
    return payloads * 3


def mutated(value, chance):
    if chance.random() < 0.08:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: mutated(item, chance) for key, item in value.items() if chance.random() > 0.04}
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("installed_for", TITLES)
def test_any_payload_gives_well_formed_calls_or_a_refusal(installed_for, root):
    chance = random.Random(installed_for)
    like = installed_for if installed_for in ("gemini", "opencode", "copilot") else "codex"
    samples = [row["payload"] for row in recording(like)] + OTHERS * 5 + awkward_payloads(installed_for)
    made = refused = 0
    for _ in range(2000):
        data = json.dumps(mutated(chance.choice(samples), chance)).replace("/workspace", str(root)).encode()
        if chance.random() < 0.1:
            at = chance.randrange(len(data))
            data = data[:at] + chance.randbytes(chance.randrange(3)) + data[at + chance.randrange(3) :]
        try:
            payload = read_payload(io.BytesIO(data))
            agent = caller(installed_for, payload)
            event = import_module(f"hutch_ls.agents.adapters.{agent}").read(payload)
            routed = route(agent, event) if event else {}
        except HutchError as error:
            assert error.kind == "bad-payload"
            refused += 1
            continue
        for folder, calls in routed.items():
            assert os.path.isabs(folder)
            made += len(check_calls(json.loads(json.dumps(calls))))
    assert made > 200
    assert refused > 100


names = (
    st.text(st.characters(exclude_characters="\n\0", codec="utf-8"), min_size=1).map(str.strip).filter(bool)
)
headers = st.sampled_from(["Add File", "Update File", "Delete File", "Move to"])


@seeded
@given(st.lists(st.tuples(headers, names, names)), st.sampled_from(["\n", "\r\n"]))
def test_a_patch_gives_its_headers_and_nothing_from_its_content(files, newline):
    lines = [f"*** {header}: {name}{newline}@@{newline}+*** Add File: {body}" for header, name, body in files]
    patch = newline.join(["*** Begin Patch", *lines, "*** End Patch"])
    assert patch_paths(patch) == [name for _, name, _ in files]


@seeded
@given(
    st.lists(st.sampled_from(["*** Add File:", "\n", " ", "\0", "\ud800", "../"]) | st.text()).map("".join)
)
def test_any_patch_gives_all_its_paths_or_none(patch):
    paths = named_paths({"command": patch}, "/project")
    assert len(paths) in (0, len(set(patch_paths(patch))))
    assert all(os.path.isabs(path) and b"\0" not in os.fsencode(path) for path in paths)


def test_a_patch_past_the_limits_may_write_anywhere():
    def paths(patch):
        return named_paths({"command": patch}, "/project")

    most = "".join(f"*** Add File: {number}\n" for number in range(MAX_PATHS))
    assert len(paths(most)) == MAX_PATHS
    assert paths(most + "*** Add File: more") == paths("*** Add File: " + "x" * 8_000_000) == []
    assert paths(" " * 4_000_000 + "\n" * 4_000_000) == []


gaps = st.lists(st.sampled_from([" ", "\n", "\t", "\r\n", '/* "x, ] */', "// y, }\n"]), max_size=3).map(
    "".join
)
scalars = st.sampled_from(['"a // b"', '"\\"/*"', "1", "null", "{}", "[ ]"])


@seeded
@given(st.lists(st.tuples(gaps, scalars, gaps), max_size=4), gaps, st.data())
def test_edits_keep_the_other_values_and_every_comment(members, last, data):
    body = ",".join(
        f'{before}"k{index}":{value}{after}' for index, (before, value, after) in enumerate(members)
    )
    text = f"{{{body}{last}}}"
    values = jsonc.parse(text)
    added = jsonc.append(text, (), {"a": [1]}, "new")
    assert jsonc.parse(added) == {**values, "new": {"a": [1]}}
    key = data.draw(st.sampled_from([*values, "new"]))
    removed = jsonc.remove(added, (key,))
    assert jsonc.parse(removed) == {name: value for name, value in jsonc.parse(added).items() if name != key}
    for comment in ('/* "x, ] */', "// y, }"):
        assert removed.count(comment) == text.count(comment)
