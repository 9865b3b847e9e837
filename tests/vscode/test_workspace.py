"""A second window: several roots, in Restricted Mode."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support import eventually, write
from tests.vscode.code_server import PROGRAMS


@pytest.fixture(scope="module")
def untrusted(code_server):
    """Its settings name a server of its own, which leaves a mark when it runs."""
    folder = code_server.scratch / "stranger"
    server = code_server.project("stranger/api") / "hutch-ls"
    code_server.project("stranger/web")
    layout = {"folders": [{"path": "api"}, {"path": "web"}], "settings": {"hutch.serverPath": str(server)}}
    write(
        folder,
        {
            "both.code-workspace": json.dumps(layout),
            "api/hutch-ls": f"#!/bin/sh\ntouch {folder}/ran\nexec {PROGRAMS}/hutch-ls\n",
            "api/a.txt": "api\n",
            "web/a.txt": "web\n",
        },
    )
    server.chmod(0o755)
    code_server.configure({"security.workspace.trust.enabled": True})
    with code_server.window(folder / "both.code-workspace") as window:
        expect(window.status).to_have_text("Hutch (api)")
        yield window
    code_server.configure()


def test_each_root_has_its_own_history(untrusted):
    window, api, web = untrusted, untrusted.root / "api", untrusted.root / "web"
    window.turn("Change the API", {"a.txt": "API\n"}, api)
    window.turn("Change the site", {"a.txt": "WEB\n"}, web)
    window.turn("Add a page", {"b.txt": "page\n"}, web)
    window.show_timeline()
    expect(window.timeline).to_contain_text(
        ["api", "1. Change the API", "web", "2. Add a page", "1. Change the site"]
    )

    window.show_review()
    expect(window.review).to_contain_text(["a.txtapi", "a.txtweb", "b.txtweb"])
    window.run("Hutch: Keep All")
    window.choose(re.compile("^web"))
    expect(window.to_review).to_have_text("1 to review")

    window.run("Hutch: Undo Last Turn")
    window.choose(re.compile("^api"))
    expect(window.picker).to_contain_text("api: Rewind to before turn 1")
    window.choose("Apply")
    expect(window.toast("api: Rewound to before turn 1")).to_be_visible()
    window.expect_disk("api/a.txt", "api\n")
    assert (window.read("web/a.txt"), window.read("web/b.txt")) == (b"WEB\n", b"page\n")

    window.open("web/a.txt")
    expect(window.status).to_have_text("Turn 2 (web)")
    expect(window.redo).to_be_hidden()
    window.run("Hutch: Undo Last Turn")
    expect(window.picker).to_contain_text("web: Rewind to before turn 2")
    expect(window.preview).to_contain_text("b.txt")
    expect(window.status).to_have_text("Turn 2 (web)")
    window.dismiss()
    window.open("api/a.txt")
    expect(window.redo).to_be_visible()


def test_the_workspace_chooses_the_server_only_once_it_is_trusted(untrusted):
    window = untrusted
    expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    assert window.read("ran") is None
    window.run("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
    eventually(lambda: window.read("ran") is not None, 60)
