"""Lenses, code actions, hover, dialogues and the plugins' requests."""

import threading

import pytest

from tests.server.editor import path_of
from tests.support import write
from tests.systems import WINDOWS

OLD = "one\ntwo\nthree\nfour\nfive\n"
AGENTS = "one\nTWO\nthree\nfour\nFIVE\n"
QUESTION = "window/showMessageRequest"


@pytest.fixture
def changed(root, turn):
    def changed(editor, prompt="Shout"):
        write(root, {"a.txt": OLD})
        turn(editor, {"a.txt": AGENTS}, prompt=prompt, agent="bot")
        editor.open(root / "a.txt")
        return root / "a.txt"

    return changed


def actions(editor, file, line, **context):
    at = {"line": line, "character": 0}
    params = {"range": {"start": at, "end": at}, "context": {"diagnostics": [], **context}}
    found = editor.request("textDocument/codeAction", {"textDocument": {"uri": file.as_uri()}, **params})
    return {action["title"]: action["command"] for action in found}


def hover(editor, file, line):
    params = {"textDocument": {"uri": file.as_uri()}, "position": {"line": line, "character": 0}}
    return editor.request("textDocument/hover", params)


def test_lenses_follow_typing_and_do_what_they_say(plain, changed):
    file = changed(plain)
    plain.type(file, "above\n" + AGENTS)
    lenses = plain.lenses(file)
    assert list(lenses) == [
        (2, "Keep"),
        (2, "Reject"),
        (2, "Turn 1 (bot): Shout"),
        (5, "Keep"),
        (5, "Reject"),
    ]
    plain.choices = ["Reject", "Redo"]
    plain.click(lenses[5, "Reject"])
    assert plain.text(file) == "above\n" + AGENTS.replace("FIVE", "five")
    assert (5, "Reject") not in plain.lenses(file)
    plain.click(actions(plain, file, 0)["Redo (take back the reject)"])
    assert plain.text(file) == "above\n" + AGENTS
    plain.click(lenses[2, "Keep"])
    assert list(plain.lenses(file)) == [(5, "Keep"), (5, "Reject"), (5, "Turn 1 (bot): Shout")]


@pytest.mark.parametrize("title", ["Keep", "Reject"])
def test_a_stale_lens_says_so(plain, changed, turn, title):
    file = changed(plain)
    lens = plain.lenses(file)[1, title]
    turn(plain, {"a.txt": AGENTS.replace("TWO", "other")})
    assert plain.click(lens)["outcome"] == "stale"
    assert "has changed since it was listed" in plain.wait_for("window/showMessage")["message"]


def test_review_and_comments_in_a_plugins_text(plugin, changed):
    file = changed(plugin)
    plugin.command("commentAdd", path="a.txt", line=2, text="Why?")
    plugin.type(file, "above\n" + AGENTS)
    found = plugin.request("hutch/review", {"uri": file.as_uri()})
    assert (found["files"][0]["keptText"], found["comments"][0]["line"]) == ("above\n" + OLD, 3)
    assert found["files"][0]["hunks"] == plugin.command("review")["files"][0]["hunks"]
    plugin.configure(review=False)
    assert (plugin.lenses(file), plugin.command("review")["hidden"]) == ({}, True)


def test_a_lens_opens_the_diff_outside_the_workspace(plain, changed, root):
    plain.click(plain.lenses(changed(plain))[1, "Turn 1 (bot): Shout"])
    patch = path_of(plain.wait_for("window/showDocument")["uri"])
    assert "-two\n+TWO\n" in patch.read_text()
    assert not patch.is_relative_to(root)
    assert WINDOWS or patch.parent.stat().st_mode & 0o077 == 0  # It has no modes for others.


def test_a_plugins_lenses_lead_to_its_own_views(plugin, changed, root):
    file = changed(plugin)
    assert plugin.lenses(file)[4, "Keep"]["arguments"][0]["command"] == "hutch.keep"
    command = actions(plugin, file, 4)["Revert this hunk (turn 1, line 5)"]
    options = {"workspace": root.as_uri(), "turn": 1, "path": "a.txt", "hunk": 2}
    assert command["command"] == "hutch.present"
    assert command["arguments"] == [{"command": "hutch.revert", "options": options}]


def test_code_actions(plain, changed):
    file = changed(plain)
    for_file = ["Preview turn 1", "Rewind to before turn 1", "Revert turn 1 in this file"]
    answers = ["Keep all 2 hunks of this file", "Reject all 2 hunks of this file"]
    assert list(actions(plain, file, 2)) == answers + for_file
    assert list(actions(plain, file, 1))[:2] == ["Keep this hunk (line 2)", "Reject this hunk (line 2)"]
    assert actions(plain, file, 2, triggerKind=2) == {}
    assert actions(plain, file, 1, only=["source.fixAll"]) == {}
    plain.choices = ["Revert"]
    plain.click(actions(plain, file, 1, triggerKind=2)["Revert this hunk (turn 1, line 2)"])
    assert file.read_text() == AGENTS.replace("TWO", "two")


def test_hover_and_the_switches(plain, changed):
    file = changed(plain, "```**Shout**")
    assert hover(plain, file, 1)["contents"] == {
        "kind": "markdown",
        "value": "````text\nTurn 1 (bot): ```**Shout**\nWritten just now.\n````",
    }
    assert hover(plain, file, 0) is hover(plain, file, 99) is None
    plain.configure(codeLens=False, blameHover=False)
    assert (plain.lenses(file), hover(plain, file, 1)) == ({}, None)


def test_a_prompt_stays_text_in_a_title(plain, changed):
    _, title = list(plain.lenses(changed(plain, "$(zap) [a](command:b)\n\x1b[31m\u202e")))[2]
    assert title == "Turn 1 (bot): $\u200a(zap) [a]\u200a(command:b) \\x1b[31m\\u202e"


def test_files_with_no_history_get_empty_answers_and_no_store(plain, root, env):
    write(root, {"a.txt": OLD})
    plain.open(root / "a.txt")
    plain.save(root / "a.txt")
    for uri in ((root / "a.txt").as_uri(), "untitled:Untitled-1", "file://", f"file://{env['HOME']}/.bashrc"):
        assert plain.request("textDocument/codeLens", {"textDocument": {"uri": uri}}) == []
    assert plain.command("status", scan=False)["store"] is None
    assert plain.all_of("window/showMessage") == []


def test_the_inline_preview_and_its_base_text(plugin, changed, root):
    file = changed(plugin)
    plugin.type(file, "above\n" + AGENTS + "below")
    uri = {"uri": file.as_uri()}
    found = plugin.request("hutch/hunks", {**uri, "turn": 1})
    assert [(hunk["line"], hunk["oldLines"]) for hunk in found["hunks"]] == [(3, ["two"]), (6, ["five"])]
    assert found["workspace"] == root.as_uri()
    assert plugin.request("hutch/baseText", uri) == {"text": "above\n" + OLD + "below", "turn": 1}
    assert plugin.request("hutch/baseText", {**uri, "text": OLD}) == {"text": None, "turn": None}
    turns = [line["turn"] for line in plugin.request("hutch/blame", uri)["lines"]]
    assert turns == [None, None, 1, None, None, 1, None]


def test_looking_never_waits_for_a_snapshot(plugin, changed):
    file = changed(plugin)
    looked = threading.Event()
    # The checkpoint holds the workspace's lock until the plugin answers.
    plugin.before["hutch/buffers"] = lambda: looked.wait(30)
    saving = plugin.start_command("save", name="slow")
    plugin.wait_for("hutch/buffers")
    try:
        assert plugin.lenses(file)
        assert actions(plugin, file, 1)
        assert hover(plugin, file, 1)
        assert plugin.request("hutch/state")["workspaces"][0]["turn"] == 1
        assert not saving.done()
    finally:
        looked.set()
    assert saving.result(30)["name"] == "slow"


@pytest.mark.parametrize("choices", [[], ["Cancel"], ["Preview", "Cancel"]])
def test_declining_writes_nothing(plain, changed, choices):
    file = changed(plain)
    plain.choices = list(choices)
    assert plain.command("rewind", turn=1, confirm=True)["outcome"] == "planned"
    assert plain.all_of(QUESTION)[0]["message"].startswith(
        "Rewind to before turn 1, 'Shout'? It changes 1 file: a.txt."
    )
    assert len(plain.all_of("window/showDocument")) == choices.count("Preview")
    assert file.read_text() == AGENTS


def test_where_no_question_can_be_put_choosing_again_confirms(plain, changed, root):
    file = changed(plain)
    plain.lacks.add(QUESTION)
    assert plain.command("revert", turn=1, confirm=True)["outcome"] == "planned"
    assert plain.command("rewind", turn=1, confirm=True)["outcome"] == "planned"
    plain.wait_for("window/showMessage", "Choose it again to confirm. Rewind to before turn 1, 'Shout'?")
    assert plain.command("rewind", turn=1, confirm=True)["outcome"] == "applied"
    write(root, {"a.txt": OLD.replace("two", "mine")})
    assert [plain.command("redo", confirm=True)["outcome"] for _ in range(2)] == ["conflict"] * 2
    plain.wait_for("window/showMessage", "`hutch redo` in a terminal")
    assert file.read_text() == OLD.replace("two", "mine")


def test_the_person_settles_a_conflict(plain, changed, root):
    file = changed(plain)
    write(root, {"a.txt": AGENTS.replace("TWO", "mine")})
    plain.choices = ["Preview", "Overwrite"]
    assert plain.command("undo", confirm=True)["outcome"] == "applied"
    assert "a.txt: you edited line 2" in plain.all_of(QUESTION)[0]["message"]
    assert "+<<<<<<<" in path_of(plain.wait_for("window/showDocument")["uri"]).read_text()
    assert file.read_text() == OLD


def offered(editor):
    return [[action["title"] for action in question["actions"][:-2]] for question in editor.all_of(QUESTION)]


def test_each_file_is_offered_only_the_choices_that_apply(plain, root, turn):
    write(root, {"a": OLD, "b": OLD})
    turn(plain, {"a": AGENTS, "b": AGENTS, "new": "agent\n"})
    write(root, dict.fromkeys(("a", "b", "new"), AGENTS.replace("TWO", "mine")))
    plain.choices = ["Mark", "Skip"]
    assert plain.command("undo", confirm=True)["outcome"] == "applied"
    assert [sorted(labels) for labels in offered(plain)] == [
        ["Mark", "Overwrite", "Skip"],
        ["Overwrite", "Skip"],
    ]
    assert ["<<<<<<<" in (root / name).read_text() for name in ("a", "b", "new")] == [True, True, False]


@pytest.mark.parametrize("plans_after_the_answer", range(4))
def test_a_line_that_changes_again_after_overwrite_is_asked_about_again(
    plugin, root, turn, plans_after_the_answer
):
    write(root, {"a.txt": OLD})
    turn(plugin, {"a.txt": AGENTS})
    write(root, {"a.txt": AGENTS.replace("TWO", "mine")})
    newer = AGENTS.replace("TWO", "never shown")

    def change_after(plans):
        if plans:  # Each plan asks the plugin for its buffers, and the third is the one that writes.
            plugin.before["hutch/buffers"] = lambda: change_after(plans - 1)
        else:
            write(root, {"a.txt": newer})

    plugin.before[QUESTION] = lambda: change_after(plans_after_the_answer)
    plugin.choices = ["Overwrite", "Cancel"]
    assert plugin.command("undo", confirm=True)["outcome"] == "conflict"
    assert (root / "a.txt").read_text() == newer
    assert ["Overwrite" in labels for labels in offered(plugin)] == [True, True]
    plugin.wait_for("window/showMessage", "has changed since the preview")


@pytest.mark.parametrize(("choice", "stays"), [("Undo them too", False), ("Keep them", True)])
def test_the_person_settles_uncertain_changes(plain, root, choice, stays):
    plain.request("hutch/turnBegin", {"session": "s"})
    write(root, {"a.txt": "whose?\n"})
    plain.choices = [choice, "Rewind"]
    plain.command("rewind", turn=1, confirm=True)
    assert "cannot tell" in plain.all_of(QUESTION)[0]["message"]
    assert (root / "a.txt").exists() == stays


def test_the_person_picks_the_session(plain, root, turn):
    turn(plain, {"a": "a\n"}, session="first")
    turn(plain, {"b": "b\n"}, session="second")
    plain.choices = ["first", "Undo"]
    plain.command("undo", confirm=True)
    assert [file.name for file in root.iterdir()] == ["b"]


def test_events_go_on_during_a_question_and_a_changed_plan_is_shown_again(plain, changed, root, turn):
    file = changed(plain)
    plain.before[QUESTION] = lambda: turn(plain, {"later": "work\n"})
    plain.choices = ["Rewind", "Cancel"]
    assert plain.command("rewind", turn=1, confirm=True)["outcome"] == "planned"
    assert ["later" in question["message"] for question in plain.all_of(QUESTION)] == [False, True]
    assert file.read_text() == AGENTS


def test_a_long_snapshot_shows_progress(plain, root):
    write(root, {f"{number // 100}/{number}": str(number) for number in range(1000)})
    plain.command("init")
    kinds = [each["value"]["kind"] for each in plain.all_of("$/progress")]
    assert (kinds[0], kinds[-1]) == ("begin", "end")
