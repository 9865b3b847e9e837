"""A restore meets a buffer that had not loaded all that the disk has."""

import pytest

from tests.support import write

OLD = "1\n2\n3\n4\n5\n6\n7\n"


def text(*words):
    """Each word replaces the line of its digit."""
    lines = {word[-1]: word for word in words}
    return "".join(lines.get(line, line) + "\n" for line in OLD.split())


@pytest.fixture
def lag(root, turn):
    """Turn 1, then typing, then turn 2, which the buffer does not load."""

    def lag(editor, typed):
        write(root, {"a.txt": OLD})
        turn(editor, {"a.txt": text("first1")})
        editor.open(root / "a.txt")
        editor.type(root / "a.txt", text("first1", typed))
        turn(editor, {"a.txt": text("first1", "second4")})
        return root / "a.txt"

    return lag


def kept_its_warning(editor):
    updates = editor.all_of("hutch/updateBuffers")
    return not updates or updates[-1]["updates"][0]["behind"]


def test_a_revert_brings_the_buffer_all_that_the_disk_has(editor, lag):
    file = lag(editor, "mine7")
    assert editor.command("revert", turn=1)["skipped"] == []
    assert (file.read_text(), editor.text(file)) == (text("second4"), text("second4", "mine7"))
    assert editor.command("revert", turn=2)["skipped"] == []
    assert (file.read_text(), editor.text(file)) == (OLD, text("mine7"))


@pytest.mark.parametrize("more", ["6", "more6"])
def test_so_does_a_redo(editor, lag, more):
    file = lag(editor, "mine7")
    editor.command("rewind", turn=1)
    assert editor.text(file) == text("mine7")
    editor.type(file, text(more, "mine7"))
    assert editor.command("redo")["skipped"] == []
    assert editor.text(file) == text("first1", "second4", more, "mine7")


def test_typing_that_clashes_with_the_disk_keeps_the_warning(editor, lag):
    file = lag(editor, "mine4")
    for _ in range(2):
        assert editor.command("revert", turn=1)["skipped"] == []
        assert (editor.text(file), kept_its_warning(editor)) == (text("mine4"), True)
        assert editor.command("redo")["skipped"] == []
        assert (editor.text(file), kept_its_warning(editor)) == (text("first1", "mine4"), True)
    editor.command("rewind", turn=1)
    assert (file.read_text(), editor.text(file)) == (OLD, text("mine4"))
    editor.command("redo")
    assert (editor.text(file), kept_its_warning(editor)) == (text("first1", "mine4"), True)


def test_a_plugin_that_would_lose_the_warning_is_sent_nothing(launch, root, lag):
    editor = launch().initialize(root, capabilities={}, plugin=True)
    file = lag(editor, "mine4")
    (skipped,) = editor.command("revert", turn=1)["skipped"]
    assert "does not merge with the newer file" in skipped["reason"]
    assert (file.read_text(), editor.text(file)) == (text("second4"), text("first1", "mine4"))


@pytest.mark.parametrize("since", ["reload", "close"])
@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("mine7", text("first1", "second4", "mine7")),
        ("mine4", text("first1").replace("4", "<<<<<<< unsaved\nmine4\n=======\nsecond4\n>>>>>>> on disk")),
    ],
    ids=["apart", "clashing"],
)
def test_old_text_that_comes_back_where_no_warning_is_left_has_both(editor, lag, since, typed, wanted):
    file = lag(editor, typed)
    editor.command("save", name="draft")
    getattr(editor, since)(file)
    editor.sync()
    assert editor.command("restore", checkpoint="draft")["skipped"] == []
    assert (file.read_text(), editor.text(file)) == (text("first1", "second4"), wanted)


def test_a_draft_comes_back_as_it_was_over_a_file_that_changed_on_the_same_line(editor, root, turn):
    file = root / "a.txt"
    write(root, {"a.txt": OLD})
    editor.open(file)
    editor.type(file, text("mine4"))
    editor.command("save", name="draft")
    turn(editor, {"a.txt": text("agent4")}, editsBuffers=False)
    editor.reload(file)
    editor.sync()
    editor.command("restore", checkpoint="draft")
    assert (file.read_text(), editor.text(file)) == (OLD, text("mine4"))


def test_text_that_comes_back_over_a_binary_file_keeps_the_warning(plugin, root, lag, turn):
    file = lag(plugin, "mine7")
    turn(plugin, {"a.txt": b"\0binary"})
    plugin.command("save", name="draft")
    plugin.type(file, text("first1", "other7"))
    plugin.command("restore", checkpoint="draft")
    assert (plugin.text(file), kept_its_warning(plugin)) == (text("first1", "mine7"), True)
