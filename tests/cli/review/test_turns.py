"""The second tab, under Textual's pilot."""

from tests.agents.hooks import gemini_chat


async def test_a_rewind_is_previewed_and_can_be_undone(two_turns):
    start = two_turns.read("a.py")
    async with two_turns.screen() as person:
        await person.press("tab", "2 turns", "Rewind to before turn 2, 'Shout'", "+ v15 = 'fifteen'")
        await person.press("s", "What turn 2 did", "+ v15 = 'FIFTEEN'")
        await person.press("s j", "Rewind to before turn 1")
        await person.press("enter", "go ahead")
        assert two_turns.read("a.py") == start
        await person.press("enter", "Rewound to before turn 1", "Every turn has been taken back")
        assert "mine = True" in two_turns.read("a.py") and "'" not in two_turns.read("a.py")
        await person.press("R enter", "2 turns")
        assert two_turns.read("a.py") == start
        await person.press("v y", "Reverted turn 2")
        await person.press("1", "2 hunks in 1 file")
        await person.press("u", "4 hunks in 2 files")
    assert two_turns.read("a.py") == start


async def test_a_conflict_is_asked_about_and_only_the_plan_shown_is_written(project):
    project.write({"a": "one\n"})
    project.turn("Count", {"a": "two\n"})
    project.write({"a": "mine\n"})
    async with project.screen() as person:
        await person.press("2 enter enter", "a: you edited line 1.", "1 Skip", "3 Overwrite")
        await person.press("2", "conflict markers", "go ahead")
        await person.press("backspace 3", "- mine", "+ one")
        project.write({"a": "mine again\n"})
        await person.press("enter", "- mine again")
        assert project.read("a") == "mine again\n"
        await person.press("enter", "Rewound")
    assert project.read("a") == "one\n"


async def test_the_conversation_is_forked_only_when_asked(project, tmp_path):
    gemini_chat(project.root, tmp_path / "chats/original", {"First": {"a": "1\n"}, "Second": {"a": "2\n"}})
    async with project.screen() as person:
        await person.press("2 enter enter", "Fork the conversation of Gemini CLI")
        assert not list(tmp_path.glob("chats/session-*"))
        await person.press("f", "gemini --resume ")
        await person.press("q", "Rewind to before turn 1", "1 turn")
    assert len(list(tmp_path.glob("chats/session-*"))) == 1
    assert "gemini --resume " in person.desk.parting[0]
