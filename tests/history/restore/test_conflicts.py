"""A conflict says who changed what, shows both sides, and offers only what will work."""

from hutch_ls.model.plans import Sides

TEXT = "a\nf(one, two)\nc\nd\ng(1)\n"
AGENTS = TEXT.replace("one", "ONE").replace("g(1)", "g(2)")


def choices(result):
    return {choice.value: choice.effect for choice in result.questions[0].choices}


def test_it_says_who_changed_which_lines(project, hutch):
    project.write({"f": TEXT})
    project.turn({"f": AGENTS})
    project.write({"f": "top\n" + AGENTS.replace("ONE", "mine")})
    project.turn({"f": "top\n" + AGENTS.replace("ONE", "mine").replace("g(2)", "g(3)")})
    project.turn({"f": "higher\ntop\n" + AGENTS.replace("ONE", "mine").replace("g(2)", "g(3)")})
    result = hutch.revert(1)
    [conflict] = result.conflicts
    assert conflict.reason == "you edited line 4; turn 2 changed line 7"
    assert conflict.sides == [Sides(4, ["f(mine, two)"], ["f(one, two)"]), Sides(7, ["g(3)"], ["g(1)"])]
    assert list(choices(result)) == ["skip", "markers", "overwrite"]


def test_a_formatter_is_not_named_for_a_turns_edit(project, hutch):
    project.write({"f.py": "x=1\n"})
    project.turn({"f.py": "x=2\n"})
    project.write({"f.py": "x = 2\n"})
    project.turn({"f.py": "x = 3\n"})
    assert hutch.revert(1).conflicts[0].reason == "turn 2 changed line 1"


def test_a_deletion(project, hutch):
    project.write({"f": TEXT})
    project.turn({"f": AGENTS})
    project.write({"f": AGENTS.replace("f(ONE, two)\n", "")})
    assert hutch.undo().conflicts[0].reason == "you deleted text at line 1"


def test_different_words_are_offered_and_never_merged_unasked(project, hutch):
    project.write({"f": TEXT})
    project.turn({"f": AGENTS})
    project.write({"f": AGENTS.replace("two", "mine")})
    result = hutch.undo()
    assert (result.outcome, result.conflicts[0].word_merge) == ("conflict", ["f(one, mine)"])
    assert "`f(one, mine)`" in choices(result)["words"]
    hutch.undo(resolutions={"f": "words"})
    assert project.read("f") == TEXT.replace("two", "mine")
    hutch.redo()
    assert project.read("f") == AGENTS.replace("two", "mine")


def test_words_that_clash_leave_the_file_out(project, hutch):
    project.write({"f": "x = 10\n"})
    project.turn({"f": "x = 20\n"})
    project.write({"f": "x = 25\n"})
    assert [each.path for each in hutch.undo(on_conflict="words").skipped] == ["f"]
    assert project.read("f") == "x = 25\n"


def test_overwriting_says_when_it_deletes_and_marking_is_not_offered_then(project, hutch):
    project.turn({"new": "a\nb\n"})
    project.write({"new": "a\nb\nmine\n"})
    result = hutch.undo()
    assert result.conflicts[0].reason == "it would be deleted, and has been edited since (by you)"
    assert result.conflicts[0].sides == [Sides(3, ["mine"], [])]
    assert list(choices(result)) == ["skip", "overwrite"]
    assert choices(result)["overwrite"].startswith("delete the file")


def test_binary_data_has_no_sides_and_no_markers(project, hutch):
    project.write({"f": "\0a"})
    project.turn({"f": "\0b"})
    project.turn({"f": "\0c"})
    result = hutch.revert(1)
    assert result.conflicts[0].reason.endswith("(by turn 2)")
    assert (result.conflicts[0].sides, list(choices(result))) == ([], ["skip", "overwrite"])


def test_lines_are_found_through_a_change_of_line_ends(project, hutch):
    project.write({"f": TEXT.replace("\n", "\r\n")})
    project.turn({"f": AGENTS})
    project.write({"f": AGENTS.replace("ONE", "mine") + "more\n"})
    assert hutch.undo().conflicts[0].reason == "you edited line 2"
    hutch.undo(on_conflict="overwrite")
    assert project.read("f") == (TEXT + "more\n").replace("\n", "\r\n")
