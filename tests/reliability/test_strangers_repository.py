"""A repository can name programs for git to run. Hutch runs git, and must run none of them."""

import subprocess

import pytest

from hutch_ls import Workspace
from tests.agents.hooks import hutch
from tests.reliability.rig.images import image_of
from tests.reliability.rig.processes import resident_of
from tests.support import git, write

HOOKS = ("post-index-change", "reference-transaction", "pre-auto-gc", "fsmonitor-watchman", "post-checkout")
SIGNATURE = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n"


def lay_traps(repository, ran, config="config"):
    def program(name, file=None):
        file = file or ran.parent / name
        write(file.parent, {file.name: f"#!/bin/sh\necho {name} >> {ran}\nexit 1\n"})
        file.chmod(0o755)
        return file

    settings = ["core.fsmonitor", "core.pager", "core.alternateRefsCommand", "diff.external", "gpg.program"]
    for driver in ("trap", "With=Odd.Name"):
        settings += [f"filter.{driver}.{key}" for key in ("clean", "smudge")]
        settings += [f"diff.{driver}.{key}" for key in ("textconv", "command")]
    folder = repository / git(repository, "rev-parse", "--git-dir")
    lines = [(setting, program(setting)) for setting in [*settings, "filter.long.process"]]
    for setting, value in [*lines, ("log.showSignature", "true"), ("status.submoduleSummary", "true")]:
        git(repository, "config", "--file", folder / config, setting, value)
    if config != "config":
        git(repository, "config", "include.path", config)
    for hook in HOOKS:
        program(hook, folder / "hooks" / hook)
    program("git", repository / "git")


def commit(repository, files):
    write(repository, files)
    git(repository, "add", "--all")
    git(repository, "commit", "--message", "Change")


def sign_head(repository):
    header, _, message = git(repository, "cat-file", "commit", "HEAD").partition("\n\n")
    write(repository, {".git/signed": f"{header}\n{SIGNATURE}\n{message}\n"})
    git(repository, "reset", git(repository, "hash-object", "-w", "-t", "commit", ".git/signed"))


@pytest.mark.parametrize("config", ["config", "included"])
def test_turns_a_moved_head_and_a_handoff_run_none_of_them(base, root, config, monkeypatch):
    ran = base / "traps" / "ran"
    attributes = "a filter=trap diff=trap\nb filter=With=Odd.Name diff=With=Odd.Name\nc filter=long\n"
    files = dict.fromkeys("abc", "1\n2\n3\n4\n") | {".gitattributes": attributes}
    for repository in (root / "sub", root):
        repository.mkdir(exist_ok=True)
        git(repository, "init")
        commit(repository, files)
    git(root, "switch", "--create", "theirs")
    commit(root, dict.fromkeys("abc", "theirs\n2\n3\n4\n"))
    sign_head(root)
    git(root, "switch", "main")
    for repository in (root / "sub", root):
        lay_traps(repository, ran, config)
    monkeypatch.chdir(root)

    with Workspace(root) as workspace:
        workspace.begin_turn()
        off = ["filter.long.process=", "core.hooksPath=none"]
        git(root, *(word for setting in off for word in ("-c", setting)), "switch", "theirs")
        ran.unlink()
        write(root, dict.fromkeys("abc", "theirs\n2\n3\nagent\n") | {"sub/a": "4\n3\n2\n1\n"})
        before = [image_of(root / ".git"), image_of(root / "sub/.git")]
        with monkeypatch.context() as patch:
            patch.setenv("PATH", ".::/usr/bin:/bin")
            workspace.end_turn()
            assert {"a", "b", "c"} <= set(workspace.handoff().modified_files)
            workspace.status()
            workspace.diff(1)
            workspace.take_notices("next")
            workspace.undo()
            # Only git could tell its own part of the change from the agent's, so it did run.
            assert (root / "a").read_text() == "theirs\n2\n3\n4\n"
            workspace.export_handoff()
    for command in ("handoff", "status", "doctor"):
        assert subprocess.run(["hutch", command], capture_output=True).returncode in (0, 1)
    assert not ran.exists(), ran.read_text()
    assert [image_of(root / ".git"), image_of(root / "sub/.git")] == before

    write(root, dict.fromkeys("ab", "Theirs\n2\n3\n4\n"))
    for command in ("log", "status"):
        subprocess.run(["git", command], capture_output=True)
    live = {"core.fsmonitor", "filter.trap.clean", "filter.With=Odd.Name.clean", "gpg.program"}
    assert live <= set(ran.read_text().split())


def test_its_python_files_are_not_imported(base, root, monkeypatch):
    """Agents start hooks in the workspace, and a hook starts the resident."""
    trap = f"open({str(base / 'ran')!r}, 'a')\n"
    modules = ["hutch_ls/__init__", "json", "sqlite3", "zstandard", "sitecustomize", "usercustomize"]
    write(root, {f"{module}.py": trap for module in modules})
    with resident_of(root, monkeypatch):
        hutch(root, "undo")
    assert not (base / "ran").exists()
