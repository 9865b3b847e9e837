"""An agent takes back its own mistake, and nobody else's work."""

import pytest

from tests.support import tree, write

LINES = "one\n-\n-\ntwo\n-\n-\nthree\n"


def test_an_action_of_the_open_turn_which_goes_on(agent, root):
    write(root, {"a": LINES, "b": "precious\n"})
    agent.begin()
    agent.act({"a": LINES.replace("one", "ONE")})
    agent.act({"a": LINES.replace("one", "ONE").replace("two", "oops"), "b": None})
    write(root, {"a": agent.read("a").replace("three", "mine")})
    agent.workspace.begin_action("s", tool="mcp__hutch__revert", may_be_denied=True)
    result = agent("revert", turn="1.2")
    agent.workspace.end_action("s")
    assert (result["outcome"], result["warnings"], result["kept"]) == ("applied", [], ["a"])
    assert (agent.read("a"), agent.read("b")) == ("ONE\n-\n-\ntwo\n-\n-\nmine\n", "precious\n")
    assert agent("revert", turn="1.2")["outcome"] == "nothing"

    agent.act({"c": "later\n"})
    agent.workspace.end_turn("s")
    assert [(turn.state, turn.active) for turn in agent.workspace.list(all=True).turns] == [("done", True)]
    assert agent.workspace.take_notices("s") == []
    assert agent.workspace.redo().outcome == "applied"
    assert (agent.read("a"), (root / "b").exists()) == ("ONE\n-\n-\noops\n-\n-\nmine\n", False)
    agent.workspace.undo()
    assert (agent.read("a"), (root / "c").exists()) == (LINES.replace("three", "mine"), False)


def test_a_turn_that_reports_no_actions(agent, root):
    write(root, {"a": "good\n"})
    with agent.workspace.turn("work"):
        write(root, {"a": "bad\n"})
        assert agent("revert", turn=1, dryRun=True)["outcome"] == "planned"
        assert agent.read("a") == "bad\n"
        agent("revert", turn=1)
        assert agent.read("a") == "good\n"
        write(root, {"a": "better\n"})
    assert agent.workspace.undo().outcome == "applied"
    assert agent.read("a") == "good\n"


def test_a_conflict_writes_nothing(agent, root):
    agent.turn({"a": "agent\n", "b": "agent\n"})
    write(root, {"a": "mine\n"})
    before = tree(root)
    result = agent("revert", turn=1)
    assert (result["outcome"], result["conflicts"][0]["path"], tree(root)) == ("conflict", "a", before)
    assert "`hutch revert 1`" in result["hint"]
    assert agent("revert", turn=1, paths=["b"])["outcome"] == "applied"
    assert list(tree(root)) == ["a"]


@pytest.mark.parametrize(
    "more", [{"force": True}, {"onConflict": "overwrite"}, {"uncertain": "undo"}, {"dry_run": True}]
)
def test_no_other_option_is_taken(agent, root, more):
    agent.turn({"a": "agent\n"})
    assert "has no option" in agent.refusal("revert", turn=1, **more)["message"]
    assert agent.read("a") == "agent\n"


def test_uncertain_changes_stay(agent, root):
    agent.begin()
    agent.act({"sure": "1"})
    agent.workspace.begin_action("s", tool="shell", may_be_denied=True)
    write(root, {"perhaps-mine": "1"})
    result = agent("revert", turn=1)
    assert [file["path"] for file in result["uncertain"]] == list(tree(root)) == ["perhaps-mine"]


def test_what_two_open_turns_may_have_written_stays(agent, root):
    for session in "st":
        agent.workspace.begin_turn(session)
    write(root, {"either": "1"})
    assert agent("revert", turn=1)["outcome"] == "nothing"
    assert (list(tree(root)), agent.workspace.status().open_turns) == (["either"], [1, 2])


def test_another_agents_running_turn_is_refused(agent):
    agent.begin("other")
    agent.act({"theirs": "1"}, "other")
    agent.begin()
    agent.workspace.begin_action("s", tool="hutch_revert", may_be_denied=True)
    assert agent.refusal("revert", turn=1)["kind"] == "agent-running"
    assert agent.read("theirs") == "1"


def test_the_persons_undo_cannot_be_reversed(agent, root):
    agent.turn({"unwanted": "1"})
    agent.workspace.undo()
    assert "only the user" in agent.refusal("revert", turn="r1")["message"]
    assert tree(root) == {}
