"""Speed never costs a change: a snapshot made from the watcher's events equals a full scan's.

These run on the system's own back end. `tests/watchman/` runs them again on Watchman.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hutch_ls import Workspace
from hutch_ls.worktree.scan import Scan
from tests.generators.backends import own_backend
from tests.generators.budget import examples, scratch_root
from tests.generators.snapshots import counting_scans, from_scratch, on_disk, snapshot
from tests.generators.trees import Tree
from tests.generators.upheavals import anything, paths, plain
from tests.support import write

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only Watchman.")

SLOWNESS = 3 if sys.platform == "win32" else 1
EMPTY_REPOSITORY = {".git/HEAD": "ref: refs/heads/main\n"}

checkpoints = st.sampled_from(["watcher", "watcher", "watcher", "other", "naming", "dry run", "rewind"])
mishaps = st.sampled_from(["overflow", "restart", None])


@pytest.fixture
def backend(monkeypatch):
    return own_backend(monkeypatch)


class Pair:
    """A watching workspace, and another on the same store that has no watcher."""

    def __init__(self, root, backend):
        self.root, self.backend = root, backend
        self.watching, self.other = Workspace(root, watch=True), Workspace(root)
        self.names = map("saved {}".format, count())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.watching.close()
        self.other.close()

    def reopen(self):
        self.watching.close()
        self.watching = Workspace(self.root, watch=True)

    def checkpoint(self):
        """Returns whether it did without a full scan."""
        with counting_scans() as scans:
            self.watching.save(next(self.names))
        return not scans.called

    def needs_no_scan(self):
        return self.checkpoint() or self.backend.has_just_lost_track()


@examples(20 // SLOWNESS)
@given(st.lists(st.lists(plain, min_size=1, max_size=4), min_size=1, max_size=6))
def test_the_watcher_alone_sees_every_change(backend, rounds):
    with scratch_root() as root, Pair(root, backend) as pair:
        pair.checkpoint()
        for round in rounds:
            Tree(root).apply(round)
            assert pair.needs_no_scan()
            assert snapshot(pair.watching) == on_disk(root)
            backend.after(pair, round)


@examples(8 // SLOWNESS)
@given(st.lists(st.tuples(st.lists(plain, min_size=1, max_size=4), mishaps), min_size=2, max_size=4))
@example([([("fill", "a", b"1")], "overflow"), ([("put", "a/b/a", b"2")], None)])
@example([([("fill", "a", b"1")], "restart"), ([("put", "a/b/a", b"2")], None)])
def test_an_overflow_or_a_restart_costs_scans_and_no_change(backend, rounds):
    with scratch_root() as root, Pair(root, backend) as pair:
        pair.checkpoint()
        for round, mishap in rounds:
            change = partial(Tree(root).apply, round)
            if mishap == "overflow":
                backend.overflow(root, change)
            elif mishap == "restart":
                backend.restart(pair, change)
            else:
                change()
            assert not pair.checkpoint() if mishap else pair.needs_no_scan()
            assert snapshot(pair.watching) == on_disk(root)
            assert any(pair.checkpoint() for _ in range(3)), "it has given up watching"
            backend.after(pair, round)


@examples(25 // SLOWNESS)
@given(st.lists(st.tuples(st.lists(anything, max_size=4), checkpoints, paths), min_size=2, max_size=8))
def test_it_agrees_with_a_scan_among_ignore_rules_pins_and_other_processes(backend, rounds):
    with scratch_root() as root, Pair(root, backend) as pair:
        write(root, EMPTY_REPOSITORY)
        Tree(root).apply([("put", ".gitignore", b"hid"), ("fill", "a", b"1"), ("fill", "hid", b"1")])
        pair.watching.begin_turn()
        earlier = []
        for round, kind, path in rounds:
            backend.after(pair, earlier)
            Tree(root).apply(earlier := round)
            if kind == "other":
                pair.other.save(next(pair.names))
                continue
            if kind == "dry run":
                pair.watching.rewind(1, dry_run=True)
                continue
            if kind == "naming":
                pair.watching.begin_action(tool="write", paths=[path])
            elif kind == "rewind":
                pair.other.rewind(1, on_conflict="overwrite", uncertain="undo")
            pair.checkpoint()
            watched = snapshot(pair.watching)
            # Ignored files that history already holds are captured too, which a first snapshot cannot know.
            assert from_scratch(root).items() <= watched.items() <= on_disk(root).items()
            pair.other.save(next(pair.names))
            assert snapshot(pair.other) == watched
        pair.checkpoint()
        assert pair.needs_no_scan(), "it has given up watching"


def test_a_write_through_one_name_of_a_hard_link_changes_the_other(root, backend):
    with Pair(root, backend) as pair:
        write(root, {"a/one": "old"})
        pair.checkpoint()
        (root / "other").hardlink_to(root / "a/one")
        for name in ("other", "a/one"):
            write(root, {name: f"through {name}"})
            pair.checkpoint()
            assert snapshot(pair.watching) == on_disk(root)


def test_a_rule_that_only_another_process_saw_lifted_hides_no_change(root, backend):
    with Pair(root, backend) as pair:
        write(root, EMPTY_REPOSITORY)
        write(root, {".git/info/exclude": "hid", "hid/file": "old"})
        pair.checkpoint()
        write(root, {".git/info/exclude": ""})
        pair.other.save("lifted")
        write(root, {".git/info/exclude": "hid", "hid/file": "new"})
        pair.checkpoint()
        assert snapshot(pair.watching)["hid/file"] == on_disk(root)["hid/file"]


def test_a_folder_that_only_another_process_saw_changed_is_captured_as_it_is_again(root, backend):
    with Pair(root, backend) as pair:
        write(root, {"a/file": ""})
        pair.checkpoint()
        mode = (root / "a").stat().st_mode
        (root / "a").chmod(0o500)
        pair.other.save("closed")
        (root / "a").chmod(mode)
        assert pair.needs_no_scan()
        assert snapshot(pair.watching) == on_disk(root)


def test_a_new_file_costs_no_look_at_its_neighbours_nor_at_what_is_ignored(root, backend):
    with Pair(root, backend) as pair:
        write(root, {".git/HEAD": "", "a/b/old": "", "node_modules/x/old": ""})
        pair.checkpoint()
        write(root, {".git/new": "", "a/new": "", "node_modules/x/.gitignore": ""})
        with patch.object(Scan, "_list", side_effect=AssertionError("it listed a folder")):
            assert pair.needs_no_scan()
        assert "a/new" in snapshot(pair.watching)


def test_watchmans_own_files_are_not_captured(root, backend):
    with Pair(root, backend) as pair:
        for number in range(2):
            write(root, {f".watchman-cookie-host-1-{number}": ""})
            pair.checkpoint()
            assert snapshot(pair.watching) == {}


def test_it_goes_on_hearing_after_the_thread_that_asked_has_ended(root, backend):
    with Pair(root, backend) as pair:
        for number in range(3):
            write(root, {"a": str(number)})
            with ThreadPoolExecutor() as thread:
                assert thread.submit(pair.needs_no_scan).result() == (number > 0)
            assert snapshot(pair.watching) == on_disk(root)


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has 8.3 names.")
@pytest.mark.parametrize(("name", "is_short"), [("LONGFI~1.TXT", True), ("a~1/b", True), ("~$a.docx", False)])
def test_what_may_be_a_short_name_means_a_scan(root, backend, name, is_short):
    with Pair(root, backend) as pair:
        pair.checkpoint()
        write(root, {name: "", "notes.txt~": "", "a long name~1.txt": ""})
        assert pair.checkpoint() != is_short
