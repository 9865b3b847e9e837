"""The agent's own git work is the agent's. A case runs as one shell call, and as a call for each line."""

import pytest

from tests.git_shell import agent, shell
from tests.history.conftest import Project
from tests.support import tree

TEN = "".join(f"{n}\n" for n in range(10))
# A clone of `../origin`, on which `theirs` makes another person's commit.
START = """
git init -q --bare ../origin; git clone -q ../origin .
seq 0 9 | tee a b > c; save first; git push -q origin main
git clone -q ../origin ../other
"""
THEIRS = "(cd ../other; sed -i s/9/theirs/ a; echo 1 > new; save theirs; git push -q)"
THEIRS_LONG_AGO = f"(export GIT_COMMITTER_EMAIL=a@b GIT_COMMITTER_DATE=2020-01-01T00:00:00; {THEIRS})"
PULLED = {"a": TEN.replace("9", "theirs"), "new": "1\n"}
MINE = "sed -i s/0/mine/ a; echo 1 > mine; save mine"
FEATURE = f"git switch -qc feature; {MINE}; git switch -q main; echo 1 > later; save later"
FEATURED = {"a": TEN.replace("0", "mine"), "mine": "1\n"}
JOB = "git worktree add -q ../job\n(cd ../job; git rm -q b; sed -i s/4/agent/ a; save job)\n"
CLASH = "git switch -qc x; sed -i s/2/x/ a; echo 1 > x; save x; git switch -q main"
FILTER = "FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch"

# What the person does, what the agent does, and how the files differ from the person's after an undo.
CASES = {
    "filter": (MINE, f"{FILTER} --tree-filter 'rm -f b' -- --all", {}),
    "filter of the newer commits": (MINE, f"{FILTER} --tree-filter 'rm -f mine' --msg-filter 'echo x'", {}),
    "rebase that drops": (f"{MINE}; echo 1 > d; save d", "git rebase -q --onto HEAD~2 HEAD~", {}),
    "another tool's commit": (
        "",
        "echo 1 > made; GIT_REFLOG_ACTION=tool save made\ngit push -q; git pull -q",
        {},
    ),
    "merge of its branch": ("", JOB + "git merge -q job", {}),
    "true merge of its branch": ("", JOB + "echo 1 > d; save d\ngit merge -q --no-edit job", {}),
    "merge of its pushed branch": (
        "",
        JOB + "git push -q origin job\ngit fetch -q; git merge -q origin/job",
        {},
    ),
    "pull of its own branch": ("", JOB + "git pull -q . job", {}),
    "switch to its branch": ("", JOB + "git checkout -q --detach job", {}),
    "its branch, left and merged": (
        "",
        "git switch -qc j; echo 1 > j; save j; git switch -q main\ngit merge -q j",
        {},
    ),
    "its branch on fetched commits": (
        THEIRS,
        "git fetch -q; git worktree add -qb job ../job origin/main\n"
        "(cd ../job; git rm -q b; save job)\ngit merge -q job",
        PULLED,
    ),
    "pull, commit and push": (
        THEIRS,
        "git pull -q\nsed -i s/4/agent/ a; GIT_REFLOG_ACTION=tool save x\ngit push -q",
        PULLED,
    ),
    "pull by address, then push": (
        THEIRS,
        "git pull -q ../other main; echo 1 > d; save d\ngit push -q",
        PULLED,
    ),
    "two fetches": (
        THEIRS,
        "git fetch -q origin main:pr; git fetch -q . main; git merge -q pr; rm b",
        PULLED,
    ),
    "a fetch that leaves no trace": (
        THEIRS_LONG_AGO,
        "git fetch -q ../other; git branch theirs FETCH_HEAD; git fetch -q .\ngit merge -q theirs; rm b",
        PULLED,
    ),
    "filter of others' commits": (
        f"{THEIRS_LONG_AGO}; git pull -q",
        f"{FILTER} --tree-filter 'rm -f new' --msg-filter 'echo x'",
        {},
    ),
    "my branch, renamed and merged": (
        FEATURE,
        "git branch -m feature other\ngit merge -q --no-edit other; rm b",
        FEATURED,
    ),
    "pull with no logs": (
        f"{THEIRS}; rm -r .git/logs; git config core.logAllRefUpdates false",
        "git pull -q; rm b; save x",
        PULLED,
    ),
    "rebase of my commits on theirs": (
        f"{THEIRS}; {MINE}",
        "git pull -q --rebase\nrm b",
        {"a": FEATURED["a"].replace("9", "theirs"), "new": "1\n"},
    ),
    "rebase of my branch": (FEATURE, "git switch -q feature\ngit rebase -q main\nrm b", FEATURED),
    "rebase and merge of my branch": (
        FEATURE,
        "git rebase -q main feature; git switch -q main\ngit merge -q feature; git branch -qd feature; rm b",
        FEATURED,
    ),
    "return to a commit that I had lost": (
        f"{MINE}; git reset -q --hard HEAD~; age",
        "git reset -q --hard HEAD@{1}; rm b",
        FEATURED,
    ),
    "reset to a rewritten remote": (
        f"{THEIRS}; git pull -q; cd ../other; git mv new moved; git commit -q --amend -m again; git push -qf",
        "git fetch -q; git reset -q --hard origin/main; rm b",
        {"new": None, "moved": "1\n"},
    ),
    "reset to a remote that has moved on": (
        f"{THEIRS}; {MINE}",
        "git fetch -q\ngit reset -q --hard origin/main",
        {"a": FEATURED["a"].replace("9", "theirs"), "new": "1\n"},
    ),
    "reset over my edit": (
        f"{THEIRS}; sed -i s/9/mine/ a",
        "git fetch -q\ngit reset -q --hard origin/main",
        {"new": "1\n"},
    ),
    "reset by checkout": (
        f"{THEIRS}; echo 1 > mine; save mine",
        "git fetch -q\ngit checkout -qB main origin/main",
        PULLED,
    ),
    "forced switch": (f"{CLASH}; sed -i s/2/mine/ a", "git checkout -qf x\necho agent >> a", {"x": "1\n"}),
    "abort of my merge": (
        f"{CLASH}; sed -i s/2/y/ a; save y; git merge -q x || echo settled > a",
        "git merge --abort",
        {},
    ),
    "abort of my rebase": (
        f"{CLASH}; sed -i s/2/y/ a; save y; git rebase -q x || echo both > a",
        "git rebase --abort",
        {"x": None},
    ),
    "rebase over a rename": (
        f"(cd ../other; git mv a z; save z; git push -q); {MINE}",
        "git pull -q --rebase; rm b",
        {"a": None, "z": FEATURED["a"]},
    ),
    "orphan": (
        MINE + "; echo 1 >> b",
        "git checkout -q --orphan pages\ngit rm -qrf .\necho 1 > page; save page",
        {},
    ),
    "new clone": (
        f"{THEIRS}; {MINE}; echo 1 > draft",
        "rm -rf .git *; git clone -q ../origin .",
        {"a": FEATURED["a"].replace("9", "theirs"), "new": "1\n"},
    ),
    "new clone in the next call": (f"{MINE}; echo 1 > draft", "rm -rf .git *\ngit clone -q ../origin .", {}),
}


@pytest.fixture
def project(root):
    project = Project(root, watch=False)
    shell(root, START)
    yield project
    project.hutch.close()


@pytest.mark.parametrize(
    ("case", "apart"),
    [
        (case, apart)
        for case, (_, script, _) in CASES.items()
        for apart in (False, True)[: 1 + ("\n" in script)]
    ],
)
def test_undo_leaves_only_what_came_from_elsewhere(project, case, apart):
    person, script, stays = CASES[case]
    shell(project.root, person)
    wanted = {path: text for path, text in (project.files() | stays).items() if text is not None}
    agent(project, *(script.split("\n") if apart else [script]))
    untouched = tree(project.root / ".git")
    assert project.hutch.undo().outcome == "applied"
    assert project.files() == wanted
    assert tree(project.root / ".git") == untouched


def test_what_i_commit_in_another_worktree_during_a_turn_is_not_the_agents(project, hutch):
    shell(project.root, "git worktree add -q ../mine; git worktree add -q --detach ../loose")
    hutch.begin_turn("s", reports_actions=True)
    shell(project.root, "cd ../mine; echo 1 > mine; save mine; cd ../loose; echo 1 > loose; save loose")
    hutch.begin_action("s", tool="sh")
    shell(project.root, "git merge -q mine; git merge -q --no-edit $(git -C ../loose rev-parse HEAD); rm b")
    hutch.end_turn("s")
    assert [file.path for file in hutch.undo().files] == ["b"]


def test_a_rebase_that_i_began_and_the_agent_finished_keeps_my_commits(project, hutch):
    shell(
        project.root,
        f"{CLASH}; sed -i s/2/y/ a; save y; echo 1 > z; save z; git rebase -q x || echo both > a",
    )
    agent(project, "git add a; GIT_EDITOR=true git rebase --continue; rm b")
    hutch.undo(uncertain="keep")
    assert sorted(project.files()) == ["a", "b", "c", "x", "z"]


@pytest.mark.parametrize("command", ["reset -q --hard", "reset -q --hard HEAD~", "checkout -qf x"])
def test_my_work_that_git_removed_is_called_mine(project, hutch, command):
    shell(project.root, f"{CLASH}; echo 1 > d; save d")
    agent(project, "echo agent >> c")
    shell(project.root, "sed -i s/2/mine/ a")
    agent(project, f"git {command}; echo agent >> b")
    [paths] = [each.paths for each in hutch.undo().cautions if each.code == "own-work-back"]
    assert paths == (["a", "d"] if "~" in command else ["a"])


def test_a_submodule_that_the_agent_checked_out_is_left_clean(project, hutch):
    allow = "git -c protocol.file.allow=always"
    shell(project.root, f"cd ../other; {allow} submodule -q add ../origin lib; save lib; git push -q")
    shell(project.root, "git pull -q")
    for _ in ("cloned", "found in .git/modules"):
        agent(project, f"{allow} submodule -q update --init; echo agent >> lib/a")
        assert [file.path for file in hutch.undo().files] == ["lib/a"]
        assert shell(project.root, "git status --short") == ""
        shell(project.root, "git submodule -q deinit lib")
