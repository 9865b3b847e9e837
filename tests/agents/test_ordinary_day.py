"""Questions are a cost, so an ordinary day must ask none."""

import pytest

from tests.agents.players import Claude, Codex, Copilot, Opencode
from tests.server.editor import Editor
from tests.support import git, write


@pytest.fixture
def editor(root, env):
    write(root, {"app.py": "0\n", "notes.md": "0\n", "server.log": "", ".gitignore": ".cache/"})
    git(root, "init")
    commit(root)
    editor = Editor(env).initialize(root, plugin=True)
    editor.open(root / "notes.md")
    yield editor
    editor.quit()


def commit(root):
    git(root, "add", ".")
    git(root, "commit", "-m", "Work")


@pytest.mark.parametrize("kind", [Claude, Codex, Copilot, Opencode])
def test_an_undo_after_each_of_thirty_turns_asks_nothing(kind, root, editor):
    agent, notes = kind(root), root / "notes.md"

    def save(text):
        editor.type(notes, text)
        editor.save(notes)

    def serve(text):
        # opencode has no background commands. Git ignores one of the server's files, but not the other.
        if number >= 3 and kind is not Opencode:
            write(root, {".cache/page": text} | ({"server.log": text} if number > 3 else {}))

    for number in range(1, 31):
        save(f"before {number}\n")
        agent.prompt(f"Step {number}")
        agent.edit("app.py", f"{number}\n")
        if number == 3 and kind is not Opencode:
            agent.leave_running(agent.begin("npm run dev"))
        call = agent.begin("rm -r build" if number == 7 else "make")
        agent.ask(call)
        save(f"during {number}\n")
        if number == 7:
            agent.deny(call)
        else:
            agent.grant(call)
            write(root, {f"made{number}": "made"})
            agent.end(call)
        if number % 10 == 0:
            call = agent.begin("git commit -am Work")
            commit(root)
            agent.end(call)
        serve(f"reloaded {number}")
        agent.stop("Done.")
        serve(f"served {number}")
        if number % 10 == 5:
            commit(root)

        undone = editor.command("undo", scope="code")
        assert (undone["outcome"], undone["questions"], undone["turns"]) == ("applied", [], [number]), number
        assert (root / "app.py").read_text() == f"{number - 1}\n"
        assert not (root / f"made{number}").exists()
        assert notes.read_text() == f"during {number}\n"
        assert editor.command("redo")["outcome"] == "applied"
