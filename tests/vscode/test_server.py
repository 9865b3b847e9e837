"""Finding, installing and restarting the server."""

import os
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support import eventually, write
from tests.vscode.code_server import PROGRAMS, REPOSITORY

WHEELS = REPOSITORY / ".tools" / "wheels"


@pytest.fixture(autouse=True)
def server_from_path_afterwards(code_server):
    yield
    code_server.set_server_path("")


def script(file, text):
    write(file.parent, {file.name: f"#!/bin/sh\n{text}\n"})
    file.chmod(0o755)
    return file


def expect_working(window, name):
    window.turn("Still recorded", {name: "x\n"})
    window.run("Hutch: Undo Last Turn")
    window.choose("Apply")
    window.expect_disk(name, None)
    expect(window.toast("Still recorded").first).to_be_visible()


def test_a_crash_gives_one_message_and_a_restart(window):
    pid = window.code_server.scratch / "server.pid"
    server = script(
        pid.with_name("my server"), f"echo $$ > {pid}.new; mv {pid}.new {pid}; exec {PROGRAMS}/hutch-ls"
    )
    window.code_server.set_server_path(server)
    eventually(pid.exists, 60)
    window.turn("Before the crash", {"crash.txt": "x\n"})
    window.open("crash.txt")
    expect(window.lenses.first).to_be_visible()
    window.clear_toasts()

    os.kill(int(pid.read_text()), signal.SIGKILL)
    expect(window.status).to_have_text("Hutch: stopped")
    expect(window.toasts).to_contain_text(["The Hutch server has stopped"])
    expect(window.toasts).to_have_count(1)
    window.press("has stopped", "Restart Server")
    expect_working(window, "restarted.txt")


def test_a_wrong_setting_or_a_broken_server_is_named(window):
    broken = window.code_server.scratch / "broken"
    window.code_server.set_server_path(broken)
    expect(window.toast(f'hutch.serverPath is "{broken}", which is not a program')).to_be_visible()
    expect(window.status).to_have_text("Hutch: no server")

    script(broken, "echo No module named pygls >&2; exit 1")
    window.press("not a program", "Restart Server")
    expect(window.status).to_have_text("Hutch: stopped")
    expect(window.toasts).to_contain_text(["The Hutch server could not start"])
    expect(window.toasts).to_have_count(1)
    window.press("could not start", "Show Log")
    expect(window.page.locator(".part.panel")).to_contain_text("No module named pygls")
    window.run("View: Toggle Panel Visibility")

    window.code_server.set_server_path("")
    expect_working(window, "mended.txt")


def test_with_no_server_the_carried_wheel_is_installed_and_later_updated(window):
    assert WHEELS.is_dir(), "Run .ci/vscode, which downloads the server's dependencies."
    assert not list(WHEELS.glob("hutch*"))
    code_server = window.code_server
    private = code_server.user / "User/globalStorage/hutch.hutch/server"
    pip_settings = f"[global]\nno-index = true\nfind-links = {WHEELS}\n"
    write(code_server.scratch, {"home/.pip/pip.conf": pip_settings})
    window.turn("Before the installation", {"uninstalled.txt": "x\n"})
    on_path = code_server.bin / "hutch-ls"
    on_path.unlink()
    try:
        window.run("Hutch: Restart Server")
        expect(window.status).to_have_text("Hutch: no server")
        expect(window.toasts).to_have_count(1)
        window.press("Hutch needs its server", "Install Server")
        expect(window.status).to_contain_text("Turn", timeout=180_000)
        expect_working(window, "installed.txt")

        # As if an earlier extension had installed it. The version number is the same.
        [module] = private.glob("lib/*/site-packages/hutch_ls/__init__.py")
        module.write_text(module.read_text() + "# earlier\n")
        write(private, {"wheel.sha256": "earlier"})
        window.run("Hutch: Restart Server")

        write(code_server.scratch, {"home/.pip/pip.conf": pip_settings + "require-hashes = true\n"})
        window.press("a different server", "Update Server")
        expect(window.toast("pip could not install")).to_be_visible()
        expect(window.status).to_contain_text("Turn")

        write(code_server.scratch, {"home/.pip/pip.conf": pip_settings})
        window.press("a different server", "Update Server")
        eventually(lambda: (private / "wheel.sha256").read_text() != "earlier", 180)
        expect(window.status).to_contain_text("Turn")
        assert "# earlier" not in module.read_text()
        expect(window.toast("a different server")).to_have_count(0)
        window.run("Notifications: Clear All Notifications")
    finally:
        on_path.symlink_to(PROGRAMS / "hutch-ls")
    version = subprocess.run(
        [private / "bin/hutch", "--version"], env=code_server.env, capture_output=True, text=True
    )
    assert version.stdout == window.hutch("--version")
