"""Loading a window is slow, so the tests share one, each with files of its own."""

import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.vscode.code_server import CodeServer


@pytest.fixture(scope="session")
def code_server():
    # Not under pytest's folder, whose long name leaves too little room for a socket's.
    with (
        tempfile.TemporaryDirectory(prefix="vscode", ignore_cleanup_errors=True) as scratch,
        CodeServer(Path(scratch).resolve()).running() as running,
    ):
        yield running


@pytest.fixture(scope="session")
def shared_window(code_server):
    with code_server.window(code_server.project("my project")) as window:
        expect(window.status).to_have_text("Hutch")
        yield window


@pytest.fixture
def window(shared_window):
    yield shared_window
    errors = shared_window.toasts.filter(has=shared_window.page.locator(".codicon-error")).all_inner_texts()
    shared_window.tidy()
    assert errors == []
