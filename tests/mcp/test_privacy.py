"""No tool shows a secret, ignored data, or anything outside the workspace."""

import pytest

from tests.support import git, write

SECRET = "hunter2"


def assert_nothing_shows(agent, *paths):
    turns = [str(turn.turn) for turn in agent.workspace.list(all=True).turns]
    calls = [("list", {}), ("grep", {"pattern": "hunt"}), ("diff", {"turn": "1", "to": "now"})]
    calls += [(tool, {"turn": turn}) for tool in ("show", "diff") for turn in turns]
    calls += [("revert", {"turn": turn, "dryRun": True}) for turn in turns]
    for path in paths:
        versions = [version.checkpoint for version in agent.workspace.log(path).versions]
        calls += [("cat", {"checkpoint": at, "path": path}) for at in ["now", *turns, *versions]]
        calls += [("blame", {"path": path}), ("grep", {"pattern": ".", "paths": [path]})]
    for tool, arguments in calls:
        assert SECRET not in agent.call(tool, arguments).content[0].text, (tool, arguments)
    found = agent("grep", pattern=SECRET)
    assert (found["matches"], found["turns"], found["pages"]) == ([], [], 1)


@pytest.mark.parametrize(
    ("path", "named"),
    [("web/.env.local", False), ("keys.json", True), ("uploads/card.txt", False), ("local.cfg", True)],
)
def test_a_private_file_that_the_agent_changed(agent, root, path, named):
    git(root, "init")
    write(root, {".gitignore": "uploads/\n*.cfg\n", ".hutch.toml": 'include = ["keys.json"]\n'})
    write(root, {path: f"old {SECRET}\n"})
    agent.begin()
    command = f"echo new {SECRET} > {path}"
    agent.act({path: f"new {SECRET}\n", "a": "open\n"}, command=command, paths=[path, "a"] * named)
    write(root, {path: f"mine {SECRET}\n"})
    assert_nothing_shows(agent, path)
    assert "+open" in agent("diff")["patch"]
    assert agent.refusal("cat", checkpoint="1", path=str(root / path))["kind"] == "private"


def test_a_wrecked_secret_comes_back_unseen(agent, root):
    write(root, {".env": SECRET})
    agent.begin()
    agent.act({".env": "KEY=example"})
    assert agent("diff")["withheld"] == [".env"]
    assert SECRET not in str(agent("revert", turn="1.1"))
    assert agent.read(".env") == SECRET


def test_data_stays_private_once_its_ignore_rule_is_gone(agent, root):
    write(root, {".gitignore": "private.txt\n", "private.txt": SECRET})
    agent.turn({".gitignore": None, "private.txt": None})
    assert_nothing_shows(agent, "private.txt")


def test_a_renamed_secret(agent, root):
    write(root, {".env": f"KEY={SECRET}\nOTHER=1\n"})
    agent.turn({".env": None, "old-env": f"KEY={SECRET}\nOTHER=1\n"})
    assert_nothing_shows(agent, ".env", "old-env")


def test_nothing_outside_is_reached(agent, root, tmp_path):
    write(tmp_path, {"outside/key": SECRET})
    write(root, {".env": SECRET})
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "link").symlink_to(".env")
    agent.turn({"a": "1"})
    for path in ("../outside/key", str(tmp_path / "outside/key"), "folder/key", ".git/config", "a/../.env"):
        agent.refusal("cat", checkpoint="now", path=path)
        agent.refusal("blame", path=path)
    assert agent.refusal("revert", turn=1, paths=["../outside"])["kind"] == "outside-root"
    assert agent("cat", checkpoint="now", path="link")["text"] == ".env"
    assert_nothing_shows(agent, "link")


def test_a_secrets_version_is_not_given_under_another_files_name(agent, root):
    write(root, {".env": f"old {SECRET}"})
    agent.turn({".env": f"new {SECRET}", "a": "open"})
    for version in agent.workspace.log(".env").versions:
        at = version.checkpoint
        for tool, arguments in (
            ("cat", {"checkpoint": at, "path": "a"}),
            ("diff", {"turn": at, "to": "now"}),
        ):
            assert SECRET not in agent.call(tool, arguments).content[0].text
