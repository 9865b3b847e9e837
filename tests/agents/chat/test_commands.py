"""`/hutch-undo` and `/hutch-redo`, in each agent's payloads."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hutch_ls import Workspace
from tests.agents.hooks import call, turns
from tests.agents.players import PLAYERS, Claude, Codex, Copilot, Cursor, Gemini, Opencode
from tests.support import git, tree, write

LINES = "one\n-\n-\ntwo\n-\n-\nthree\n"


def payload_of(player, prompt):
    sent = []
    player.deliver = sent.append
    player.prompt(prompt)
    del player.deliver
    return sent[-1]


def ask(player, prompt):
    """The real hook's answer, as text."""
    answer = call(player.agent, payload_of(player, prompt), may_address_the_person=True)
    player.stop("Undone.")
    return json.dumps(answer)


def work(player, prompt, files):
    player.prompt(prompt)
    player.run("make", files)
    player.stop(f"Did {prompt}.")


@pytest.mark.parametrize("kind", PLAYERS)
def test_undo_and_redo(root, kind):
    write(root, {"a": LINES})
    player = kind(root)
    work(player, "FIRST", {"a": LINES.replace("one", "ONE")})
    work(player, "SECOND", {"a": LINES.replace("one", "ONE").replace("two", "TWO")})
    write(root, {"a": "ONE\n-\n-\nTWO\n-\n-\nmine\n"})
    assert "before turn 2, 'SECOND'" in ask(player, "/hutch-undo")
    assert "Other edits stay in: a." in ask(player, "/hutch-undo\n\nWhat the command's file adds.")
    assert (root / "a").read_text() == LINES.replace("three", "mine")
    assert "Redone" in ask(player, "$hutch-redo")
    assert (root / "a").read_text() == "ONE\n-\n-\ntwo\n-\n-\nmine\n"
    workspace = Workspace(root)
    assert [(t.prompt, t.active, t.reply) for t in workspace.list(all=True).turns] == [
        ("FIRST", True, "Did FIRST."),
        ("SECOND", False, "Did SECOND."),
    ]
    # Cursor's model hears nothing of a prompt that is held back.
    assert bool(workspace.take_notices("s1")) == (kind is Cursor)


@pytest.mark.parametrize(
    ("kind", "person", "model"),
    [
        (Claude, "systemMessage", "hookSpecificOutput"),
        (Opencode, "notice", "notes"),
        (Cursor, "user_message", None),
    ],
)
def test_who_is_told(root, kind, person, model):
    player = kind(root)
    work(player, "Red \x1b[31m", {"a\nb": "1"})
    answer = json.loads(ask(player, "/hutch-undo"))
    assert "Rewound" in answer[person]
    assert ("\x1b" in answer[person], "a\nb" in answer[person]) == (False, False)
    assert "Rewound" in str(answer[model]) if model else answer["continue"] is False


def test_a_comment_waits_for_a_prompt_that_can_act_on_it(root):
    player = Claude(root)
    work(player, "FIRST", {"a": "1"})
    work(player, "SECOND", {"b": "1"})
    Workspace(root).comment_add("a", 1, "Use Decimal")
    assert "Decimal" not in ask(player, "/hutch-undo")
    assert "Decimal" in ask(player, "Go on")


def test_only_this_chats_turn_goes(root):
    player = Claude(root)
    Workspace(root).init()
    assert "Nothing to undo in this chat" in ask(player, "/hutch-undo")
    work(player, "MINE", {"a": "1"})
    with Workspace(root).turn("THEIRS", session="other"):
        write(root, {"b": "1"})
    ask(player, "/hutch-undo")
    assert "Nothing to undo in this chat" in ask(player, "/hutch-undo")
    assert list(tree(root)) == ["b"]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("/hutch-undo", "`hutch undo --session s1` in a terminal"),
        ("/hutch-undo --force", "It takes only"),
        ("/hutch-undo 1", "It takes only"),
        ("/hutch-undo --data perhaps", "Unknown data choice"),
    ],
)
def test_a_conflict_or_an_unknown_word_changes_nothing(root, prompt, words):
    player = Claude(root)
    work(player, "WORK", {"a": "agent\n", "b": "agent\n"})
    write(root, {"a": "mine\n"})
    before = tree(root)
    assert words in ask(player, prompt)
    assert tree(root) == before


def test_after_an_interrupt_the_question_is_answered_in_the_chat(root):
    player = Claude(root)
    player.prompt("WRECK")
    player.edit("sure", "1")
    player.begin("slow")
    write(root, {"unsure": "1"})
    assert "/hutch-undo --uncertain undo" in ask(player, "/hutch-undo")
    assert len(tree(root)) == 2
    assert "still be at work" not in ask(player, "/hutch-undo --uncertain=undo")
    assert tree(root) == {}


@pytest.mark.parametrize("kind", [Claude, Gemini, Copilot])
def test_work_in_the_reply_is_a_turn_of_its_own(root, kind):
    player = kind(root)
    work(player, "WORK", {"a": "1"})
    call(player.agent, payload_of(player, "/hutch-undo\nTry again"), may_address_the_person=True)
    player.run("make b", {"b": "1"})
    player.run("make c", {"c": "1"})
    player.stop()
    assert [(prompt, state, files) for prompt, state, _, files in turns(root)] == [
        ("WORK", "done", "a"),
        ("/hutch-undo\nTry again", "done", "b c"),
    ]


def test_a_doubled_hook_undoes_once(root):
    player = Codex(root)
    work(player, "FIRST", {"a": "1"})
    work(player, "SECOND", {"b": "1"})
    payload = payload_of(player, "$hutch-undo")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: call("codex", payload, may_address_the_person=True), range(2)))
    assert (sorted(map(bool, answers)), list(tree(root))) == ([False, True], ["a"])


def test_the_model_cannot_give_the_command(root):
    player = Codex(root)
    player.prompt("WORK")
    player.edit("a", "1")
    assert call("codex", payload_of(player, "/hutch-undo") | {"agent_id": "a1"}) == {}
    assert call("codex", payload_of(player, "What does /hutch-undo do?")) == {}
    assert list(tree(root)) == ["a"]


def test_the_last_turn_may_be_in_another_repository(root, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    for folder in (root, other):
        git(folder, "init")
    player = Claude(root)
    work(player, "HERE", {"a": "1"})
    player.prompt("THERE")
    player.edit("../other/b", "1")
    player.stop()
    assert f"That was in {other}." in ask(player, "/hutch-undo")
    assert ((root / "a").exists(), (other / "b").exists()) == (True, False)
    ask(player, "/hutch-redo")
    assert (other / "b").exists()
