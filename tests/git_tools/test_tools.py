"""What an agent does through git-lfs, git-filter-repo or jj is its own, and what they fetch is not."""

import pytest

from tests.git_shell import agent, shell
from tests.history.capture.test_git_work import MINE, PULLED, START, THEIRS

JJ = "jj git init --colocate; jj bookmark track main@origin"
LIST = "find . -name .git -prune -o -name .jj -prune -o -type f -printf '%P '"

CASES = {
    "filter-repo": (MINE, "git filter-repo --force --invert-paths --path b", {}),
    "filter-repo keeps a tagged commit": (
        f"git tag v1; {MINE}",
        "git filter-repo --force --invert-paths --path mine",
        {},
    ),
    "filter-repo of remote branches": (
        f"{MINE}; git remote rename origin up; git pull -q",
        "git filter-repo --force --path-rename b:moved",
        {},
    ),
    "filter-repo of one branch": (
        MINE,
        "git filter-repo --force --refs main --to-subdirectory-filter in",
        {},
    ),
    "lfs migrate": (f"git lfs install; {MINE}", "git lfs migrate import --yes --everything --include=b", {}),
    "lfs pull": (
        "git lfs install; cd ../other; git lfs track big; echo 1 > big; save big; git push -q",
        "git pull -q\nrm b",
        {".gitattributes": "big filter=lfs diff=lfs merge=lfs -text\n", "big": "1\n"},
    ),
    "jj commit": (JJ, "echo 1 > made; rm b\njj commit -m work\necho 2 > c; jj commit -m more", {}),
    "jj commit and push": (
        JJ,
        "rm b; jj commit -m work\njj bookmark set main -r @-; jj git push\njj git fetch",
        {},
    ),
    "jj commit of my work": (f"{JJ}; echo 1 > mine", "rm b\njj commit -m work", {}),
    "jj squash": (f"{MINE}; {JJ}", "sed -i s/4/agent/ a\njj squash", {}),
    "jj fetch": (f"{JJ}; {THEIRS}", "jj git fetch\njj new main@origin\nrm b; jj commit -m work", PULLED),
    "jj rebase": (
        f"{JJ}; echo 1 > mine; jj commit -m mine; {THEIRS}",
        "jj git fetch\njj rebase -d main@origin\nrm b",
        PULLED,
    ),
}


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_undo_leaves_only_what_came_from_elsewhere(project, monkeypatch, case, apart):
    monkeypatch.setenv("JJ_USER", "Test")
    monkeypatch.setenv("JJ_EMAIL", "test@example.invalid")
    person, script, stays = CASES[case]
    shell(project.root, START + person)

    def files():
        return {path: (project.root / path).read_text() for path in shell(project.root, LIST).split()}

    wanted = files() | stays
    agent(project, *(script.split("\n") if apart else [script]))
    assert project.hutch.undo().outcome == "applied"
    assert files() == wanted
