"""References to points in history, and input past the engine's limits."""

import multiprocessing
import resource
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hutch_ls import HutchError, Workspace
from hutch_ls.history import limits
from hutch_ls.model.as_json import to_json
from tests.reliability.rig.images import image_of
from tests.reliability.rig.scenarios import rewound

PIECES = [*"0123.rv-+_ \n\0٣²\udc80'%", "1", "2", "end", "old", "new", "now", "start", "9" * 19, "9" * 5000]
REFERENCES = st.one_of(
    st.lists(st.sampled_from(PIECES), max_size=5).map("".join),
    st.from_regex(r"[rv]?[0-9]{1,3}(\.([0-9]{1,2}|end|old|new))?", fullmatch=True),
    st.text(),
    st.integers(),
    st.sampled_from([2**63, -(2**63), 10**30]),
)
KINDS = ("usage", "no-such-turn", "no-such-action", "no-such-checkpoint")


def test_any_reference_is_understood_or_refused(root, long, counts):
    rewound(root)
    files, answers = image_of(root), set()
    with Workspace(root) as workspace:
        history = to_json(workspace.list(all=True))

        @settings(max_examples=5000 if long else 200, derandomize=True, database=None, deadline=None)
        @given(REFERENCES)
        def ask(reference):
            for call in (
                lambda: workspace.show(reference),
                lambda: workspace.diff(reference),
                lambda: workspace.diff(1, to=str(reference)),
                lambda: workspace.rewind(reference, dry_run=True),
                lambda: workspace.revert(reference, dry_run=True),
                lambda: workspace.restore(reference, dry_run=True),
            ):
                try:
                    call()
                    answers.add("understood")
                except HutchError as error:
                    assert error.kind in KINDS and error.hint and len(error.message) < 1000
                    answers.add(error.kind)
            counts["fuzzed references"] += 1

        ask()
        assert answers >= {"understood", "usage", "no-such-turn", "no-such-checkpoint"}
        assert (image_of(root), to_json(workspace.list(all=True))) == (files, history)


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


def doubled(times):
    """Small in memory, and of 2 ** `times` values when written out."""
    value = [0]
    for _ in range(times):
        value = [value, value]
    return value


def endless():
    value = []
    value.append(value)
    return value


def turn(**options):
    return lambda workspace: workspace.begin_turn("s", **options)


def action(**options):
    return lambda workspace: workspace.begin_action("s", **{"tool": "edit", **options})


MEBIBYTE = "x" * 2**20
PAST_THE_LIMITS = {
    "session": lambda workspace: workspace.begin_turn("s" * (limits.MAX_NAME_CHARACTERS + 1)),
    "checkpoint name": lambda workspace: workspace.save(MEBIBYTE),
    "agent": turn(agent=MEBIBYTE),
    "id": turn(id=MEBIBYTE),
    "prompt": turn(prompt="x" * (limits.MAX_PROMPT_CHARACTERS + 1)),
    "conversation size": turn(conversation=[MEBIBYTE] * 10_000),
    "conversation keys": turn(conversation=[{MEBIBYTE: 0}] * 10_000),
    "conversation values": turn(conversation=doubled(60)),
    "conversation nesting": turn(conversation=nested(limits.MAX_NESTING + 2)),
    "conversation cycle": turn(conversation=endless()),
    "conversation number": turn(conversation=[10**5000]),
    "conversation at the end": lambda workspace: workspace.end_turn("s", conversation=doubled(60)),
    "conversation of a restore": lambda workspace: workspace.undo(conversation=doubled(60)),
    "anchor": turn(anchor={"deep": doubled(60)}),
    "process id": turn(pid=2**70),
    "tool": action(tool=MEBIBYTE),
    "paths": action(paths=["a"] * (limits.MAX_ACTION_PATHS + 1)),
    "path": action(paths=["a/" * 2**20]),
    "message count": action(message_count=2**70),
    "handoff": lambda workspace: workspace.set_handoff(notes=MEBIBYTE + "x"),
    "handoff file": lambda workspace: workspace.import_handoff("/dev/zero"),
}


def refuse_under_caps(root, attempt):
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + (128 << 20),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 5,) * 2)
    with Workspace(root) as workspace, pytest.raises(HutchError) as refused:
        attempt(workspace)
    assert refused.value.hint and len(refused.value.message) < 500


@pytest.mark.parametrize("what", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused_within_128_mib_and_5_cpu_seconds(root, what):
    with Workspace(root) as workspace:
        workspace.begin_turn("s", prompt="before")
        before = workspace.show(1)
    child = multiprocessing.get_context("fork").Process(
        target=refuse_under_caps, args=(root, PAST_THE_LIMITS[what])
    )
    child.start()
    child.join()
    assert child.exitcode == 0
    with Workspace(root) as workspace:
        assert (len(workspace.list().turns), workspace.show(1)) == (1, before)


def test_input_at_the_limits_is_kept(root):
    session, prompt = "s" * limits.MAX_NAME_CHARACTERS, "x" * limits.MAX_PROMPT_CHARACTERS
    conversation = [nested(limits.MAX_NESTING - 1), *[MEBIBYTE] * (limits.MAX_CONVERSATION_CHARACTERS >> 20)]
    with Workspace(root) as workspace:
        workspace.begin_turn(session, prompt=prompt, conversation=conversation)
        workspace.begin_action(session, tool="edit", paths=list(map(str, range(limits.MAX_ACTION_PATHS))))
        workspace.end_turn(session)
        assert workspace.show(1).prompt == prompt
        assert workspace.rewind(1).conversation == conversation
