"""An editor that hands each save over once loses none, and none is recorded twice."""

from contextlib import suppress
from pathlib import Path

import pytest

from hutch_ls import HutchError, Workspace, places
from hutch_ls.history.capture.inbox import Inbox
from hutch_ls.store.database import Database


def fail(*_):
    raise HutchError("io", "It failed.", "Try again.")


@pytest.mark.parametrize("broken", [(Database, "begin_writing"), (Database, "commit"), (Inbox, "remove")])
def test_a_save_outlasts_a_caller_that_fails(project, hutch, monkeypatch, broken):
    project.write({"a": "1\n2\n3\n"})
    hutch.begin_turn("s")
    project.write({"a": "agent\n2\n3\n"})
    for text in ("agent\n2\nfirst\n", "agent\n2\nmine\n"):
        project.editor.type("a", text)
        project.editor.save("a")
    with monkeypatch.context() as patch, Workspace(project.root, editors=project.editor) as other:
        patch.setattr(*broken, fail)
        with suppress(HutchError):
            other.save("fails")
    assert project.editor.saves == []
    hutch.end_turn("s")
    hutch.undo()
    assert project.read("a") == "1\n2\nmine\n"
    assert len(hutch.log("a").versions) == 5


def test_a_save_that_a_power_cut_tore_is_passed_over(project, hutch):
    hutch.begin_turn("s")
    folder = Path(places.data_folder(), "saves")
    folder.mkdir()
    for name, content in enumerate([b"", b"\0\0", b'["editor", 9, {"path": "a"}]\nshort']):
        (folder / f"{places.workspace_key(str(project.root))}-{name}").write_bytes(content)
    project.write({"a": "agent\n"})
    hutch.end_turn("s")
    hutch.undo()
    assert (project.files(), list(folder.iterdir())) == ({}, [])
