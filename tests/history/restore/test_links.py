"""A restore keeps a file's hard links, extended attributes and access control list."""

import os
import struct

import pytest

from hutch_ls import Workspace
from tests.support import paths, write
from tests.systems import not_on_windows, only_on_linux

ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"


@pytest.fixture(params=[False, True], ids=["scanning", "watching"])
def workspace(root, request):
    with Workspace(root, watch=request.param) as workspace:
        yield workspace


def acl(user):
    """As `setfacl -m u:USER:r` leaves a file of mode 644."""
    entries = [(1, 6, -1), (2, 4, user), (4, 4, -1), (16, 4, -1), (32, 4, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def attributes(file):
    return {name: os.getxattr(file, name) for name in os.listxattr(file)}


def linked(root, other):
    write(root, {"a": "old\n"})
    (root / other).parent.mkdir(exist_ok=True)
    (root / other).hardlink_to(root / "a")
    return root / other


@only_on_linux("Python sets extended attributes only on Linux")
def test_attributes_stay_and_the_folders_default_list_is_not_taken_on(root, workspace):
    write(root, {"tagged": "old", "plain": "old"})
    os.setxattr(root / "tagged", "user.tag", b"red")
    os.setxattr(root / "tagged", ACL, acl(1234))
    os.setxattr(root, DEFAULT_ACL, acl(4321))
    with workspace.turn():
        write(root, {"tagged": "new", "plain": "new"})
    for restore in (workspace.undo, workspace.redo):
        assert paths(restore().files) == ["plain", "tagged"]
        assert attributes(root / "tagged") == {"user.tag": b"red", ACL: acl(1234)}
        assert attributes(root / "plain") == {}


@pytest.mark.parametrize("other", ["twin", "node_modules/twin", "../twin"])
@pytest.mark.parametrize("through_other", [False, True])
def test_a_write_through_a_link_is_taken_back_under_every_name(root, workspace, other, through_other):
    twin = linked(root, other)
    with workspace.turn():
        (twin if through_other else root / "a").write_text("much newer\n")
    for restore, text in [
        (workspace.undo, "old\n"),
        (workspace.redo, "much newer\n"),
        (lambda: workspace.restore(1), "old\n"),
    ]:
        result = restore()
        assert (result.skipped, result.cautions) == ([], [])
        assert twin.read_text() == text and twin.samefile(root / "a")


def test_choosing_one_name_plans_the_others_too(root, workspace):
    twin = linked(root, "twin")
    with workspace.turn():
        write(root, {"a": "new\n"})
    assert paths(workspace.revert(1, paths=["a"]).files) == ["a", "twin"]
    assert twin.read_text() == "old\n" and twin.samefile(root / "a")
    assert workspace.status().changes == []
    workspace.redo()
    assert twin.read_text() == "new\n" and twin.samefile(root / "a")


@pytest.mark.parametrize("other", ["stored", "node_modules/stored", "../stored"])
def test_a_file_that_the_turn_linked_in_keeps_its_bytes(root, workspace, other):
    write(root, {"a": "mine\n", other: "a package's\n"})
    with workspace.turn():
        (root / "a").unlink()
        (root / "a").hardlink_to(root / other)
    workspace.undo()
    assert ((root / "a").read_text(), (root / other).read_text()) == ("mine\n", "a package's\n")


@pytest.mark.parametrize("linked_before", [False, True])
def test_a_backup_linked_since_keeps_its_bytes(root, workspace, linked_before):
    linked(root, "../twin") if linked_before else write(root, {"a": "old\n"})
    with workspace.turn():
        write(root, {"a": "new\n"})
    (root / "../backup").hardlink_to(root / "a")
    workspace.undo()
    assert ((root / "a").read_text(), (root / "../backup").read_text()) == ("old\n", "new\n")


@not_on_windows("a new name changes none of the times that Python gives")
def test_parting_a_link_is_warned_of(root, workspace):
    write(root, {"a": "old\n"})
    with workspace.turn():
        write(root, {"a": "new\n"})
    (root / "twin").hardlink_to(root / "a")
    assert [(each.code, each.paths) for each in workspace.undo().cautions] == [("link-parted", ["a"])]
    assert (root / "twin").read_text() == "new\n"


@pytest.mark.parametrize("other", ["twin", "node_modules/twin"])
@pytest.mark.parametrize("mid_turn", [False, True])
def test_an_edit_through_one_name_is_the_agents_under_every_name(root, workspace, other, mid_turn):
    write(root, {"a": "old\n"}) if mid_turn else linked(root, other)
    workspace.begin_turn("s", reports_actions=True)
    twin = linked(root, other) if mid_turn else root / other
    workspace.begin_action("s", tool="edit", paths=[other])
    twin.write_text("new\n")
    workspace.end_action("s")
    workspace.end_turn("s")
    assert paths(workspace.diff(1).files) == ["a", other]
    assert workspace.undo().conflicts == []
    assert twin.read_text() == "old\n" and twin.samefile(root / "a")


@only_on_linux("Python sets extended attributes only on Linux")
def test_a_renamed_file_goes_back_as_the_same_file(root, workspace):
    twin = linked(root, "twin")
    write(root, {"sub/tagged": "text"})
    os.setxattr(root / "sub/tagged", "user.tag", b"red")
    with workspace.turn():
        (root / "a").rename(root / "b")
        (root / "sub").rename(root / "other")
    assert workspace.undo().skipped == []
    assert sorted(os.listdir(root)) == ["a", "sub", "twin"] and twin.samefile(root / "a")
    assert attributes(root / "sub/tagged") == {"user.tag": b"red"}
    assert workspace.status().changes == []


@pytest.mark.parametrize(("data", "text"), [(None, "old\n"), ("keep", "new\n")])
def test_a_name_among_ignored_data_follows_unless_it_is_to_be_kept(root, workspace, data, text):
    write(root, {".gitignore": "uploads/\n"})
    twin = linked(root, "uploads/twin")
    with workspace.turn():
        write(root, {"a": "new\n"})
    assert workspace.undo(data=data).skipped == []
    assert ((root / "a").read_text(), twin.read_text()) == ("old\n", text)
