"""Unsaved buffers are snapshotted beside the disk, and rewound and redone with it."""

import pytest

from hutch_ls.text.encoding import as_disk, shows


@pytest.fixture
def editor(project):
    project.write({"f": "a\nb\nc\n"})
    project.editor.load("f")
    return project.editor


def state(project):
    """The file on disk, and its unsaved text."""
    return project.files().get("f"), project.editor.unsaved.get("f")


def there_and_back(project, expected, **options):
    before = state(project)
    result = project.hutch.undo(**options)
    assert (result.outcome, result.skipped, state(project)) == ("applied", [], expected)
    assert (project.hutch.redo().outcome, state(project)) == ("applied", before)


def test_typing_on_top_of_the_agents_edit_stays_unsaved(project, editor):
    project.turn({"f": "A\nb\nc\n"})
    editor.load("f")
    editor.type("f", "A\nb\nmine\n")
    there_and_back(project, ("a\nb\nc\n", "a\nb\nmine\n"))


@pytest.mark.parametrize(
    ("typed", "redone"), [("a\nb\nmine\n", "A\nb\nmine\n"), ("mine\nb\nc\n", "mine\nb\nc\n")]
)
def test_a_buffer_that_never_loaded_the_edit_gets_it_from_redo_if_it_merges(
    project, hutch, editor, typed, redone
):
    editor.type("f", typed)
    project.turn({"f": "A\nb\nc\n"})
    assert (hutch.undo().outcome, state(project)) == ("applied", ("a\nb\nc\n", typed))
    assert (hutch.redo().outcome, state(project)) == ("applied", ("A\nb\nc\n", redone))
    # Otherwise it stays based on the old file, so that its editor warns before saving over the edit.
    assert editor.buffers["f"].loaded == ("a\nb\nc\n" if typed == redone else "A\nb\nc\n")


def test_a_buffer_that_loaded_only_the_first_of_two_turns(project, hutch, editor):
    project.turn({"f": "A\nb\nc\n"})
    editor.load("f")
    editor.type("f", "A\nb\nmine\n")
    project.turn({"f": "AA\nb\nc\n"})
    hutch.rewind(1)
    assert state(project) == ("a\nb\nc\n", "a\nb\nmine\n")


def test_a_conflict_in_unsaved_text(project, hutch, editor):
    project.turn({"f": "A\nb\nc\n"})
    editor.load("f")
    editor.type("f", "mine\nb\nc\n")
    assert [(c.unsaved, c.lines) for c in hutch.undo().conflicts] == [(True, [(1, 1)])]
    there_and_back(project, ("a\nb\nc\n", None), on_conflict="overwrite")


def test_unsaved_text_stops_a_file_from_being_deleted(project, hutch):
    project.turn({"f": "new\n"})
    project.editor.type("f", "new\nmine\n")
    assert hutch.undo().outcome == "conflict"
    there_and_back(project, (None, None), on_conflict="overwrite")


def test_an_agent_that_edits_buffers(project, hutch, editor):
    editor.type("f", "a\nb\nmine\n")
    project.turn(lambda: editor.type("f", "A\nb\nmine\n"), edits_buffers=True)
    assert [(f.path, f.unsaved, len(f.hunks)) for f in hutch.diff(1).files] == [("f", True, 1)]
    there_and_back(project, ("a\nb\nc\n", "a\nb\nmine\n"))


def test_an_agents_buffer_edit_is_found_after_the_person_saves_it(project, editor):
    project.turn(lambda: editor.type("f", "A\nb\nc\n"), edits_buffers=True)
    there_and_back(project, ("a\nb\nc\n", None))
    editor.type("f", "A\nb\nmine\n")
    editor.save("f")
    there_and_back(project, ("a\nb\nmine\n", None))


def test_an_agent_that_saves_the_persons_typing_with_its_own(project, hutch, editor):
    editor.type("f", "a\nb\nmine\n")
    project.turn(lambda: (editor.type("f", "A\nb\nmine\n"), editor.save("f")), edits_buffers=True)
    there_and_back(project, ("a\nb\nc\n", "a\nb\nmine\n"))
    editor.running = False
    hutch.undo()
    assert project.read("f") == "a\nb\nmine\n"


def test_typing_during_a_turn_is_the_persons(project, editor):
    project.turn(lambda: (editor.type("f", "a\nb\nmine\n"), project.write({"g": "1"})))
    project.hutch.undo()
    assert (state(project), sorted(project.files())) == (("a\nb\nc\n", "a\nb\nmine\n"), ["f"])


def test_a_save_during_a_turn_splits_the_file_between_its_authors(project, hutch, editor):
    hutch.begin_turn("s")
    project.write({"f": "A\nb\nc\n"})
    editor.load("f")
    editor.type("f", "A\nmine\nc\n")
    editor.save("f")
    editor.type("new/file", "mine\n")
    editor.save("new/file")
    project.write({"f": "A\nmine\nC\n"})
    hutch.undo(dry_run=True)
    hutch.end_turn("s")
    assert [line.turn for line in hutch.blame("f").lines] == [1, None, 1]
    hutch.undo()
    assert project.files() == {"f": "a\nmine\nc\n", "new/file": "mine\n"}


def test_a_save_does_not_hide_that_the_agent_brought_back_an_old_version(project, hutch, editor):
    hutch.init()
    project.write({"f": "uncommitted\nb\nc\n"})
    hutch.begin_turn("s")
    project.write({"f": "a\nb\nc\n"})
    editor.type("f", "a\nb\nmine\n")
    editor.save("f")
    hutch.end_turn("s")
    hutch.undo()
    assert project.read("f") == "uncommitted\nb\nmine\n"


def test_a_file_that_the_agent_made_in_a_buffer_is_deleted_once_saved(project, hutch):
    project.turn(lambda: project.editor.type("f", "new\n"), edits_buffers=True)
    assert [(file.path, file.change) for file in hutch.show(1).files] == [("f", "added")]
    there_and_back(project, (None, None))
    project.editor.save("f")
    there_and_back(project, (None, None))


def test_a_diff_shows_a_turns_edits_to_both_the_buffer_and_the_disk(project, hutch, editor):
    project.turn(
        lambda: (editor.type("f", "A\nb\nc\n"), project.write({"f": "a\nb\nC\n"})), edits_buffers=True
    )
    assert [(f.old_text, f.new_text) for f in hutch.diff(1).files] == [("a\nb\nc\n", "A\nb\nC\n")]
    there_and_back(project, ("a\nb\nc\n", None))


@pytest.mark.parametrize("first", ["saved", "written"])
def test_an_agent_that_edits_a_buffer_on_top_of_its_own_change_on_disk(project, hutch, editor, first):
    hutch.begin_turn("s", edits_buffers=True)
    editor.type("f", "A\nb\nc\n")
    editor.save("f") if first == "saved" else (project.write({"f": "A\nb\nc\n"}), editor.load("f"))
    editor.type("f", "A\nb\nC\n")
    hutch.end_turn("s")
    assert len(hutch.diff(1).files[0].hunks) == 2
    there_and_back(project, ("a\nb\nc\n", None))


def test_one_turn_edits_a_buffer_and_the_next_saves_it(project, hutch, editor):
    project.turn(lambda: editor.type("f", "A\nb\nc\n"), edits_buffers=True)
    project.turn(lambda: (editor.type("f", "A\nb\nC\n"), editor.save("f")), edits_buffers=True)
    hutch.rewind(1)
    assert state(project) == ("a\nb\nc\n", None)


@pytest.mark.parametrize("meanwhile", ["an undo", "a restart"])
def test_a_save_is_noticed_after(project, hutch, editor, meanwhile):
    project.turn(lambda: editor.type("f", "A\nb\nc\n"), edits_buffers=True)
    if meanwhile == "an undo":
        project.turn(lambda: editor.type("f", "A\nB\nc\n"), edits_buffers=True)
        hutch.undo()
    else:
        editor.running = False
        hutch.save("closed")
        editor.running, editor.name = True, "restarted"
    editor.type("f", "A\nb\nmine\n")
    editor.save("f")
    if meanwhile == "an undo":
        editor.type("f", "A\nb\nmine\nmore\n")
    hutch.rewind(1)
    assert state(project) == ("a\nb\nmine\n", "a\nb\nmine\nmore\n" if meanwhile == "an undo" else None)


def test_an_idle_agent_that_edits_buffers_does_not_cost_the_person_a_save(project, hutch, editor):
    hutch.begin_turn("idle", reports_actions=True, edits_buffers=True)
    project.turn(lambda: (editor.type("f", "mine\n"), editor.save("f")))
    assert hutch.show(2).files == []


def test_a_save_that_was_never_reported_is_still_the_persons(project, hutch, editor):
    editor.type("f", "a\nb\nmine\n")
    project.turn(lambda: (project.write({"f": "A\nb\nmine\n"}), editor.load("f")))
    hutch.undo()
    assert state(project) == ("a\nb\nmine\n", None)


def test_a_save_reported_after_the_checkpoint_that_saw_it(project, hutch, editor):
    hutch.begin_turn("s")
    project.write({"f": "a\nb\nmine\n"})
    hutch.save("race")
    editor.type("f", "a\nb\nmine\n")
    editor.save("f")
    hutch.end_turn("s")
    assert hutch.show(1).files == []


def test_an_exact_restore_brings_unsaved_text_back_even_to_another_editor(project, hutch, editor):
    editor.type("f", "a\nb\nmine\n")
    hutch.save("typed")
    editor.load("f")
    project.turn({"f": "A\nb\nc\n"})
    editor.running = False
    assert [skipped.path for skipped in hutch.restore("typed", dry_run=True).skipped] == ["f"]
    editor.running, editor.name = True, "restarted"
    hutch.restore("typed")
    assert state(project) == ("a\nb\nc\n", "a\nb\nmine\n")


def test_a_restore_says_when_an_editor_did_not_answer(project, hutch, editor):
    project.turn({"f": "A\nb\nc\n"})
    editor.type("f", "A\nb\nmine\n")
    editor.reachable = False
    assert "did not answer" in hutch.undo().skipped[0].reason
    assert state(project) == ("a\nb\nc\n", "A\nb\nmine\n")


def test_line_ends_and_bom_differ_between_disk_and_buffer(project, hutch):
    project.write({"f": "\ufeffa\r\nb\r\n"})
    project.turn({"f": "\ufeffA\r\nb\r\n"})
    project.editor.type("f", "A\r\nmine\r\n")
    hutch.undo()
    assert state(project) == ("\ufeffa\r\nb\r\n", "a\r\nmine\r\n")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", "\n"),
        (b"caf\xe9", "café"),
        ("“5 €”".encode("cp1252"), "“5 €”"),
        ("# 你好".encode("gbk"), "# 你好"),
        ("表示".encode("shift_jis"), "表示"),
        ("привет".encode("cp1251"), "привет"),
        (b"caf\xe9", "caf\ufffd"),
        (b"a\r\nb\nc\r", "a\nb\nc\n"),
        ("é\n".encode("utf-16"), "é\n"),
    ],
)
def test_what_editors_show_for_some_bytes(data, text):
    assert shows(data, text)
    assert not shows(data, text + "x")


def test_buffer_text_never_rebuilds_the_lines_that_it_did_not_change():
    assert as_disk("caf\ufffd\nmine\nc\n", b"caf\xe9\r\nb\r\nc\n") == b"caf\xe9\r\nmine\r\nc\n"
    assert as_disk("你好\n再见\n", "你好\nb\n".encode("gbk")) == "你好\n再见\n".encode("gbk")
