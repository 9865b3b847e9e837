"""The command line asks a resident's watcher where to look, and finds what a scan would."""

import os
import subprocess
from contextlib import closing, contextmanager
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from hutch_ls import Workspace
from hutch_ls.cli import main
from hutch_ls.link.borrowed import BorrowedWatcher
from hutch_ls.link.client import residents, send
from hutch_ls.link.listener import Listener
from hutch_ls.link.worker import Worker
from tests.generators.budget import examples, scratch_root
from tests.generators.snapshots import counting_scans, from_scratch, on_disk, snapshot
from tests.generators.trees import Tree
from tests.generators.upheavals import anything
from tests.support import eventually, git, stopped, write


@contextmanager
def lender(root):
    worker = Worker(str(root))
    with closing(worker), closing(Listener(lambda _: worker)) as listener:
        listener.start()
        listener.advertise([str(root)])
        worker.workspace.init()
        worker.workspace.save("warm")
        yield worker.workspace


@examples(20)
@given(
    st.lists(
        st.tuples(st.lists(anything, max_size=4), st.sampled_from(["borrower", "borrower", "lender"])),
        min_size=2,
        max_size=8,
    )
)
def test_a_borrowed_watcher_agrees_with_a_scan(rounds):
    names = map("saved {}".format, count())
    with scratch_root() as root:
        git(root, "init", "--template=")
        Tree(root).apply([("put", ".gitignore", b"hid"), ("fill", "a", b"1"), ("fill", "hid", b"1")])
        with lender(root) as lending, Workspace(root) as borrowing, Workspace(root) as scanning:
            borrowing.borrow(BorrowedWatcher(str(root)))
            for round, who in rounds:
                Tree(root).apply(round)
                (borrowing if who == "borrower" else lending).save(next(names))
                found = snapshot(borrowing)
                assert from_scratch(root).items() <= found.items() <= on_disk(root).items()
            scanning.save(next(names))
            assert snapshot(scanning) == found


def test_commands_do_not_scan_beside_a_resident_but_an_exact_restore_does(root, monkeypatch):
    monkeypatch.chdir(root)
    write(root, {"a/f": "old"})
    with lender(root):
        with counting_scans() as scans:
            assert main(["turn", "begin"]) == 0
            write(root, {"a/f": "new", "b/c/g": "made"})
            assert main(["turn", "end"]) == main(["status"]) == main(["save", "after"]) == 0
            write(root, {"b/c/mine": "in a folder that has no watch yet"})
            assert main(["undo"]) == 0
            assert not scans.called
            assert sorted(os.listdir(root / "b/c")) == ["mine"]
            assert (root / "a/f").read_text() == "old"
            assert main(["restore", "after"]) == 0
            assert scans.called
        assert os.listdir(root / "b/c") == ["g"]


def test_a_stopped_resident_costs_no_change(root, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("HUTCH_RESIDENT")
        send(str(root), [("begin_turn", {}), ("end_turn", {})], timeout=30)
    (resident,) = eventually(lambda: residents(root))
    try:
        send(str(root), [("begin_turn", {})], timeout=30)
        with stopped(resident["pid"]):
            write(root, {"f": "written"})
            subprocess.run(["hutch", "turn", "end"], cwd=root, check=True)
        with Workspace(root) as workspace:
            assert [file.path for file in workspace.show(2).files] == ["f"]
    finally:
        os.kill(resident["pid"], 9)
