"""Telling new files from moved ones when the clock is wrong."""

import time

import pytest

from tests.support import settle, write


@pytest.mark.parametrize(("at_start", "at_end"), [(5, 5), (5, 0), (0, -5), (-5, -5), (0, 5)])
def test_new_files_are_undone(project, hutch, monkeypatch, at_start, at_end):
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + at_start * 10**9)
    hutch.begin_turn("s")
    project.write({"new/file": "1"})
    monkeypatch.setattr(time, "time_ns", lambda: now() + at_end * 10**9)
    hutch.end_turn("s")
    assert (hutch.undo().outcome, project.files()) == ("applied", {})


def test_a_file_that_was_moved_in_is_still_noticed(project, hutch, tmp_path, monkeypatch):
    write(tmp_path, {"only copy": "1"})
    hutch.init()
    settle(tmp_path)
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() - 5 * 10**9)
    project.turn(lambda: (tmp_path / "only copy").rename(project.root / "here"))
    assert hutch.undo().outcome == "conflict"
