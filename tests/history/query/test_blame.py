"""Which turn wrote each line, and where a turn's hunks are now."""


def owners(hutch, **options):
    return [line.turn for line in hutch.blame("f", **options).lines]


def test_blame_follows_edits_rewinds_and_unsaved_text(project, hutch):
    project.write({"f": "old\n"})
    project.turn({"f": "old\none\nuno\n"}, prompt="first")
    project.write({"f": "mine\nold\none\nuno\n"})
    project.turn({"f": "mine\nold\ntwo\nuno\n"})
    assert owners(hutch) == [None, None, 2, 1]
    hutch.undo()
    assert (owners(hutch), hutch.blame("f").turns[0].prompt) == ([None, None, 1, 1], "first")
    hutch.redo()
    assert owners(hutch, text="typed\nold\ntwo\nuno!\n") == [None, None, 2, None]
    project.editor.type("f", "typed\nmine\nold\ntwo\nuno\n")
    assert owners(hutch) == [None, None, None, 2, 1]


def test_lines_keep_their_turn_from_buffer_to_disk(project, hutch):
    project.write({"f": "old\n"})
    project.editor.type("f", "old\nmine\n")
    project.turn(lambda: project.editor.type("f", "one\nold\nmine\n"), edits_buffers=True)
    assert owners(hutch) == [1, None, None]
    project.editor.save("f")
    assert owners(hutch) == [1, None, None]
    project.turn({"f": "one\nold\nmine\ntwo\n"})
    assert owners(hutch) == [1, None, None, 2]


def test_hunks_are_placed_in_the_present_text(project, hutch):
    project.write({"f": "a\nb x\nc\nd\ne\n"})
    project.turn({"f": "a\nb y\nc\ne\n"})
    project.turn({"f": "a\nb y\nc\ne\nf\n"})
    notes = hutch.annotate("f", "typed\r\na\r\nabove\r\nb y\r\nc\r\ne\r\nf\r\n")
    assert [turn.turn for turn in notes.turns] == [2, 1]
    assert [(h.turn, h.hunk, h.line, h.lines, h.old_lines) for h in notes.hunks] == [
        (1, 1, 4, 1, ["b x"]),
        (1, 2, 6, 0, ["d"]),
        (2, 1, 7, 1, []),
    ]
    assert [(w.line, w.start, w.end) for w in notes.hunks[0].words] == [(4, 2, 3)]
    hutch.rewind(1)
    notes = hutch.annotate("f", project.read("f"))
    assert (notes.turns, notes.hunks, notes.redo.checkpoint) == ([], [], "r1")


def test_an_undone_move_away_and_back_gives_the_lines_to_their_writer_again(project, hutch):
    project.write({"f": "a\nb\n"})
    project.turn({"f": "a\nB\n"})
    project.turn({"f": None, "g": "a\nB\n"})
    project.turn({"f": "a\nB\n", "g": None})
    hutch.rewind(3)
    hutch.rewind(2)
    assert owners(hutch) == [None, 1]
    hutch.redo()
    hutch.redo()
    assert owners(hutch) == [None, 1]
