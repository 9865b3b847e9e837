import pytest

from hutch_ls import HutchError
from tests.history.review.conftest import text


def test_a_comment_follows_its_lines_and_reaches_the_agent_once(project, hutch):
    project.turn({"f": text("a B C d e")})
    hutch.comment_add("f", 2, "Why ```these```?\nUse b.", lines=2)
    project.write({"f": None, "g": text("mine a B C d e")})
    hutch.begin_turn("s")
    (note,) = hutch.take_notices("s")
    assert note.endswith("1. `g:3-4`\n   ```\n   B\n   C\n   ```\n   Why ```these```?\n   Use b.\n")
    assert (hutch.take_notices("s"), hutch.comment_list().comments) == ([], [])


@pytest.mark.parametrize(
    ("now", "line", "lines", "code", "outdated"),
    [
        ("x = 0\ny = 1\ncall(\n    1,\n    2,\n)\nz = 3\n", 3, 4, "call(", False),
        ("y = 1\nz = 3\nw = 4\ncall(1,2)\n", 4, 1, "call(1,2)", False),
        ("y = 1\nother()\nz = 3\n", 2, 1, "call(1,2)", True),
        (None, 1, 1, "call(1,2)", True),
    ],
)
def test_where_a_comment_goes(project, hutch, now, line, lines, code, outdated):
    project.turn({"m.py": "y = 1\ncall(1,2)\nz = 3\nw = 4\n"})
    hutch.comment_add("m.py", 2, "no")
    project.write({"m.py": now})
    (comment,) = hutch.review().comments
    assert (comment.line, comment.lines, comment.code[0], comment.outdated) == (line, lines, code, outdated)


def test_lines_count_in_unsaved_text_and_comments_outlive_pruning(project, hutch):
    project.editor.type("f", text("mine a b c d e"))
    added = hutch.comment_add("f", 2, "this")
    project.editor.load("f")
    hutch.prune()
    assert [(each.line, each.code) for each in hutch.comment_list().comments] == [(1, ["a"])]
    assert hutch.comment_remove(ids=[added.id]).comments[0].text == "this"
    with pytest.raises(HutchError, match="no comment 1"):
        hutch.comment_remove(ids=[added.id])


@pytest.mark.parametrize(
    ("path", "line", "words", "error"),
    [("f", 9, "x", "5 lines"), ("f", 0, "x", "5 lines"), ("f", 1, " ", "empty"), ("no", 1, "x", "missing")],
)
def test_a_comment_needs_a_place_and_words(project, hutch, path, line, words, error):
    with pytest.raises(HutchError, match=error):
        hutch.comment_add(path, line, words)
