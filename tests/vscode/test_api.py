"""The example agent of editors/vscode/example, installed beside Hutch."""

from playwright.sync_api import expect

from tests.support import write
from tests.vscode.code_server import EXTENSION, REPOSITORY


def test_an_agent_extension_records_turns_and_hears_of_restores(window):
    write(window.root, {"letter.txt": "Dear all\nBye\n"})
    window.open("letter.txt")
    window.type_at(2, " from me")
    for times in (1, 2):
        turn = len(window.hutch("list", "--all", "--json")["turns"]) + 1
        window.run("Example Agent: Sign This File")
        window.expect_text("Signed by the agent\n" * times + "Dear all\nBye from me\n")
        expect(window.status).to_have_text(f"Turn {turn}")
    shown = window.hutch("show", turn, "--json")
    assert (shown["agent"], [action["tool"] for action in shown["actions"]]) == ("example", ["edit"])
    assert shown["reply"] == "Signed."

    window.hutch("rewind", turn)
    expect(window.toast("The agent now remembers 2 messages.")).to_be_visible()
    window.expect_text("Signed by the agent\nDear all\nBye from me\n")

    window.turn("Another session", {"elsewhere.txt": "x\n"})
    window.run("Hutch: Undo Last Turn")
    expect(window.picker).to_contain_text("Which session?")
    window.choose("Sign this file")
    window.choose("Apply")
    expect(window.toast("The agent now remembers 0 messages.")).to_be_visible()
    window.expect_text("Dear all\nBye from me\n")
    assert window.read("letter.txt") == b"Dear all\nBye\n"
    window.hutch("session", "end", "example")


def test_the_manual_shows_the_example_as_it_is():
    assert (EXTENSION / "example/agent.js").read_text() in (REPOSITORY / "docs/vscode.md").read_text()
