"""Git's configuration and index decide what is ignored, as they do for git."""

import subprocess

import pytest

from hutch_ls import Workspace
from hutch_ls.worktree.git import gitfiles, index
from tests.support import git, paths, write
from tests.worktree.test_ignore import git_lists

FILES = ["one", "two", "ONE", "sub/one", "Sub/two"]
ONE, TWO = "[core]\nexcludesFile = ~/one\n", "[core]\nexcludesFile = ~/two\n"


def when(condition):
    return {"~/.gitconfig": f'{TWO}[includeIf "{condition}"]\n\tpath = extra\n', "~/extra": ONE}


# The files, with `$NAME` for a variable, and whether they make git ignore `one`.
CASES = {
    "gitdir": (when("gitdir:{root}/"), True),
    "gitdir, exact": (when("gitdir:{root}/.git"), True),
    "gitdir, no slash": (when("gitdir:{root}"), False),
    "gitdir, anywhere": (when("gitdir:project/"), True),
    "gitdir, home": (when("gitdir:~/pro*/"), True),
    "gitdir, beside the file": (when("gitdir:./project/"), True),
    "gitdir, other case": (when("gitdir:PROJECT/"), False),
    "gitdir/i": (when("gitdir/i:PROJECT/"), True),
    "onbranch": (when("onbranch:topic/a"), True),
    "onbranch, folder": (when("onbranch:topic/"), True),
    "onbranch, star": (when("onbranch:*"), False),
    "hasconfig": (when("hasconfig:remote.*.url:https://example.invalid/**"), True),
    "hasconfig, other": (when("hasconfig:remote.*.url:https://other.invalid/**"), False),
    "global": ({"$GIT_CONFIG_GLOBAL": "{home}/g", "~/g": ONE, "~/.gitconfig": TWO}, True),
    "global, none": ({"$GIT_CONFIG_GLOBAL": "/dev/null", "~/.gitconfig": ONE}, False),
    "system": ({"$GIT_CONFIG_NOSYSTEM": "0", "$GIT_CONFIG_SYSTEM": "{home}/s", "~/s": ONE}, True),
    "system, off": ({"$GIT_CONFIG_SYSTEM": "{home}/s", "~/s": ONE}, False),
    "worktree": ({".git/config": f"{TWO}[extensions]\nworktreeConfig\n", ".git/config.worktree": ONE}, True),
    "worktree, off": ({".git/config.worktree": ONE}, False),
    "variables": (
        {"$GIT_CONFIG_COUNT": "1", "$GIT_CONFIG_KEY_0": "core.excludesFile", "$GIT_CONFIG_VALUE_0": "~/one"},
        True,
    ),
    "relative": ({"~/.gitconfig": "[core]\nexcludesfile = ../one\n"}, True),
    "emptied": ({"~/.config/git/ignore": "one\n", ".git/config": "[core]\nexcludesfile =\n"}, False),
    "syntax": ({"~/.gitconfig": '\ufeff; c\r\n[CORE] excludesFILE = "~/"o\\\r\nne # c\r\n'}, True),
    "subsection": ({"~/.gitconfig": '[core "x"]\nexcludesfile = ~/one\n'}, False),
    "ignoreCase": ({".git/config": "[core]\nignoreCase\n", ".gitignore": "oNe\nsUB/\n"}, True),
    "ignoreCase, off": ({".git/config": "[core]\nignoreCase = 0\n", ".gitignore": "oNe\nsub/\n"}, False),
}


@pytest.fixture
def home(root, monkeypatch):
    monkeypatch.setenv("HOME", str(root.parent))
    write(root.parent, {"one": "one\n", "two": "two\n"})
    git(root, "init", "--template=", "--initial-branch=topic/a")
    return root.parent


@pytest.mark.parametrize("name", CASES)
def test_what_is_ignored_agrees_with_git(root, home, monkeypatch, name):
    git(root, "remote", "add", "origin", "https://example.invalid/a/b")
    given, ignores_one = CASES[name]
    for place, template in given.items():
        text = template.format(root=root, home=home)
        if place.startswith("$"):
            monkeypatch.setenv(place[1:], text)
        else:
            file = root / place.replace("~", "..")
            write(file.parent, {file.name: (file.read_text() if file.exists() else "") + text})
    ignored = git_lists(root, "check-ignore", "-z", "--stdin", paths=FILES)
    assert ("one" in ignored) == ignores_one
    monkeypatch.delattr(subprocess, "Popen")
    with Workspace(root) as workspace:
        with workspace.turn():
            write(root, dict.fromkeys(FILES, "text"))
        assert set(paths(workspace.diff(1).files)) == set(FILES) - ignored


def test_a_watcher_follows_the_rules_to_another_branch(root, home):
    write(home, {".gitconfig": '[includeIf "onbranch:topic/"]\npath = extra\n', "extra": ONE})
    write(root, {"one": "old"})
    with Workspace(root, watch=True) as workspace:
        workspace.save("before")
        git(root, "symbolic-ref", "HEAD", "refs/heads/main")
        with workspace.turn():
            write(root, {"one": "new"})
        assert paths(workspace.diff(1).files) == ["one"]


@pytest.mark.parametrize("hidden_first", [False, True])
def test_processes_with_different_environments_take_nothing_for_the_agents(
    root, home, monkeypatch, hidden_first
):
    write(home, {"hides": ONE})
    mine = {"one": "mine", "sub/one/inner": "mine"}
    write(root, mine | {"a": "old"})

    def switch(hides):
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "hides") if hides else "/dev/null")

    with Workspace(root) as workspace:
        for _ in range(2):
            switch(hidden_first)
            with workspace.turn():
                write(root, {"a": "new"})
                switch(not hidden_first)
            switch(hidden_first)
            assert paths(workspace.undo().files) == ["a"]
        assert workspace.restore(1).files == []
    assert {path: (root / path).read_text() for path in mine} == mine


@pytest.mark.parametrize("version", ["2", "4"])
def test_a_split_index_gives_what_git_tracks(root, version):
    git(root, "init", "--template=")
    git(root, "config", "splitIndex.maxPercentChange", "100")
    write(root, {f"{folder}/{number}": "" for folder in "abc" for number in range(150)})
    git(root, "add", ".")
    write(root, {"a/7": "changed", "new": ""})
    for step in [
        f"update-index --index-version {version} --split-index",
        "rm -rq --cached b c/9",
        "add a/7 new",
        "update-index --split-index",
        "rm -q --cached a/1",
        "update-index --no-split-index",
    ]:
        git(root, *step.split())
        assert set(index.tracked_paths(gitfiles.repository_at(str(root)))) == git_lists(
            root, "ls-files", "-z"
        )
    assert list(root.glob(".git/sharedindex.*"))
