"""The first tab, under Textual's pilot."""

import os
import re

from hutch_ls.cli.review import pending, tab
from tests.cli.review.conftest import TINTS

HOSTILE = "[red]x[/] [@click=app.quit]y \x1b]0;t\x07\u202e"


async def test_keep_reject_and_undo_go_hunk_by_hunk(two_turns):
    start = two_turns.read("a.py")
    async with two_turns.screen() as person:
        await person.sees("4 hunks in 2 files", "1 of 3", "turn 1  Spell numbers", "- v2 = 2", "src/")
        styles = person.styles()
        assert styles["two"].bgcolor == TINTS.added_word.bgcolor
        assert styles["two"].color != styles["v2 ="].color
        assert styles["v2 ="].bgcolor == TINTS.added.bgcolor

        await person.press("y", "Kept 1 hunk of a.py", "1 of 2")
        assert two_turns.read("a.py") == start
        assert re.search("turn 1  Spell numbers.*\nturn 2  Shout", person.chosen())
        await person.press("n", "Rejected 1 hunk of a.py", "+ v28 = None")
        assert two_turns.read("a.py") == start.replace("'FIFTEEN'", "15")
        await person.press("y", "src/b.py  added", "1 hunk in 1 file")
        await person.press("n", "Nothing waits for review")
        assert not (two_turns.root / "src").exists()

        await person.press("u", "+ import os")
        await person.press("u u", "3 hunks in 2 files")
        assert "FIFTEEN" in person.chosen()
        await person.press("u", "Pending again", "1 of 3")
        await person.press("u", "nothing here to undo")
    assert two_turns.read("a.py") == start


async def test_moving_and_whole_files(two_turns):
    async with two_turns.screen() as person:
        await person.press("j j", "3 of 3", "+ v28 = None")
        await person.press("j", "+ import os")
        await person.press("k", "3 of 3")
        await person.press("right left w", "1 of 3", "  8   mine = True")
        await person.press("down down down y", "No hunk is chosen")
        await person.press("j j", "3 of 3")
        person.app.screen.query_one("#diff").scroll_home(animate=False, immediate=True)
        await person.press("n", "out of sight", "+ v28 = None")
        await person.press("w question_mark", "Keep this hunk", "Quit.")
        await person.press("q d", "Reject 3 hunks of a.py", "other edits in it stay")
        await person.press("escape a", "Kept 3 hunks of a.py")
        await person.press("u", "Pending again")
        await person.pilot.click("#files", offset=(5, 2))
        await person.sees("+ import os")
        await person.press("D enter", "Rejected 4 hunks in 2 files")
        assert re.findall(".* = [^0-9].*", two_turns.read("a.py")) == ["mine = True"]
        await person.press("u A", "Kept 4 hunks in 2 files")
    assert two_turns.pending() == []


async def test_comments(two_turns):
    async with two_turns.screen() as person:
        await person.press("c", "Comment on a.py:2")
        two_turns.write({"a.py": "# top\n" + two_turns.read("a.py")})
        await person.press("n o q enter", "» noq", "1 comment")
        await person.press("down c", "Comment on a.py:1")
        await person.press("x escape m", "Sent 1 comment")
        assert person.app.clipboard == two_turns.workspace.comment_list().markdown
        assert "`a.py:3`" in person.app.clipboard
        await person.press("A", "Kept 4 hunks", "v2 = 'two'", "» noq")
        await person.press("x", "Removed the comment", "Nothing waits")
    assert two_turns.workspace.comment_list().comments == []


async def test_it_follows_an_agent_and_answers_only_what_was_seen(project, monkeypatch):
    monkeypatch.setattr(pending, "REACTION_SECONDS", 10**6)
    monkeypatch.setattr(tab, "_LONGEST_PAUSE", 0.1)
    project.write({"b": "old\n"})
    async with project.screen() as person:
        await person.sees("No turns yet")
        with project.workspace.turn("Work"):
            project.write({"b": "first\n"})
            await person.sees("turn 1 at work", "+ first")
            project.write({"a": "other\n"})
            await person.sees("2 hunks in 2 files")
            assert "first" in person.chosen()
            project.write({"b": "second\n"})
            await person.sees("+ second")
            await person.press("n", "has just changed")
            assert project.read("b") == "second\n"
            monkeypatch.setattr(pending, "REACTION_SECONDS", 0)
            await person.press("n", "Rejected 1 hunk of b", "turn 1 at work")
        await person.until(lambda: "at work" not in person.look())
    assert project.read("b") == "old\n"


async def test_a_hunk_that_changed_unseen_is_refused(project, monkeypatch):
    monkeypatch.setattr(pending, "REACTION_SECONDS", 0)
    monkeypatch.setattr(tab, "_LOOK_SECONDS", 10**6)
    project.turn("One", {"a": "1\n"})
    async with project.screen() as person:
        await person.sees("+ 1")
        for key, text in ("y", "2"), ("n", "3"):
            project.turn("More", {"a": f"{text}\n"})
            await person.press(key, "has changed since it was listed", f"+ {text}")
    assert project.pending() == ["3"]


async def test_any_file_shows_as_text_at_any_size(project):
    project.write(
        {"1.bin": b"\0\1", "2.sh": "x\n", "3.old": "a\nb\nc\n", "4.py": b"\xef\xbb\xbfa\r\n\tb = 1\r\n"}
    )
    with project.workspace.turn(HOSTILE):
        project.write({"1.bin": b"\0\2", "4.py": b"\xef\xbb\xbfa\r\n\tb = 22\r\n", "5[b]\x1b": HOSTILE})
        project.write({"6.txt": "日本語" * 40 + "end\n" + "x" * 100_000})
        os.chmod(project.root / "2.sh", 0o755)
        os.rename(project.root / "3.old", project.root / "3.new")
    spelled = r"[red]x[/] [@click=app.quit]y \x1b]0;t\x07\u202e"
    async with project.screen() as person:
        await person.sees("Binary file changed", f"turn 1  {spelled}", r"A 5[b]\x1b")
        await person.press("j", "Mode 644 to 755")
        await person.press("j", "Renamed from 3.old")
        await person.press("n", "Rejected", "+     b = 22")
        assert person.styles()["22"].bgcolor == TINTS.added_word.bgcolor
        await person.press("j", f"+ {spelled}")
        await person.press("j", "語end")
        await person.press("pagedown pagedown pagedown", "characters")
        await person.pilot.resize_terminal(12, 4)
        await person.press("j k w tab question_mark")
        await person.pilot.resize_terminal(160, 50)
        await person.press("q", f"1  {spelled}", "Rewind to before")
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", person.look())
    assert project.read("3.old") == "a\nb\nc\n"


async def test_a_path_narrows_it_and_settings_are_heard(two_turns):
    async with two_turns.screen(paths=["src"]) as person:
        await person.press("A", "Kept 1 hunk of src/b.py", "Nothing waits")
        assert len(two_turns.pending()) == 3
        two_turns.write({".hutch.toml": "review = 7\n"})
        await person.sees("Bad setting")
        two_turns.write({".hutch.toml": "review = false\n"})
        await person.sees("Review is off here")
        await person.until(lambda: "Bad setting" not in person.look())
