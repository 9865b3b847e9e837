"""When a watcher must not be believed, shown with a back end that is told what to say."""

import sys

import pytest

from hutch_ls import Workspace
from hutch_ls.agents.setup import watcher_check
from hutch_ls.agents.setup.doctor import diagnose
from hutch_ls.worktree import watch
from hutch_ls.worktree.watch import sieve, tracker
from hutch_ls.worktree.watch.sieve import Report, Sieve
from tests.generators.snapshots import counting_scans
from tests.support import write


class Late:
    """It has not yet heard of anything but `heard`."""

    heard = frozenset()

    def __init__(self, name, root):
        pass

    def watch(self, folder):
        pass

    def changes(self):
        return set(self.heard)

    def close(self):
        pass


@pytest.fixture
def late(root, monkeypatch):
    monkeypatch.setenv("HUTCH_WATCHER", "late")
    monkeypatch.setattr(watch, "why_unusable", lambda name: None)
    monkeypatch.setattr(watch, "_open", Late)
    for module in (watch, tracker):
        monkeypatch.setattr(module, "HAS_BARRIER", False)
    with Workspace(root, watch=True) as workspace:
        yield workspace


def test_without_a_barrier_a_restore_looks_for_itself(root, late):
    write(root, {"f": "a\nb\nc\n"})
    late.begin_turn()
    write(root, {"f": "A\nb\nc\n"})
    late.begin_action(tool="write", paths=["f"])
    late.end_turn()
    write(root, {"f": "A\nb\nmine\n"})
    assert late.undo().skipped == []
    assert (root / "f").read_bytes() == b"a\nb\nmine\n"


@pytest.mark.parametrize(("changes", "scans"), [(tracker.BURST - 1, 0), (tracker.BURST, 1)])
def test_without_a_barrier_a_burst_of_changes_means_a_scan(late, monkeypatch, changes, scans):
    late.init()
    monkeypatch.setattr(Late, "heard", set(map(str, range(changes))))
    with counting_scans() as scanned:
        late.save("after")
    assert scanned.call_count == scans


@pytest.mark.parametrize(
    ("path", "expected"),
    [("Src/Readme", {"Src/Readme"}), ("Src/gone", {"Src/gone"}), ("Src/README", None), ("SRC/Readme", None)],
)
def test_a_path_in_another_case_means_a_scan(root, monkeypatch, path, expected):
    write(root, {"Src/Readme": ""})
    monkeypatch.setattr(sieve.os.path, "lexists", lambda file: file.lower().endswith("readme"))
    watching = Sieve(str(root))
    watching.watch("Src")
    assert watching.changes([Report(path, True)]) == expected


@pytest.mark.parametrize(("chosen", "says"), [("none", None), (" None ", None), ("fast", "is 'fast'")])
def test_with_no_back_end_or_an_unknown_one_it_scans(root, monkeypatch, chosen, says):
    monkeypatch.setenv("HUTCH_WATCHER", chosen)
    with Workspace(root, watch=True) as workspace, counting_scans() as scans:
        workspace.init()
        workspace.save("again")
    diagnosis = diagnose(str(root))
    assert (scans.call_count, diagnosis.watcher) == (2, None)
    assert [says in each.problem for each in diagnosis.problems] == [True] * bool(says)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no use for Watchman.")
def test_doctor_suggests_watchman_for_a_large_project_that_has_no_watcher(root, tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "possible_backends", lambda: ["watchman", "none"])
    monkeypatch.setattr(watcher_check, "LARGE_PROJECT_FILES", 3)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with Workspace(root) as workspace:
        write(root, {"a": "", "b": ""})
        workspace.save("small")
        assert diagnose(str(root)).suggestions == []
        write(root, {"c": ""})
        workspace.save("large")
    diagnosis = diagnose(str(root))
    (suggestion,) = diagnosis.suggestions
    assert suggestion.problem == "Watchman is not installed, so every checkpoint looks at all 3 files."
    assert (diagnosis.ok, diagnosis.watcher) == (True, None)

    write(tmp_path, {"bin/watchman": ""})
    (tmp_path / "bin/watchman").chmod(0o755)
    diagnosis = diagnose(str(root))
    assert (diagnosis.suggestions, diagnosis.watcher) == ([], "watchman")
