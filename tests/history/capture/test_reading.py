"""A checkpoint reads what changed and no more, and misses nothing that changes under it."""

import os
import random
import shutil
from pathlib import Path

import pytest

from hutch_ls import Workspace
from hutch_ls.history.capture import intake
from hutch_ls.worktree.read import PIECE_BYTES
from hutch_ls.worktree.scan import Scan
from tests.support import paths, settle, tree, write
from tests.systems import not_on_windows


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that checkpoints read; `reads.before` runs ahead of each."""

    class Reads(list):
        before = staticmethod(lambda file: None)

    class Watched(intake.Reading):
        def __iter__(self):
            names.append(os.path.basename(self._file))
            names.before(Path(self._file))
            return super().__iter__()

    names = Reads()
    monkeypatch.setattr(intake, "Reading", Watched)
    return names


def test_a_checkpoint_reads_only_what_changed(project, hutch, reads):
    project.write({f"d{n % 7}/f{n}": str(n) for n in range(600)})
    settle(project.root)
    hutch.init()
    assert len(reads) == 600
    reads.clear()
    project.turn({"d1/f1": "x", "d2/new": "y"})
    assert sorted(reads) == ["f1", "new"]


@pytest.mark.parametrize("first", [True, False], ids=["first snapshot", "flood"])
def test_many_files_of_every_size_come_back_as_they_were(project, hutch, first):
    noise = random.Random(0).randbytes(PIECE_BYTES)
    files = {f"small/{n}": b"%d" % (n % 200) for n in range(300)} | {
        "empty": b"",
        "large": noise[:50_000],
        "one piece": noise,
        "pieces": noise * 2 + b"!",
        "same pieces": noise * 2 + b"!",
        "huge": bytes(5 * PIECE_BYTES),
    }
    if first:
        project.write(files)
    else:
        project.turn({"large": "an earlier version"})
        project.turn(files)
    project.turn(dict.fromkeys(files))
    hutch.undo()
    assert [path for path, data in files.items() if (project.root / path).read_bytes() != data] == []
    assert hutch.check(full=True).ok


@pytest.mark.parametrize("size", [10, 50_000, PIECE_BYTES + 1])
def test_one_of_many_files_that_changes_as_it_is_read_is_read_again(project, hutch, reads, size):
    project.write({f"small/{n}": str(n) for n in range(300)} | {"f": "1" * size, "gone": "1" * size})

    def meddle(file):
        if file.name == "f" and reads.count("f") == 1:
            file.write_text("22" * size)
        elif file.name == "gone":
            file.unlink()

    reads.before = meddle
    assert hutch.begin_turn("s").skipped == []
    project.write({"f": None})
    hutch.end_turn("s")
    hutch.undo()
    assert project.read("f") == "22" * size
    assert not (project.root / "gone").exists()


@pytest.mark.parametrize("watch", [False, True], ids=["scanning", "watching"])
@pytest.mark.parametrize("others", [0, 300], ids=["few", "many"])
@pytest.mark.parametrize("first", [True, False], ids=["first snapshot", "later"])
@pytest.mark.parametrize("stand_in", [None, "files", "link"])
def test_a_folder_that_is_away_while_it_is_read_is_read_when_it_is_back(
    root, tmp_path, reads, stand_in, first, others, watch
):
    def come_back(label, done, total):
        if done == total and (tmp_path / "away").exists():
            shutil.rmtree(root / "src", ignore_errors=True)
            (tmp_path / "away").rename(root / "src")
            reads.before = lambda file: None

    def leave(file):
        if not (tmp_path / "away").exists():
            (root / "src").rename(tmp_path / "away")
            if stand_in:
                (tmp_path / "stand-in").rename(root / "src")

    with Workspace(root, progress=come_back, watch=watch) as hutch:
        if not first:
            hutch.init()
        write(root, {f"other/{n}": str(n) for n in range(others)})
        for folder, text in ((root / "src", "mine"), (tmp_path / "stand-in", "not mine")):
            folder.mkdir()
            if stand_in == "link":
                (folder / "f").symlink_to(text)
            else:
                (folder / "f").write_text(text)
        before = tree(root)
        settle(tmp_path)
        reads.before = leave
        hutch.save("while away")
        with hutch.turn():
            shutil.rmtree(root / "src")
        assert (hutch.undo().outcome, tree(root)) == ("applied", before)


def test_a_folder_that_is_away_when_a_named_file_is_looked_up_is_read_when_it_is_back(
    project, hutch, tmp_path, monkeypatch
):
    def pin_while_away(scan, named, pin=Scan.pin):
        (project.root / "src").rename(tmp_path / "away")
        pin(scan, named)
        (tmp_path / "away").rename(project.root / "src")

    hutch.begin_turn("s")
    project.write({"src/f": "1"})
    settle(project.root)
    with monkeypatch.context() as patch:
        patch.setattr(Scan, "pin", pin_while_away)
        hutch.begin_action("s", tool="edit", paths=["src/f"])
    hutch.end_turn("s")
    project.turn({"src/f": None})
    hutch.restore(2)
    assert project.files() == {"src/f": "1"}


@not_on_windows("Python gives no ctime there, so this edit is missed")
def test_a_same_size_edit_with_its_mtime_put_back_is_captured(project, hutch):
    project.write({"f": "0"})
    status = (project.root / "f").stat()
    for number in range(1, 6):
        if number == 5:
            settle(project.root)

        def edit(number=number):
            project.write({"f": str(number)})
            os.utime(project.root / "f", ns=(status.st_atime_ns, status.st_mtime_ns))

        project.turn(edit)
        assert paths(hutch.show(number).files) == ["f"]


def test_a_file_made_and_removed_between_scans_is_seen_to_go(project, hutch):
    project.write({"d/a": "1"})
    settle(project.root)
    hutch.begin_turn("s", reports_actions=True)
    project.action({"d/new": "1"})
    project.action({"d/new": None}, named=False)
    assert hutch.show(1).files == []


@pytest.mark.parametrize(
    "trouble",
    [lambda file: file.unlink(), lambda file: file.write_text(file.read_text() + "!")],
    ids=["vanishes", "keeps changing"],
)
def test_a_file_that_cannot_be_read_is_reported_and_not_taken_for_deleted(project, hutch, reads, trouble):
    project.write({"bad": "1", "good": "1"})
    hutch.begin_turn("s")
    project.write({"bad": "22", "good": "22"})
    reads.before = lambda file: file.name == "bad" and trouble(file)
    assert paths(hutch.end_turn("s").skipped) == ["bad"]
    assert [(f.path, f.change) for f in hutch.show(1).files] == [("bad", "modified"), ("good", "modified")]
    reads.before = lambda file: None
    project.write({"bad": "mine"})
    hutch.restore("1.end")
    assert project.files() == {"bad": "mine", "good": "22"}
