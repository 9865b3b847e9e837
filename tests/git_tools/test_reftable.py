"""The tests of git's part and of lost refs again, where refs are kept in git's binary format."""

import pytest

from tests.git_shell import shell
from tests.history.capture import test_git_work as work
from tests.history.restore import test_git_notes as notes

_EDIT_THE_LOGS = ("pull with no logs", "return to a commit that I had lost")


@pytest.fixture(autouse=True)
def reftable(env, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("case", [case for case in work.CASES if case not in _EDIT_THE_LOGS])
def test_gits_part(project, case, apart):
    shell(project.root, work.START)
    assert (project.root / ".git/reftable").is_dir()
    work.test_undo_leaves_only_what_came_from_elsewhere(project, case, apart)


@pytest.mark.parametrize(("person", "turn", "codes"), notes.LOSSES)
def test_losses(project, person, turn, codes):
    shell(project.root, notes.START)
    notes.test_the_commands_bring_back_what_was_lost(project, person, turn, codes)
